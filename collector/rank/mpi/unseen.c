#include "collector/rank/mpi/unseen.h"

#include "collector/rank/complain.h"
#include "collector/rank/link.h"
#include "collector/rank/loader/resolve.h"
#include "collector/rank/mpi/meter.h"

#include <string.h>
#include <unistd.h>

/* Set once MPI_Init has been looked up. */
static int (*initialized)(int *flag);
static pid_t asker;

void unseen_note_lookup(void *handle, const char *name)
{
    enum call_id id = CALL_NONE + 1;

    while (id < CALL_Abort && strcmp(call_name(id), name) != 0)
        id++;
    if (id == CALL_Abort || (this_meter && this_meter->call != CALL_NONE))
        return;
    const void *found = resolve_quietly(handle, name);

    if (!found || object_is_ours(found))
        return;
    if (id == CALL_Init || id == CALL_Init_thread) {
        complain_prepare();
        asker = getpid();
        initialized = (int (*)(int *))resolve_quietly(handle, "MPI_Initialized");
    } else if (!LOAD(record->unseen_call) || record->unseen_call == CALL_Finalize) {
        STORE(record->unseen_call, id);
    }
}

/* With MPI_Init unseen there is no run that could say so. */
__attribute__((destructor)) static void say_if_unrecorded(void)
{
    struct object library;
    int flag = 0;

    if (!initialized || record->started_ns || getpid() != asker || !object_at((void *)initialized, &library)
        || initialized(&flag) != 0 || !flag)
        return;
    if (identity_read(&record->identity, 0) && record->identity.launcher_rank <= 0)
        complain("%s is not recorded: it looked MPI_Init up in a dlopen handle, so its calls went unseen. "
                 "Load MPI with RTLD_GLOBAL, and look the calls up with RTLD_DEFAULT",
                 record->identity.program);
}
