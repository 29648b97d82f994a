/* The preload follows a job into containers whose glibc is older than the one that it was built with, and a
 * symbol that is missing there would stop the program. So every file of libcollect.so starts with this one.
 * cmake/old_glibc.cmake has the other half, and tests/system/test_old_glibc.sh finds what both miss. */
#ifndef COLLECTOR_RANK_OLD_GLIBC_H
#define COLLECTOR_RANK_OLD_GLIBC_H

/* The version of glibc's oldest symbols. */
#if defined(__x86_64__)
#define FIRST_GLIBC "GLIBC_2.2.5"
#elif defined(__riscv)
#define FIRST_GLIBC "GLIBC_2.27"
#else
#define FIRST_GLIBC "GLIBC_2.17"
#endif

/* From 2.38 on, the headers rename these. */
#define USE_BEFORE_C23(name) __asm__(".symver __isoc23_" #name ", " #name "@" FIRST_GLIBC);
/* clang-format off */
USE_BEFORE_C23(strtol) USE_BEFORE_C23(strtoll) USE_BEFORE_C23(strtoul) USE_BEFORE_C23(strtoull)
    /* clang-format on */

    /* musl, as in Alpine's containers, lacks it. It also lacks on_exit(), whose handler is the only caller.
     */
    __asm__(".weak fcloseall");

#endif
