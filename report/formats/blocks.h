/* A document as people read it: a series of blocks, already in words. The text and the page are both drawn
 * from these, so they cannot say different things. */
#ifndef REPORT_FORMATS_BLOCKS_H
#define REPORT_FORMATS_BLOCKS_H

#include "report/formats/format.h"
#include "report/formats/grid.h"

enum block_kind {
    BLOCK_NONE,
    BLOCK_TITLE,
    BLOCK_HEADLINE,
    BLOCK_SECTION,
    BLOCK_HEADING,
    BLOCK_SENTENCE,
    BLOCK_FIGURES,
    BLOCK_TABLE,
    BLOCK_CARD,
    BLOCK_COMMAND,
    BLOCK_CHART,
};

struct figure {
    char *label, *text, *remark; /* the last may be NULL */
    enum unit unit;
    enum style style;
};

struct block {
    enum block_kind kind;
    enum style style;
    const char *id;      /* of a section, table or chart */
    char *text, *remark; /* or NULL */
    struct figure *figures;
    size_t figure_count;
    struct grid grid;
    const struct card *card;
};

struct blocks {
    struct doc doc;
    FILE *out;
    void (*draw)(struct blocks *blocks, struct block *block);
    struct label (*bar)(double useful, double waiting); /* as a cell's words */
    struct block open;                                  /* may still grow */
    char **addition;                                    /* the text that doc_add() continues, or NULL */
};

void blocks_flush(struct doc *doc); /* draws the open block */

/* The members of their `struct format`. */
void blocks_put(struct doc *doc, const char *key, const char *label, const struct value *value);
bool blocks_open(struct doc *doc, enum container container, const char *key, bool known);
void blocks_row(struct doc *doc);
void blocks_close(struct doc *doc);

#endif
