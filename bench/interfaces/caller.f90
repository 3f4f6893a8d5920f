! The Fortran side of the timings.
module caller
    use, intrinsic :: iso_c_binding
    use krylite
    implicit none
contains
    integer(c_int) function fortran_set_up(solver, n, row_start, column, value) bind(c)
        type(c_ptr), value :: solver
        integer(c_int), value :: n
        integer(c_int), intent(in) :: row_start(n + 1), column(row_start(n + 1) - 1)
        real(c_double), intent(in) :: value(size(column))
        fortran_set_up = krylite_set_matrix(solver, krylite_csr, n, row_start, column, value)
    end function

    integer(c_int) function fortran_solve(solver, n, b, x) bind(c)
        type(c_ptr), value :: solver
        integer(c_int), value :: n
        real(c_double), intent(in) :: b(n)
        real(c_double), intent(out) :: x(n)
        x = 0
        fortran_solve = krylite_solve(solver, b, x)
    end function
end module
