/* Prints each wrapped call's name and number of arguments. */
#include "collector/shared/calls.h"

#include <stdio.h>

#define AS_ROW(name, count, ...) { "MPI_" #name, count },

int main(void)
{
    static const struct {
        const char *name;
        int arguments;
    } rows[] = { WRAPPED_CALLS(AS_ROW) LIFECYCLE_CALLS(AS_ROW) };

    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        printf("%s %d\n", rows[i].name, rows[i].arguments);
    return 0;
}
