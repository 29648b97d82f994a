#include "report/formats/json_writer.h"

#include "base/decimal.h"
#include "base/memory.h"
#include "base/utf8.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <yajl/yajl_gen.h>

#define REPLACEMENT "\xEF\xBF\xBD" /* U+FFFD */

struct json {
    yajl_gen generator;
    FILE *out;
    bool indented;
    uint64_t arrays; /* a bit for each open container, the innermost lowest: is it an array? */
    size_t used;
    char buffer[1 << 16]; /* YAJL hands over a few bytes at a time */
};

static void flush(struct json *json)
{
    fwrite(json->buffer, 1, json->used, json->out);
    json->used = 0;
}

/* Out of line, so that print() needs no stack frame. */
__attribute__((noinline)) static void print_past_buffer(struct json *json, const char *text, size_t length)
{
    flush(json);
    fwrite(text, 1, length, json->out);
}

static void print(void *context, const char *text, size_t length)
{
    struct json *json = context;
    char *end = json->buffer + json->used;

    if (length > sizeof json->buffer - json->used) {
        print_past_buffer(json, text, length);
        return;
    }
    json->used += length;
    if (length == 1)
        *end = *text;
    else
        memcpy(end, text, length);
}

static void print_in_html(void *context, const char *text, size_t length)
{
    for (const char *mark; (mark = memchr(text, '<', length)); text = mark + 1) {
        print(context, text, (size_t)(mark - text));
        print(context, "\\u003c", strlen("\\u003c"));
        length -= (size_t)(mark + 1 - text);
    }
    print(context, text, length);
}

static struct json *begin(FILE *out, yajl_print_t printer)
{
    struct json *json = must_calloc(1, sizeof *json);

    json->out = out;
    json->indented = isatty(fileno(out));
    json->generator = yajl_gen_alloc(NULL);
    yajl_gen_config(json->generator, yajl_gen_print_callback, printer, json);
    yajl_gen_config(json->generator, yajl_gen_beautify, json->indented);
    yajl_gen_config(json->generator, yajl_gen_indent_string, "  ");
    json_object(json, NULL);
    return json;
}

struct json *json_begin(FILE *out)
{
    return begin(out, print);
}

struct json *json_begin_in_html(FILE *out)
{
    return begin(out, print_in_html);
}

void json_end(struct json *json)
{
    json_close(json);
    if (!json->indented)
        print(json, "\n", 1);
    flush(json);
    yajl_gen_free(json->generator);
    free(json);
}

/* Also replaces DEL and the C1 controls, which YAJL would hand to a terminal as they are. */
__attribute__((noinline)) static void put_repaired(struct json *json, const char *text)
{
    char *repaired = must_calloc(strlen(text) + 1, strlen(REPLACEMENT)), *end = repaired;

    for (uint32_t code; *text;) {
        size_t length = utf8_read(text, &code);

        if (code == UTF8_INVALID || (code >= 0x7F && code < 0xA0))
            end = stpcpy(end, REPLACEMENT);
        else
            end = mempcpy(end, text, length);
        text += length;
    }
    yajl_gen_string(json->generator, (const unsigned char *)repaired, (size_t)(end - repaired));
    free(repaired);
}

static void put_string(struct json *json, const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    size_t ascii = 0;

    if (!text)
        return;
    while (bytes[ascii] - 1U < 0x7E) /* neither NUL nor DEL and above */
        ascii++;
    if (bytes[ascii])
        put_repaired(json, text);
    else
        yajl_gen_string(json->generator, bytes, ascii);
}

void json_object(struct json *json, const char *key)
{
    put_string(json, key);
    yajl_gen_map_open(json->generator);
    json->arrays <<= 1;
}

void json_array(struct json *json, const char *key)
{
    put_string(json, key);
    yajl_gen_array_open(json->generator);
    json->arrays = json->arrays << 1 | 1;
}

void json_close(struct json *json)
{
    if (json->arrays & 1)
        yajl_gen_array_close(json->generator);
    else
        yajl_gen_map_close(json->generator);
    json->arrays >>= 1;
}

void json_null(struct json *json, const char *key)
{
    put_string(json, key);
    yajl_gen_null(json->generator);
}

void json_bool(struct json *json, const char *key, bool value)
{
    put_string(json, key);
    yajl_gen_bool(json->generator, value);
}

void json_text(struct json *json, const char *key, const char *text)
{
    put_string(json, key);
    if (text)
        put_string(json, text);
    else
        yajl_gen_null(json->generator);
}

void json_digits(struct json *json, const char *key, const char *digits, size_t length)
{
    put_string(json, key);
    if (length)
        yajl_gen_number(json->generator, digits, length);
    else
        yajl_gen_null(json->generator);
}

void json_int(struct json *json, const char *key, int64_t value)
{
    char digits[DECIMAL_SIZE];
    json_digits(json, key, digits, decimal_integer(digits, value));
}

void json_count(struct json *json, const char *key, size_t count)
{
    json_int(json, key, (int64_t)count);
}

void json_seconds(struct json *json, const char *key, int64_t ns)
{
    char digits[DECIMAL_SIZE];
    json_digits(json, key, digits, decimal_seconds(digits, ns));
}

void json_number(struct json *json, const char *key, double value)
{
    char digits[DECIMAL_SIZE];
    json_digits(json, key, digits, decimal_number(digits, value));
}
