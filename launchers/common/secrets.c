#include "launchers/common/secrets.h"

#include "base/memory.h"
#include "base/shell.h"
#include "launchers/launcher.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
#define VARIABLE_NAME LETTERS "0123456789_"
#define OPTION_NAME VARIABLE_NAME "-."
#define SHELL_BREAKS " \t\n;&|()<>"

/* After one of these commands, any NAME=VALUE may set a variable. */
#define ASSIGNING_COMMANDS "doas ssh sudo"
#define SHELLS "ash bash csh dash fish ksh sh su tcsh zsh"
/* These take `--env NAME` to forward a variable, where Hydra takes a value next. */
#define CONTAINER_RUNTIMES "apptainer ch-run docker enroot podman podman-hpc sarus shifter singularity"
/* Options of container runtimes, sandboxes and launchers that have no file here. */
#define OTHER_SETTERS "e E env envv set-env setenv"

enum { DEEPEST_SCRIPT = 8 };

/* A short word counts only as a whole part of the name, so that --keywords and --max-tokens are kept. */
bool name_looks_secret(const char *name, size_t length)
{
    static const char *const anywhere[] = {
        "passw",     "passphrase", "secret",    "credential",  "apikey",
        "accesskey", "privatekey", "authtoken", "accesstoken", "apitoken"
    };
    char parts[256], *rest = parts;
    size_t used = 0;
    bool secret = false;

    for (size_t i = 0; i < length && used + 2 < sizeof parts; i++) {
        if (i && isupper((unsigned char)name[i]) && islower((unsigned char)name[i - 1]))
            parts[used++] = ' ';
        parts[used++] = (char)(isalpha((unsigned char)name[i]) ? tolower((unsigned char)name[i]) : ' ');
    }
    parts[used] = '\0';
    for (const char *part; (part = strsep(&rest, " "));) {
        for (size_t i = 0; i < sizeof anywhere / sizeof *anywhere; i++)
            secret |= strstr(part, anywhere[i]) != NULL;
        secret |= word_is_one_of(part, "auth authorization bearer cookie key pass pw pwd signature token");
        secret &= rest || !word_is_one_of(part, "dir file path"); /* it only says where the secret is */
    }
    return secret;
}

/* Replaces `length` characters at `from`, and returns the position after them. */
static size_t hide(char **text, size_t from, size_t length)
{
    char *before = *text;

    *text = must_format("%.*s" HIDDEN_VALUE "%s", (int)from, before, before + from + length);
    free(before);
    return from + strlen(HIDDEN_VALUE);
}

/* Finds the first secret that shows by its looks alone. It is `*length` characters long. */
static const char *find_secret(const char *text, size_t *length)
{
    for (const char *at = text; *at;) {
        size_t name = strspn(at, OPTION_NAME);
        const char *mark = at + name + (name ? strspn(at + name, "\"' ") : 0);

        if (strncmp(mark, "://", 3) == 0) {
            const char *user = mark + 3, *host = memrchr(user, '@', strcspn(user, " "));

            /* A password may hold a slash, but an @ in the path of a plain URL hides nothing. */
            if (host && (user + strcspn(user, "/") > host || strcspn(user, ":") < strcspn(user, "/"))) {
                *length = (size_t)(host - user);
                return user;
            }
        } else if (name && (*mark == '=' || *mark == ':') && mark[1] && name_looks_secret(at, name)) {
            *length = strlen(mark + 1);
            return mark + 1;
        }
        at += name ? name : 1;
    }
    return NULL;
}

bool text_holds_secret(const char *text)
{
    size_t length;

    return find_secret(text, &length) != NULL;
}

static void hide_by_looks(char **word)
{
    size_t at = 0, length;

    for (const char *secret; (secret = find_secret(*word + at, &length));)
        at = hide(word, (size_t)(secret - *word), length);
}

static void hide_assignment(char **word, size_t at, variable_filter *may_show)
{
    size_t name = strcspn(*word + at, "=");

    if ((*word)[at + name] && !may_show(*word + at, name))
        hide(word, at + name + 1, strlen(*word + at + name + 1));
}

/* A value may hold the separator, so it is hidden up to the next variable that may be shown. */
static void hide_list(char **word, size_t at, variable_filter *may_show)
{
    while ((*word)[at]) {
        const char *text = *word;
        size_t name = strspn(text + at, VARIABLE_NAME), value = at + name + 1, end = value;

        if (!name || text[at + name] != '=' || may_show(text + at, name)) {
            at += name ? name : 1;
            continue;
        }
        while (
            text[end]
            && !(strchr(",;", text[end]) && may_show(text + end + 1, strspn(text + end + 1, VARIABLE_NAME))))
            end++;
        at = hide(word, value, end - value);
    }
}

struct scan {
    variable_filter *may_show;
    int depth;           /* of scripts within scripts */
    bool assigning;      /* any NAME=VALUE from here on may set a variable */
    bool shell, runtime; /* a shell or a container runtime came earlier */
};

static char *hide_in_script(const char *script, variable_filter *may_show, int depth);

static void note_command(struct scan *scan, const char *word)
{
    const char *name = basename(word);

    scan->shell |= word_is_one_of(name, SHELLS " ssh");
    scan->runtime |= word_is_one_of(name, CONTAINER_RUNTIMES);
    scan->assigning |= word_is_one_of(name, ASSIGNING_COMMANDS);
    for (const struct launcher *const *launcher = all_launchers; *launcher; launcher++)
        scan->assigning |=
            (*launcher)->options.bare_assignments && word_is_one_of(name, (*launcher)->commands);
}

