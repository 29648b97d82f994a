#include "analyzer/scenario/document.h"

#include "base/memory.h"

#include <ctype.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <yaml.h>

struct stored_value {
    struct value value;
    struct stored_value *older;
    char text[];
};

struct document {
    const struct value *root;
    struct stored_value *newest;
};

/* With aliases written out. */
struct extent {
    size_t values, bytes;
};

struct anchor {
    const char *name;
    const struct value *value;
    struct extent extent;
    int height;
};

struct parse {
    yaml_parser_t parser;
    const char *text, *path;
    struct error *err;
    struct document *document;
    void *anchors; /* a tsearch() tree */
    struct extent extent;
};

static size_t line_at(const char *text, size_t offset)
{
    size_t line = 1;

    for (size_t i = 0; i < offset; i++)
        line += text[i] == '\n';
    return line;
}

size_t document_find_line(const char *text, size_t length, const char *wanted)
{
    const char *found = memmem(text, length, wanted, strlen(wanted));
    return found ? line_at(text, (size_t)(found - text)) : 0;
}

/* libyaml names what it expected; these name the slips that usually lead there. */
static const char *syntax_hint(const yaml_parser_t *parser)
{
    static const char *const hints[][2] = {
        { "tab character", "; indent with spaces" },
        { "cannot start any token",
          "; indent with spaces, not tabs, and quote text that starts with a symbol" },
        { "expected ',' or '}'",
          "; look for a missing comma or brace, and quote a name like \"node[01-16]\"" },
        { "mapping values",
          "; check the indentation, quote text that holds \": \", and start a comment with #" },
        { "expected key", "; check the indentation" },
        { "expected '-'", "; check the indentation" },
    };

    for (size_t i = 0; i < sizeof hints / sizeof *hints; i++)
        if (strstr(parser->problem, hints[i][0]))
            return hints[i][1];
    return "";
}

static int next_event(struct parse *parse, yaml_event_t *event)
{
    const yaml_parser_t *parser = &parse->parser;

    if (yaml_parser_parse(&parse->parser, event))
        return 0;
    if (!parser->problem)
        return error_set(parse->err, "%s: out of memory", parse->path);
    if (parser->error == YAML_READER_ERROR)
        return error_set(parse->err, "%s: line %zu: not UTF-8 text (%s)", parse->path,
                         line_at(parse->text, parser->problem_offset), parser->problem);
    char context[128] = "";
    if (parser->context && parser->context_mark.line != parser->problem_mark.line)
        snprintf(context, sizeof context, " %s from line %zu", parser->context,
                 parser->context_mark.line + 1);
    return error_set(parse->err, "%s: line %zu: not valid YAML or JSON: %s%s%s", parse->path,
                     parser->problem_mark.line + 1, parser->problem, context, syntax_hint(parser));
}

static struct value *new_value(struct parse *parse, enum value_kind kind, const yaml_event_t *event,
                               const char *text, size_t length)
{
    struct stored_value *stored = must_calloc(1, sizeof *stored + length + 1);

    memcpy(stored->text, text, length);
    stored->value =
        (struct value){ .kind = kind, .line = (unsigned)event->start_mark.line + 1, .text = stored->text };
    stored->older = parse->document->newest;
    parse->document->newest = stored;
    return &stored->value;
}

static int refuse(struct parse *parse, const yaml_event_t *event, const char *cause)
{
    return error_set(parse->err, "%s: line %zu: %s", parse->path, event->start_mark.line + 1, cause);
}

static int grow_extent(struct parse *parse, const yaml_event_t *event, struct extent more, int depth)
{
    size_t line = event->start_mark.line + 1;

    parse->extent.values += more.values;
    parse->extent.bytes += more.bytes;
    if (depth > DOCUMENT_MAX_DEPTH)
        return error_set(parse->err, "%s: line %zu: nested deeper than the limit of %d levels", parse->path,
                         line, DOCUMENT_MAX_DEPTH);
    if (parse->extent.values > DOCUMENT_MAX_VALUES || parse->extent.bytes > DOCUMENT_MAX_BYTES)
        return error_set(parse->err,
                         "%s: line %zu: past the limit of %d values or %d MiB, with aliases written out",
                         parse->path, line, DOCUMENT_MAX_VALUES, DOCUMENT_MAX_MIB);
    return 0;
}

static int compare_anchors(const void *left, const void *right)
{
    return strcmp(((const struct anchor *)left)->name, ((const struct anchor *)right)->name);
}

/* A later anchor of the same name replaces the earlier one. */
static void define_anchor(struct parse *parse, struct anchor anchor)
{
    struct anchor **known = tfind(&anchor, &parse->anchors, compare_anchors);

    if (known) {
        anchor.name = (*known)->name;
        **known = anchor;
        return;
    }
    size_t size = strlen(anchor.name) + 1;
    struct anchor *copy = must_calloc(1, sizeof *copy + size);
    anchor.name = memcpy(copy + 1, anchor.name, size);
    *copy = anchor;
    if (!tsearch(copy, &parse->anchors, compare_anchors))
        free(copy);
}

/* A value that was read, and how many levels it spans. */
struct subtree {
    struct value *value;
    int height;
};

