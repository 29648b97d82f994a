/* Places in the code, and the samples that fell on them. The rows are written as in tables.h. */
#ifndef SCHEMA_RUN_TABLES_CODE_H
#define SCHEMA_RUN_TABLES_CODE_H

#include "schema/run/types.h"

enum place_kind { PLACE_FUNCTION, PLACE_CALL };
enum profile_kind { PROFILE_MAIN, PROFILE_MAIN_IN_TEAM, PROFILE_OTHERS, PROFILE_KINDS };
extern const char *const place_kind_names[], *const profile_kind_names[];

/* clang-format off */
#define CODE_LAUNCH_TABLES(X)                                                                                \
    X(modules, module, MODULE_COLUMNS, WITH_ID, RUN_MAX_PLACES, 2,                                           \
      "the executables and libraries in code_places")                                                        \
    X(code_places, code_place, PLACE_COLUMNS, WITH_ID, RUN_MAX_PLACES, 2,                                    \
      "addresses in the code, and their names")

#define PLACE_TABLES(X)                                                                                      \
    X(inliners, inliner, INLINER_COLUMNS, NO_ID, RUN_MAX_INLINERS, 2,                                        \
      "the functions into which the compiler inlined a call's function, innermost first")

#define CODE_PROCESS_TABLES(X)                                                                               \
    X(profiles, profile, PROFILE_COLUMNS, NO_ID, 3, 2,                                                       \
      "where samples found a process in its window; it has a 'main' row if it was sampled")

#define MODULE_COLUMNS(X)                                                                                    \
    X(path, REQUIRED_TEXT, RUN_MAX_TEXT, 2, "as a rank had it mapped, or a name such as '[vdso]'")           \
    X(build_id, TEXT, RUN_MAX_TEXT, 2, "the linker's, in hexadecimal")                                       \
    X(size_bytes, NUMBER, RUN_MAX_AMOUNT, 2, "of the file; NULL if it could not be read")                    \
    X(modified_at, NUMBER, RUN_MAX_AMOUNT, 2, "with the size, it identifies a file that has no build id")

#define PLACE_COLUMNS(X)                                                                                     \
    X(module, REQUIRED_INDEX, modules, 2, "which holds it")                                                  \
    X(address, NUMBER, RUN_MAX_AMOUNT, 2,                                                                    \
      "the offset from the module's load bias, as addr2line takes it; NULL if the module could not be read") \
    X(kind, WORD, place_kind, 2, "the address is a function's first byte, or a call instruction's last")     \
    X(looked_up, REQUIRED_NUMBER, 1, 2, "1 if the search for its names is over")                             \
    X(function, TEXT, RUN_MAX_TEXT, 2,                                                                       \
      "demangled, without parameters; for a call, the innermost inlined one")                                \
    X(file, TEXT, RUN_MAX_TEXT, 2, "the source file, as the compiler recorded it")                           \
    X(line, NUMBER, INT32_MAX, 2, "where the function is defined, or where the call is made")

#define INLINER_COLUMNS(X)                                                                                   \
    X(function, TEXT, RUN_MAX_TEXT, 2, "as in code_places")                                                  \
    X(file, TEXT, RUN_MAX_TEXT, 2, "as in code_places")                                                      \
    X(line, NUMBER, INT32_MAX, 2, "where it calls the function that was inlined")

#define PROFILE_COLUMNS(X)                                                                                   \
    X(threads, WORD, profile_kind, 2,                                                                        \
      "the thread that started MPI, outside OpenMP's parallel regions or in them; or all other threads")     \
    X(samples, REQUIRED_NUMBER, RUN_MAX_AMOUNT, 2, "how many were taken outside MPI")                        \
    X(openmp_ns, REQUIRED_NUMBER, RUN_MAX_NS, 2, "in the OpenMP runtime, where waiting threads spin")        \
    X(other_ns, REQUIRED_NUMBER, RUN_MAX_NS, 2, "useful time in functions that are not listed")              \
    X(unit_ns, POSITIVE, RUN_MAX_NS, 2, "the unit of times")                                                 \
    X(places, SERIES, RUN_MAX_PLACES - 1, 2,                                                                 \
      "the functions with the most useful time, as ids of code_places")                                      \
    X(times, SERIES, UINT32_MAX, 2, "the useful time in each of them")

struct module { MODULE_COLUMNS(AS_FIELD) };
struct inliner { INLINER_COLUMNS(AS_FIELD) };
struct code_place { PLACE_COLUMNS(AS_FIELD) PLACE_TABLES(AS_ARRAY) };
struct profile { PROFILE_COLUMNS(AS_FIELD) };
/* clang-format on */

#endif