static enum setter setter_of(const struct scan *scan, const char *name, size_t length)
{
    enum setter setter = launchers_setter(name, length);

    if (word_is_listed(name, length, "setenv") || (setter == SETS_PAIR && !scan->runtime))
        return SETS_PAIR;
    if (word_is_listed(name, length, "var")) /* of LAMMPS */
        return SETS_PARAMETER;
    return word_is_listed(name, length, OTHER_SETTERS) ? SETS_LIST : setter;
}

/* words[0] is an option, and a NULL ends the words. Hides what it sets. */
static void hide_option(const struct scan *scan, char **words)
{
    size_t dashes = strspn(words[0], "-"), length = strcspn(words[0] + dashes, "=");
    const char *name = words[0] + dashes;
    enum setter setter = setter_of(scan, name, length);

    if (!setter && dashes == 1 && name[length] && isupper((unsigned char)name[1])
        && setter_of(scan, name, 1)) {
        hide_list(&words[0], 2, scan->may_show); /* -xNAME=VALUE */
    } else if (name[length]) {
        if (setter)
            hide_list(&words[0], dashes + length + 1, scan->may_show);
    } else if (!words[1]) {
        return;
    } else if (setter == SETS_LIST || (setter == SETS_PAIR && dashes == 2 && strchr(words[1], '='))) {
        hide_list(&words[1], 0, scan->may_show);
    } else if (setter == SETS_ONE || (setter == SETS_PAIR && strchr(words[1], '='))) {
        hide_assignment(&words[1], 0, scan->may_show);
    } else if (setter == SETS_PARAMETER && words[2]
               && launchers_setter(words[1], strlen(words[1])) == SETS_LIST) {
        hide_list(&words[2], 0, scan->may_show);
    } else if (setter && words[2]) {
        if (setter == SETS_PAIR ? !scan->may_show(words[1], strlen(words[1]))
                                : name_looks_secret(words[1], strlen(words[1])))
            hide(&words[2], 0, strlen(words[2]));
    } else if (strncmp(words[1], "--", 2) != 0
               && (name_looks_secret(name, length)
                   || (word_is_listed(name, length, "u user") && strchr(words[1], ':')))) {
        hide(&words[1], 0, strlen(words[1]));
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): DEEPEST_SCRIPT bounds it */
static void hide_in_words(struct words *command, struct scan scan)
{
    size_t program_of_env = 0;

    for (size_t i = 0; command->items && command->items[i]; i++) {
        char **word = &command->items[i];
        size_t name = strspn(*word, VARIABLE_NAME), end = i < program_of_env ? 0 : env_end(command, i);

        program_of_env = end > i ? end : program_of_env;
        note_command(&scan, *word);
        if (i < program_of_env && **word == '-' && strpbrk(*word, " =")) /* env -S'NAME=VALUE PROGRAM' */
            hide_list(word, (*word)[1] == '-' ? strcspn(*word, "= ") : 2, scan.may_show);
        else if (**word == '-' || (scan.depth && strcmp(*word, "setenv") == 0))
            hide_option(&scan, word);
        else if (i < program_of_env || (scan.assigning && name && (*word)[name] == '='))
            hide_assignment(word, 0, scan.may_show);
        if ((scan.shell || i < program_of_env) && strpbrk(*word, SHELL_BREAKS "'\"")) {
            char *script = *word;

            *word = hide_in_script(script, scan.may_show, scan.depth + 1);
            free(script);
        } else {
            hide_by_looks(word);
        }
    }
}

void secrets_hide(struct words *command, variable_filter *may_show)
{
    hide_in_words(command, (struct scan){ .may_show = may_show });
}

/* Words that hold no secret keep their quoting, and with it their meaning. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static char *hide_in_script(const char *script, variable_filter *may_show, int depth)
{
    if (depth > DEEPEST_SCRIPT)
        return must_format(HIDDEN_VALUE);
    struct words words = { 0 };
    char *word = must_calloc(strlen(script) + 1, 1), *text = NULL;
    size_t size, next = 0;
    FILE *out = must_have(open_memstream(&text, &size));

    for (const char *at = script; *(at += strspn(at, SHELL_BREAKS));) {
        word_read(&at, SHELL_BREAKS, word);
        words_add(&words, "%s", word);
    }
    hide_in_words(&words, (struct scan){ .may_show = may_show, .depth = depth, .assigning = true });
    for (const char *at = script, *typed; *(typed = at);) {
        if (strchr(SHELL_BREAKS, *at)) {
            fputc(*at++, out);
            continue;
        }
        word_read(&at, SHELL_BREAKS, word);
        const char *shown = words.items[next++];

        if (strcmp(shown, word) == 0)
            fwrite(typed, 1, (size_t)(at - typed), out);
        else if (strpbrk(shown, SHELL_BREAKS "'\"\\"))
            quote_word(out, shown);
        else
            fputs(shown, out); /* a quoted NAME=VALUE would be no assignment */
    }
    fclose(out);
    words_free(&words);
    free(word);
    return must_have(text);
}

char *secrets_hide_in_script(const char *script, variable_filter *may_show)
{
    return hide_in_script(script, may_show, 1);
}
