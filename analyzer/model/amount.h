/* Arithmetic on the model's amounts. */
#ifndef ANALYZER_MODEL_AMOUNT_H
#define ANALYZER_MODEL_AMOUNT_H

#include <stdint.h>

/* A count times a size, or a sum of sizes, takes up to 87 bits. */
typedef __int128 wide_amount;

static inline int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int compare_amounts(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

/* The first difference decides. */
static inline int compare_amount_lists(const int64_t *a, const int64_t *b, int count)
{
    for (int i = 0; i < count; i++)
        if (a[i] != b[i])
            return compare_amounts(a[i], b[i]);
    return 0;
}

#endif
