# The program and its CMake package, and the .deb and the .tar.gz that hold them. All that the
# program needs of its own is embedded in it, so the files may be moved anywhere.
include(CMakePackageConfigHelpers)

# The package holds no library, so it serves every architecture's build.
set(package_folder lib/cmake/heddle)

set_target_properties(heddle PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS heddle EXPORT heddleTargets RUNTIME DESTINATION bin)
install(EXPORT heddleTargets NAMESPACE heddle:: DESTINATION ${package_folder})
write_basic_package_version_file(heddleConfigVersion.cmake COMPATIBILITY SameMinorVersion
                                 ARCH_INDEPENDENT)
install(DIRECTORY cmake/package/ DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/heddleConfigVersion.cmake DESTINATION ${package_folder})
install(FILES README.md DESTINATION share/doc/heddle)
install(DIRECTORY docs samples DESTINATION share/doc/heddle USE_SOURCE_PERMISSIONS
        PATTERN build EXCLUDE PATTERN __pycache__ EXCLUDE)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_VENDOR heddle)
set(CPACK_PACKAGE_CONTACT heddle CACHE STRING "The maintainer that the .deb names")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "heddle reads loop nests in ordinary C and C++, and writes readable kernels\nfor them.")
# dpkg-shlibdeps finds the libraries. The inputs need Clang's own headers, and the C library's.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# libLLVM may be found through a link of its -dev package, where dpkg-shlibdeps does not name it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "libllvm${LLVM_VERSION_MAJOR}, libclang-common-${LLVM_VERSION_MAJOR}-dev, libc6-dev")
# `heddle run` builds programs, for the emulator too.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++, libboost-context-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake (>= 3.24), make")
include(CPack)
