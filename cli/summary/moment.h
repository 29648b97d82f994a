/* The times that --since and --until take. */
#ifndef CLI_SUMMARY_MOMENT_H
#define CLI_SUMMARY_MOMENT_H

#include <stdint.h>

/* "7d" is that long before `now_at`, and "2025-03-01" or "2025-03-01 14:05" is local time. UNKNOWN for
 * anything else. */
int64_t moment_parse(const char *text, int64_t now_at);

#endif
