find_package(CLI11 REQUIRED)

krylite_glob(sources *.cpp bench bench/problems)
add_executable(krylite_compare ${sources})
target_link_libraries(krylite_compare PRIVATE krylite_internal krylite_settings CLI11::CLI11 Eigen3::Eigen OpenMP::OpenMP_CXX)

if(krylite_has_cuda)
    krylite_glob(vendor_sources *.cpp bench/vendor)
    target_sources(krylite_compare PRIVATE ${vendor_sources} vendor/kernels.cu)
    # cuSPARSE marks csrilu02 and bsrmv for removal, but they are what its users have.
    target_compile_definitions(krylite_compare PRIVATE KRYLITE_HAS_VENDOR DISABLE_CUSPARSE_DEPRECATED)
    target_link_libraries(krylite_compare PRIVATE CUDA::cusparse CUDA::cublas CUDA::cudart_static)
    add_dependencies(krylite_compare krylite_cuda)
endif()

add_subdirectory(interfaces)
