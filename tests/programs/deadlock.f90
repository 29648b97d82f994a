! Both ranks wait for a message that neither sends.
program deadlock
    use mpi_f08
    implicit none
    integer :: rank, value
    type(MPI_Request) :: requests(1)

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Irecv(value, 1, MPI_INTEGER, 1 - rank, 7, MPI_COMM_WORLD, requests(1))
    call MPI_Waitall(1, requests, MPI_STATUSES_IGNORE)
    call MPI_Finalize()
end program
