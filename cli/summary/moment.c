#include "cli/summary/moment.h"

#include "base/numbers.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { LAST_YEAR = 2200 };

/* A bare "m" could be minutes or months, so it is neither. */
static int64_t before(const char *text, int64_t now_at)
{
    static const struct {
        const char *names[4];
        double seconds;
    } units[] = { { { "s", "sec", "second", "seconds" }, 1 },
                  { { "min", "minute", "minutes" }, 60 },
                  { { "h", "hour", "hours" }, 3600 },
                  { { "d", "day", "days" }, 86400 },
                  { { "w", "week", "weeks" }, 7 * 86400 } };
    char *unit;
    const double count = strtod(text, &unit);

    unit += strspn(unit, " ");
    for (size_t i = 0; isdigit((unsigned char)*text) && i < sizeof units / sizeof *units; i++)
        for (size_t name = 0; name < 4 && units[i].names[name]; name++)
            if (strcasecmp(unit, units[i].names[name]) == 0)
                return llround(fmax((double)now_at - count * units[i].seconds * (double)NS_PER_S, 0));
    return UNKNOWN;
}

static int64_t dated(const char *text, const char *form)
{
    struct tm typed = { .tm_mday = 1, .tm_isdst = -1 };
    const char *rest = strptime(text, form, &typed);
    struct tm normal = typed;

    if (!rest || *rest || typed.tm_year < 70 || typed.tm_year > LAST_YEAR - 1900)
        return UNKNOWN;
    const time_t seconds = rest[-1] == 'Z' ? timegm(&normal) : mktime(&normal);

    return normal.tm_mday != typed.tm_mday ? UNKNOWN : seconds < 0 ? 0 : seconds * NS_PER_S;
}

int64_t moment_parse(const char *text, int64_t now_at)
{
    static const char *const forms[] = {
        "%Y-%m",          "%Y-%m-%d",          "%Y-%m-%d %H:%M",    "%Y-%m-%d %H:%M:%S",
        "%Y-%m-%dT%H:%M", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%dT%H:%M:%SZ"
    };
    int64_t at = before(text, now_at);

    for (size_t i = 0; at == UNKNOWN && i < sizeof forms / sizeof *forms; i++)
        at = dated(text, forms[i]);
    return at;
}
