#include "analyzer/import/log/readers/values.h"

#include "base/cpulist.h"
#include "base/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define HEX_DIGITS DIGITS "abcdefABCDEF"
#define OPENERS BLANKS ":=#[({'\""

bool in_word(char c)
{
    return isalnum((unsigned char)c) || (unsigned char)c >= 0x80;
}

bool at_boundary(const char *at)
{
    return !in_word(at[0]) && !(at[0] && strchr("-._", at[0]) && isdigit((unsigned char)at[1]));
}

bool has_digit(struct span word)
{
    for (size_t i = 0; i < word.length; i++)
        if (isdigit((unsigned char)word.text[i]))
            return true;
    return false;
}

static const char *found(const char *start, const char *end, struct span *value)
{
    if (end == start)
        return NULL;
    *value = (struct span){ start, (size_t)(end - start) };
    return end;
}

const char *scan_number(const char *at, struct span *value)
{
    if (!at)
        return NULL;
    at += strspn(at, OPENERS);

    const char *end = at + strspn(at, DIGITS);
    return at_boundary(end) ? found(at, end, value) : NULL;
}

static bool is_hex(const char *at)
{
    return at[0] == '0' && tolower((unsigned char)at[1]) == 'x' && isxdigit((unsigned char)at[2]);
}

/* Whether a number is the "4" of "0-3, 4 threads", and so no part of the list before it. A word that has a
 * value of its own, as in "0 128 gpu 1", is not what it counts. */
static bool counts_something(const char *at)
{
    const char *word = at + strspn(at, DIGITS), *end;

    word += strspn(word, BLANKS);
    for (end = word; isalpha((unsigned char)*end);)
        end++;
    if (!strchr(BLANKS, at[-1]) || !strchr(BLANKS, word[-1]))
        return false;
    if (end == word)
        return in_word(*word) && !isdigit((unsigned char)*word);
    return strchr(BLANKS ",.;)", *end) && !scan_text(word, "on")
           && !isdigit((unsigned char)end[strspn(end, OPENERS)]);
}

/* A colon makes a range only in square brackets: OpenMP's "{0:4}" is a start and a length. */
const char *scan_cpus(const char *at, struct span *value)
{
    if (!at)
        return NULL;
    size_t openers = strspn(at, OPENERS);
    const char *joints = memchr(at, '[', openers) ? ",-:" : ",-", *start = at + openers, *end = start;

    if (is_hex(start))
        return found(start, start + 2 + strspn(start + 2, HEX_DIGITS), value);
    for (const char *next = start;
         isdigit((unsigned char)*next) && (next == start || !counts_something(next));) {
        next += strspn(next, DIGITS);
        if (*next != '-' && !at_boundary(next))
            break;
        if (*next == ':' && isdigit((unsigned char)next[1]) && !strchr(joints, ':'))
            return NULL;
        end = next;
        next += *next && strchr(joints, *next);
        next += strspn(next, BLANKS);
    }
    return found(start, end, value);
}

/* Returns the end of one GPU's number or name, which is `at` if there is none. */
static const char *gpu_end(const char *at, bool buses)
{
    bool uuid = strncasecmp(at, "GPU-", 4) == 0 || strncasecmp(at, "MIG-", 4) == 0;
    const char *end = at + (uuid ? 4 : is_hex(at) ? 2 : 0);

    end += strspn(end, HEX_DIGITS ":.-");
    while (end > at && !isxdigit((unsigned char)end[-1]))
        end--;

    struct span name = { at, (size_t)(end - at) };
    bool number = strspn(at, DIGITS ".") >= name.length;
    bool named =
        uuid || is_hex(at) || (has_digit(name) && strcspn(at, ":-") < name.length && name.length > 6);
    return !in_word(*end) && (number || named || (buses && name.length == 2)) ? end : at;
}

/* What gpu_check adds to an address, as in "c1(GCD0/CCD6)". */
static const char *skip_remark(const char *at)
{
    const char *close = *at == '(' ? at + strcspn(at, ") \t") : at;

    return *at == '(' && *close == ')' ? close + 1 : at;
}

#define GPU_JOINTS BLANKS ",'\""

const char *scan_gpus(const char *at, bool buses, struct span *value)
{
    if (!at)
        return NULL;
    const char *start = at + strspn(at, OPENERS), *end = start;

    for (const char *next = start, *after; (after = gpu_end(next, buses)) != next;) {
        end = skip_remark(after);
        next = end + strspn(end, GPU_JOINTS);
        if (next == end || counts_something(next))
            break;
    }
    return found(start, end, value);
}

const char *scan_text(const char *at, const char *text)
{
    if (!at)
        return NULL;
    for (at += strspn(at, BLANKS); *text; text++) {
        if (*text == ' ')
            at += strspn(at, BLANKS);
        else if (tolower((unsigned char)*at++) != *text)
            return NULL;
    }
    return at;
}

int64_t number_of(struct span value)
{
    return value.text ? strtoll(value.text, NULL, 10) : UNKNOWN;
}

const char *text_of(struct source *source, struct span value)
{
    return value.text ? source_text(source, value.text, value.length) : NULL;
}

static hwloc_bitmap_t cpus_of_mask(struct span mask)
{
    hwloc_bitmap_t cpus = must_have(hwloc_bitmap_alloc());

    for (size_t i = 0; i + 2 < mask.length; i++) {
        int digit = (int)strtol((char[]){ mask.text[mask.length - 1 - i], '\0' }, NULL, 16);

        for (unsigned bit = 0; bit < 4; bit++)
            if (digit >> bit & 1)
                hwloc_bitmap_set(cpus, (unsigned)(4 * i) + bit);
    }
    return cpus;
}

static hwloc_bitmap_t cpus_of_list(struct span list)
{
    char *plain = must_calloc(list.length + 1, 1), *to = plain;

    for (const char *at = list.text; at < list.text + list.length; at++)
        if (!strchr(BLANKS, *at))
            *to++ = (char)(*at == ':' ? '-' : *at);
        else if (isdigit((unsigned char)at[-1]))
            *to++ = ',';

    hwloc_bitmap_t cpus = cpulist_parse(plain);
    free(plain);
    return cpus;
}

const char *cpus_of(struct source *source, struct span value)
{
    if (!value.text)
        return NULL;
    hwloc_bitmap_t cpus = is_hex(value.text) ? cpus_of_mask(value) : cpus_of_list(value);
    char *list = cpus ? cpulist_format(cpus) : NULL;
    const char *text = !list   ? text_of(source, value)
                       : *list ? source_text(source, list, strlen(list))
                               : NULL;

    free(list);
    hwloc_bitmap_free(cpus);
    return text;
}

const char *gpus_of(struct source *source, struct span value)
{
    if (!value.text)
        return NULL;
    char *list = must_have(strndup(value.text, value.length)), *to = list;

    for (const char *at = list, *end; (end = gpu_end(at, true)) != at; at += strspn(at, GPU_JOINTS)) {
        const char *next = skip_remark(end);

        if (to > list)
            *to++ = ',';
        for (at += is_hex(at) ? 2 : 0; at < end; at++)
            *to++ = (char)tolower((unsigned char)*at);
        at = next;
        if (!strspn(at, GPU_JOINTS))
            break;
    }

    const char *text = to > list ? source_text(source, list, (size_t)(to - list)) : NULL;
    free(list);
    return text;
}
