/* What a module's .eh_frame says of one instruction: how to find the frame of its function's caller. The
 * format is that of the Linux Standard Base, "Exception Frames", and of DWARF 4, section 6.4. */
#ifndef COLLECTOR_RANK_SITES_FRAME_RULES_H
#define COLLECTOR_RANK_SITES_FRAME_RULES_H

#include "collector/shared/common.h"

/* DWARF's numbers for the stack and frame pointers. */
#if defined(__aarch64__)
enum { REGISTER_SP = 31, REGISTER_FP = 29 };
#else
enum { REGISTER_SP = 7, REGISTER_FP = 6 };
#endif

struct location {
    enum { BASE_UNCHANGED, BASE_UNKNOWN, BASE_FRAME, BASE_SP, BASE_FP } base;
    int32_t offset;
};

struct frame_rules {
    struct location frame;          /* the caller's stack pointer is this address, */
    bool frame_is_saved;            /* or is saved there, as in a function that realigns the stack */
    struct location fp, returns_to; /* where these are saved */
};

/* A module's .eh_frame_hdr, and the loaded segment around it, outside which nothing is read. */
struct frame_tables {
    const uint8_t *index, *start, *end;
};

/* False if the tables do not cover `pc`, or say something that these rules cannot express. */
bool frame_rules_at(const struct frame_tables *tables, uintptr_t pc, struct frame_rules *rules);

#endif
