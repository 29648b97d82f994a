! Rank 1 comes late to a reduction that is made through a small wrapper. Prints the mean time that ranks waited.
module solver
#ifdef F08
  use mpi_f08
#else
  use mpi
#endif
  implicit none
  double precision :: waited = 0
contains
  subroutine global_sum(value)
    double precision :: value, start
    integer :: error
    start = MPI_Wtime()
    call MPI_Allreduce(MPI_IN_PLACE, value, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
    waited = waited + MPI_Wtime() - start
  end subroutine

  subroutine advance(seconds)
    double precision :: seconds, start
    start = MPI_Wtime()
    do while (MPI_Wtime() - start < seconds)
    end do
    call global_sum(start)
  end subroutine
end module

program waiting
  use solver
  implicit none
  integer :: error, rank, step
  double precision :: total
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  do step = 1, 20
    call advance(0.002d0 + 0.02d0 * rank)
  end do
  call MPI_Reduce(waited, total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, 0, MPI_COMM_WORLD, error)
  if (rank == 0) print '(f8.5)', total / 2
  call MPI_Finalize(error)
end program
