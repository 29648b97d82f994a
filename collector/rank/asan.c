/* GCC's AddressSanitizer ends a program whose first library is not its own, in case that one wraps what it
 * must see first. We wrap nothing of the kind. ASAN_OPTIONS, or the program's own defaults, still win. */
#include "collector/shared/common.h"

EXPORT const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
