#include "report/decimal.h"

#include "schema/run.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define PLACES 9

/* value / 10^places, without trailing zeros after the point. */
static size_t write_scaled(char text[DECIMAL_SIZE], int64_t value, int places)
{
    char digits[DECIMAL_SIZE], *end = digits + DECIMAL_SIZE, *first = end;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;

    for (; places && rest % 10 == 0; places--)
        rest /= 10;
    do {
        *--first = (char)('0' + rest % 10);
        rest /= 10;
        if (--places == 0)
            *--first = '.';
    } while (rest || places >= 0);
    if (value < 0)
        *--first = '-';
    memcpy(text, first, (size_t)(end - first));
    return (size_t)(end - first);
}

size_t decimal_integer(char text[DECIMAL_SIZE], int64_t value)
{
    return value == UNKNOWN ? 0 : write_scaled(text, value, 0);
}

size_t decimal_seconds(char text[DECIMAL_SIZE], int64_t ns)
{
    return ns == UNKNOWN ? 0 : write_scaled(text, ns, PLACES);
}

size_t decimal_number(char text[DECIMAL_SIZE], double value)
{
    if (!isfinite(value))
        return 0;
    if (fabs(value) < 1e6)
        return write_scaled(text, llround(value * 1e9), PLACES);
    return (size_t)snprintf(text, DECIMAL_SIZE, "%.16g", value);
}
