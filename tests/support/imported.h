#ifndef TESTS_SUPPORT_IMPORTED_H
#define TESTS_SUPPORT_IMPORTED_H

#include "analyzer/import/import.h"

struct imported {
    struct run *run;          /* the caller's to free; NULL if the text was refused */
    struct error err, notice; /* the last notice, or empty */
};

struct imported imported_from(const char *text);

#endif
