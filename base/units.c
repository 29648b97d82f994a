#include "base/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static const struct label unknown = { "-" };

struct label as_label(const char *format, ...)
{
    struct label result;
    va_list args;

    va_start(args, format);
    vsnprintf(result.text, sizeof result.text, format, args);
    va_end(args);
    return result;
}

/* Decimal places that leave three digits after rounding. */
static int places(double value)
{
    return value < 9.995 ? 2 : value < 99.95 ? 1 : 0;
}

struct label as_duration(int64_t ns)
{
    static const struct {
        const char *name;
        double ns, below;
    } units[] = { { "us", 1e3, 999.5 },   { "ms", 1e6, 999.5 },   { "s", 1e9, 999.5 },
                  { "min", 60e9, 119.5 }, { "h", 3600e9, 99.95 }, { "days", 86400e9, INFINITY } };
    size_t i = 0;

    if (ns < 0)
        return unknown;
    if (ns < 1000)
        return as_label("%" PRId64 " %s", ns, ns ? "ns" : "s");
    while ((double)ns / units[i].ns >= units[i].below)
        i++;
    double value = (double)ns / units[i].ns;
    return as_label("%.*f %s", places(value), value, units[i].name);
}

struct label as_seconds(int64_t ns)
{
    int64_t hundredths = (ns + 5000000) / 10000000;

    return ns < 0 ? unknown : as_label("%" PRId64 ".%02" PRId64, hundredths / 100, hundredths % 100);
}

struct label as_bytes(double bytes)
{
    static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
    size_t i = 0;

    if (!isfinite(bytes) || bytes < 0)
        return unknown;
    for (; bytes >= 1023.5 && i + 1 < sizeof units / sizeof *units; i++)
        bytes /= 1024;
    return as_label("%.*f %s", !i || bytes == floor(bytes) ? 0 : places(bytes), bytes, units[i]);
}

struct label as_percent(double share)
{
    bool near_an_end = (share >= 0.0005 && share < 0.0095) || (share >= 0.995 && share < 0.9995);

    if (share > 0 && share < 0.0005)
        return as_label("<0.1%%");
    return isfinite(share) ? as_label("%.*f%%", near_an_end, 100 * share) : unknown;
}

struct label as_ratio(double ratio)
{
    return isfinite(ratio) ? as_label("%.2f", ratio) : unknown;
}

struct label as_integer(int64_t value)
{
    return value == UNKNOWN ? unknown : as_label("%" PRId64, value);
}

struct label as_amount(double count)
{
    const char *prefix = "kMGTPE";

    if (!isfinite(count) || count < 0)
        return unknown;
    if (count < 9999.5)
        return as_label("%.0f", count);
    count /= 1000;
    for (; count >= 999.5 && prefix[1]; prefix++)
        count /= 1000;
    return as_label("%.*f%c", places(count), count, *prefix);
}

struct label as_count(size_t count, const char *noun)
{
    return as_label("%zu %s%s", count, noun, count == 1 ? "" : noun[strlen(noun) - 1] == 's' ? "es" : "s");
}

struct label as_utc_time(int64_t at)
{
    struct label result = unknown;
    time_t seconds = at / NS_PER_S;
    struct tm parts;

    if (at != UNKNOWN && gmtime_r(&seconds, &parts))
        strftime(result.text, sizeof result.text, "%Y-%m-%dT%H:%M:%SZ", &parts);
    return result;
}
