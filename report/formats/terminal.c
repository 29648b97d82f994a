#include "report/formats/terminal.h"

#include "base/memory.h"
#include "base/utf8.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

#define MOST_COLUMNS 100
#define FEWEST_COLUMNS 40
#define ESCAPE_WIDTH 4 /* \xNN */

/* Sets `text`, which the caller frees, from a variadic function's arguments. */
#define FORMAT_ARGUMENTS(text, format)       \
    va_list args;                            \
    va_start(args, format);                  \
    char *text = must_vformat(format, args); \
    va_end(args)

/* Controls, and the marks that break a line or reverse the text after them. */
static bool is_unsafe(uint32_t code)
{
    return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E)
           || (code >= 0x2066 && code <= 0x2069) || code == UTF8_INVALID;
}

/* Nearly all text is printable ASCII, which needs no decoding. */
static size_t plain_length(const char *text)
{
    size_t length = 0;

    while (text[length] >= ' ' && text[length] <= '~')
        length++;
    return length;
}

size_t text_width(const char *text)
{
    size_t width = plain_length(text);

    text += width;
    for (uint32_t code; *text;) {
        size_t length = utf8_read(text, &code);
        int columns = is_unsafe(code) ? ESCAPE_WIDTH * (int)length : code < 0x80 ? 1 : wcwidth((wchar_t)code);

        width += columns < 0 ? 1 : (size_t)columns;
        text += length;
    }
    return width;
}

static void write_safely(FILE *out, const char *text)
{
    const char *unwritten = text;

    text += plain_length(text);
    for (uint32_t code; *text;) {
        const char *next = text + utf8_read(text, &code);

        if (is_unsafe(code)) {
            fwrite(unwritten, 1, (size_t)(text - unwritten), out);
            for (unwritten = text; unwritten < next; unwritten++)
                fprintf(out, "\\x%02x", (unsigned char)*unwritten);
        }
        text = next;
    }
    fputs(unwritten, out);
}

void text_write(FILE *out, const char *text, enum style style)
{
    static const char *const codes[] = { "", "1", "2", "32", "36", "33", "1;31" };

    if (style != STYLE_PLAIN)
        fprintf(out, "\033[%sm", codes[style]);
    write_safely(out, text);
    if (style != STYLE_PLAIN)
        fputs("\033[0m", out);
}

bool text_has_colour(FILE *out)
{
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");

    return !(refusal && *refusal) && !(terminal && strcmp(terminal, "dumb") == 0) && isatty(fileno(out));
}

size_t text_columns(FILE *out)
{
    struct winsize size;

    if (ioctl(fileno(out), TIOCGWINSZ, &size) < 0 || size.ws_col < FEWEST_COLUMNS
        || size.ws_col > MOST_COLUMNS)
        return MOST_COLUMNS;
    return size.ws_col;
}

static void write_styled(FILE *out, const char *text, enum style style)
{
    text_write(out, text, style != STYLE_PLAIN && text_has_colour(out) ? style : STYLE_PLAIN);
}

void text_put(FILE *out, const char *format, ...)
{
    FORMAT_ARGUMENTS(text, format);
    write_safely(out, text);
    free(text);
}

void text_line(FILE *out, const char *format, ...)
{
    FORMAT_ARGUMENTS(text, format);
    write_safely(out, text);
    fputc('\n', out);
    free(text);
}

void text_styled(FILE *out, enum style style, const char *format, ...)
{
    FORMAT_ARGUMENTS(text, format);
    write_styled(out, text, style);
    free(text);
}

/* Cuts `text` into words. */
static void wrap(FILE *out, enum style style, const char *lead, char *text)
{
    size_t indent = text_width(lead), columns = text_columns(out), used = indent;
    enum style word_style = lead[strspn(lead, " ")] ? STYLE_PLAIN : style;

    write_styled(out, lead, style);
    for (char *rest, *word = strtok_r(text, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        size_t width = text_width(word);

        if (used > indent && used + 1 + width > columns) {
            fprintf(out, "\n%*s", (int)indent, "");
            used = indent;
        } else if (used > indent) {
            fputc(' ', out);
            used++;
        }
        write_styled(out, word, word_style);
        used += width;
    }
    fputc('\n', out);
}

void text_wrap(FILE *out, const char *lead, const char *format, ...)
{
    FORMAT_ARGUMENTS(text, format);
    wrap(out, STYLE_PLAIN, lead, text);
    free(text);
}

void text_item(FILE *out, enum style style, const char *lead, const char *format, ...)
{
    FORMAT_ARGUMENTS(text, format);
    wrap(out, style, lead, text);
    free(text);
}
