# MPI programs with known answers.
