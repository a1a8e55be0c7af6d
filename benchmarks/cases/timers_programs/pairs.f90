! The batches of pairs.c that go through perf_mod.
subroutine fortran_begin() bind(C)
  use perf_mod
  call t_initf('no namelist', LogPrint=.false.)
end subroutine

subroutine fortran_literal(pairs) bind(C)
  use, intrinsic :: iso_c_binding, only: c_int
  use perf_mod
  implicit none
  integer(c_int), value :: pairs
  integer :: i

  do i = 1, pairs
    call t_startf('physics_routine_0250')
    call t_stopf('physics_routine_0250')
  end do
end subroutine

subroutine fortran_in_turn(padded, length, count, turns) bind(C)
  use, intrinsic :: iso_c_binding, only: c_char, c_int
  use perf_mod
  implicit none
  integer(c_int), value :: length, count, turns
  character(kind=c_char), intent(in) :: padded(length, count)
  character(len=length) :: names(count)
  integer :: turn, n

  names = transfer(padded, names)
  do turn = 1, turns
    do n = 1, count
      call t_startf(names(n))
      call t_stopf(names(n))
    end do
  end do
end subroutine
