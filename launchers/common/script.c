#include "launchers/common/script.h"

#include "base/memory.h"
#include "launchers/common/words.h"

#include <string.h>

/* Short options are given by their letters, and long ones without their dashes. */
struct interpreter {
    const char *names;       /* without a version */
    const char *with_value;  /* the value is the rest of the word, or else the next word */
    const char *ends_word;   /* the rest of the word, if any, is the value */
    const char *inline_code; /* there is no script */
    const char *long_with_value;
};

static const struct interpreter interpreters[] = {
    { "python pypy", "WXm", "", "c", "check-hash-based-pycs" },
    { "julia", "JCLtp", "Og", "eE", "sysimage cpu-target load threads procs machine-file" },
    { "R", "dg", "", "e", "" }, /* which Rscript becomes, with --file= */
    { "perl", "I", "CDFMVdimx", "eE", "" },
    { "ruby", "CEIr", "FKWix", "e", "encoding" },
    { "lua luajit", "l", "", "e", "" },
    { "tclsh", "", "", "", "" },
};

/* Python modules that only run the script or module that follows them. */
static const struct interpreter runner = { "mpi4py mpi4py.run mpi4py.futures cProfile", "mos", "", "c",
                                           "rc profile" };

static const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash && slash[1] ? slash + 1 : path;
}

static const struct interpreter *interpreter_of(const char *program)
{
    for (size_t i = 0; i < sizeof interpreters / sizeof *interpreters; i++)
        if (word_is_listed(program, strcspn(program, "0123456789.-"), interpreters[i].names))
            return &interpreters[i];
    return NULL;
}

/* The first word from `at` on that is no option, or the module that -m names. NULL if there is none. */
static const char *script_of(const struct interpreter *interpreter, const struct words *words, size_t at)
{
    for (; at < words->count && words->items[at][0] == '-'; at++) {
        const char *letter = words->items[at] + 1, *name = letter + (*letter == '-');

        if (!*letter)
            return NULL; /* standard input */
        if (strncmp(letter, "-file=", strlen("-file=")) == 0)
            return file_name(strchr(letter, '=') + 1);
        if (name > letter || (name[1] && word_is_listed(name, strlen(name), interpreter->long_with_value))) {
            at += *name && word_is_listed(name, strlen(name), interpreter->long_with_value);
            continue;
        }
        while (letter[1] && !strchr(interpreter->with_value, *letter)
               && !strchr(interpreter->ends_word, *letter) && !strchr(interpreter->inline_code, *letter))
            letter++;
        if (strchr(interpreter->inline_code, *letter))
            return NULL;
        if (!strchr(interpreter->with_value, *letter))
            continue;
        const char *value = letter[1] ? letter + 1 : ++at < words->count ? words->items[at] : NULL;

        if (value && *letter == 'm')
            return word_is_listed(value, strlen(value), runner.names) ? script_of(&runner, words, at + 1)
                                                                      : value;
    }
    return at < words->count ? file_name(words->items[at]) : NULL;
}

char *script_in_command(const char *program, const char *command)
{
    const struct interpreter *interpreter = program && command ? interpreter_of(program) : NULL;
    struct words words = { 0 };
    const char *script =
        interpreter && words_split(&words, command) ? script_of(interpreter, &words, 1) : NULL;
    char *name = script && *script ? must_format("%s", script) : NULL;

    words_free(&words);
    return name;
}
