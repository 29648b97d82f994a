/* pairs [STEPS]
 *
 * Sums the potential energy of all pairs of particles, at each step. It is the slow job of docs/tutorial.md:
 * particle i meets only those after it, so the first particles are the most work. */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { PARTICLES = 8000 };

static double x[PARTICLES], y[PARTICLES];

static int owner_of(int particle, int ranks)
{
    return particle * ranks / PARTICLES;
}

__attribute__((noinline)) static double pair_energy(int i)
{
    double energy = 0;

    for (int j = i + 1; j < PARTICLES; j++)
        energy += 1 / sqrt((x[i] - x[j]) * (x[i] - x[j]) + (y[i] - y[j]) * (y[i] - y[j]));
    return energy;
}

static void move_particles(long step)
{
    for (int i = 0; i < PARTICLES; i++) {
        x[i] = i * cos(i + 0.001 * (double)step);
        y[i] = i * sin(i);
    }
}

int main(int argc, char **argv)
{
    int rank, ranks;
    double total = 0;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (long step = argc > 1 ? strtol(argv[1], NULL, 10) : 30; step > 0; step--) {
        double energy = 0;

        move_particles(step);
        for (int i = 0; i < PARTICLES; i++)
            if (owner_of(i, ranks) == rank)
                energy += pair_energy(i);
        MPI_Allreduce(&energy, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("energy %.4f\n", total);
    return MPI_Finalize();
}
