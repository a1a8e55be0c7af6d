! The C functions that the modules call. A communicator that is absent stands for the world.
module laggard_bindings
  use, intrinsic :: iso_c_binding, only: c_char, c_double, c_int, c_int64_t, c_ptr
  implicit none

  integer(c_int), parameter :: option_depth_limit = 5, option_overhead = 27
  integer(c_int), parameter :: option_detail_limit = 100, option_add_detail = 101, option_marks = 102

  ! Those that return a status are subroutines here. The core has already printed any message, and a call that ends a
  ! subroutine compiles to a jump.
  abstract interface
    subroutine plain() bind(C)
    end subroutine
    function question() bind(C)
      import
      integer(c_int) :: question
    end function
    subroutine named(text, length) bind(C)
      import
      character(kind=c_char), intent(in) :: text(*)
      integer(c_int), value :: length
    end subroutine
  end interface

  procedure(plain), bind(C, name='GPTLinitialize') :: core_initialize
  procedure(plain), bind(C, name='GPTLfinalize') :: core_finalize
  procedure(plain), bind(C, name='GPTLprefix_unset') :: core_unset_prefix
  procedure(plain), bind(C, name='laggard_pause') :: core_pause
  procedure(plain), bind(C, name='laggard_resume') :: core_resume
  procedure(question), bind(C, name='GPTLis_initialized') :: core_is_initialized
  procedure(question), bind(C, name='laggard_is_on') :: core_is_on
  procedure(question), bind(C, name='laggard_in_parallel') :: core_in_parallel
  procedure(named), bind(C, name='laggard_start_padded') :: core_start
  procedure(named), bind(C, name='laggard_stop_padded') :: core_stop
  procedure(named), bind(C, name='GPTLprefix_setf') :: core_set_prefix

  interface
    subroutine core_set_option(option, setting) bind(C, name='GPTLsetoption')
      import
      integer(c_int), value :: option, setting
    end subroutine
    subroutine core_count(events, timers) bind(C, name='laggard_count')
      import
      character(kind=c_char), intent(in) :: events(*), timers(*)
    end subroutine
    subroutine core_add(name, length, seconds, calls) bind(C, name='GPTLstartstop_valsf')
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), value :: length, calls
      real(c_double), value :: seconds
    end subroutine
    subroutine core_adjust_detail(levels) bind(C, name='laggard_adjust_detail')
      import
      integer(c_int), value :: levels
    end subroutine
    subroutine core_mirror_quiet(flag) bind(C, name='laggard_mirror_quiet')
      import
      type(c_ptr), value :: flag
    end subroutine
    subroutine core_stamp(wall, user, system) bind(C, name='GPTLstamp')
      import
      real(c_double), intent(out) :: wall, user, system
    end subroutine
    subroutine core_mark(step, length, number) bind(C, name='laggard_mark_padded')
      import
      character(kind=c_char), intent(in) :: step(*)
      integer(c_int), value :: length
      integer(c_int64_t), value :: number
    end subroutine
    subroutine core_set_factor(name, length, text, text_length) bind(C, name='laggard_set_factor_padded')
      import
      character(kind=c_char), intent(in) :: name(*), text(*)
      integer(c_int), value :: length, text_length
    end subroutine
    subroutine layer_place(comm, rank, ranks) bind(C, name='laggard_layer_place')
      import
      integer(c_int), intent(in), optional :: comm
      integer(c_int), intent(out) :: rank, ranks
    end subroutine
    subroutine layer_broadcast(comm, bytes, length) bind(C, name='laggard_layer_broadcast')
      import
      integer(c_int), intent(in) :: comm
      character(kind=c_char), intent(inout) :: bytes(*)
      integer(c_int), value :: length
    end subroutine
    subroutine layer_barrier(comm) bind(C, name='laggard_layer_barrier')
      import
      integer(c_int), intent(in), optional :: comm
    end subroutine
    subroutine layer_write_all(comm, base, statistics, tree, single_file) bind(C, name='laggard_layer_write_all')
      import
      integer(c_int), intent(in), optional :: comm
      character(kind=c_char), intent(in) :: base(*)
      integer(c_int), value :: statistics, tree, single_file
    end subroutine
  end interface
end module
