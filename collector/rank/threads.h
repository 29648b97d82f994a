/* The program's threads, living and ended, in the bounded table that the monitor reads. */
#ifndef COLLECTOR_RANK_THREADS_H
#define COLLECTOR_RANK_THREADS_H

#include "collector/rank/link.h"

INTERNAL THREAD_LOCAL unsigned this_slot_number; /* from 1, as the table can move; 0 if the thread has none */

HOT struct thread_slot *this_slot(void)
{
    return this_slot_number ? &threads->slots[this_slot_number - 1] : NULL;
}

/* The calling thread, which is entered if it is new to us. NULL if the table is full. */
struct thread_slot *threads_self(void);

/* Gives the calling thread a meter, in the window. NULL if none is left. */
struct meter *threads_meter(void);

/* Makes the calling thread the main one, with the block's first meter. False if the table is full. */
bool threads_start_main(void);

#endif
