! Marks regions of a Fortran program for rankscope, as rankscope.h does for C. Compile this file with the
! program; there is nothing to link, and without rankscope the calls do nothing.
!
!     use rankscope
!     call rankscope_region_begin("solve")
!     ...
!     call rankscope_region_end("solve")
!
! Blanks at the end of a name do not count.
module rankscope
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: rankscope_region_begin, rankscope_region_end

  interface
    type(c_ptr) function c_getenv(name) bind(c, name="getenv")
      import :: c_char, c_ptr
      character(kind=c_char), intent(in) :: name(*)
    end function
  end interface

  abstract interface
    subroutine marker(name) bind(c)
      import :: c_char
      character(kind=c_char), intent(in) :: name(*)
    end subroutine
  end interface

  ! Threads that race to set this all store the same value.
  logical, save :: absent = .false.

contains

  recursive subroutine rankscope_region_begin(name)
    character(len=*), intent(in) :: name
    if (.not. absent) call mark(1, name)
  end subroutine

  recursive subroutine rankscope_region_end(name)
    character(len=*), intent(in) :: name
    if (.not. absent) call mark(2, name)
  end subroutine

  ! It is recursive so that each thread has its own variables.
  recursive subroutine mark(which, name)
    integer, intent(in) :: which
    character(len=*), intent(in) :: name
    character(kind=c_char, len=len_trim(name) + 1) :: ended
    type(c_ptr) :: found
    type(c_funptr), pointer :: calls(:)
    procedure(marker), pointer :: chosen

    found = c_getenv("=rankscope regions 1" // c_null_char)
    if (.not. c_associated(found)) then
      absent = .true.
      return
    end if
    call c_f_pointer(found, calls, [2])
    call c_f_procpointer(calls(which), chosen)
    ended = name
    ended(len(ended):) = c_null_char
    call chosen(ended)
  end subroutine
end module
