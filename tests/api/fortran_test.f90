! What the Fortran example leaves out. tests/package.cmake builds it against the installed module.
module callbacks
    use, intrinsic :: iso_c_binding
    implicit none
contains
    integer(c_int) function times_position(user, x, y, stream) bind(c)
        type(c_ptr), value :: user, stream
        real(c_double), intent(in) :: x(3)
        real(c_double), intent(out) :: y(3)
        y = x*[1, 2, 3]
        times_position = 0
    end function
end module

program fortran_test
    use callbacks
    use krylite
    implicit none
    integer(c_int64_t), parameter :: starts(3) = [1, 2, 4], rows(6) = [1, 0, 1, 0, 2, 0]
    complex(c_double_complex), parameter :: value(3) = [(0, 2), (1, 0), (4, 0)], rhs(2) = [(1, 2), (4, 0)]
    complex(c_double_complex) :: z(4) = 0
    real(c_double) :: b(3) = 6, x(3) = 0
    character(:), allocatable :: notes, tree
    type(krylite_result) :: result
    type(c_ptr) :: solver

    solver = krylite_create()
    if (krylite_set_option(solver, 'solver.rtoll ', '1') /= krylite_bad_input) error stop 'a bad key was taken'
    if (index(krylite_message(solver), 'solver.rtol') == 0) error stop 'no message'

    if (krylite_set_matrix(solver, krylite_csc, 2_c_int64_t, rows(::2), starts, value) /= 0) error stop 'no set-up'
    if (krylite_solve(solver, rhs, z(::2)) /= 0) error stop 'no complex solve'
    if (maxval(abs(z - [1, 0, 1, 0])) > 1e-7) error stop 'wrong complex answer'
    if (krylite_solve(solver, b(:2), x(:2)) /= krylite_bad_input) error stop 'real vectors were taken as complex'
    if (krylite_get_notes(solver, notes) /= 0) error stop 'no notes'

    if (krylite_set_operator(solver, krylite_operator(rows=3, apply=c_funloc(times_position), on_host=1)) /= 0) &
        error stop 'no operator'
    if (krylite_solve(solver, b, x(:2)) /= krylite_bad_input) error stop 'a short x was taken'
    if (krylite_solve(solver, b, x) /= 0) error stop 'no matrix-free solve'
    if (maxval(abs(x - [6, 3, 2])) > 1e-7) error stop 'wrong matrix-free answer'
    if (krylite_get_result(solver, 1, result) /= 0) error stop 'no result'
    if (krylite_text(result%status) /= 'converged' .or. result%iterations /= 3) error stop 'wrong result'
    call krylite_destroy(solver)

    solver = krylite_create()
    if (krylite_set_data(solver, 'fields', krylite_array_of(rhs)) /= krylite_bad_input) error stop 'complex fields'
    if (krylite_set_data(solver, 'fields', [0d0, 1d0]) /= 0) error stop 'no real fields'
    if (krylite_set_data(solver, 'fields ', [0, 1]) /= 0) error stop 'no whole fields'
    if (krylite_set_matrix(solver, krylite_csc, 2_c_int64_t, rows(::2), starts, value) /= 0) error stop 'fields refused'
    if (krylite_get_tree(solver, tree) /= 0) error stop 'no tree'
    call krylite_destroy(solver)
end program
