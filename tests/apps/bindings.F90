! Three calls through one of Fortran's bindings: plain, in place, and nonblocking on a split communicator.
! Then each rank sends 2, 3 and twice 4 integers to the next.
program bindings
#if defined(USE_MPI_F08)
  use mpi_f08
#elif defined(USE_MPI)
  use mpi
#endif
  implicit none
#if defined(USE_MPI_F08)
  type(MPI_Comm) :: half
  type(MPI_Request) :: requests(2)
  type(MPI_Status) :: status
#else
#if !defined(USE_MPI)
  include 'mpif.h'
#endif
  integer :: half, requests(2), status(MPI_STATUS_SIZE)
#endif
  integer :: rank, ranks, code, i, which, next, last
  integer, asynchronous :: sent(64), got(64), wanted(64), out(8), in(8), offsets(8)

  call MPI_Init(code)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, code)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, code)
  next = mod(rank + 1, ranks)
  last = mod(rank + ranks - 1, ranks)
  offsets = [(8 * i, i = 0, 7)]

  call prepare([(i, i = 0, ranks - 1)], 0, .false.)
  call MPI_Alltoallv(sent(1), out, offsets, MPI_INTEGER, got(1), in, offsets, MPI_INTEGER, MPI_COMM_WORLD, code)
  call check()

  call prepare([(i, i = 0, ranks - 1)], 1, .true.)
  got = sent
  call MPI_Alltoallv(MPI_IN_PLACE, out, offsets, MPI_INTEGER, got(1), in, offsets, MPI_INTEGER, MPI_COMM_WORLD, code)
  call check()

  call MPI_Comm_split(MPI_COMM_WORLD, mod(rank, 2), rank, half, code)
  call prepare([(i, i = mod(rank, 2), ranks - 1, 2)], 2, .false.)
  requests(1) = MPI_REQUEST_NULL
  call MPI_Ialltoallv(sent(1), out, offsets, MPI_INTEGER, got(1), in, offsets, MPI_INTEGER, half, requests(2), code)
  call MPI_Waitany(2, requests, which, status, code)
  call check()

  call MPI_Sendrecv(sent(1), 2, MPI_INTEGER, next, 0, got(1), 2, MPI_INTEGER, last, 0, MPI_COMM_WORLD, status, code)
  call MPI_Isend(sent(1), 3, MPI_INTEGER, next, 0, MPI_COMM_WORLD, requests(1), code)
  call MPI_Recv(got(1), 3, MPI_INTEGER, last, 0, MPI_COMM_WORLD, status, code)
  call MPI_Wait(requests(1), status, code)
  call MPI_Send_init(sent(1), 4, MPI_INTEGER, next, 0, MPI_COMM_WORLD, requests(1), code)
  do i = 1, 2
    call MPI_Start(requests(1), code)
    call MPI_Recv(got(1), 4, MPI_INTEGER, last, 0, MPI_COMM_WORLD, status, code)
    call MPI_Wait(requests(1), status, code)
  end do
  call MPI_Request_free(requests(1), code)

  call MPI_Finalize(code)
  if (rank == 0) print '(a)', 'done'

contains

  integer function elements(src, dst, tag, symmetric)
    integer, intent(in) :: src, dst, tag
    logical, intent(in) :: symmetric
    elements = merge(mod(src + dst + tag, 5), mod(3 * src + 5 * dst + tag, 7), symmetric)
  end function

  subroutine prepare(peers, tag, symmetric)
    integer, intent(in) :: peers(:), tag
    logical, intent(in) :: symmetric
    integer :: p
    sent = -1
    got = -1
    wanted = -1
    do p = 1, size(peers)
      out(p) = elements(rank, peers(p), tag, symmetric)
      in(p) = elements(peers(p), rank, tag, symmetric)
      sent(offsets(p) + 1:offsets(p) + out(p)) = 100 * rank + peers(p)
      wanted(offsets(p) + 1:offsets(p) + in(p)) = 100 * peers(p) + rank
    end do
  end subroutine

  subroutine check()
    if (code /= MPI_SUCCESS .or. any(got /= wanted)) error stop 'FAILED: the receive buffer'
  end subroutine
end program
