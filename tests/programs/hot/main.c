/* Functions whose CPU time is known. Each rank prints a line of JSON with the times that it measured.
 *   steps       uneven work in short steps, between MPI calls that copy, call back and poll
 *   threads     OpenMP threads that spin, a thread that calls MPI, and threads that live briefly
 *   load LIB... loads each library, calls its work(), and unloads it; "!COMMAND" runs a command
 *   refused     as `steps`, where perf_event_open is not allowed
 *   long        works past the time at which samples become rarer
 *   crash       works, and is killed */
#include "tests/programs/hot/burn.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <mpi.h>
#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static int rank;
static double dense_s, sparse_s, team_s, brief_s, helper_s;

APART static void dense(double seconds)
{
    dense_s += burn(seconds);
}

APART static void sparse(double seconds)
{
    sparse_s += burn(seconds);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is MPI's */
APART static void in_callback(void *in, void *out, int *count, MPI_Datatype *type)
{
    (void)in, (void)out, (void)count, (void)type;
    burn(0.001);
}

static void run_steps(void)
{
    static char large[1 << 21];
    MPI_Request request;
    MPI_Op slow;
    int value = 0;

    MPI_Op_create(in_callback, 1, &slow);
    for (int step = 0; step < 200; step++) {
        dense(rank == 1 ? 0.004 : 0.001);
        MPI_Ibarrier(MPI_COMM_WORLD, &request);
        for (int done = 0; !done;)
            MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        sparse(0.001);
        MPI_Bcast(large, sizeof large, MPI_CHAR, 0, MPI_COMM_WORLD);
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, slow, MPI_COMM_WORLD);
    }
}

/* A child has no ring of samples, and must not look for one. */
static void fork_and_call(void)
{
    int status = 1, found;

    if (fork() == 0) {
        MPI_Iprobe(0, 0, MPI_COMM_SELF, &found, MPI_STATUS_IGNORE);
        _exit(0);
    }
    if (wait(&status) < 0 || status != 0)
        MPI_Abort(MPI_COMM_WORLD, 3);
}

APART static void in_team(double seconds)
{
    const double spent = burn(seconds);

#pragma omp atomic
    team_s += spent;
}

APART static void *brief(void *unused)
{
    brief_s += burn(0.03);
    return unused;
}

APART static int in_copy(MPI_Comm comm, int key, void *state, void *value, void *copy, int *is_copied)
{
    (void)comm, (void)key, (void)state, (void)value, (void)copy;
    burn(0.2);
    *is_copied = 0;
    return MPI_SUCCESS;
}

/* Its first 0.2 s are in MPI, though in the program's own code. */
APART static void *helper(void *unused)
{
    MPI_Comm copy;
    int key;

    MPI_Comm_create_keyval(in_copy, MPI_COMM_NULL_DELETE_FN, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    MPI_Comm_dup(MPI_COMM_SELF, &copy);
    helper_s += burn(0.2);
    return unused;
}

static void run_threads(void)
{
    pthread_t id;

    pthread_create(&id, NULL, helper, NULL);
    dense(0.3);
    pthread_join(id, NULL);
    for (int i = 0; i < 10; i++) {
        pthread_create(&id, NULL, brief, NULL);
        pthread_join(id, NULL);
    }
#pragma omp parallel num_threads(2)
    in_team(omp_get_thread_num() ? 0.1 : 0.4);
}

static void load(const char *path)
{
    void *library = dlopen(path, RTLD_NOW);
    void (*work)(const double *seconds) = library ? dlsym(library, "work") : NULL;

    if (!work)
        exit(4);
    work(&(double){ 0.08 });
    dlclose(library);
}

/* The monitor inherits the filter. */
static void refuse_sampling(void)
{
    struct sock_filter rules[] = { BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                                   BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
                                   BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES),
                                   BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW) };

    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0
        || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ 4, rules }) < 0)
        exit(5);
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    int level;

    if (strcmp(mode, "refused") == 0)
        refuse_sampling();
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (strcmp(mode, "steps") == 0 || strcmp(mode, "refused") == 0)
        run_steps();
    if (strcmp(mode, "threads") == 0) {
        run_threads();
        fork_and_call();
    }
    if (strcmp(mode, "long") == 0) {
        dense(11);
        sparse(1);
    }
    if (strcmp(mode, "crash") == 0) {
        dense(0.2);
        raise(SIGKILL);
    }
    for (int i = 2; i < argc; i++) {
        if (argv[i][0] != '!')
            load(argv[i]);
        else if (system(argv[i] + 1) != 0) /* NOLINT(cert-env33-c): the test's own command */
            MPI_Abort(MPI_COMM_WORLD, 6);
    }
    printf("{\"rank\": %d, \"dense\": %f, \"sparse\": %f, \"in_team\": %f, \"brief\": %f, \"helper\": %f}\n",
           rank, dense_s, sparse_s, team_s, brief_s, helper_s);
    MPI_Finalize();
    return 0;
}
