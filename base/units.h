/* Figures as people read them, for reports and for the sentences of findings.
 * `as_bytes(n).text` is valid to the end of the statement. UNKNOWN and NAN give "-". */
#ifndef BASE_UNITS_H
#define BASE_UNITS_H

#include "base/numbers.h"

#include <stddef.h>

struct label {
    char text[64];
};

struct label as_duration(int64_t ns);   /* "850 us", "12.3 ms", "1.52 s", "340 s", "25.0 min", "3.20 h" */
struct label as_seconds(int64_t ns);    /* "15.56", for a column */
struct label as_bytes(double bytes);    /* "512 B", "1.50 GiB", "3 GiB" */
struct label as_percent(double share);  /* "75%", "0.4%" */
struct label as_ratio(double ratio);    /* "0.75" */
struct label as_integer(int64_t value); /* "11495", for a rank, an id or a column */
struct label as_amount(double count);   /* "950", "12.3k", "4.56G" */
struct label as_utc_time(int64_t at);   /* "2025-03-01T14:05:09Z" */
struct label as_count(size_t count, const char *noun); /* "1 rank", "4 ranks", "2 processes" */
struct label as_label(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
