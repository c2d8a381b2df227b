! Every call but the first must fail to compile.
program mistakes
  use seam
  implicit none
  type(seam_gs) :: gs
  type(seam_pending) :: pending
  integer :: narrow_ids(4), mixed_kinds(4)
  real :: not_a_target(4)
  real, target :: correct(4)

  call gs%start(correct, pending)
  call gs%init(0, narrow_ids)
  call gs%start(not_a_target, pending)
  call gs%apply(not_a_target, mixed_kinds)
end program
