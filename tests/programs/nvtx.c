/* NVTX ranges of every kind. It prints their times as tests/programs/regions.c does. */
#if __has_include(<nvToolsExt.h>)
#include <dlfcn.h>
#include <mpi.h>
#include <nvToolsExt.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#if __has_include(<nvToolsExtPayload.h>)
#include <nvToolsExtPayload.h>
#endif

static int rank;

static void say(const char *name, double start)
{
    const double seconds = MPI_Wtime() - start;

    printf("%d %s %.6f %.6f\n", rank, name, seconds, seconds);
}

static void *end_elsewhere(void *id)
{
    nvtxRangeEnd(*(nvtxRangeId_t *)id);
    return NULL;
}

/* A domain's ranges do not nest in the others. */
static void in_domain(void)
{
    const nvtxDomainHandle_t domain = nvtxDomainCreateA("lib");
    nvtxEventAttributes_t event = { .version = NVTX_VERSION,
                                    .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                    .messageType = NVTX_MESSAGE_TYPE_REGISTERED,
                                    .message.registered = nvtxDomainRegisterStringA(domain, "registered") };
    const double start = MPI_Wtime();

    nvtxDomainRangePushEx(domain, &event);
    nvtxRangePushW(L"\u00e9t\u00e9\u20ac");
    usleep(50000);
    nvtxDomainRangePop(domain);
    say("lib:_registered", start);
    usleep(100000);
    nvtxRangePop();
    say("\u00e9t\u00e9\u20ac", start);
}

static void with_payload(void)
{
#ifdef NVTX3EXT_CBID_nvtxDomainIsEnabled
    const double start = MPI_Wtime();

    fprintf(stderr, "enabled gave %d\n", nvtxDomainIsEnabled(NULL));
    nvtxRangePushA("payload");
    usleep(10000);
    nvtxRangePopPayload(NULL, NULL, 0);
    say("payload", start);
#endif
}

int main(int argc, char **argv)
{
    pthread_t thread;

    fprintf(stderr, "push gave %d\n", nvtxRangePushA("whole"));
    fprintf(stderr, "dlerror gave %s\n", dlerror() ? "a message" : "none");
    MPI_Init(&argc, &argv);
    const double whole = MPI_Wtime();
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    nvtxRangeId_t id = nvtxRangeStartA("started");
    usleep(rank ? 200000 : 50000);
    pthread_create(&thread, NULL, end_elsewhere, &id);
    pthread_join(thread, NULL);
    say("started", whole);
    with_payload();
    in_domain();
    nvtxRangePop();
    say("whole", whole);
    nvtxRangePop();
    MPI_Finalize();
    return system("env | grep NVTX >&2") < 0;
}
#endif
