#include "cli/arguments/options.h"

#include "base/memory.h"
#include "cli/arguments/hint.h"
#include "report/formats/terminal.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SHARED_FLAGS 3
#define HELP_COLUMN 26

/* getopt_long's codes. A command's own flags count from OWN_FLAG. */
enum { HELP_FLAG = 'h', OUTPUT_FLAG = 'o', FORMAT_FLAG = 256, OWN_FLAG };

struct flag_list {
    struct flag flags[MAX_FLAGS + SHARED_FLAGS];
    struct option options[MAX_FLAGS + SHARED_FLAGS + 1];
    size_t count;
};

static void add_flag(struct flag_list *list, struct flag flag, int code)
{
    list->options[list->count] = (struct option){ flag.name, flag.argument != NULL, NULL, code };
    list->flags[list->count++] = flag;
}

static struct flag_list list_flags(const struct command *command)
{
    struct flag_list list = { 0 };

    for (int i = 0; i < MAX_FLAGS && command->flags[i].name; i++)
        add_flag(&list, command->flags[i], OWN_FLAG + i);
    if (command->formats)
        add_flag(&list, (struct flag){ "format", command->formats, "the first is the default" }, FORMAT_FLAG);
    if (command->output_run)
        add_flag(&list, (struct flag){ "output", "RUN", command->output_run }, OUTPUT_FLAG);
    else
        add_flag(&list, (struct flag){ "output", "FILE", "write there, not to standard output" },
                 OUTPUT_FLAG);
    add_flag(&list, (struct flag){ "help", NULL, "show this text" }, HELP_FLAG);
    return list;
}

/* Puts `value` into the spelling that "a|b|c" has for it. */
static bool choose(char *value, const char *choices)
{
    for (const char *word = choices; *word; word += *word == '|') {
        size_t length = strcspn(word, "|");

        if (strlen(value) == length && strncasecmp(value, word, length) == 0) {
            memcpy(value, word, length);
            return true;
        }
        word += length;
    }
    return false;
}

static int take_flag(struct invocation *call, const struct flag *flag, int code, char *value)
{
    if (flag->argument && !*value)
        return cli_misuse(call, "--%s needs a value: %s", flag->name, flag->argument);
    if (flag->argument && strchr(flag->argument, '|') && !choose(value, flag->argument))
        return cli_misuse(call, "--%s takes %s, not '%s'", flag->name, flag->argument, value);
    if (code == FORMAT_FLAG)
        call->format = value;
    else if (code == OUTPUT_FLAG)
        call->output = value;
    else
        call->values[code - OWN_FLAG] = flag->argument ? value : "";
    return EXIT_DONE;
}

static void reject_flag(const struct invocation *call, const struct flag_list *list, const char *typed)
{
    char *name = must_format("%s", typed + strspn(typed, "-"));
    struct hint hint = { .typed = name };

    name[strcspn(name, "=")] = '\0';
    for (size_t i = 0; i < list->count; i++)
        hint_offer(&hint, list->flags[i].name);
    if (call->command->formats && choose(name, call->command->formats))
        cli_misuse(call, "unknown flag '%s'; did you mean --format %s?", typed, name);
    else if (hint.best)
        cli_misuse(call, "unknown flag '%s'; did you mean --%s?", typed, hint.best);
    else
        cli_misuse(call, "%s has no flag '%s'", call->command->name, typed);
    free(name);
}

static const struct flag *flag_of(const struct flag_list *list, int code)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->options[i].val == code)
            return &list->flags[i];
    return NULL;
}

/* getopt stays on a word such as "-format" while it has letters left; `before` is where it started. */
static const char *rejected_word(char **argv, int before)
{
    while (argv[before][0] != '-' || !argv[before][1])
        before++;
    return argv[before];
}

static enum parsed parse_flags(struct invocation *call, int argc, char **argv)
{
    struct flag_list list = list_flags(call->command);
    const char *letters = call->command->wraps_command ? "+:ho:" : ":ho:";

    for (int code, before = optind; (code = getopt_long(argc, argv, letters, list.options, NULL)) != -1;
         before = optind) {
        const struct flag *flag = flag_of(&list, code == ':' || code == '?' ? optopt : code);

        if (code == HELP_FLAG)
            return PARSED_HELP;
        if (!flag)
            reject_flag(call, &list, rejected_word(argv, before));
        else if (code == '?')
            cli_misuse(call, "--%s takes no value", flag->name);
        else if (take_flag(call, flag, code, code == ':' ? (char[]){ "" } : optarg) == EXIT_DONE)
            continue;
        return PARSED_BAD;
    }
    return PARSED_RUN;
}

/* An explicit --format wins, then the ending of -o's name, then the command's first. */
static const char *default_format(const struct invocation *call)
{
    static char format[16];
    const char *formats = call->command->formats;
    const char *dot = call->output ? strrchr(call->output, '.') : NULL;

    snprintf(format, sizeof format, "%s", dot ? dot + 1 : "");
    if (!choose(format, formats))
        snprintf(format, sizeof format, "%.*s", (int)strcspn(formats, "|"), formats);
    return format;
}

enum parsed options_parse(struct invocation *call, int argc, char **argv)
{
    const struct command *command = call->command;
    enum parsed parsed = parse_flags(call, argc, argv);

    if (parsed != PARSED_RUN)
        return parsed;
    if (command->formats && !call->format)
        call->format = default_format(call);
    call->operands = argv + optind;
    call->operand_count = (size_t)(argc - optind);
    if (call->operand_count < command->min_operands)
        cli_misuse(call, "%s needs %s", command->name, command->operands);
    else if (call->operand_count > command->max_operands)
        cli_misuse(call, "%s takes %s, but was given %zu names ('%s' is one too many)", command->name,
                   command->operands, call->operand_count, call->operands[command->max_operands]);
    else
        return PARSED_RUN;
    return PARSED_BAD;
}

static void print_description(const char *text)
{
    while (*text) {
        int length = (int)strcspn(text, "\n");

        if (*text == ' ')
            text_line(stdout, "%.*s", length, text);
        else
            text_wrap(stdout, "", "%.*s", length, text);
        text += length + (text[length] == '\n');
    }
}

static void print_flag(const struct flag *flag, int code)
{
    char letter[] = { '-', (char)code, ',', '\0' };
    char *usage = must_format("  %3s --%s %s", code < FORMAT_FLAG ? letter : "", flag->name,
                              flag->argument ? flag->argument : "");
    bool fits = strlen(usage) < HELP_COLUMN;
    char *lead = must_format("%-*s", HELP_COLUMN, fits ? usage : "");

    if (!fits)
        text_line(stdout, "%s", usage);
    text_wrap(stdout, lead, "%s", flag->help);
    free(lead);
    free(usage);
}

void options_help(const struct command *command)
{
    struct flag_list list = list_flags(command);

    printf("Usage: rankscope %s [FLAGS] %s\n\n", command->name, command->operands);
    print_description(command->description ? command->description : command->summary);
    puts("\nFlags:");
    for (size_t i = 0; i < list.count; i++)
        print_flag(&list.flags[i], list.options[i].val);
}
