#include "report/summary/words.h"

#include <math.h>
#include <time.h>

struct time_unit time_unit_of(const struct row *row)
{
    return hours_held(row->cores) < 1 ? (struct time_unit){ "seconds", 3600 }
                                      : (struct time_unit){ "hours", 1 };
}

struct label as_hours(double hours, struct time_unit unit)
{
    const double amount = hours * unit.per_hour;

    if (!(amount > 0 && amount < 99.95))
        return as_amount(amount);
    return amount < 0.005 ? as_label("<0.01") : as_label("%.*f", amount < 9.995 ? 2 : 1, amount);
}

struct label as_local_time(int64_t at, const char *format)
{
    struct label result = { "-" };
    const time_t seconds = at / NS_PER_S;
    struct tm local;

    if (at != UNKNOWN && localtime_r(&seconds, &local))
        strftime(result.text, sizeof result.text, format, &local);
    return result;
}
