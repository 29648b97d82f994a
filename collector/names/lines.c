/* Files, lines and inlined functions from DWARF. Only the units that hold a request are read. */
#include "collector/monitor/code/plain_name.h"
#include "collector/names/names.h"
#include "schema/run/types.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SCOPES = 1 + RUN_MAX_INLINERS, MAX_NESTING = 256 };

struct unit {
    const struct batch *batch;
    Dwarf_Die lines;   /* the unit that has the line table: with split DWARF, the skeleton */
    Dwarf_Die entries; /* the one that has the functions */
    bool *is_answered;
};

/* Calls `visit` for each request in the ranges of `die`, until it returns true. Returns whether it did. */
static bool each_request(struct unit *unit, Dwarf_Die *die, bool (*visit)(struct unit *, Dwarf_Die *, size_t))
{
    const struct batch *batch = unit->batch;
    Dwarf_Addr base, start, end;

    /* The linker moves the entries of code that it dropped to address 0. */
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
        for (size_t i = batch_first_from(batch, start);
             start > 1 && i < batch->count && batch->requests[i].address < end; i++)
            if (!unit->is_answered[i] && visit(unit, die, i))
                return true;
    return false;
}

static const char *text_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;

    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static bool is_fortran(Dwarf_Die *unit)
{
    const int language = dwarf_srclang(unit);

    return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 || language == DW_LANG_Fortran95
           || language == DW_LANG_Fortran03 || language == DW_LANG_Fortran08;
}

/* NULL if it has none. */
static const char *name_of(struct unit *unit, Dwarf_Die *function, char name[MAX_NAME_BYTES])
{
    const char *symbol = text_of(function, DW_AT_linkage_name), *plain = text_of(function, DW_AT_name);

    if (symbol && strcmp(symbol, "MAIN__") != 0)
        plain_name(symbol, is_fortran(&unit->entries), name);
    else if (plain)
        plain_name(plain, false, name);
    return symbol || plain ? name : NULL;
}

/* The symbol has the namespaces that the entry of a static function lacks, but knows no Fortran. */
static const char *outermost_name(struct unit *unit, Dwarf_Die *function, size_t request,
                                  char name[MAX_NAME_BYTES])
{
    const char *symbol = unit->batch->symbols[request];
    const size_t length = strlen(symbol);
    const char *own = !length || (is_fortran(&unit->entries) && symbol[length - 1] == '_')
                          ? name_of(unit, function, name)
                          : NULL;

    return own ? own : length ? symbol : NULL;
}

/* dwarf_decl_file() takes file 0, which DWARF 5 allows, for none. */
static const char *file_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Files *files;
    Dwarf_Word index;
    Dwarf_Half version;
    Dwarf_Die unit;

    if (dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &index) != 0
        || !dwarf_cu_die(attribute.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL)
        || (!index && version < 5) || dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return NULL;
    return dwarf_filesrc(files, index, NULL, NULL);
}

static int line_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word line;

    return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &line) == 0 && line <= INT32_MAX
               ? (int)line
               : 0;
}

static void place_by_line_table(struct unit *unit, uint64_t address, struct frame *frame)
{
    Dwarf_Line *line = dwarf_getsrc_die(&unit->lines, address);

    if (line && dwarf_lineno(line, &frame->line) == 0)
        frame->file = dwarf_linesrc(line, NULL, NULL);
}

/* Adds the inlined calls that hold `address`, outermost first. Past the bound, the last is the innermost. */
static size_t find_inlined(Dwarf_Die scopes[MAX_SCOPES], uint64_t address)
{
    size_t count = 1;
    Dwarf_Die at;
    bool goes_on = dwarf_child(scopes, &at) == 0;

    for (int depth = 0; goes_on && depth < MAX_NESTING;) {
        if (dwarf_tag(&at) == DW_TAG_subprogram || dwarf_haspc(&at, address) != 1) {
            goes_on = dwarf_siblingof(&at, &at) == 0;
            continue;
        }
        if (dwarf_tag(&at) == DW_TAG_inlined_subroutine)
            scopes[count < MAX_SCOPES ? count++ : count - 1] = at;
        goes_on = dwarf_child(&at, &at) == 0;
        depth++;
    }
    return count;
}

