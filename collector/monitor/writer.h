/* The thread that does all that can be slow or hang: hwloc, SQLite and the file system. */
#ifndef COLLECTOR_MONITOR_WRITER_H
#define COLLECTOR_MONITOR_WRITER_H

/* The thread's routine, which takes the member that joined first. It ends the process. */
void *writer_run(void *first_member);

#endif
