/* Kokkos and NVTX look for a tool with getenv() as they start, and so do our header and module. Answering
 * there sets no variable, so the program's children see none. */
#ifndef COLLECTOR_RANK_REGIONS_SOURCES_H
#define COLLECTOR_RANK_REGIONS_SOURCES_H

#include <stdbool.h>

/* For dlsym(): what Kokkos or NVTX looks up after loading us as its tool, or else NULL. These are not
 * exported, as another tool's calls of its own functions would then come to us. */
void *regions_entry_point(void *handle, const char *name);

/* Its parts, by what follows "kokkosp_" and "InitializeInjectionNvtx". */
void *kokkos_callback(const char *name);
void *nvtx_entry(const char *name);

/* Kokkos has asked for KOKKOS_PROFILE_LIBRARY, with the text at `question`, and neither that nor
 * KOKKOS_TOOLS_LIBS is set. */
void kokkos_attach(const void *question);

/* It has asked for KOKKOS_TOOLS_LIBS, as it does next since version 3.7. */
void kokkos_note_recent(void);

/* By RANKSCOPE_REGIONS: any at all, and even those that the program has to be asked for. */
bool regions_are_wanted(void);
bool regions_are_all_wanted(void);

#endif
