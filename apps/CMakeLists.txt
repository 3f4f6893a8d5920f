find_package(CLI11 REQUIRED)

krylite_glob(program_sources *.cpp apps)
add_executable(krylite_program ${program_sources})
set_target_properties(krylite_program PROPERTIES OUTPUT_NAME krylite)
target_link_libraries(krylite_program PRIVATE krylite_internal krylite_settings CLI11::CLI11)
# Nothing here is hot, and CLI11 is slow to optimise.
target_compile_options(krylite_program PRIVATE -O1)
foreach(module krylite_cuda krylite_mpi)
    if(TARGET ${module})
        add_dependencies(krylite_program ${module})
    endif()
endforeach()