static void answer_call(struct unit *unit, Dwarf_Die *function, size_t index)
{
    const struct name_request *request = &unit->batch->requests[index];
    Dwarf_Die scopes[MAX_SCOPES] = { *function };
    struct frame frames[MAX_SCOPES] = { 0 };
    char names[MAX_SCOPES][MAX_NAME_BYTES];
    const size_t count = find_inlined(scopes, request->address);

    place_by_line_table(unit, request->address, frames);
    for (size_t i = 0; i + 1 < count; i++) {
        Dwarf_Die *inlined = &scopes[count - 1 - i];

        frames[i].function = name_of(unit, inlined, names[i]);
        frames[i + 1].file = file_of(inlined, DW_AT_call_file);
        frames[i + 1].line = line_of(inlined, DW_AT_call_line);
    }
    frames[count - 1].function = outermost_name(unit, function, index, names[count - 1]);
    answer(request, frames, count);
}

/* The body of a parallel region is declared nowhere, so it gets the line of its first instruction. */
static void answer_function(struct unit *unit, Dwarf_Die *function, size_t index)
{
    const struct name_request *request = &unit->batch->requests[index];
    char name[MAX_NAME_BYTES];
    struct frame frame = { outermost_name(unit, function, index, name), file_of(function, DW_AT_decl_file),
                           line_of(function, DW_AT_decl_line) };

    if (!frame.file || !frame.line)
        place_by_line_table(unit, request->address, &frame);
    answer(request, &frame, 1);
}

static bool answer_request(struct unit *unit, Dwarf_Die *function, size_t index)
{
    (unit->batch->requests[index].is_call ? answer_call : answer_function)(unit, function, index);
    unit->is_answered[index] = true;
    return false;
}

static int visit_function(Dwarf_Die *function, void *unit)
{
    each_request(unit, function, answer_request);
    return DWARF_CB_OK;
}

/* As for a unit that has nothing but a line table. */
static bool answer_by_line_table(struct unit *unit, Dwarf_Die *die, size_t index)
{
    const struct name_request *request = &unit->batch->requests[index];
    struct frame frame = { .function = unit->batch->symbols[index] };

    (void)die;
    place_by_line_table(unit, request->address, &frame);
    if (frame.file)
        answer(request, &frame, 1);
    return false;
}

static bool read_unit(struct unit *unit, Dwarf_Die *die, size_t index)
{
    uint8_t type;

    (void)index;
    if (dwarf_cu_info(die->cu, NULL, &type, NULL, &unit->entries, NULL, NULL, NULL) != 0
        || type != DW_UT_skeleton || !unit->entries.addr)
        unit->entries = *die;
    dwarf_getfuncs(&unit->entries, visit_function, unit, 0);
    each_request(unit, die, answer_by_line_table);
    return true;
}

/* No user acts on their lines, and their debug data is large and compressed. */
static bool is_system_library(const char *path)
{
    static const char *const names[] = { "libc.so",    "libc-2.",  "libm.so",      "libm-2.",
                                         "libpthread", "ld-linux", "libcollect.so" };

    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strncmp(basename(path), names[i], strlen(names[i])) == 0)
            return true;
    return false;
}

void name_by_debug_data(const struct module_files *files, const struct batch *batch)
{
    Dwarf *dwarf = is_system_library(files->path)
                       ? NULL
                       : dwarf_begin_elf(files->debug ? files->debug : files->own, DWARF_C_READ, NULL);
    struct unit unit = { .batch = batch, .is_answered = calloc(batch->count, sizeof *unit.is_answered) };

    /* Clang writes no index of addresses, so each unit is asked for its ranges. */
    for (Dwarf_CU *at = NULL;
         dwarf && unit.is_answered && dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit.lines, NULL) == 0;)
        each_request(&unit, &unit.lines, read_unit);
    free(unit.is_answered);
}
