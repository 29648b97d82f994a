/* Files for unit tests. */
#ifndef TESTS_SUPPORT_SCRATCH_H
#define TESTS_SUPPORT_SCRATCH_H

/* Moves into a new, empty directory. It is removed by the next call, or when the program ends. */
void scratch_enter(void);

/* Makes the directories on the way too. */
void scratch_write(const char *path, const char *text);

/* The names here, sorted and joined by spaces. The result lasts until the next call. */
const char *scratch_list(void);

#endif
