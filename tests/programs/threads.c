/* threads brief     three threads that each spin for 30 ms, one of C11's, and a main thread that re-pins
 * threads many      100,000 threads, one after another
 * threads multiple  four threads that each make 20,000 calls at once, while another sits in MPI_Recv; 2 ranks
 */
#include "samples/sample.h"

#include <pthread.h>
#include <sched.h>
#include <threads.h>

static void *brief(void *unused)
{
    pthread_setname_np(pthread_self(), "brief");
    spin(0.03);
    pthread_exit(unused);
}

static int unannounced(void *unused)
{
    pthread_setname_np(pthread_self(), "c11");
    rest(1.5);
    return unused != NULL;
}

static void *nothing(void *unused)
{
    return unused;
}

static void *chatter(void *unused)
{
    for (int i = 0; i < 20000; i++)
        MPI_Send(&i, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    return unused;
}

static void *listen(void *unused)
{
    int value;

    pthread_setname_np(pthread_self(), "listener");
    MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return unused;
}

static void run_together(int count, void *(*routine)(void *))
{
    pthread_t threads[4];

    for (int i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, routine, NULL);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void brief_lives(void)
{
    thrd_t other;
    cpu_set_t one;

    thrd_create(&other, unannounced, NULL);
    for (int i = 0; i < 3; i++) {
        rest(0.1);
        run_together(1, brief);
    }
    thrd_join(other, NULL);
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
}

static void multiple(void)
{
    pthread_t listener;
    int value = 0;

    pthread_create(&listener, NULL, listen, NULL);
    run_together(4, chatter);
    spin(1);
    MPI_Ssend(&value, 1, MPI_INT, 1 - rank_in(MPI_COMM_WORLD), 0, MPI_COMM_WORLD);
    pthread_join(listener, NULL);
}

int main(int argc, char **argv)
{
    int provided;

    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    if (has_word(argc, argv, "brief"))
        brief_lives();
    for (int i = 0; i < 100000 && has_word(argc, argv, "many"); i++)
        run_together(1, nothing);
    if (has_word(argc, argv, "multiple"))
        multiple();
    return MPI_Finalize();
}
