#include "analyzer/import/table/header.h"

#include "launchers/common/secrets.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *const labels[HEADER_FIELDS] = {
    [HEADER_PROCESSES] = "Number processes:",
    [HEADER_NODES] = "Number nodes:",
    [HEADER_PER_NODE] = "Number processes per node:",
    [HEADER_COMMAND] = "Run Command:",
    [HEADER_LAUNCHER] = "MPI Command:",
    [HEADER_DIRECTORY] = "Run Directory:",
    [HEADER_DATASET] = "Dataset:",
};
static const char *const setting_prefixes[] = {
    "OMP_", "GOMP_", "KMP_", "MKL_", "I_MPI_", "OMPI_", "MPICH_"
};

enum { MAX_SETTING_NAME = 100 };

/* The length of the label that starts here, colon included, or 0. A setting's field is HEADER_FIELDS. */
static size_t label_at(const char *at, enum header_field *field)
{
    for (*field = 0; *field < HEADER_FIELDS; ++*field)
        if ((*at | ' ') == (*labels[*field] | ' ')
            && strncasecmp(at, labels[*field], strlen(labels[*field])) == 0)
            return strlen(labels[*field]);
    for (size_t i = 0; i < sizeof setting_prefixes / sizeof *setting_prefixes; i++) {
        if (*at != *setting_prefixes[i] || strncmp(at, setting_prefixes[i], strlen(setting_prefixes[i])) != 0)
            continue;
        for (size_t length = 0; length < MAX_SETTING_NAME && !strchr(" \t=", at[length]); length++)
            if (at[length] == ':')
                return length + 1;
    }
    return 0;
}

/* NULL if nothing is left. A spreadsheet pads a row with separators. */
static const char *trimmed(struct source *source, const char *start, const char *end)
{
    while (start < end && strchr(" \t", *start))
        start++;
    while (end > start && strchr(" \t,;", end[-1]))
        end--;
    return start < end ? source_text(source, start, (size_t)(end - start)) : NULL;
}

void table_header_read_line(struct table_header *header, struct source *source)
{
    enum header_field field, next_field;
    const char *at = source->line + strspn(source->line, " \t\"");

    for (size_t length = label_at(at, &field); length > 0; field = next_field) {
        const char *name = at, *value = at + length;

        for (at = value; (length = label_at(at, &next_field)) == 0 && *at;)
            at++;
        bool closing_quote = !*at && source->line[0] == '"' && strrchr(value, '"');
        const char *text = trimmed(source, value, closing_quote ? strrchr(value, '"') : at);
        if (field < HEADER_FIELDS)
            header->fields[field] = text;
        else if (text && header->setting_count < HEADER_MAX_SETTINGS)
            header->settings[header->setting_count++] = (struct setting){
                trimmed(source, name, value - 1),
                name_looks_secret(name, (size_t)(value - 1 - name)) || text_holds_secret(text) ? HIDDEN_VALUE
                                                                                               : text
            };
    }
}

/* The user chose what the table shows, so only what looks secret is hidden. */
static bool may_show(const char *name, size_t length)
{
    return !name_looks_secret(name, length);
}

static const char *without_secrets(struct source *source, const char *command)
{
    char *hidden = command ? secrets_hide_in_script(command, may_show) : NULL;
    const char *kept = hidden ? trimmed(source, hidden, hidden + strlen(hidden)) : NULL;

    free(hidden);
    return kept;
}

void table_header_store(const struct table_header *header, struct source *source)
{
    struct run *run = source->run;

    run->command = without_secrets(source, header->fields[HEADER_COMMAND]);
    run->launcher_command = without_secrets(source, header->fields[HEADER_LAUNCHER]);
    run->directory = header->fields[HEADER_DIRECTORY];
    run->setting_count = header->setting_count;
    run->settings = source_alloc(source, run->setting_count, sizeof *run->settings);
    memcpy(run->settings, header->settings, run->setting_count * sizeof *run->settings);
}
