/* Text for people. All that passes through here is safe for a terminal: control characters, newlines
 * included, and bytes that are not UTF-8 are shown as \xNN. */
#ifndef REPORT_FORMATS_TERMINAL_H
#define REPORT_FORMATS_TERMINAL_H

#include <stdbool.h>
#include <stdio.h>

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_GOOD, STYLE_NOTE, STYLE_WARNING, STYLE_CRITICAL };

#define TEXT_FORMAT(position) __attribute__((format(printf, position, (position) + 1)))

void text_put(FILE *out, const char *format, ...) TEXT_FORMAT(2);
void text_line(FILE *out, const char *format, ...) TEXT_FORMAT(2); /* adds the newline */
/* Colour appears only on a terminal, and not under NO_COLOR. Adds no newline. */
void text_styled(FILE *out, enum style style, const char *format, ...) TEXT_FORMAT(3);

/* A paragraph, broken at spaces. `lead` starts the first line, and the others are indented as far. */
void text_wrap(FILE *out, const char *lead, const char *format, ...) TEXT_FORMAT(3);
/* The same, with the lead in a style, or the words if the lead is blank. */
void text_item(FILE *out, enum style style, const char *lead, const char *format, ...) TEXT_FORMAT(4);

size_t text_columns(FILE *out);      /* to fill: the terminal's, and at most 100 */
size_t text_width(const char *text); /* columns that it takes once made safe */
bool text_has_colour(FILE *out);
/* For code that prints much: no format, and the caller asks text_has_colour() once. */
void text_write(FILE *out, const char *text, enum style style);

#endif
