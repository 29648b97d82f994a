#include "analyzer/import/source.h"

#include "analyzer/import/import.h"
#include "base/memory.h"

#include <errno.h>
#include <search.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define FNV_PRIME UINT64_C(0x100000001b3)

/* The plain character for a dash, U+2010 to U+2015, or for a curly quote; otherwise 0. */
static char plain_sign(const char *at)
{
    static const char plain[] = "------\0\0''\0\0\"\"";
    unsigned offset = strncmp(at, "\xe2\x80", 2) == 0 ? (unsigned char)at[2] - 0x90U : sizeof plain;

    return plain[offset < sizeof plain ? offset : sizeof plain - 1];
}

/* Undoes what a terminal, a web page or a word processor does to copied text: colour codes, spaces that do
 * not break, dashes and quotes. */
static void tidy(char *line)
{
    char *to = line;

    for (const char *from = line; *from;) {
        if (strncmp(from, "\033[", 2) == 0) {
            from += 2 + strspn(from + 2, "0123456789;");
            from += *from != '\0';
        } else if (strncmp(from, "\xc2\xa0", 2) == 0) {
            *to++ = ' ';
            from += 2;
        } else if (strncmp(from, "\xef\xbb\xbf", 3) == 0) { /* a byte-order mark */
            from += 3;
        } else if (plain_sign(from)) {
            *to++ = plain_sign(from);
            from += 3;
        } else {
            *to++ = *from++;
        }
    }
    *to = '\0';
}

/* A line ends in LF, CRLF or CR. */
static int next_byte(FILE *in)
{
    int byte = getc_unlocked(in);

    if (byte != '\r')
        return byte;
    byte = getc_unlocked(in);
    if (byte != '\n')
        ungetc(byte, in);
    return '\n';
}

int source_next_line(struct source *source)
{
    size_t length = 0;
    int byte;

    while ((byte = next_byte(source->in)) != EOF) {
        if (++source->bytes > IMPORT_MAX_BYTES)
            return source_fail(source, 0,
                               "is larger than 1 GiB; pick out the lines that name ranks with grep");
        source->hash = (source->hash ^ (uint64_t)byte) * FNV_PRIME;
        if (byte == '\n')
            break;
        /* Hosts that append to one file over NFS leave runs of NUL between good lines. */
        source->saw_nul |= byte == '\0';
        if (byte != '\0' && length++ < SOURCE_MAX_LINE)
            source->line[length - 1] = (char)byte;
    }
    if (ferror(source->in))
        return source_fail(source, 0, "%s", strerror(errno));
    if (byte == EOF && length == 0)
        return 0;
    source->line[length > SOURCE_MAX_LINE ? 0 : length] = '\0';
    source->line_number++;
    source->line_ended = byte != EOF;
    tidy(source->line);
    return 1;
}

__attribute__((format(printf, 4, 0))) static void describe(const struct source *source, struct error *into,
                                                           size_t line, const char *format, va_list args)
{
    char cause[sizeof into->text];

    vsnprintf(cause, sizeof cause, format, args);
    if (line)
        error_set(into, "%s: line %zu: %s", source->name, line, cause);
    else
        error_set(into, "%s: %s", source->name, cause);
}

int source_fail(struct source *source, size_t line, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    describe(source, source->err, line, format, args);
    va_end(args);
    return -1;
}

void source_doubt(struct source *source, size_t line, const char *format, ...)
{
    struct error doubt;
    va_list args;

    va_start(args, format);
    describe(source, &doubt, line, format, args);
    va_end(args);
    source->notice(doubt.text);
}

void *source_alloc(struct source *source, size_t count, size_t size)
{
    return must_have(run_alloc(source->run, count, size));
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(a, b);
}

const char *source_known_text(const struct source *source, const char *text, size_t length)
{
    char *key = must_have(strndup(text, length));
    const char **kept = tfind(key, &source->texts, compare_texts);

    free(key);
    return kept ? *kept : NULL;
}

const char *source_text(struct source *source, const char *text, size_t length)
{
    const char *known = source_known_text(source, text, length);

    if (known)
        return known;
    char *copy = memcpy(source_alloc(source, length + 1, 1), text, length);

    must_have(tsearch(copy, &source->texts, compare_texts));
    return copy;
}

static void leave_to_the_run(void *text)
{
    (void)text;
}

void source_forget_texts(struct source *source)
{
    tdestroy(source->texts, leave_to_the_run);
    source->texts = NULL;
}
