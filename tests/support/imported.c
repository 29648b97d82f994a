#include "tests/support/imported.h"

#include <stdlib.h>
#include <string.h>

static struct imported result;

static void keep_notice(const char *text)
{
    error_set(&result.notice, "%s", text);
}

struct imported imported_from(const char *text)
{
    FILE *in = fmemopen((void *)text, strlen(text), "r");

    if (!in)
        abort();
    result = (struct imported){ 0 };
    result.run = import_read(in, "text", keep_notice, &result.err);
    fclose(in);
    return result;
}
