! Seven barriers and one in-place sum of four bytes, through the binding that -DBINDING chooses.
program barriers
#if BINDING == 2008
  use mpi_f08
#elif BINDING == 90
  use mpi
#endif
  implicit none
#if BINDING == 77
  include 'mpif.h'
#endif
  integer :: i, total, status

  call MPI_Init(status)
  do i = 1, 7
    call MPI_Barrier(MPI_COMM_WORLD, status)
  end do
  total = 1
  call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, status)
  call MPI_Finalize(status)
end program
