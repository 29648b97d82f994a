/* A document's blocks on a terminal. */
#include "base/memory.h"
#include "report/formats/blocks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define GAP 2
#define BAR_WIDTH 40
#define CARD_INDENT "            " /* past the badge */

struct text_doc {
    struct blocks blocks;
    enum block_kind last;
};

static struct label bar(double useful, double waiting)
{
    struct label marks = { "" };

    memset(marks.text, '.', (size_t)lround(BAR_WIDTH * fmax(0, fmin(useful + waiting, 1))));
    memset(marks.text, '#', (size_t)lround(BAR_WIDTH * fmax(0, fmin(useful, 1))));
    return marks;
}

/* Spaces are owed until text follows, so that no line ends in them. */
static void draw_row(FILE *out, const struct grid *grid, bool colour)
{
    size_t owed = GAP;

    for (const struct grid_column *c = grid->columns; c < grid->columns + grid->column_count; c++) {
        if (!c->used)
            continue;
        size_t padding = c->width - text_width(c->text);
        bool left = c->unit < UNIT_FLAG || c->unit == UNIT_RANK || c->unit == UNIT_BAR;

        owed += left ? 0 : padding;
        if (*c->text) {
            for (; owed; owed--)
                fputc_unlocked(' ', out);
            text_write(out, c->text, colour ? c->style : STYLE_PLAIN);
        }
        owed += GAP + (left ? padding : 0);
    }
    fputc('\n', out);
}

static void draw_table(FILE *out, struct grid *grid)
{
    bool colour = text_has_colour(out);

    for (size_t i = 0; i < grid->column_count; i++) {
        grid->columns[i].text = grid->columns[i].label;
        grid->columns[i].style = STYLE_DIM;
    }
    draw_row(out, grid, colour);
    while (grid_read_row(grid))
        draw_row(out, grid, colour);
}

static void draw_figure(FILE *out, const struct figure *figure, size_t label_width)
{
    char *lead =
        must_format("  %s%*s", figure->label, (int)(label_width + GAP - text_width(figure->label)), "");

    if (figure->unit == UNIT_TEXT) {
        text_item(out, figure->style, lead, "%s", figure->text);
    } else {
        text_put(out, "%s", lead);
        text_styled(out, figure->style, "%s", figure->text);
        text_line(out, "%s%s", figure->remark ? "  " : "", figure->remark ? figure->remark : "");
    }
    free(lead);
}

static void draw_figures(FILE *out, const struct figure *figures, size_t count)
{
    size_t width = 0;

    for (size_t i = 0; i < count; i++)
        width = MAX(width, text_width(figures[i].label));
    for (size_t i = 0; i < count; i++)
        draw_figure(out, &figures[i], width);
}

static void draw_card(FILE *out, const struct card *card)
{
    text_styled(out, card->style, "  %-10s", card->badge);
    text_styled(out, STYLE_BOLD, "%s", card->id);
    text_line(out, "%s%s", card->remark ? ": " : "", card->remark ? card->remark : "");
    if (card->message)
        text_wrap(out, CARD_INDENT, "%s", card->message);
    if (card->fix)
        text_item(out, STYLE_GOOD, "       Fix  ", "%s", card->fix);
    if (card->command) { /* never wrapped, so that it can be copied */
        text_styled(out, STYLE_BOLD, CARD_INDENT "%s", card->command);
        fputc('\n', out);
    }
}

static void draw_heading(FILE *out, const struct block *block)
{
    if (block->text)
        text_styled(out, STYLE_BOLD, "%s%s", block->text, block->remark ? ": " : "");
    text_line(out, "%s", block->remark ? block->remark : "");
}

static void draw(struct blocks *blocks, struct block *block)
{
    struct text_doc *self = (struct text_doc *)blocks;
    FILE *out = blocks->out;
    bool under_heading = self->last == BLOCK_SECTION || self->last == BLOCK_HEADING;

    if (block->kind == BLOCK_TABLE && !block->grid.used)
        return;
    if (block->kind == BLOCK_SECTION || block->kind == BLOCK_HEADING || block->kind == BLOCK_COMMAND
        || (block->kind == BLOCK_TABLE && !under_heading && blocks->doc.detail != DETAIL_BRIEF))
        fputc('\n', out);
    self->last = block->kind;
    switch (block->kind) {
    case BLOCK_HEADLINE: /* on one line, for grep */
        text_styled(out, STYLE_BOLD, "Verdict: ");
        text_styled(out, block->style, "%s", block->text);
        fputc('\n', out);
        break;
    case BLOCK_SENTENCE:
        text_item(out, block->style, "  ", "%s", block->text);
        break;
    case BLOCK_FIGURES:
        draw_figures(out, block->figures, block->figure_count);
        break;
    case BLOCK_TABLE:
        draw_table(out, &block->grid);
        break;
    case BLOCK_CARD:
        draw_card(out, block->card);
        break;
    case BLOCK_COMMAND: /* not indented: sbatch reads only lines that start with #SBATCH */
        for (char *rest, *line = strtok_r(block->text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
            text_line(out, "%s", line);
        break;
    default:
        draw_heading(out, block);
    }
}

struct doc *text_document(FILE *out)
{
    static const struct format format = { IN_TEXT,    blocks_put,   blocks_open,
                                          blocks_row, blocks_close, blocks_flush };
    struct text_doc *self = must_calloc(1, sizeof *self);

    self->blocks = (struct blocks){ .doc.format = &format, .out = out, .draw = draw, .bar = bar };
    return &self->blocks.doc;
}
