/* The preload follows a job into containers whose glibc is older than the one that it was built with, and a
 * symbol version that is missing there would stop the program. So every file of libcollect.so starts with
 * this one, which asks for the oldest versions. tests/system/test_old_glibc.sh finds any that it misses. */
#ifndef COLLECTOR_RANK_OLD_GLIBC_H
#define COLLECTOR_RANK_OLD_GLIBC_H

#include <features.h>

/* The version of glibc's oldest symbols, and that of robust mutexes. */
#if defined(__x86_64__)
#define FIRST_GLIBC "GLIBC_2.2.5"
#define ROBUST_GLIBC "GLIBC_2.12"
#elif defined(__riscv)
#define FIRST_GLIBC "GLIBC_2.27"
#define ROBUST_GLIBC FIRST_GLIBC
#else
#define FIRST_GLIBC "GLIBC_2.17"
#define ROBUST_GLIBC FIRST_GLIBC
#endif

#define USE_OLD(name, as, version) __asm__(".symver " #name ", " #as "@" version);
#define USE_FIRST(name) USE_OLD(name, name, FIRST_GLIBC)

/* clang-format off */
USE_FIRST(dladdr) USE_FIRST(dlclose) USE_FIRST(dlerror) USE_FIRST(dlopen) USE_FIRST(dlvsym)
USE_FIRST(pthread_key_create) USE_FIRST(pthread_once) USE_FIRST(pthread_setspecific) USE_FIRST(pthread_sigmask)
USE_FIRST(pthread_mutexattr_init) USE_FIRST(pthread_mutexattr_setpshared)
USE_OLD(pthread_mutexattr_setrobust, pthread_mutexattr_setrobust, ROBUST_GLIBC)
USE_OLD(__isoc23_strtol, strtol, FIRST_GLIBC) USE_OLD(__isoc23_strtoll, strtoll, FIRST_GLIBC)
USE_OLD(__isoc23_strtoul, strtoul, FIRST_GLIBC)
/* clang-format on */

#endif
