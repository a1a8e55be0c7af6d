! A toy climate model with MPI and OpenMP. Its ranks share all work evenly, except that the last one has a fixed amount
! of extra radiation to compute. It sleeps instead of computing, so that it behaves alike on any number of cores.
!
!   mpiexec -n 4 ./model model.nml
program model
  use, intrinsic :: iso_c_binding, only: c_int
  use mpi
  use perf_mod
  implicit none

  interface
    subroutine usleep(microseconds) bind(C)
      import
      integer(c_int), value :: microseconds
    end subroutine
  end interface

  integer, parameter :: steps = 5, chunks = 4
  character(len=256) :: namelist_file
  integer :: rank, ranks, step, provided, error

  call MPI_Init_thread(MPI_THREAD_FUNNELED, provided, error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  call get_command_argument(1, namelist_file)
  call t_initf(namelist_file, LogPrint=.false., mpicom=MPI_COMM_WORLD, MasterTask=rank == 0)

  ! Detail level 0 is the summary, 1 the inside of the run loop, and 2 the rest.
  call t_startf('total')
  call t_startf('init')
  call t_adj_detailf(+2)
  call work('read grid', 5.0)
  call t_adj_detailf(-2)
  call t_stopf('init')

  call t_startf('run loop')
  call t_adj_detailf(+1)
  do step = 1, steps
    call laggard_mark('pre_step', step)
    call t_set_prefixf('a:')
    call atmosphere()
    call t_set_prefixf('o:')
    call work('tracer advection', 24.0/ranks)
    call t_unset_prefixf()
    call t_barrierf('sync_coupling', MPI_COMM_WORLD)
    call couple()
    call laggard_mark('post_step', step)
  end do
  call t_adj_detailf(-1)
  call t_stopf('run loop')
  call t_stopf('total')

  call t_prf('model_timing', MPI_COMM_WORLD)
  call t_finalizef()
  call MPI_Finalize(error)

contains

  subroutine atmosphere()
    integer :: chunk

    call work('dynamics', 40.0/ranks)
    call t_startf('physics')
    !$omp parallel do
    do chunk = 1, chunks
      call work('radiation', 8.0/ranks + merge(20.0, 0.0, rank == ranks - 1))
      call t_adj_detailf(+1)
      call work('cloud fraction', 0.1)
      call t_adj_detailf(-1)
    end do
    call t_stopf('physics')
  end subroutine

  subroutine couple()
    real :: energy

    energy = 1
    call t_startf('global sum')
    call MPI_Allreduce(MPI_IN_PLACE, energy, 1, MPI_REAL, MPI_SUM, MPI_COMM_WORLD, error)
    call t_stopf('global sum')
  end subroutine

  subroutine work(name, milliseconds)
    character(len=*), intent(in) :: name
    real, intent(in) :: milliseconds

    call t_startf(name)
    call usleep(nint(1000*milliseconds))
    call t_stopf(name)
  end subroutine
end program
