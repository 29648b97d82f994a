#include "collector/monitor/code/plain_name.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Past this length, the arguments of templates hide the name more than they tell. */
enum { READABLE_BYTES = 100 };

/* A node that runs C++ has its library, and no other needs it. NULL if it cannot be done. */
static char *demangle(const char *symbol)
{
    static char *(*demangler)(const char *symbol, char *buffer, size_t *size, int *status);
    static bool was_sought;
    int status;

    if (!was_sought) {
        void *library = dlopen("libstdc++.so.6", RTLD_LAZY);

        demangler = library ? dlsym(library, "__cxa_demangle") : NULL;
        was_sought = true;
    }
    return demangler ? demangler(symbol, NULL, NULL, &status) : NULL;
}

static void drop_parameters(char *name)
{
    int depth = 0;

    for (char *at = strrchr(name, ')'); at && at > name; at--) {
        depth += (*at == ')') - (*at == '(');
        if (depth == 0) {
            *at = '\0';
            return;
        }
    }
}

/* The length of "operator<<" or the like, whose signs are no brackets; otherwise 0. */
static size_t operator_length(const char *at)
{
    const size_t word = strlen("operator");

    if (strncmp(at, "operator", word) != 0)
        return 0;
    const size_t length = word + strspn(at + word, "<>=-");
    return length + (at[length] == ' ');
}

/* Only a template has one. It ends at the last blank outside all brackets that no qualifier follows. */
static char *after_return_type(char *name)
{
    char *start = name;
    int depth = 0;

    for (char *at = name; *at && (depth || !operator_length(at)); at++) {
        depth += (strchr("<({[", *at) != NULL) - (strchr(">)}]", *at) != NULL);
        if (*at == ' ' && depth == 0 && strncmp(at, " const::", strlen(" const::")) != 0)
            start = at + 1;
    }
    return start;
}

/* Empties the brackets that lie `deepest` levels down. */
static void shorten_templates(char *name, int deepest)
{
    char *to = name;
    int depth = 0;

    for (const char *at = name; *at;) {
        const size_t length = operator_length(at) ? operator_length(at) : 1;

        depth -= length == 1 && *at == '>' && depth > 0;
        if (depth < deepest)
            to = (char *)memmove(to, at, length) + length;
        depth += length == 1 && *at == '<';
        at += length;
    }
    *to = '\0';
}

static void drop_abi_tags(char *name)
{
    for (char *tag, *end; (tag = strstr(name, "[abi:")) != NULL && (end = strchr(tag, ']')) != NULL;)
        memmove(tag, end + 1, strlen(end + 1) + 1);
}

static bool name_cxx(const char *symbol, char name[MAX_NAME_BYTES])
{
    char *whole = strncmp(symbol, "_Z", 2) == 0 ? demangle(symbol) : NULL;

    if (!whole)
        return false;
    drop_abi_tags(whole);
    drop_parameters(whole);
    char *plain = whole[0] && whole[strlen(whole) - 1] == '>' ? after_return_type(whole) : whole;
    for (int deepest = 2; deepest > 0 && strlen(plain) > READABLE_BYTES; deepest--)
        shorten_templates(plain, deepest);
    snprintf(name, MAX_NAME_BYTES, "%s", plain);
    free(whole);
    return true;
}

static bool name_module_procedure(const char *symbol, char name[MAX_NAME_BYTES])
{
    static const struct {
        const char *before, *between, *after;
    } forms[] = { { "__", "_MOD_", "" } /* GNU */,
                  { "", "_mp_", "_" } /* Intel */,
                  { "_QM", "P", "" } /* LLVM */ };

    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        if (strncmp(symbol, forms[i].before, strlen(forms[i].before)) != 0)
            continue;
        const char *module = symbol + strlen(forms[i].before), *end = strstr(module, forms[i].between);
        const char *procedure = end ? end + strlen(forms[i].between) : "";
        const int length = (int)strlen(procedure) - (int)strlen(forms[i].after);

        if (end > module && length > 0 && strcmp(procedure + length, forms[i].after) == 0) {
            snprintf(name, MAX_NAME_BYTES, "%.*s::%.*s", (int)(end - module), module, length, procedure);
            return true;
        }
    }
    return false;
}

void plain_name(const char *symbol, bool may_be_fortran, char name[MAX_NAME_BYTES])
{
    /* Such as "dense.constprop.0", "step._omp_fn.1" or "memcpy@GLIBC_2.14". */
    const size_t length = symbol[0] == '.' ? strlen(symbol) : strcspn(symbol, ".@");
    char *bare = strndup(symbol, length);

    snprintf(name, MAX_NAME_BYTES, "%s", bare ? bare : symbol);
    if (bare && !name_cxx(bare, name) && !name_module_procedure(bare, name) && may_be_fortran && length > 1
        && length < MAX_NAME_BYTES && bare[length - 1] == '_' && bare[0] >= 'a' && bare[0] <= 'z')
        name[length - 1] = '\0';
    free(bare);
}
