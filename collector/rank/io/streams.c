/* stdio, whose own reads and writes bypass the POSIX wrappers. Bytes are counted as they pass between a
 * stream's buffer and the kernel, so a small call that stays in the buffer needs no clock and no count.
 * The buffer's pointers are part of glibc's ABI. They are read without the stream's lock, and never
 * followed. */
#include "collector/rank/io/files.h"
#include "collector/rank/io/next.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

/* Timing a call takes about as long as copying this much. */
enum { SMALL_BYTES = 256 };

enum action {
    READ_PIECES,
    READ_LINE,
    READ_DELIMITED,
    READ_BYTE,
    WRITE_PIECES,
    WRITE_TEXT,
    WRITE_BYTE,
    FLUSH,
    SEEK,
    OPEN,
    CLOSE
};

HOT uint64_t between(const char *from, const char *to)
{
    return (uintptr_t)to > (uintptr_t)from ? (uintptr_t)to - (uintptr_t)from : 0;
}

HOT uint64_t unread(const FILE *stream)
{
    return between(LOAD(stream->_IO_read_ptr), LOAD(stream->_IO_read_end));
}

HOT uint64_t unwritten(const FILE *stream)
{
    return between(LOAD(stream->_IO_write_base), LOAD(stream->_IO_write_ptr));
}

HOT uint64_t room(const FILE *stream)
{
    return between(LOAD(stream->_IO_write_ptr), LOAD(stream->_IO_write_end));
}

static uint64_t less(uint64_t amount, uint64_t part)
{
    return amount > part ? amount - part : 0;
}

/* Negative for a stream in memory. */
static int descriptor_of(FILE *stream)
{
    const int saved_errno = errno, fd = fileno_unlocked(stream);

    errno = saved_errno;
    return fd;
}

struct stream_call {
    uint64_t began, unread, unwritten;
};

static struct stream_call begin(FILE *stream, bool closes)
{
    const int fd = descriptor_of(stream);
    uint64_t began = fd < 0 ? 0 : file_call_begin(fd);

    if (closes)
        file_close_begin(fd);
    return began ? (struct stream_call){ began, unread(stream), unwritten(stream) }
                 : (struct stream_call){ 0 };
}

/* The program has taken bytes from the stream, or given it some. */
static void end(const struct stream_call *call, const FILE *stream, uint64_t taken, uint64_t given)
{
    if (call->began)
        file_call_end(call->began, less(taken + unread(stream), call->unread),
                      less(given + call->unwritten, unwritten(stream)));
}

static uint64_t bytes_moved(enum action action, word result, word size)
{
    switch (action) {
    case READ_PIECES:
    case WRITE_PIECES:
        return (uint64_t)result * (uint64_t)size;
    case READ_LINE:
        return result ? strlen(result) : 0;
    case READ_DELIMITED:
        return (uint64_t)MAX((intptr_t)result, 0);
    case WRITE_TEXT:
        return word_int(result) == EOF ? 0 : strlen(size);
    case READ_BYTE:
    case WRITE_BYTE:
        return word_int(result) != EOF;
    default:
        return 0;
    }
}

__attribute__((noinline)) static word timed(const word *a, libc_function next, enum action action,
                                            FILE *stream, word size)
{
    struct stream_call call = action == OPEN ? (struct stream_call){ file_call_begin(BY_NAME), 0, 0 }
                                             : begin(stream, action == CLOSE);
    word result = next(a[0], a[1], a[2], a[3], a[4]);

    if (!call.began)
        return result;
    const uint64_t bytes = bytes_moved(action, result, size);

    if (action == OPEN)
        file_open_end(call.began, result ? descriptor_of(result) : -1);
    else if (action == CLOSE)
        file_call_end(call.began, 0, word_int(result) == 0 ? call.unwritten : 0);
    else
        end(&call, stream, action < WRITE_PIECES ? bytes : 0, action < WRITE_PIECES ? 0 : bytes);
    return result;
}

