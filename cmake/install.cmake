# The installed package. Every path in it is relative, so it can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/krylite)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})

install(TARGETS krylite EXPORT krylite-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/krylite TYPE INCLUDE)
install(FILES bindings/fortran/krylite.f90 DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/krylite)
install(DIRECTORY configs examples DESTINATION ${CMAKE_INSTALL_DATADIR}/krylite)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md CHANGELOG.md TYPE DOC)
if(TARGET krylite_program)
    set_target_properties(krylite_program PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})  # for the modules
    install(TARGETS krylite_program)
endif()
foreach(module krylite_archive krylite_formula krylite_cuda krylite_mpi krylite_metis)
    if(TARGET ${module})
        set_target_properties(${module} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)  # for its own libraries
        install(TARGETS ${module} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
    endif()
endforeach()

install(EXPORT krylite-targets NAMESPACE krylite:: DESTINATION ${package_dir})
set(generated ${PROJECT_BINARY_DIR}/package)
configure_package_config_file(cmake/krylite-config.cmake.in ${generated}/krylite-config.cmake
                              INSTALL_DESTINATION ${package_dir} PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(${generated}/krylite-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${generated}/krylite-config.cmake ${generated}/krylite-config-version.cmake cmake/fortran.cmake
        DESTINATION ${package_dir})
configure_file(cmake/krylite.pc.in ${generated}/krylite.pc @ONLY)
install(FILES ${generated}/krylite.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR TGZ)
    set(CPACK_STRIP_FILES ON)
    set(CPACK_PACKAGE_CONTACT Krylite)
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SECTION math)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    include(CPack)
endif()
