#include "collector/base/module.h"

#include <locale.h>
#include <unistd.h>

void module_enter(char **environment)
{
    uselocale(LC_GLOBAL_LOCALE); /* sets the thread's ctype tables, without which isspace() crashes */
    environ = environment;
}
