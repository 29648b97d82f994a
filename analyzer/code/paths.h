/* Which part of a call path is the program's own. */
#ifndef ANALYZER_CODE_PATHS_H
#define ANALYZER_CODE_PATHS_H

#include "analyzer/code/sites.h"

/* A site with no times yet. The caller frees its frames. */
struct call_site site_of_path(const struct run *run, const struct call_path *path);

/* 0 if the two are one site. */
int site_compare_paths(const struct call_site *a, const struct call_site *b);

#endif
