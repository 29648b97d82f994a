#include "collector/threads/create.h"

#include "collector/base/resolve.h"
#include "collector/threads/registry.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <string.h>

static int next_create(pthread_t *id, const pthread_attr_t *attributes, void *(*routine)(void *),
                       void *argument)
{
    static int (*next)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

    if (!LOAD(next))
        STORE(next, (__typeof__(next))dlsym(RTLD_NEXT, "pthread_create"));
    return LOAD(next) ? LOAD(next)(id, attributes, routine, argument) : EAGAIN;
}

static enum thread_role role_of(const void *routine)
{
    static const struct {
        char library[16];
        enum thread_role role;
    } roles[] = {
        { "libgomp", ROLE_OPENMP },  { "libomp.", ROLE_OPENMP }, { "libomp-", ROLE_OPENMP },
        { "libomp5", ROLE_OPENMP },  { "libiomp", ROLE_OPENMP }, { "libnvomp", ROLE_OPENMP },
        { "libopen-pal", ROLE_MPI }, { "libpmi", ROLE_MPI },     { "libucs", ROLE_MPI },
        { "libfabric", ROLE_MPI },   { "libmpi.", ROLE_MPI },    { "libmpich", ROLE_MPI },
    };
    struct object object;

    if (object_at(routine, &object))
        for (size_t i = 0; i < sizeof roles / sizeof *roles; i++)
            if (strncmp(basename(object.path), roles[i].library, strlen(roles[i].library)) == 0)
                return roles[i].role;
    bool within_mpi =
        (this_meter && this_meter->call != CALL_NONE) || (this_thread && this_thread->role == ROLE_MPI);
    return within_mpi ? ROLE_MPI : ROLE_OTHER;
}

static void *run_watched(void *argument)
{
    struct watched *self = argument;

    registry_enter(self);
    errno = 0;
    return self->routine(self->argument);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
EXPORT int pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*routine)(void *),
                          void *argument)
{
    struct watched *thread = registry_prepare(role_of(routine));

    if (!thread)
        return next_create(id, attributes, routine, argument);
    thread->routine = routine;
    thread->argument = argument;
    int rc = next_create(id, attributes, run_watched, thread);
    if (rc != 0)
        registry_cancel(thread);
    return rc;
}

int own_thread_start(struct own_thread *thread, void *(*routine)(void *unused))
{
    sigset_t all, before;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int rc = next_create(&thread->id, NULL, routine, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    thread->running = rc == 0;
    if (thread->running)
        pthread_setname_np(thread->id, OWN_THREAD_NAME);
    return rc;
}

bool own_thread_join(struct own_thread *thread, int limit_s)
{
    struct timespec deadline;

    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += limit_s;
    if (thread->running && pthread_timedjoin_np(thread->id, NULL, &deadline) == 0)
        thread->running = false;
    return !thread->running;
}
