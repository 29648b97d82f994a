#include "report/value.h"

#include "base/decimal.h"

#include <math.h>

bool value_is_known(const struct value *value)
{
    if (value->unit >= UNIT_RATIO)
        return isfinite(value->real);
    return value->unit >= UNIT_FLAG ? value->integer != UNKNOWN : value->text != NULL;
}

static struct label number_words(const struct value *value)
{
    switch (value->unit) {
    case UNIT_FLAG:
        return as_label("%s", value->integer ? "yes" : "no");
    case UNIT_RANK:
        return as_label("rank %s", as_integer(value->integer).text);
    case UNIT_SECONDS:
        return as_seconds(value->integer);
    case UNIT_DURATION:
        return as_duration(value->integer);
    case UNIT_BYTES:
        return as_bytes((double)value->integer);
    case UNIT_RATIO:
        return as_ratio(value->real);
    case UNIT_PERCENT:
        return as_percent(value->real);
    case UNIT_AMOUNT:
        return as_amount(value->real);
    case UNIT_BYTE_SUM:
        return as_bytes(value->real);
    default:
        return as_integer(value->integer);
    }
}

const char *value_words(const struct value *value, struct label *buffer)
{
    if (value->shown)
        return value->shown;
    if (!value_is_known(value))
        return "-";
    if (value->unit < UNIT_FLAG)
        return value->text;
    *buffer = number_words(value);
    return buffer->text;
}

size_t value_digits(const struct value *value, char *digits)
{
    if (value->unit >= UNIT_RATIO)
        return decimal_number(digits, value->real);
    if (value->unit == UNIT_SECONDS || value->unit == UNIT_DURATION)
        return decimal_seconds(digits, value->integer);
    return decimal_integer(digits, value->integer);
}
