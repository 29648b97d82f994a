/* A program that looks an MPI call up in the library's own handle, as Julia's ccall and Python's ctypes can,
 * goes past our wrappers. Handing it a wrapper instead could send a tool that forwards calls round in a
 * circle, so this only makes sure that the user is told. */
#ifndef COLLECTOR_RANK_MPI_UNSEEN_H
#define COLLECTOR_RANK_MPI_UNSEEN_H

/* dlsym() has been asked for `name` in the handle of one library. */
void unseen_note_lookup(void *handle, const char *name);

#endif
