# Only the parsers, on one thread, under libFuzzer and the sanitizers. docs/files.md says how to run it.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    message(FATAL_ERROR "KRYLITE_FUZZ needs clang")
endif()
find_package(yaml-cpp REQUIRED)
find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)
find_package(muparser REQUIRED)

# The two modules are linked in, so that they are instrumented too.
krylite_glob_tree(readers *.cpp io)
list(FILTER readers EXCLUDE REGEX "/(dump|vtk)\\.cpp$")
set(support core/host/error core/host/host_arrays core/host/option core/host/parallel core/host/text problems/formula
    problems/muparser_module problems/mesh/mesh problems/mesh/mesh_cleaning api/host/option_value api/host/options
    api/host/nested_keys api/host/schema api/host/yaml_config)
list(TRANSFORM support REPLACE .+ ${PROJECT_SOURCE_DIR}/\\0.cpp)
add_executable(fuzz_parsers fuzz_parsers.cpp ${readers} ${support})
set_target_properties(fuzz_parsers PROPERTIES ENABLE_EXPORTS ON)
target_link_libraries(fuzz_parsers PRIVATE krylite_settings yaml-cpp LibArchive::LibArchive ZLIB::ZLIB muparser::muparser)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(fuzz_parsers PRIVATE -O1 -g1 -D_GLIBCXX_ASSERTIONS ${sanitizers})
target_link_options(fuzz_parsers PRIVATE ${sanitizers})
