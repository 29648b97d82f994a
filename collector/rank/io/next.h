/* The C library's functions that we wrap, and the definitions that they lead to.
 *
 * A wrapper may run before our constructors, inside malloc(), in a signal handler, in the child of vfork(),
 * and on a thread that is cancelled in it. So it takes no lock, allocates nothing, keeps errno, adds no
 * cancellation point, and leaves nothing half done while the real function runs. Arguments and results pass
 * through as words. The functions have one behaviour in all their symbol versions, and programs do not probe
 * for them: but for __isoc23_*, glibc 2.17 has them all. */
#ifndef COLLECTOR_RANK_IO_NEXT_H
#define COLLECTOR_RANK_IO_NEXT_H

#include "collector/shared/words.h"

/* clang-format off */
#define DESCRIPTOR_CALLS(X) /* name, arguments, what it does */ \
    X(read, 3, READS)   X(pread, 4, READS)   X(pread64, 4, READS)   X(__read_chk, 4, READS) \
    X(readv, 3, READS)  X(preadv, 4, READS)  X(preadv64, 4, READS) \
    X(__pread_chk, 5, READS) X(__pread64_chk, 5, READS) \
    X(write, 3, WRITES)  X(pwrite, 4, WRITES)  X(pwrite64, 4, WRITES) \
    X(writev, 3, WRITES) X(pwritev, 4, WRITES) X(pwritev64, 4, WRITES) \
    X(sendfile, 4, WRITES) X(sendfile64, 4, WRITES) \
    X(open, 3, OPENS)   X(open64, 3, OPENS)   X(__open_2, 2, OPENS) X(__open64_2, 2, OPENS) \
    X(openat, 4, OPENS) X(openat64, 4, OPENS) X(creat, 2, OPENS)    X(creat64, 2, OPENS) \
    X(close, 1, CLOSES) \
    X(fsync, 1, USES) X(fdatasync, 1, USES) X(ftruncate, 2, USES) X(ftruncate64, 2, USES) \
    X(posix_fallocate, 3, USES) X(posix_fallocate64, 3, USES) \
    X(msync, 3, NAMES) X(unlink, 1, NAMES) X(remove, 1, NAMES) X(rename, 2, NAMES) X(mkdir, 2, NAMES)

#define STREAM_CALLS(X) /* name, arguments, what it does, the stream, the size of a piece and their count */ \
    X(fread, 4, READ_PIECES, a3, a1, a2)   X(fread_unlocked, 4, READ_PIECES, a3, a1, a2) \
    X(__fread_chk, 5, READ_PIECES, a4, a2, a3) \
    X(fwrite, 4, WRITE_PIECES, a3, a1, a2) X(fwrite_unlocked, 4, WRITE_PIECES, a3, a1, a2) \
    X(fgets, 3, READ_LINE, a2, a1, 0)      X(__fgets_chk, 4, READ_LINE, a3, a2, 0) \
    X(getline, 3, READ_DELIMITED, a2, 0, 0) X(getdelim, 4, READ_DELIMITED, a3, 0, 0) \
    X(__getdelim, 4, READ_DELIMITED, a3, 0, 0) \
    X(fgets_unlocked, 3, READ_LINE, a2, a1, 0) \
    X(fputs, 2, WRITE_TEXT, a1, a0, 0)     X(fputs_unlocked, 2, WRITE_TEXT, a1, a0, 0) \
    X(fgetc, 1, READ_BYTE, a0, 0, 0)  X(getc, 1, READ_BYTE, a0, 0, 0)  X(_IO_getc, 1, READ_BYTE, a0, 0, 0) \
    X(getc_unlocked, 1, READ_BYTE, a0, 0, 0) X(__uflow, 1, READ_BYTE, a0, 0, 0) \
    X(fputc, 2, WRITE_BYTE, a1, 0, 0) X(putc, 2, WRITE_BYTE, a1, 0, 0) X(_IO_putc, 2, WRITE_BYTE, a1, 0, 0) \
    X(putc_unlocked, 2, WRITE_BYTE, a1, 0, 0) X(__overflow, 2, WRITE_BYTE, a0, 0, 0) \
    X(fflush, 1, FLUSH, a0, 0, 0) X(rewind, 1, SEEK, a0, 0, 0) \
    X(fseek, 3, SEEK, a0, 0, 0)   X(fseeko, 3, SEEK, a0, 0, 0) X(fseeko64, 3, SEEK, a0, 0, 0) \
    X(fopen, 2, OPEN, 0, 0, 0)    X(fopen64, 2, OPEN, 0, 0, 0) X(fclose, 1, CLOSE, a0, 0, 0)

#define FORMATTED_CALLS(X) \
    X(vfprintf, 3) X(__vfprintf_chk, 4) X(vfscanf, 3) X(__isoc99_vfscanf, 3) X(__isoc23_vfscanf, 3)

#define SLEEP_CALLS(X) /* name, arguments, when it is nothing but a sleep */ \
    X(sleep, 1, true) X(usleep, 1, true) X(nanosleep, 2, true) X(clock_nanosleep, 4, true) \
    X(select, 5, word_int(a0) == 0) X(poll, 3, word_int(a1) == 0)

#define LIBC_CALLS(X) DESCRIPTOR_CALLS(X) STREAM_CALLS(X) FORMATTED_CALLS(X) SLEEP_CALLS(X) X(sched_yield, 0)
/* clang-format on */

#define AS_LIBC_ID(name, ...) LIBC_##name,
enum libc_id { LIBC_CALLS(AS_LIBC_ID) LIBC_COUNT };

/* Variadic, as open() is. Integers and pointers are passed alike to both kinds of function. */
typedef word (*libc_function)(word first, ...);

INTERNAL libc_function next_libc_calls[LIBC_COUNT];

/* Old programs have a getline() of their own, whose arguments we must not read. */
INTERNAL bool getline_is_glibcs;

libc_function libc_find_next(enum libc_id id); /* never NULL */

HOT libc_function libc_next(enum libc_id id)
{
    libc_function next = LOAD(next_libc_calls[id]);

    return UNLIKELY(!next) ? libc_find_next(id) : next;
}

/* Starts a wrapper's definition, under a C name that the system's headers do not declare or redirect. */
#define LIBC_WRAPPER(type, name, ...)                    \
    EXPORT type wrap_##name(__VA_ARGS__) __asm__(#name); \
    type wrap_##name(__VA_ARGS__)

#endif
