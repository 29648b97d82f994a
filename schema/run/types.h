/* The types and bounds that the rows of tables.h are written in, and how a row becomes a struct's field. */
#ifndef SCHEMA_RUN_TYPES_H
#define SCHEMA_RUN_TYPES_H

#include "base/numbers.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Limits on what a file may hold, far above real use. */
#define RUN_MAX_RANKS (INT64_C(1) << 24)
#define RUN_MAX_NS (INT64_C(1) << 56)     /* any duration: 2.3 years. Sum over ranks in double. */
#define RUN_MAX_AMOUNT (INT64_C(1) << 62) /* any count or size. Sum over ranks in double. */
#define RUN_MAX_EVENTS 256
#define RUN_MAX_CALLS 4096 /* different names */
#define RUN_MAX_PLACES (1 << 24)
#define RUN_MAX_INLINERS 16
#define RUN_MAX_TEXT (1 << 20) /* bytes */
#define RUN_MAX_XML (64 << 20)
#define TIMELINE_STEPS 64

/* One value per step of the timeline. Each series of a process is empty or as long as useful_permille. */
struct series {
    uint32_t *values;
    size_t count; /* 0 to TIMELINE_STEPS */
};

#define C_NUMBER(bound) int64_t
#define C_REQUIRED_NUMBER(bound) int64_t
#define C_POSITIVE(bound) int64_t
#define C_INDEX(bound) int64_t
#define C_REQUIRED_INDEX(bound) int64_t
#define C_TEXT(bound) const char *
#define C_REQUIRED_TEXT(bound) const char *
#define C_WORD(bound) enum bound
#define C_SERIES(bound) struct series

#define AS_FIELD(name, type, bound, ...) C_##type(bound) name;
#define AS_ARRAY(name, row, ...) \
    struct row *name;            \
    size_t row##_count;

#endif
