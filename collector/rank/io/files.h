/* Timing a call on a file. Pipes, sockets, terminals, devices and the kernel's own files are not files. */
#ifndef COLLECTOR_RANK_IO_FILES_H
#define COLLECTOR_RANK_IO_FILES_H

#include "collector/rank/mpi/dispatch.h"
#include "collector/rank/threads.h"

/* Whether this thread's calls of the C library are the program's, in the window. */
HOT bool files_are_watched(void)
{
    if (!LOAD(recorded_library))
        return false;
    if (this_meter)
        return this_meter->call == CALL_NONE;
    return !this_slot_number || this_slot()->role != ROLE_MPI;
}

/* In place of a descriptor. */
enum { BY_NAME = -1 };

/* Returns when the call began, or 0 if `fd` is not a file, and then there is nothing to end. */
uint64_t file_call_begin(int fd);
void file_call_end(uint64_t began, uint64_t read_bytes, uint64_t written_bytes);

/* Ends a call that has opened `fd`, or failed to with a negative one. */
void file_open_end(uint64_t began, int fd);
/* As file_call_begin(), but only for a descriptor that has been seen in use: programs close all that there
 * could be. */
uint64_t file_close_begin(int fd);

#endif
