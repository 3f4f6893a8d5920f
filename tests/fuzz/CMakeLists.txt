# Only the parsers, on one thread, under libFuzzer and the sanitizers. docs/files.md says how to run it.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    message(FATAL_ERROR "KRYLITE_FUZZ needs clang")
endif()
find_package(yaml-cpp REQUIRED)
find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)
find_package(muparser REQUIRED)

set(parsers amgx_vectors assemble formula fortran_fields gmsh mesh mesh_cleaning harwell_boeing host_memory input_file line_reader matrix_file
    matrix_forms matrix_market matrix_market_header matrix_market_lines npy npz option_value options output_file packer
    parallel petsc_binary plain_text schema text yaml_config yaml_quotes foreign_formats gzip_stream octave_text)
list(TRANSFORM parsers REPLACE .+ ${PROJECT_SOURCE_DIR}/io/\\0.cpp)
add_executable(fuzz_parsers fuzz_parsers.cpp ${parsers} ${PROJECT_SOURCE_DIR}/core/host/error.cpp
                            ${PROJECT_SOURCE_DIR}/core/host/option.cpp)
target_link_libraries(fuzz_parsers PRIVATE krylite_settings yaml-cpp LibArchive::LibArchive ZLIB::ZLIB muparser::muparser)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(fuzz_parsers PRIVATE -O1 -g1 -D_GLIBCXX_ASSERTIONS ${sanitizers})
target_link_options(fuzz_parsers PRIVATE ${sanitizers})
