# The CUDA module, which the library loads on first use. It has a folder to itself because CMake keeps a source
# file's language by folder, and here nvcc builds the portable files a second time.
set_source_files_properties(${portable_sources} PROPERTIES LANGUAGE CUDA)
add_library(krylite_cuda MODULE ${portable_sources} ${cuda_sources})
set_target_properties(krylite_cuda PROPERTIES CUDA_VISIBILITY_PRESET hidden)
target_link_libraries(krylite_cuda PRIVATE krylite_settings krylite_host OpenMP::OpenMP_CXX CUDA::cusparse CUDA::cublas)
target_link_options(krylite_cuda PRIVATE LINKER:--no-undefined)
