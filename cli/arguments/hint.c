#include "cli/arguments/hint.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define LONGEST_WORD 32

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Letters to add, drop, change or swap with a neighbour, whatever their case. */
static size_t edit_distance(const char *typed, size_t rows, const char *word, size_t columns)
{
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = { { 0 } };

    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            int letter = tolower((unsigned char)typed[i - 1]);
            cost[i][j] = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
                               cost[i - 1][j - 1] + (letter != word[j - 1]));
            if (i > 1 && j > 1 && letter == word[j - 2] && typed[i - 2] == word[j - 1])
                cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

void hint_offer(struct hint *hint, const char *word)
{
    size_t typed = strnlen(hint->typed, LONGEST_WORD), length = strnlen(word, LONGEST_WORD);
    size_t distance = edit_distance(hint->typed, typed, word, length);

    if (typed >= 3 && strncasecmp(hint->typed, word, least(typed, length)) == 0)
        distance = least(distance, 1);
    if (distance <= (length > 4 ? 2U : 1U) && (!hint->best || distance < hint->distance)) {
        hint->best = word;
        hint->distance = distance;
    }
}
