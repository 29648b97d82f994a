/* Sizes and counts as people type them. Each parser returns NULL, or what is wrong in words that follow the
 * quoted text: "is negative". */
#ifndef ANALYZER_SCENARIO_QUANTITY_H
#define ANALYZER_SCENARIO_QUANTITY_H

#include <stdbool.h>
#include <stdint.h>

/* "1.5GB", "4 GiB", "4g" or a byte count; all units are powers of 1024. Rounded down to a byte, exactly. */
const char *parse_size(const char *text, int64_t *bytes);
const char *parse_count(const char *text, int64_t *count);
const char *parse_factor(const char *text, double *factor);
bool means_unlimited(const char *text);

#endif
