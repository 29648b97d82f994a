/* A value with its unit. Scripts get it exactly, and people get it as base/units.h writes it. Every
 * constructor takes UNKNOWN, NAN or NULL, and no format shows that as zero. */
#ifndef REPORT_VALUE_H
#define REPORT_VALUE_H

#include "base/units.h"
#include "report/formats/terminal.h"

enum unit {
    UNIT_TEXT,
    UNIT_CODE,
    UNIT_FLAG, /* from here on, the value is in `integer` */
    UNIT_INTEGER,
    UNIT_RANK,
    UNIT_SECONDS,
    UNIT_DURATION,
    UNIT_BYTES,
    UNIT_RATIO, /* from here on, in `real` */
    UNIT_PERCENT,
    UNIT_AMOUNT,
    UNIT_BYTE_SUM,
    UNIT_BAR,
};

struct value {
    enum unit unit;
    enum style style;
    union {
        const char *text;
        int64_t integer;
        double real;
    };
    double waiting;    /* the second part of a bar */
    const char *shown; /* what people read instead, or NULL */
    char *owned;       /* freed once the value is put */
};

#define VALUE_CONSTRUCTOR(name, type, member, its_unit)              \
    static inline struct value name(type member)                     \
    {                                                                \
        return (struct value){ .unit = its_unit, .member = member }; \
    }
VALUE_CONSTRUCTOR(value_text, const char *, text, UNIT_TEXT)
VALUE_CONSTRUCTOR(value_code, const char *, text, UNIT_CODE) /* a command or a path, which is never wrapped */
VALUE_CONSTRUCTOR(value_flag, bool, integer, UNIT_FLAG)
VALUE_CONSTRUCTOR(value_integer, int64_t, integer, UNIT_INTEGER)
VALUE_CONSTRUCTOR(value_rank, int64_t, integer, UNIT_RANK)         /* "rank 3", and a link on the page */
VALUE_CONSTRUCTOR(value_seconds, int64_t, integer, UNIT_SECONDS)   /* from ns; "15.56", under "Time (s)" */
VALUE_CONSTRUCTOR(value_duration, int64_t, integer, UNIT_DURATION) /* from ns; "12.3 ms" */
VALUE_CONSTRUCTOR(value_bytes, int64_t, integer, UNIT_BYTES)
VALUE_CONSTRUCTOR(value_ratio, double, real, UNIT_RATIO)       /* "0.75" */
VALUE_CONSTRUCTOR(value_percent, double, real, UNIT_PERCENT)   /* from a share; "75%" */
VALUE_CONSTRUCTOR(value_amount, double, real, UNIT_AMOUNT)     /* "12.3k" */
VALUE_CONSTRUCTOR(value_byte_sum, double, real, UNIT_BYTE_SUM) /* bytes that may pass 64 bits */

static inline struct value value_count(size_t count)
{
    return value_integer((int64_t)count);
}

/* Takes over allocated text, such as a list of ranks. Empty text is unknown. */
static inline struct value value_taken(char *text)
{
    return (struct value){ .unit = UNIT_TEXT, .text = text && *text ? text : NULL, .owned = text };
}

/* For a table: useful time and then waiting, as shares of the column's width. */
static inline struct value value_bar(double useful, double waiting)
{
    return (struct value){ .unit = UNIT_BAR, .real = useful, .waiting = waiting };
}

static inline struct value styled(struct value value, enum style style)
{
    value.style = style;
    return value;
}

/* People read `words`, while scripts still get the value. */
static inline struct value shown_as(struct value value, const char *words)
{
    value.shown = words;
    return value;
}

bool value_is_known(const struct value *value);
/* What people read; "-" if it is unknown. The result may lie in `buffer`. */
const char *value_words(const struct value *value, struct label *buffer);
/* A number as scripts get it, with times in seconds; see base/decimal.h. */
size_t value_digits(const struct value *value, char *digits);

#endif
