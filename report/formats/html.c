/* A self-contained page: the sources under page/, with a document's blocks embedded as data.
 * page/data.d.ts describes that data. */
#include "base/memory.h"
#include "report/formats/blocks.h"
#include "report/formats/json_writer.h"

#include <string.h>

#define GAP \
    "{}" /* in page.html, for the script's and the style's digests, the style, the data and the script */
#define DIGEST_BITS 256

extern const char page_html[], page_script[], page_style[];
extern const unsigned char page_script_sha256[], page_style_sha256[];

static const char *const style_names[] = { "", "strong", "quiet", "good", "note", "warning", "critical" };

struct html_doc {
    struct blocks blocks;
    struct json *json;
    const char *rest; /* of page.html */
};

static void write_up_to_gap(struct html_doc *self, const char *filling)
{
    const char *gap = strstr(self->rest, GAP);

    fprintf(self->blocks.out, "%.*s%s", (int)(gap - self->rest), self->rest, filling);
    self->rest = gap + strlen(GAP);
}

/* The page's Content-Security-Policy admits only its own script and style, by their digests in base 64. */
static struct label base64(const unsigned char *digest)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    struct label result = { "" };
    char *end = result.text;

    for (int bit = 0; bit < DIGEST_BITS; bit += 6) {
        int pair = digest[bit / 8] << 8 | (bit + 8 < DIGEST_BITS ? digest[bit / 8 + 1] : 0);

        *end++ = digits[pair >> (10 - bit % 8) & 63];
    }
    *end = '=';
    return result;
}

static struct label bar(double useful, double waiting)
{
    return as_label("%.3f %.3f", useful, waiting);
}

/* How the page lays a value out. */
static const char *layout_of(enum unit unit)
{
    static const char *const layouts[] = { [UNIT_TEXT] = "text",
                                           [UNIT_CODE] = "code",
                                           [UNIT_RANK] = "text",
                                           [UNIT_PERCENT] = "percent",
                                           [UNIT_BAR] = "bar" };
    return layouts[unit] ? layouts[unit] : "number";
}

static void put_figures(struct json *json, const struct block *block)
{
    json_array(json, "figures");
    for (const struct figure *f = block->figures; f < block->figures + block->figure_count; f++) {
        json_object(json, NULL);
        json_text(json, "label", f->label);
        json_text(json, "text", f->text);
        json_text(json, "remark", f->remark);
        json_text(json, "layout", layout_of(f->unit));
        json_text(json, "style", style_names[f->style]);
        json_close(json);
    }
    json_close(json);
}

static void put_cell(struct json *json, const struct grid_column *column)
{
    if (column->style == STYLE_PLAIN) {
        json_text(json, NULL, column->text);
        return;
    }
    json_array(json, NULL);
    json_text(json, NULL, column->text);
    json_text(json, NULL, style_names[column->style]);
    json_close(json);
}

static void put_table(struct json *json, struct grid *grid)
{
    const struct grid_column *end = grid->columns + grid->column_count;

    json_array(json, "columns");
    for (const struct grid_column *column = grid->columns; column < end; column++) {
        if (!column->used)
            continue;
        json_object(json, NULL);
        json_text(json, "label", column->label);
        json_text(json, "layout", layout_of(column->unit));
        json_close(json);
    }
    json_close(json);
    json_array(json, "rows");
    while (grid_read_row(grid)) {
        json_array(json, NULL);
        for (const struct grid_column *column = grid->columns; column < end; column++)
            if (column->used)
                put_cell(json, column);
        json_close(json);
    }
    json_close(json);
}

static void put_card(struct json *json, const struct card *card)
{
    json_bool(json, "folded", card->folded);
    json_text(json, "badge", card->badge);
    json_text(json, "title", card->title);
    json_text(json, "fix", card->fix);
    json_text(json, "command", card->command);
}

static void draw(struct blocks *blocks, struct block *block)
{
    static const char *const kinds[] = { NULL,      "title", "headline", "section", "heading", "sentence",
                                         "figures", "table", "card",     "command", "chart" };
    struct json *json = ((struct html_doc *)blocks)->json;
    const struct card *card = block->card;

    if (block->kind == BLOCK_TABLE && !block->grid.used)
        return;
    json_object(json, NULL);
    json_text(json, "kind", kinds[block->kind]);
    json_text(json, "style", style_names[block->style]);
    json_text(json, "id", card ? card->id : block->id);
    json_text(json, "text", card ? card->message : block->text);
    json_text(json, "remark", card ? card->remark : block->remark);
    if (block->kind == BLOCK_FIGURES)
        put_figures(json, block);
    else if (block->kind == BLOCK_TABLE)
        put_table(json, &block->grid);
    else if (card)
        put_card(json, card);
    json_close(json);
}

struct json *html_chart_data(struct doc *doc)
{
    struct json *json = ((struct html_doc *)doc)->json;

    blocks_flush(doc);
    json_close(json);
    json_object(json, "charts");
    return json;
}

static void end(struct doc *doc)
{
    struct html_doc *self = (struct html_doc *)doc;

    blocks_flush(doc);
    json_close(self->json); /* the blocks, or the charts' data after them */
    json_end(self->json);
    write_up_to_gap(self, page_script);
    fputs(self->rest, self->blocks.out);
}

struct doc *html_document(FILE *out)
{
    static const struct format format = { IN_PAGE, blocks_put, blocks_open, blocks_row, blocks_close, end };
    struct html_doc *self = must_calloc(1, sizeof *self);

    self->blocks = (struct blocks){ .doc.format = &format, .out = out, .draw = draw, .bar = bar };
    self->rest = page_html;
    write_up_to_gap(self, base64(page_script_sha256).text);
    write_up_to_gap(self, base64(page_style_sha256).text);
    write_up_to_gap(self, page_style);
    write_up_to_gap(self, "");
    self->json = json_begin_in_html(out);
    json_text(self->json, "version", RANKSCOPE_VERSION);
    json_array(self->json, "blocks");
    return &self->blocks.doc;
}
