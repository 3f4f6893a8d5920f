# What every target of ours is built with.
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_BUILD_RPATH $ORIGIN/../lib)  # for the modules
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_LINK_DEPENDS_NO_SHARED ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_package(fmt REQUIRED)
add_library(krylite_settings INTERFACE)
target_include_directories(krylite_settings INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(krylite_settings INTERFACE KRYLITE_VERSION="${PROJECT_VERSION}")
# fmt 9 turns constexpr off for nvcc, and then does not compile as C++20.
target_compile_definitions(krylite_settings INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:FMT_USE_CONSTEXPR=1>)
target_link_libraries(krylite_settings INTERFACE fmt::fmt)
target_compile_options(krylite_settings INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-fno-math-errno;-fno-trapping-math;-fno-semantic-interposition>"
    "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;-Xcompiler=-Wall,-Wextra>")

# Complex arithmetic makes a loop so long that GCC would leave its constant tests inside, and then not vectorise it.
target_compile_options(krylite_settings INTERFACE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=max-unswitch-insns=200>)

if(KRYLITE_WERROR)
    set(CMAKE_COMPILE_WARNING_AS_ERROR ON)
endif()
if(KRYLITE_SANITIZE)
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=address,undefined)
    # The sanitizer calls dlopen in our place, and only the older kind of run path then still leads to the modules.
    add_link_options(LINKER:--disable-new-dtags)
endif()

# Sets `result` to the files that match `pattern` in each of the folders that follow.
function(krylite_glob result pattern)
    list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
    list(TRANSFORM ARGN APPEND /${pattern})
    file(GLOB files CONFIGURE_DEPENDS ${ARGN})
    set(${result} ${files} PARENT_SCOPE)
endfunction()

# The same, with their subfolders.
function(krylite_glob_tree result pattern)
    list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
    list(TRANSFORM ARGN APPEND /${pattern})
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${ARGN})
    set(${result} ${files} PARENT_SCOPE)
endfunction()