static int read_alias(struct parse *parse, const yaml_event_t *event, int depth, struct subtree *out)
{
    struct anchor wanted = { .name = (const char *)event->data.alias.anchor };
    struct anchor **found = tfind(&wanted, &parse->anchors, compare_anchors);

    if (!found)
        return refuse(parse, event, "this alias names no anchor that ends before it");
    const struct anchor *anchor = *found;
    *out = (struct subtree){ new_value(parse, anchor->value->kind, event, "", 0), anchor->height };
    out->value->text = anchor->value->text;
    out->value->first = anchor->value->first;
    return grow_extent(parse, event, anchor->extent, depth + anchor->height - 1);
}

static int read_scalar(struct parse *parse, const yaml_event_t *event, int depth, struct subtree *out)
{
    const char *text = (const char *)event->data.scalar.value;
    size_t length = event->data.scalar.length;
    bool null = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE
                && (!length || strcmp(text, "~") == 0 || strcasecmp(text, "null") == 0);

    if (strlen(text) != length)
        return refuse(parse, event, "text holds a NUL character");
    for (; length && isspace((unsigned char)*text); length--)
        text++;
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    *out = (struct subtree){ new_value(parse, null ? VALUE_NULL : VALUE_TEXT, event, text, length), 1 };
    return grow_extent(parse, event, (struct extent){ 1, length }, depth);
}

static int read_value(struct parse *parse, const yaml_event_t *event, int depth, struct subtree *out);

static int read_collection(struct parse *parse, const yaml_event_t *start, int depth, struct subtree *out)
{
    enum value_kind kind = start->type == YAML_MAPPING_START_EVENT ? VALUE_MAP : VALUE_LIST;
    struct value *collection = new_value(parse, kind, start, "", 0);
    const struct value **link = &collection->first;
    int rc = grow_extent(parse, start, (struct extent){ 1, 0 }, depth);

    *out = (struct subtree){ collection, 1 };
    for (bool ended = false; rc == 0 && !ended;) {
        struct subtree item = { 0 };
        yaml_event_t event;

        if (next_event(parse, &event) < 0)
            return -1;
        ended = event.type == YAML_MAPPING_END_EVENT || event.type == YAML_SEQUENCE_END_EVENT;
        if (!ended)
            rc = read_value(parse, &event, depth + 1, &item);
        yaml_event_delete(&event);
        if (item.value) {
            *link = item.value;
            link = &item.value->next;
            out->height = item.height >= out->height ? item.height + 1 : out->height;
        }
    }
    return rc;
}

static int read_value(struct parse *parse, const yaml_event_t *event, int depth, struct subtree *out)
{
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(parse, event, depth, out);

    struct extent before = parse->extent;
    const yaml_char_t *anchor = event->type == YAML_SCALAR_EVENT          ? event->data.scalar.anchor
                                : event->type == YAML_MAPPING_START_EVENT ? event->data.mapping_start.anchor
                                                                          : event->data.sequence_start.anchor;

    if ((event->type == YAML_SCALAR_EVENT ? read_scalar : read_collection)(parse, event, depth, out) < 0)
        return -1;
    if (anchor) {
        struct extent extent = { parse->extent.values - before.values, parse->extent.bytes - before.bytes };
        define_anchor(parse, (struct anchor){ (const char *)anchor, out->value, extent, out->height });
    }
    return 0;
}

/* Empty documents, as left by a stray `---`, are passed over. */
static int read_root(struct parse *parse, const yaml_event_t *event)
{
    struct subtree root = { 0 };

    if (read_value(parse, event, 1, &root) < 0)
        return -1;
    if (!root.value || root.value->kind == VALUE_NULL)
        return 0;
    if (parse->document->root)
        return refuse(parse, event, "a second document starts here; a file holds one scenario");
    parse->document->root = root.value;
    return 0;
}

static int read_stream(struct parse *parse)
{
    int rc = 0;

    for (yaml_event_type_t type = YAML_NO_EVENT; rc == 0 && type != YAML_STREAM_END_EVENT;) {
        yaml_event_t event;

        if (next_event(parse, &event) < 0)
            return -1;
        if (type == YAML_DOCUMENT_START_EVENT)
            rc = read_root(parse, &event);
        type = event.type;
        yaml_event_delete(&event);
    }
    return rc;
}

struct document *document_parse(const char *text, size_t length, const char *path, struct error *err)
{
    struct parse parse = { .text = text, .path = path, .err = err };

    if (length > DOCUMENT_MAX_BYTES) {
        error_set(err, "%s: larger than the limit of %d MiB", path, DOCUMENT_MAX_MIB);
        return NULL;
    }
    size_t directive = document_find_line(text, length, "%TAG");
    if (directive) { /* libyaml takes quadratic time over these, before its first event */
        error_set(err, "%s: line %zu: %%TAG directives are not supported", path, directive);
        return NULL;
    }
    if (!yaml_parser_initialize(&parse.parser)) {
        error_set(err, "%s: out of memory", path);
        return NULL;
    }
    parse.document = must_calloc(1, sizeof *parse.document);
    yaml_parser_set_input_string(&parse.parser, (const unsigned char *)text, length);
    int rc = read_stream(&parse);
    yaml_parser_delete(&parse.parser);
    tdestroy(parse.anchors, free);
    if (rc == 0)
        return parse.document;
    document_free(parse.document);
    return NULL;
}

const struct value *document_root(const struct document *document)
{
    return document->root;
}

void document_free(struct document *document)
{
    if (!document)
        return;
    while (document->newest) {
        struct stored_value *older = document->newest->older;
        free(document->newest);
        document->newest = older;
    }
    free(document);
}
