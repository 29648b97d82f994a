! Its time is in a procedure of a module, and in one outside any.
module ocean
contains
  subroutine advect(seconds)
    double precision :: seconds, start, now
    double precision, volatile :: total = 1
    call cpu_time(start)
    do
      do i = 1, 100000
        total = total * 0.5 + 1
      end do
      call cpu_time(now)
      if (now - start > seconds) exit
    end do
  end subroutine
end module

subroutine diffuse()
  double precision, volatile :: total = 1
  do i = 1, 20000000
    total = total * 0.5 + 1
  end do
end subroutine

subroutine work(seconds) bind(c)
  use iso_c_binding
  use ocean
  real(c_double) :: seconds
  call advect(seconds)
  call diffuse()
end subroutine
