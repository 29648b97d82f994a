! Regions through the module and through MPI_Pcontrol. It prints their times as regions.c does.
program regions
  use, intrinsic :: iso_c_binding
  use rankscope
  implicit none
  include "mpif.h"
  character(len=20) :: padded = "solve"
  integer :: rank, error
  double precision :: start

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Pcontrol(1, "named" // c_null_char)
  call rankscope_region_begin(padded)
  start = MPI_Wtime()
  do while (MPI_Wtime() - start < 0.05d0 + 0.15d0 * rank)
  end do
  call rankscope_region_end("solve")
  call MPI_Pcontrol(-1, "named" // c_null_char)
  start = MPI_Wtime() - start
  print "(i0, a, 2f9.5)", rank, " solve ", start, start, rank, " named ", start, start
  call MPI_Finalize(error)
end program
