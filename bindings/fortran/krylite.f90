! The Fortran interface, described in docs/c.md: krylite.h with Fortran's strings and arrays.
module krylite
    use, intrinsic :: iso_c_binding
    implicit none
    private

    integer(c_int), parameter, public :: krylite_ok = 0, krylite_not_solved = 1, krylite_bad_input = 2, &
                                         krylite_machine_failed = 3, krylite_callback_failed = 4
    integer(c_int), parameter, public :: krylite_real = 0, krylite_complex = 1, krylite_int32 = 2, krylite_int64 = 3
    integer(c_int), parameter, public :: krylite_csr = 0, krylite_csc = 1, krylite_triplets = 2

    type, bind(c), public :: krylite_array
        type(c_ptr) :: data = c_null_ptr
        integer(c_int64_t) :: size = 0
        integer(c_int) :: type = krylite_real
    end type
    type, bind(c), public :: krylite_matrix
        integer(c_int) :: layout = krylite_csr, base = 1
        integer(c_int64_t) :: rows = 0
        type(krylite_array) :: row, column, value
    end type
    type, bind(c), public :: krylite_operator
        integer(c_int32_t) :: rows = 0
        integer(c_int) :: type = krylite_real
        type(c_funptr) :: apply = c_null_funptr
        type(c_ptr) :: user = c_null_ptr
        integer(c_int) :: on_host = 0, is_definite = 0, varies = 0
    end type
    type, bind(c), public :: krylite_hints
        type(krylite_array) :: null_space, near_null_space, coordinates
        integer(c_int) :: dimensions = 3
        type(krylite_operator) :: preconditioner
    end type
    type, bind(c), public :: krylite_result
        type(c_ptr) :: status, message
        integer(c_int) :: converged, iterations
        real(c_double) :: relative_residual, inconsistency
        type(krylite_array) :: history
        real(c_double) :: estimated_error
    end type
    type, bind(c), public :: krylite_spectrum
        real(c_double) :: smallest_eigenvalue, largest_eigenvalue, condition_number
    end type

    public :: krylite_create, krylite_destroy, krylite_message, krylite_text, krylite_array_of, krylite_set_option, &
              krylite_read_options, krylite_set_stream, krylite_register_operator, krylite_register_preconditioner, &
              krylite_set_matrix, krylite_set_operator, krylite_update_values, krylite_set_monitor, krylite_solve, &
              krylite_get_result, krylite_get_spectrum, krylite_get_option, krylite_get_notes, krylite_get_tree, &
              krylite_set_communicator, krylite_set_data

    interface
        type(c_ptr) function krylite_create() bind(c)
            import
        end function
        subroutine krylite_destroy(solver) bind(c)
            import
            type(c_ptr), value :: solver
        end subroutine
        integer(c_int) function krylite_set_stream(solver, stream) bind(c)
            import
            type(c_ptr), value :: solver, stream
        end function
        ! MPI_COMM_WORLD or another handle; with mpi_f08, comm%MPI_VAL.
        integer(c_int) function krylite_set_communicator(solver, communicator) bind(c)
            import
            type(c_ptr), value :: solver
            integer(c_int), value :: communicator
        end function
        integer(c_int) function krylite_set_operator(solver, a, hints) bind(c)
            import
            type(c_ptr), value :: solver
            type(krylite_operator), intent(in), optional :: a
            type(krylite_hints), intent(in), optional :: hints
        end function
        integer(c_int) function krylite_set_monitor(solver, monitor, user) bind(c)
            import
            type(c_ptr), value :: solver, user
            type(c_funptr), value :: monitor
        end function
        integer(c_int) function krylite_get_spectrum(solver, spectrum) bind(c)
            import
            type(c_ptr), value :: solver
            type(krylite_spectrum), intent(out) :: spectrum
        end function
        type(c_ptr) function c_message(solver) bind(c, name='krylite_message')
            import
            type(c_ptr), value :: solver
        end function
        integer(c_int) function c_set_option(solver, key, value) bind(c, name='krylite_set_option')
            import
            type(c_ptr), value :: solver
            character(kind=c_char), intent(in) :: key(*), value(*)
        end function
        integer(c_int) function c_read_options(solver, path) bind(c, name='krylite_read_options')
            import
            type(c_ptr), value :: solver
            character(kind=c_char), intent(in) :: path(*)
        end function
        integer(c_int) function c_register_operator(solver, name, a) bind(c, name='krylite_register_operator')
            import
            type(c_ptr), value :: solver
            character(kind=c_char), intent(in) :: name(*)
            type(krylite_operator), intent(in) :: a
        end function
        integer(c_int) function c_register_factory(solver, name, factory, user) &
            bind(c, name='krylite_register_preconditioner')
            import
            type(c_ptr), value :: solver, user
            character(kind=c_char), intent(in) :: name(*)
            type(c_funptr), value :: factory
        end function
        integer(c_int) function c_set_matrix(solver, a, hints) bind(c, name='krylite_set_matrix')
            import
            type(c_ptr), value :: solver
            type(krylite_matrix), intent(in) :: a
            type(krylite_hints), intent(in), optional :: hints
        end function
        integer(c_int) function c_update_values(solver, values) bind(c, name='krylite_update_values')
            import
            type(c_ptr), value :: solver
            type(krylite_array), value :: values
        end function
        integer(c_int) function c_solve(solver, b, x, count) bind(c, name='krylite_solve')
            import
            type(c_ptr), value :: solver
            type(krylite_array), value :: b, x
            integer(c_int), value :: count
        end function
        integer(c_int) function c_get_result(solver, index, result) bind(c, name='krylite_get_result')
            import
            type(c_ptr), value :: solver
            integer(c_int), value :: index
            type(krylite_result), intent(out) :: result
        end function
        integer(c_int) function c_get_option(solver, key, value) bind(c, name='krylite_get_option')
            import
            type(c_ptr), value :: solver
            character(kind=c_char), intent(in) :: key(*)
            type(c_ptr), intent(inout) :: value
        end function
        integer(c_int) function c_get_notes(solver, notes) bind(c, name='krylite_get_notes')
            import
            type(c_ptr), value :: solver
            type(c_ptr), intent(inout) :: notes
        end function
        integer(c_int) function c_get_tree(solver, tree) bind(c, name='krylite_get_tree')
            import
            type(c_ptr), value :: solver
            type(c_ptr), intent(inout) :: tree
        end function
        integer(c_int) function c_set_data(solver, name, values) bind(c, name='krylite_set_data')
            import
            type(c_ptr), value :: solver
            character(kind=c_char), intent(in) :: name(*)
            type(krylite_array), value :: values
        end function
        integer(c_size_t) function strlen(text) bind(c)
            import
            type(c_ptr), value :: text
        end function
    end interface

    ! Points to a contiguous target. A section with gaps gives a null address, which Krylite refuses.
    interface krylite_array_of
        procedure :: array_of_reals, array_of_complexes, array_of_int32s, array_of_int64s
    end interface
    ! Each of these takes Fortran arrays, or else C's structures, which may point to device memory.
    interface krylite_set_matrix
        procedure :: c_set_matrix, set_real_int32, set_real_int64, set_complex_int32, set_complex_int64
    end interface
    interface krylite_set_data
        procedure :: set_data, set_data_reals, set_data_int32s, set_data_int64s
    end interface
    interface krylite_update_values
        procedure :: c_update_values, update_reals, update_complexes
    end interface
    interface krylite_solve
        procedure :: c_solve, solve_reals, solve_complexes
    end interface

