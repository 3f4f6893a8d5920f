! -k u'' = f on (0, 1) with u = 0 at both ends, assembled element by element, for two loads and then a stiffer k.
program rod
    use, intrinsic :: iso_c_binding, only: c_ptr, c_double
    use krylite
    implicit none
    integer, parameter :: n = 200
    real(c_double), parameter :: h = 1.0_c_double/(n + 1)
    integer :: row(4*n), column(4*n), entries, element, i, j
    real(c_double) :: value(4*n), b(n, 2), u(n, 2), exact(n)
    character(:), allocatable :: method
    type(krylite_result) :: result
    type(c_ptr) :: solver

    entries = 0
    do element = 0, n
        do i = max(element, 1), min(element + 1, n)
            do j = max(element, 1), min(element + 1, n)
                entries = entries + 1
                row(entries) = i
                column(entries) = j
                value(entries) = merge(1, -1, i == j)/h
            end do
        end do
    end do
    b(:, 1) = 2*h
    b(:, 2) = 6*h
    u = 0
    exact = [(i*h*(1 - i*h), i=1, n)]

    solver = krylite_create()
    call check(krylite_set_option(solver, 'solver.rtol', '1e-10'))
    call check(krylite_set_matrix(solver, krylite_triplets, n, row(:entries), column(:entries), value(:entries)))
    call check(krylite_solve(solver, b, u))
    if (maxval(abs(u(:, 1) - exact) + abs(u(:, 2) - 3*exact)) > 1e-8) error stop 'wrong answer for two loads'

    call check(krylite_update_values(solver, 2*value(:entries)))
    call check(krylite_solve(solver, b(:, 1), u(:, 1)))
    if (maxval(abs(u(:, 1) - exact/2)) > 1e-8) error stop 'wrong answer for new values'

    call check(krylite_get_result(solver, 1, result))
    call check(krylite_get_option(solver, 'solver.method', method))
    print '(a, ": ", a, " after ", i0, " iterations")', method, krylite_text(result%status), result%iterations
    call krylite_destroy(solver)

contains

    subroutine check(status)
        integer, intent(in) :: status
        if (status == krylite_ok) return
        print '(a)', krylite_message(solver)
        error stop 1
    end subroutine
end program
