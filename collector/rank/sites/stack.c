#include "collector/rank/sites/stack.h"

#include <pthread.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* For a stack without a limit. */
#define LARGEST_STACK (UINT64_C(1) << 36)

static struct stack_bounds first_stack;

/* For the first thread, glibc would open a file in /proc. The kernel puts the program's name at the top of
 * that stack, and keeps other mappings below the limit that holds as the program starts. */
__attribute__((constructor)) static void note_first_stack(void)
{
    const uintptr_t top = getauxval(AT_EXECFN);
    struct rlimit limit;

    if (top > LARGEST_STACK && getrlimit(RLIMIT_STACK, &limit) == 0)
        first_stack =
            (struct stack_bounds){ top - (limit.rlim_cur < LARGEST_STACK ? limit.rlim_cur : LARGEST_STACK),
                                   top };
}

struct stack_bounds stack_of_this_thread(void)
{
    pthread_attr_t attributes;
    void *bottom = NULL;
    size_t size = 0;

    if (syscall(SYS_gettid) == getpid())
        return first_stack;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &bottom, &size);
        pthread_attr_destroy(&attributes);
    }
    return (struct stack_bounds){ (uintptr_t)bottom, (uintptr_t)bottom + size };
}