contains

    type(krylite_array) function array_of_reals(numbers) result(array)
        real(c_double), intent(in), target :: numbers(..)
        array = krylite_array(c_null_ptr, size(numbers, kind=c_int64_t), krylite_real)
        if (array%size > 0 .and. is_contiguous(numbers)) array%data = c_loc(numbers)
    end function

    type(krylite_array) function array_of_complexes(numbers) result(array)
        complex(c_double_complex), intent(in), target :: numbers(..)
        array = krylite_array(c_null_ptr, size(numbers, kind=c_int64_t), krylite_complex)
        if (array%size > 0 .and. is_contiguous(numbers)) array%data = c_loc(numbers)
    end function

    type(krylite_array) function array_of_int32s(numbers) result(array)
        integer(c_int32_t), intent(in), target :: numbers(..)
        array = krylite_array(c_null_ptr, size(numbers, kind=c_int64_t), krylite_int32)
        if (array%size > 0 .and. is_contiguous(numbers)) array%data = c_loc(numbers)
    end function

    type(krylite_array) function array_of_int64s(numbers) result(array)
        integer(c_int64_t), intent(in), target :: numbers(..)
        array = krylite_array(c_null_ptr, size(numbers, kind=c_int64_t), krylite_int64)
        if (array%size > 0 .and. is_contiguous(numbers)) array%data = c_loc(numbers)
    end function

    ! A copy of a C string, such as a result's status.
    function krylite_text(address) result(text)
        type(c_ptr), intent(in) :: address
        character(:), allocatable :: text
        character(kind=c_char), pointer :: letters(:)
        text = ''
        if (.not. c_associated(address)) return
        call c_f_pointer(address, letters, [strlen(address)])
        text = transfer(letters, repeat(' ', size(letters)))
    end function

    function krylite_message(solver) result(text)
        type(c_ptr), intent(in) :: solver
        character(:), allocatable :: text
        text = krylite_text(c_message(solver))
    end function

    integer(c_int) function krylite_set_option(solver, key, value) result(status)
        type(c_ptr), intent(in) :: solver
        character(*), intent(in) :: key, value
        status = c_set_option(solver, trim(key)//c_null_char, trim(adjustl(value))//c_null_char)
    end function

    integer(c_int) function krylite_read_options(solver, yaml_path) result(status)
        type(c_ptr), intent(in) :: solver
        character(*), intent(in) :: yaml_path
        status = c_read_options(solver, trim(yaml_path)//c_null_char)
    end function

    integer(c_int) function krylite_register_operator(solver, name, a) result(status)
        type(c_ptr), intent(in) :: solver
        character(*), intent(in) :: name
        type(krylite_operator), intent(in) :: a
        status = c_register_operator(solver, trim(name)//c_null_char, a)
    end function

    integer(c_int) function krylite_register_preconditioner(solver, name, factory, user) result(status)
        type(c_ptr), intent(in) :: solver, user
        character(*), intent(in) :: name
        type(c_funptr), intent(in) :: factory
        status = c_register_factory(solver, trim(name)//c_null_char, factory, user)
    end function

    integer(c_int) function set_data(solver, name, values) result(status)
        type(c_ptr), intent(in) :: solver
        character(*), intent(in) :: name
        type(krylite_array), intent(in) :: values
        status = c_set_data(solver, trim(name)//c_null_char, values)
    end function

    integer(c_int) function set_data_reals(solver, name, values) result(status)
        type(c_ptr), intent(in) :: solver
        character(*), intent(in) :: name
        real(c_double), intent(in), target, contiguous :: values(:)
        status = set_data(solver, name, krylite_array_of(values))
    end function

    integer(c_int) function set_data_int32s(solver, name, values) result(status)
        type(c_ptr), intent(in) :: solver
        character(*), intent(in) :: name
        integer(c_int32_t), intent(in), target, contiguous :: values(:)
        status = set_data(solver, name, krylite_array_of(values))
    end function

    integer(c_int) function set_data_int64s(solver, name, values) result(status)
        type(c_ptr), intent(in) :: solver
        character(*), intent(in) :: name
        integer(c_int64_t), intent(in), target, contiguous :: values(:)
        status = set_data(solver, name, krylite_array_of(values))
    end function

    integer(c_int) function set_real_int32(solver, layout, rows, row, column, value, hints) result(status)
        type(c_ptr), intent(in) :: solver
        integer, intent(in) :: layout
        integer(c_int32_t), intent(in) :: rows
        integer(c_int32_t), intent(in), target, contiguous :: row(:), column(:)
        real(c_double), intent(in), target, contiguous :: value(:)
        type(krylite_hints), intent(in), optional :: hints
        status = c_set_matrix(solver, krylite_matrix(layout, 1, rows, krylite_array_of(row), krylite_array_of(column), &
                                                     krylite_array_of(value)), hints)
    end function

    integer(c_int) function set_real_int64(solver, layout, rows, row, column, value, hints) result(status)
        type(c_ptr), intent(in) :: solver
        integer, intent(in) :: layout
        integer(c_int64_t), intent(in) :: rows
        integer(c_int64_t), intent(in), target, contiguous :: row(:), column(:)
        real(c_double), intent(in), target, contiguous :: value(:)
        type(krylite_hints), intent(in), optional :: hints
        status = c_set_matrix(solver, krylite_matrix(layout, 1, rows, krylite_array_of(row), krylite_array_of(column), &
                                                     krylite_array_of(value)), hints)
    end function

    integer(c_int) function set_complex_int32(solver, layout, rows, row, column, value, hints) result(status)
        type(c_ptr), intent(in) :: solver
        integer, intent(in) :: layout
        integer(c_int32_t), intent(in) :: rows
        integer(c_int32_t), intent(in), target, contiguous :: row(:), column(:)
        complex(c_double_complex), intent(in), target, contiguous :: value(:)
        type(krylite_hints), intent(in), optional :: hints
        status = c_set_matrix(solver, krylite_matrix(layout, 1, rows, krylite_array_of(row), krylite_array_of(column), &
                                                     krylite_array_of(value)), hints)
    end function

    integer(c_int) function set_complex_int64(solver, layout, rows, row, column, value, hints) result(status)
        type(c_ptr), intent(in) :: solver
        integer, intent(in) :: layout
        integer(c_int64_t), intent(in) :: rows
        integer(c_int64_t), intent(in), target, contiguous :: row(:), column(:)
        complex(c_double_complex), intent(in), target, contiguous :: value(:)
        type(krylite_hints), intent(in), optional :: hints
        status = c_set_matrix(solver, krylite_matrix(layout, 1, rows, krylite_array_of(row), krylite_array_of(column), &
                                                     krylite_array_of(value)), hints)
    end function

    integer(c_int) function update_reals(solver, values) result(status)
        type(c_ptr), intent(in) :: solver
        real(c_double), intent(in), target, contiguous :: values(:)
        status = c_update_values(solver, krylite_array_of(values))
    end function

    integer(c_int) function update_complexes(solver, values) result(status)
        type(c_ptr), intent(in) :: solver
        complex(c_double_complex), intent(in), target, contiguous :: values(:)
        status = c_update_values(solver, krylite_array_of(values))
    end function

    ! b and x are vectors, or have one right-hand side in each column.
    integer(c_int) function solve_reals(solver, b, x) result(status)
        type(c_ptr), intent(in) :: solver
        real(c_double), intent(in), target, contiguous :: b(..)
        real(c_double), intent(inout), target, contiguous :: x(..)
        status = c_solve(solver, krylite_array_of(b), krylite_array_of(x), columns_of(shape(b)))
    end function

    integer(c_int) function solve_complexes(solver, b, x) result(status)
        type(c_ptr), intent(in) :: solver
        complex(c_double_complex), intent(in), target, contiguous :: b(..)
        complex(c_double_complex), intent(inout), target, contiguous :: x(..)
        status = c_solve(solver, krylite_array_of(b), krylite_array_of(x), columns_of(shape(b)))
    end function

    integer(c_int) function columns_of(extents)
        integer, intent(in) :: extents(:)
        columns_of = product(extents(2:))
    end function

    ! `column` counts from 1.
    integer(c_int) function krylite_get_result(solver, column, result) result(status)
        type(c_ptr), intent(in) :: solver
        integer, intent(in) :: column
        type(krylite_result), intent(out) :: result
        status = c_get_result(solver, int(column - 1, c_int), result)
    end function

    integer(c_int) function krylite_get_option(solver, key, value) result(status)
        type(c_ptr), intent(in) :: solver
        character(*), intent(in) :: key
        character(:), allocatable, intent(out) :: value
        type(c_ptr) :: address
        address = c_null_ptr
        status = c_get_option(solver, trim(key)//c_null_char, address)
        value = krylite_text(address)
    end function

    integer(c_int) function krylite_get_notes(solver, notes) result(status)
        type(c_ptr), intent(in) :: solver
        character(:), allocatable, intent(out) :: notes
        type(c_ptr) :: address
        address = c_null_ptr
        status = c_get_notes(solver, address)
        notes = krylite_text(address)
    end function

    integer(c_int) function krylite_get_tree(solver, tree) result(status)
        type(c_ptr), intent(in) :: solver
        character(:), allocatable, intent(out) :: tree
        type(c_ptr) :: address
        address = c_null_ptr
        status = c_get_tree(solver, address)
        tree = krylite_text(address)
    end function
end module
