#include "schema/file/read/decode.h"

#include "schema/run/arena.h"

#include <errno.h>

enum { LONGEST_SHORT_TEXT = 256 };
enum outcome { TAKEN, BAD_VALUE, NO_MEMORY };

static struct field field_of(const struct column *column, const size_t *counts)
{
    static const enum field_action actions[] = { [COLUMN_NUMBER] = TAKE_NUMBER,
                                                 [COLUMN_TEXT] = TAKE_TEXT,
                                                 [COLUMN_WORD] = TAKE_WORD,
                                                 [COLUMN_SERIES] = TAKE_SERIES };
    const int64_t max = column->indexes == TABLE_launch ? column->max : (int64_t)counts[column->indexes] - 1;

    return (
        struct field){ actions[column->type], column->required, column->offset, column->min, max, column };
}

void decoder_start(struct decoder *decoder, enum table_id id, const struct layout *layout, int format,
                   const size_t *counts)
{
    const struct column *columns = tables[id].columns();

    decoder->table = id;
    decoder->format = format;
    decoder->width = layout->width;
    decoder->id = decoder->owner = 0;
    for (size_t i = 0; i < layout->width; i++) {
        const uint8_t field = layout->fields[i];

        decoder->fields[i] = field < MAX_FIELDS
                                 ? field_of(&columns[field], counts)
                                 : (struct field){ .required = true,
                                                   .max = INT64_MAX,
                                                   .action = field == FIELD_ID      ? TAKE_ID
                                                             : field == FIELD_OWNER ? TAKE_OWNER
                                                                                    : SKIP_FIELD };
    }
    decoder->is_older = false;
    for (const struct column *column = columns; column->name; column++)
        decoder->is_older |= column->format > format;
}

static struct recent_text *slot_of(const struct keeper *keeper, struct cell cell)
{
    unsigned hash = 0;

    if (cell.length > LONGEST_SHORT_TEXT)
        return &keeper->recent[SHORT_TEXTS + cell.length % LONG_TEXTS];
    for (size_t i = 0; i < cell.length; i++)
        hash = hash * 31 + (unsigned char)cell.text[i];
    return &keeper->recent[hash % SHORT_TEXTS];
}

static enum outcome take_text(struct keeper *keeper, struct cell cell, const char **text)
{
    struct recent_text *slot = keeper->recent ? slot_of(keeper, cell) : NULL;

    if (slot && slot->text && slot->length == cell.length
        && memcmp(slot->text, cell.text, cell.length) == 0) {
        *text = slot->text;
        return TAKEN;
    }
    char *copy = arena_alloc(&keeper->arena, cell.length + 1);
    if (!copy)
        return NO_MEMORY;
    *text = memcpy(copy, cell.text, cell.length);
    if (slot)
        *slot = (struct recent_text){ copy, cell.length };
    return TAKEN;
}

static enum outcome take_word(const char *const *words, struct cell cell, unsigned *value)
{
    for (*value = 0; words[*value]; ++*value)
        if (strlen(words[*value]) == cell.length && memcmp(words[*value], cell.text, cell.length) == 0)
            return TAKEN;
    return BAD_VALUE;
}

size_t decode_series(struct cell cell, uint64_t max, uint32_t values[TIMELINE_STEPS])
{
    enum { MOST_DIGITS = 18 }; /* more could overflow */
    const unsigned char *at = (const unsigned char *)cell.text;
    size_t count = 0;

    if (cell.length < 3 || at[0] != '[' || at[cell.length - 1] != ']')
        return 0;
    do {
        const unsigned char *digits = ++at;
        uint64_t value = 0;

        for (unsigned digit; (digit = *at - (unsigned)'0') <= 9; at++) /* the ] ends this */
            value = value * 10 + digit;
        if ((size_t)(at - digits) - 1 >= MOST_DIGITS || value > max)
            return 0;
        values[count++] = (uint32_t)value;
    } while (*at == ',' && count < TIMELINE_STEPS);
    return (const char *)at == cell.text + cell.length - 1 ? count : 0;
}

/* Returns 0 if there are too many. The inner loop has a fixed length, so that it is vectorised. */
static size_t count_series(struct cell cell)
{
    enum { BLOCK = 32 };
    size_t count = 1, at = 0;

    for (; at + BLOCK <= cell.length; at += BLOCK) {
        unsigned char commas = 0;

        for (size_t i = 0; i < BLOCK; i++)
            commas = (unsigned char)(commas + (cell.text[at + i] == ','));
        count += commas;
    }
    for (; at < cell.length; at++)
        count += cell.text[at] == ',';
    return count <= TIMELINE_STEPS ? count : 0;
}

