# Defines krylite::fortran if the project has enabled Fortran. Each compiler has its own format for modules, so the
# user's compiler builds ours.
function(krylite_add_fortran source)
    if(NOT CMAKE_Fortran_COMPILER_LOADED OR TARGET krylite_fortran)
        return()
    endif()
    set(modules ${CMAKE_CURRENT_BINARY_DIR}/krylite_modules)
    add_library(krylite_fortran STATIC EXCLUDE_FROM_ALL ${source})
    add_library(krylite::fortran ALIAS krylite_fortran)
    set_target_properties(krylite_fortran PROPERTIES Fortran_MODULE_DIRECTORY ${modules} POSITION_INDEPENDENT_CODE ON)
    target_include_directories(krylite_fortran INTERFACE ${modules})
    target_link_libraries(krylite_fortran PUBLIC krylite::krylite)
endfunction()
