/* Half of its time is in a function that it exports, and half in one that it does not, named HIDDEN. */
#include "tests/programs/hot/burn.h"

APART static void HIDDEN(double seconds);

void work(const double *seconds)
{
    HIDDEN(*seconds);
    burn(*seconds);
}

APART static void HIDDEN(double seconds)
{
    burn(seconds);
}
