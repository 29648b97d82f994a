#include "base/decimal.h"

#include "base/numbers.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>

#define BILLION 1000000000U
#define PLACES 9

/* Fills the `count` characters before `end`, two a division. */
static void write_digits(char *end, uint64_t value, size_t count)
{
    for (; count >= 2; count -= 2, value /= 100) {
        unsigned pair = (unsigned)(value % 100);

        *--end = (char)('0' + pair % 10);
        *--end = (char)('0' + pair / 10);
    }
    if (count)
        end[-1] = (char)('0' + value);
}

/* `value` is at most 2^63. */
static size_t write_whole(char *text, bool negative, uint64_t value)
{
    size_t digits = 1;

    for (uint64_t limit = 10; value >= limit; limit *= 10)
        digits++;
    *text = '-';
    write_digits(text + negative + digits, value, digits);
    return negative + digits;
}

static uint64_t magnitude(int64_t value)
{
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

static size_t write_billionths(char *text, int64_t value)
{
    size_t length = write_whole(text, value < 0, magnitude(value) / BILLION);

    if (magnitude(value) % BILLION == 0)
        return length;
    text[length] = '.';
    length += 1 + PLACES;
    write_digits(text + length, magnitude(value) % BILLION, PLACES);
    while (text[length - 1] == '0')
        length--;
    return length;
}

size_t decimal_integer(char text[DECIMAL_SIZE], int64_t value)
{
    return value == UNKNOWN ? 0 : write_whole(text, value < 0, magnitude(value));
}

size_t decimal_seconds(char text[DECIMAL_SIZE], int64_t ns)
{
    return ns == UNKNOWN ? 0 : write_billionths(text, ns);
}

size_t decimal_number(char text[DECIMAL_SIZE], double value)
{
    if (!isfinite(value))
        return 0;
    if (fabs(value) < 1e6)
        return write_billionths(text, llround(value * BILLION));
    return (size_t)snprintf(text, DECIMAL_SIZE, "%.16g", value);
}
