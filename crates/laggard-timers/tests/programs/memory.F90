! Asks for its memory use as shr_mem_mod does, with integers of WIDTH bytes.
program memory
  implicit none
  integer, external :: GPTLget_memusage
  integer(WIDTH) :: sizes(2, 5) = -7

  if (GPTLget_memusage(sizes(1, 1), sizes(1, 2), sizes(1, 3), sizes(1, 4), sizes(1, 5)) /= 0) error stop 'status'
  if (any(sizes(1, :) < 1 .or. sizes(1, :) > 10000000)) error stop 'not kibibytes'
  if (any(sizes(2, :) /= -7)) error stop 'written beyond an argument'
end program
