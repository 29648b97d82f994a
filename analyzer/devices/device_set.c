#include "analyzer/devices/device_set.h"

#include <ctype.h>
#include <stdlib.h>

bool set_read(const char *list, size_t count, device_set *set)
{
    device_set read = 0;
    char *at = (char *)list;

    while (at && isdigit((unsigned char)*at)) {
        const size_t first = strtoul(at, &at, 10), last = *at == '-' ? strtoul(at + 1, &at, 10) : first;

        if (first > last || last >= count)
            return false;
        read |= set_of_all(last + 1) & ~set_of_all(first);
        at += *at == ',';
    }
    if (!at || *at)
        return false;
    *set = read;
    return true;
}
