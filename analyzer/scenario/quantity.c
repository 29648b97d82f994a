#include "analyzer/scenario/quantity.h"

#include "analyzer/model/amount.h"
#include "analyzer/scenario/scenario.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_DIGITS = 64, MAX_EXPONENT = 64 };

struct decimal {
    char digits[MAX_DIGITS];
    long count, point; /* the point comes after this many digits, and may lie outside them */
    const char *rest;  /* the text after the number and any spaces */
};

static bool is_one_of(const char *text, const char *const *words)
{
    for (; *words; words++)
        if (strcasecmp(text, *words) == 0)
            return true;
    return false;
}

bool means_unlimited(const char *text)
{
    static const char *const words[] = { "inf", ".inf", "infinity", "infinite", "unlimited", NULL };
    return is_one_of(text + (*text == '+'), words);
}

/* Text pasted from a page or a spreadsheet has no-break spaces. */
static const char *after_spaces(const char *text)
{
    static const char *const spaces[] = { " ", "\t", "\u00a0", "\u202f" };

    for (size_t i = 0; i < sizeof spaces / sizeof *spaces;) {
        bool found = strncmp(text, spaces[i], strlen(spaces[i])) == 0;
        text += found ? strlen(spaces[i]) : 0;
        i = found ? 0 : i + 1;
    }
    return text;
}

static const char *scan_exponent(const char *at, struct decimal *number)
{
    char *end = (char *)at;

    if (tolower((unsigned char)*at) == 'e'
        && isdigit((unsigned char)at[1 + (at[1] == '+' || at[1] == '-')])) {
        long exponent = strtol(at + 1, &end, 10);

        if (exponent > MAX_EXPONENT || exponent < -MAX_EXPONENT)
            return "has an exponent that is out of range";
        number->point += exponent;
    }
    number->rest = after_spaces(end);
    if (*number->rest == ',' || *number->rest == '.' || *number->rest == '\''
        || isdigit((unsigned char)*number->rest))
        return "is ambiguous; write a decimal point as a dot, and no separator between thousands";
    return NULL;
}

static const char *scan_decimal(const char *text, struct decimal *number)
{
    const char *at = after_spaces(text);

    *number = (struct decimal){ .point = -1 };
    if (*at == '-' && (isdigit((unsigned char)at[1]) || at[1] == '.'))
        return "is negative";
    if (means_unlimited(at))
        return "cannot be infinite here";
    for (at += *at == '+';; at++) {
        if (*at == '.' && number->point < 0)
            number->point = number->count;
        else if (isdigit((unsigned char)*at) && number->count == MAX_DIGITS)
            return "has too many digits";
        else if (isdigit((unsigned char)*at))
            number->digits[number->count++] = (char)(*at - '0');
        else if (*at != '_' || !number->count)
            break;
    }
    if (!number->count)
        return "does not start with a number";
    if (number->point < 0)
        number->point = number->count;
    return scan_exponent(at, number);
}

static int digit_at(const struct decimal *number, long place)
{
    return place >= 0 && place < number->count ? number->digits[place] : 0;
}

static bool is_whole(const struct decimal *number)
{
    for (long place = number->point; place < number->count; place++)
        if (digit_at(number, place))
            return false;
    return true;
}

/* Rounds number * unit down. False if that is past the limit. */
static bool scale(const struct decimal *number, int64_t unit, int64_t *out)
{
    wide_amount whole = 0, fraction = 0;

    for (long place = 0; place < number->point && whole <= SCENARIO_MAX_SIZE; place++)
        whole = 10 * whole + (wide_amount)digit_at(number, place) * unit;
    for (long place = number->count - 1; place >= number->point; place--)
        fraction = (fraction + (wide_amount)digit_at(number, place) * unit) / 10;
    if (whole + fraction > SCENARIO_MAX_SIZE)
        return false;
    *out = (int64_t)(whole + fraction);
    return true;
}

/* 0 if it is not a unit. */
static int64_t unit_bytes(const char *unit)
{
    static const char prefixes[] = "kmgtpe";
    static const char *const bytes[] = { "", "b", "byte", "bytes", NULL };
    static const char *const endings[] = { "", "b", "i", "ib", NULL };

    if (is_one_of(unit, bytes))
        return 1;
    const char *prefix = strchr(prefixes, tolower((unsigned char)*unit));
    return prefix && is_one_of(unit + 1, endings) ? INT64_C(1) << (10 * (prefix - prefixes + 1)) : 0;
}

const char *parse_size(const char *text, int64_t *bytes)
{
    struct decimal number;
    const char *problem = scan_decimal(text, &number);

    if (problem)
        return problem;
    int64_t unit = unit_bytes(number.rest);
    if (!unit)
        return "has an unknown unit; use B, KB, MB, GB, TB or PB";
    if (!*number.rest && !is_whole(&number))
        return "is not a whole number of bytes; add a unit such as GB";
    return scale(&number, unit, bytes) ? NULL : "is above the limit of 1024 PB";
}

const char *parse_count(const char *text, int64_t *count)
{
    struct decimal number;
    const char *problem = scan_decimal(text, &number);

    if (problem)
        return problem;
    if (*number.rest || !is_whole(&number))
        return "is not a whole number";
    return scale(&number, 1, count) ? NULL : "is above the limit of 2^60";
}

const char *parse_factor(const char *text, double *factor)
{
    struct decimal number;
    const char *problem = scan_decimal(text, &number);

    if (problem)
        return problem;
    if (*number.rest || strchr(text, '_'))
        return "is not a plain number, such as 0.625";
    *factor = strtod(after_spaces(text), NULL);
    return NULL;
}
