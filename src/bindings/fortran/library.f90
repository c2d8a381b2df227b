! What this build is, and can do on this machine. These procedures are local.
module seam_library
  use seam_c_interface
  use seam_errors
  implicit none
  private
  public :: seam_version, seam_require

contains

  ! "major.minor.patch"
  function seam_version() result(version)
    character(:), allocatable :: version

    version = from_c_pointer(c_version())
  end function

  ! Succeeds if `capability`, such as "backend=cuda", works here. Otherwise the error says why.
  subroutine seam_require(capability, stat, errmsg)
    character(*), intent(in) :: capability
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call check(c_require(to_c_string(capability)), stat, errmsg)
  end subroutine

end module
