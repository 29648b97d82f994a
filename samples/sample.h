/* What the sample programs share. */
#ifndef SAMPLES_SAMPLE_H
#define SAMPLES_SAMPLE_H

#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static inline double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* These two return how long they really took. Sleeping gives known answers with more ranks than cores. */
static inline double rest(double seconds)
{
    double start = now();
    struct timespec time = { (time_t)seconds, (long)((seconds - (double)(time_t)seconds) * 1e9) };

    nanosleep(&time, NULL);
    return now() - start;
}

static inline double spin(double seconds)
{
    double start = now(), end;

    do
        end = now();
    while (end - start < seconds);
    return end - start;
}

static inline int rank_in(MPI_Comm comm)
{
    int rank;

    MPI_Comm_rank(comm, &rank);
    return rank;
}

static inline int size_of(MPI_Comm comm)
{
    int size;

    MPI_Comm_size(comm, &size);
    return size;
}

static inline int has_word(int argc, char **argv, const char *word)
{
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], word) == 0)
            return 1;
    return 0;
}

/* The first argument, if it is a positive number. */
static inline double first_number(int argc, char **argv, double otherwise)
{
    double number = argc > 1 ? strtod(argv[1], NULL) : 0;
    return number > 0 ? number : otherwise;
}

#endif
