// kokkos [own-tool]: a region, a section and kernels. It prints their times as tests/programs/regions.c does.
#include <Kokkos_Core.hpp>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mpi.h>
#include <unistd.h>

static int rank;

static void say(const char *name, double start)
{
    const double seconds = MPI_Wtime() - start;
    std::printf("%d %s %.6f %.6f\n", rank, name, seconds, seconds);
}

struct Unlabelled {
    void operator()(int) const
    {
        usleep(1000);
    }
};

static void compute()
{
    Kokkos::View<double *> values("values", 100);
    double sum = 0, start = MPI_Wtime();
    const double whole = start;
    const int count = rank ? 100 : 25;
    uint32_t section = 0;

    Kokkos::Profiling::createProfileSection("section", &section);
    Kokkos::Profiling::pushRegion("region");
    Kokkos::parallel_for(
        "fill", count, KOKKOS_LAMBDA(int i) { values(i) = i + usleep(2000); });
    say("fill", start);
    start = MPI_Wtime();
    Kokkos::Profiling::startSection(section);
    Kokkos::parallel_reduce(
        "sum", 50, KOKKOS_LAMBDA(int i, double &part) { part += values(i) + usleep(1000); }, sum);
    Kokkos::Profiling::stopSection(section);
    say("sum", start);
    say("section", start);
    Kokkos::parallel_for(10, Unlabelled());
    Kokkos::Profiling::popRegion();
    say("region", whole);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (argc > 1 && std::strcmp(argv[1], "own-tool") == 0)
        Kokkos::Tools::Experimental::set_push_region_callback(
            [](const char *name) { std::fprintf(stderr, "tool saw %s\n", name); });
    Kokkos::initialize(argc, argv);
    compute();
    Kokkos::finalize();
    MPI_Finalize();
    return std::system("env | grep KOKKOS >&2") < 0;
}