/* glibc does not look at the stream of a call for no bytes, so neither may we. */
HOT bool needs_no_timing(enum action action, const FILE *stream, word size, word count)
{
    const uint64_t bytes = (uint64_t)size * (uint64_t)count;

    if (action != OPEN && !stream)
        return true;
    switch (action) {
    case READ_PIECES:
        return !bytes || (bytes < SMALL_BYTES && bytes <= unread(stream));
    case WRITE_PIECES:
        return !bytes || (bytes < SMALL_BYTES && bytes <= room(stream));
    case READ_LINE:
        return word_int(size) <= 1 || (uint64_t)word_int(size) <= unread(stream);
    case WRITE_TEXT:
        return strnlen(size, SMALL_BYTES) < MIN(room(stream), SMALL_BYTES);
    case READ_BYTE:
        return unread(stream) > 0;
    case WRITE_BYTE:
        return room(stream) > 0;
    default:
        return false;
    }
}

#define WRAPPER(name, count, action, stream, size, pieces)                                       \
    LIBC_WRAPPER(word, name, PARAMETERS(count))                                                  \
    {                                                                                            \
        const libc_function next = libc_next(LIBC_##name);                                       \
                                                                                                 \
        if (!LOAD(recorded_library) || (LIBC_##name == LIBC_getline && !LOAD(getline_is_glibcs)) \
            || needs_no_timing(action, stream, size, pieces) || !files_are_watched())            \
            return next(ARGUMENTS(count));                                                       \
        return timed((const word[5]){ ARGUMENTS(count) }, next, action, stream, size);           \
    }
STREAM_CALLS(WRAPPER)

/* Formatting counts as I/O: a call cannot be told in advance to stay in the buffer. A negative `flag` stands
 * for the unfortified function. */
static int print(FILE *stream, int flag, const char *format, va_list arguments)
{
    typedef int (*plain)(FILE *, const char *, va_list);
    typedef int (*fortified)(FILE *, int, const char *, va_list);
    const struct stream_call call = files_are_watched() ? begin(stream, false) : (struct stream_call){ 0 };
    const int length =
        flag < 0 ? ((plain)(void *)libc_next(LIBC_vfprintf))(stream, format, arguments)
                 : ((fortified)(void *)libc_next(LIBC___vfprintf_chk))(stream, flag, format, arguments);

    end(&call, stream, 0, (uint64_t)MAX(length, 0));
    return length;
}

/* scanf does not say how much it took, but a refill shows: the position moves back. */
static int scan(enum libc_id id, FILE *stream, const char *format, va_list arguments)
{
    typedef int (*scanner)(FILE *, const char *, va_list);
    const struct stream_call call = files_are_watched() ? begin(stream, false) : (struct stream_call){ 0 };
    const char *position = call.began ? LOAD(stream->_IO_read_ptr) : NULL;
    const int count = ((scanner)(void *)libc_next(id))(stream, format, arguments);

    if (call.began) {
        const bool refilled = !call.unread || between(LOAD(stream->_IO_read_ptr), position);

        file_call_end(call.began,
                      refilled ? between(LOAD(stream->_IO_read_base), LOAD(stream->_IO_read_end)) : 0, 0);
    }
    return count;
}

#define BOTH_FORMS(variadic, listed, call, ...)                                   \
    LIBC_WRAPPER(int, listed, __VA_ARGS__, const char *format, va_list arguments) \
    {                                                                             \
        return call;                                                              \
    }                                                                             \
    LIBC_WRAPPER(int, variadic, __VA_ARGS__, const char *format, ...)             \
    {                                                                             \
        va_list arguments;                                                        \
                                                                                  \
        va_start(arguments, format);                                              \
        const int result = call;                                                  \
        va_end(arguments);                                                        \
        return result;                                                            \
    }
BOTH_FORMS(fprintf, vfprintf, print(stream, -1, format, arguments), FILE *stream)
BOTH_FORMS(__fprintf_chk, __vfprintf_chk, print(stream, MAX(flag, 0), format, arguments), FILE *stream,
           int flag)
BOTH_FORMS(fscanf, vfscanf, scan(LIBC_vfscanf, stream, format, arguments), FILE *stream)
BOTH_FORMS(__isoc99_fscanf, __isoc99_vfscanf, scan(LIBC___isoc99_vfscanf, stream, format, arguments),
           FILE *stream)
BOTH_FORMS(__isoc23_fscanf, __isoc23_vfscanf, scan(LIBC___isoc23_vfscanf, stream, format, arguments),
           FILE *stream)