static enum outcome take_series(struct keeper *keeper, const struct field *field, struct cell cell,
                                struct series *series)
{
    uint32_t values[TIMELINE_STEPS];

    series->count = field->action == COUNT_SERIES ? count_series(cell)
                                                  : decode_series(cell, (uint64_t)field->max, values);
    if (!series->count || field->action != TAKE_SERIES)
        return series->count ? TAKEN : BAD_VALUE;
    series->values = arena_alloc(&keeper->arena, series->count * sizeof *values);
    if (!series->values)
        return NO_MEMORY;
    memcpy(series->values, values, series->count * sizeof *values);
    return TAKEN;
}

static enum outcome take_cell(struct decoder *decoder, const struct field *field, struct cell cell, char *row,
                              struct keeper *keeper)
{
    void *into = row + field->offset;

    if (field->action == SKIP_FIELD || (field->action == TAKE_ID && cell.type == CELL_NULL))
        return TAKEN;
    if (cell.type == CELL_INTEGER && field->action == TAKE_ID) {
        decoder->id = cell.number;
        return TAKEN;
    }
    if (cell.type == CELL_NULL && field->action == TAKE_NUMBER) /* whose type took more than one byte */
        *(int64_t *)into = UNKNOWN;
    if (cell.type == CELL_NULL && field->action == TAKE_SERIES)
        *(struct series *)into = (struct series){ 0 };
    if (cell.type != CELL_TEXT || field->action == TAKE_ID || field->action <= TAKE_OWNER)
        return cell.type == CELL_NULL && !field->required ? TAKEN : BAD_VALUE;
    if (field->action == TAKE_WORD)
        return take_word(field->column->words, cell, into);
    if (field->action == TAKE_TEXT)
        return cell.length <= (size_t)field->max ? take_text(keeper, cell, into) : BAD_VALUE;
    return take_series(keeper, field, cell, into);
}

bool fault_in_row(struct fault *fault, enum table_id id, size_t number, const char *column)
{
    return fault_damage(fault, "table %s, row %zu: bad value of %s", tables[id].name, number + 1, column);
}

static void blank_newer_columns(const struct decoder *decoder, char *row)
{
    const struct table *table = &tables[decoder->table];

    for (const struct column *column = table->columns(); column->name; column++)
        if (column->format > decoder->format && column->type == COLUMN_NUMBER)
            *(int64_t *)(row + column->offset) = UNKNOWN;
}

/* Whatever decode_row() does not deal with by itself. */
__attribute__((noinline)) static bool take_other(struct decoder *decoder, const struct field *field,
                                                 struct record *rest, size_t number, char *row,
                                                 struct keeper *keeper, struct fault *fault)
{
    const enum outcome outcome = take_cell(decoder, field, record_take(rest), row, keeper);

    if (outcome == TAKEN)
        return true;
    fault_in_row(fault, decoder->table, number,
                 field->column              ? field->column->name
                 : field->action == TAKE_ID ? "id"
                                            : tables[decoder->table].owner_column);
    fault->cause = outcome == NO_MEMORY ? ENOMEM : EINVAL;
    return false;
}

/* A million ranks have a few hundred million values, nearly all of them sound numbers. */
bool decode_row(struct decoder *decoder, const struct record *record, size_t number, char *row,
                struct keeper *keeper, struct fault *fault)
{
    const unsigned char *types = record->types, *values = record->values;
    const unsigned char *const types_end = record->types_end, *const end = record->end;
    const struct field *field = decoder->fields, *const last = field + decoder->width;

    decoder->id = record->id; /* an INTEGER PRIMARY KEY is stored there, and as NULL in the row */
    for (; field < last; field++) {
        const unsigned type = types < types_end ? *types : TYPE_REAL;

        if (field->action <= TAKE_OWNER && is_integer_type(type)) {
            const int64_t value = integer_at(values, type);
            const unsigned char *next = values + length_of_type(type);

            if (next <= end && value >= field->min && value <= field->max) {
                *(field->action == TAKE_OWNER ? &decoder->owner : (int64_t *)(row + field->offset)) = value;
                values = next;
                types++;
                continue;
            }
        } else if (type == TYPE_NULL && !field->required && field->action <= TAKE_TEXT) {
            if (field->action == TAKE_NUMBER)
                *(int64_t *)(row + field->offset) = UNKNOWN;
            types++;
            continue;
        }
        struct record rest = { 0, types, types_end, values, end };

        if (!take_other(decoder, field, &rest, number, row, keeper, fault))
            return false;
        types = rest.types;
        values = rest.values;
    }
    if (decoder->is_older)
        blank_newer_columns(decoder, row);
    return true;
}
