#include "report/formats/blocks.h"

#include "base/memory.h"

#include <stdlib.h>

void blocks_flush(struct doc *doc)
{
    struct blocks *blocks = (struct blocks *)doc;
    struct block *block = &blocks->open;

    if (block->kind != BLOCK_NONE)
        blocks->draw(blocks, block);
    for (size_t i = 0; i < block->figure_count; i++) {
        free(block->figures[i].label);
        free(block->figures[i].text);
        free(block->figures[i].remark);
    }
    free(block->figures);
    free(block->text);
    free(block->remark);
    grid_clear(&block->grid);
    *block = (struct block){ 0 };
    blocks->addition = NULL;
}

/* NULL unless people are reading. */
static struct blocks *blocks_of(struct doc *doc)
{
    return !doc->muted && doc_is(doc, FOR_PEOPLE) ? (struct blocks *)doc : NULL;
}

static void begin(struct doc *doc, struct block block, const char *text)
{
    struct blocks *blocks = blocks_of(doc);

    if (!blocks)
        return;
    blocks_flush(doc);
    blocks->open = block;
    blocks->open.text = text ? must_format("%s", text) : NULL;
    blocks->addition = block.kind == BLOCK_SENTENCE ? &blocks->open.text : &blocks->open.remark;
}

static void add_figure(struct blocks *blocks, const char *label, const struct value *value, const char *words)
{
    struct block *block = &blocks->open;

    if (block->kind != BLOCK_FIGURES)
        begin(&blocks->doc, (struct block){ .kind = BLOCK_FIGURES }, NULL);
    block->figures = must_grow(block->figures, block->figure_count, sizeof *block->figures);

    struct figure *figure = &block->figures[block->figure_count++];

    *figure = (struct figure){ must_format("%s", label), must_format("%s", words), NULL, value->unit,
                               value->style };
    blocks->addition = value->unit == UNIT_TEXT ? &figure->text : &figure->remark;
}

void blocks_put(struct doc *doc, const char *key, const char *label, const struct value *value)
{
    struct blocks *blocks = (struct blocks *)doc;
    struct label buffer;
    const char *words = buffer.text;

    (void)key;
    if (value->unit == UNIT_BAR && value_is_known(value))
        buffer = blocks->bar(value->real, value->waiting);
    else
        words = value_words(value, &buffer);
    blocks->addition = NULL;
    if (blocks->open.kind == BLOCK_TABLE)
        grid_add(&blocks->open.grid, label, value, words);
    else if (value_is_known(value) || value->shown)
        add_figure(blocks, label, value, words);
}

bool blocks_open(struct doc *doc, enum container container, const char *key, bool known)
{
    if (((struct blocks *)doc)->open.kind == BLOCK_TABLE)
        return false; /* what a row holds within it is for JSON */
    if (container == CONTAINER_TABLE)
        begin(doc, (struct block){ .kind = BLOCK_TABLE, .id = key }, NULL);
    return known;
}

void blocks_row(struct doc *doc)
{
    ((struct blocks *)doc)->open.grid.row_begins = true;
}

void blocks_close(struct doc *doc)
{
    if (((struct blocks *)doc)->open.kind == BLOCK_TABLE)
        blocks_flush(doc);
}

void doc_columns(struct doc *doc, const char *const *labels)
{
    for (struct blocks *blocks = blocks_of(doc); blocks && *labels; labels++)
        grid_column(&blocks->open.grid, *labels);
}

static void add(struct doc *doc, const char *format, va_list args)
{
    struct blocks *blocks = blocks_of(doc);

    if (!blocks || !blocks->addition)
        return;
    char *before = *blocks->addition, *more = must_vformat(format, args);

    *blocks->addition = must_format("%s%s", before ? before : "", more);
    free(before);
    free(more);
}

#define ADD_ARGUMENTS(doc, format) \
    va_list args;                  \
    va_start(args, format);        \
    add(doc, format, args);        \
    va_end(args)

void doc_add(struct doc *doc, const char *format, ...)
{
    ADD_ARGUMENTS(doc, format);
}

void doc_say(struct doc *doc, const char *format, ...)
{
    begin(doc, (struct block){ .kind = BLOCK_SENTENCE }, NULL);
    ADD_ARGUMENTS(doc, format);
}

void doc_warn(struct doc *doc, const char *format, ...)
{
    begin(doc, (struct block){ .kind = BLOCK_SENTENCE, .style = STYLE_WARNING }, NULL);
    ADD_ARGUMENTS(doc, format);
}

void doc_explain(struct doc *doc, const char *format, ...)
{
    enum block_kind kind = doc->detail == DETAIL_BRIEF ? BLOCK_NONE : BLOCK_SENTENCE;

    begin(doc, (struct block){ .kind = kind, .style = STYLE_DIM }, NULL);
    ADD_ARGUMENTS(doc, format);
}

void doc_fact(struct doc *doc, const char *label, const char *format, ...)
{
    doc_put(doc, NULL, label, value_text(""));
    ADD_ARGUMENTS(doc, format);
}

void doc_title(struct doc *doc, const char *name)
{
    begin(doc, (struct block){ .kind = BLOCK_TITLE }, name);
}

void doc_headline(struct doc *doc, enum style style, const char *headline)
{
    begin(doc, (struct block){ .kind = BLOCK_HEADLINE, .style = style }, headline);
}

void doc_section(struct doc *doc, const char *id, const char *title)
{
    begin(doc, (struct block){ .kind = BLOCK_SECTION, .id = id }, title);
}

void doc_heading(struct doc *doc, const char *title)
{
    begin(doc, (struct block){ .kind = BLOCK_HEADING }, title);
}

void doc_command(struct doc *doc, const char *lines)
{
    begin(doc, (struct block){ .kind = BLOCK_COMMAND }, lines);
}

void doc_card(struct doc *doc, const struct card *card)
{
    begin(doc, (struct block){ .kind = BLOCK_CARD, .style = card->style, .card = card }, NULL);
    if (blocks_of(doc))
        blocks_flush(doc); /* the card is only borrowed */
}

void doc_chart(struct doc *doc, const char *name)
{
    if (doc_is(doc, IN_PAGE))
        begin(doc, (struct block){ .kind = BLOCK_CHART, .id = name }, NULL);
}

FILE *doc_terminal(struct doc *doc)
{
    if (doc->muted || !doc_is(doc, IN_TEXT))
        return NULL;
    blocks_flush(doc);
    return ((struct blocks *)doc)->out;
}
