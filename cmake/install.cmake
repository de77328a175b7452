# What `cmake --install` and `cpack` produce. Every path in it is relative, so the tree can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(separa_config_dir "${CMAKE_INSTALL_DATADIR}/cmake/separa")
# Before 1.0, a minor release may break its users.
write_basic_package_version_file(separa-config-version.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
file(RELATIVE_PATH separa_pc_to_include
     "${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/separa.pc.in separa.pc @ONLY)

install(DIRECTORY include/separa TYPE INCLUDE)
install(TARGETS separa EXPORT separa-targets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(EXPORT separa-targets NAMESPACE separa:: DESTINATION "${separa_config_dir}")
install(FILES cmake/separa-compiled.cmake cmake/separa-config.cmake cmake/separa-eigen.cmake
              "${PROJECT_BINARY_DIR}/separa-config-version.cmake"
        DESTINATION "${separa_config_dir}")
install(FILES "${PROJECT_BINARY_DIR}/separa.pc" DESTINATION "${CMAKE_INSTALL_DATADIR}/pkgconfig")
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/separa")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  # A package's maintainer is whoever builds it, named as for Debian's own tools.
  if(DEFINED ENV{DEBFULLNAME} AND DEFINED ENV{DEBEMAIL})
    set(CPACK_PACKAGE_CONTACT "$ENV{DEBFULLNAME} <$ENV{DEBEMAIL}>")
  else()
    set(CPACK_PACKAGE_CONTACT "The separa authors <separa@localhost>")
  endif()
  set(CPACK_PACKAGE_VENDOR "The separa authors")
  set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_NAME libsepara-dev)
  set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libeigen3-dev (>= 3.4)")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "nlohmann-json3-dev, libopenmpi-dev")
  if(SEPARA_BUILD_COMMAND)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON) # the separa command is a binary
  else()
    set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE all)
    set(CPACK_PACKAGE_FILE_NAME "separa-${PROJECT_VERSION}")
  endif()
  install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/${CPACK_DEBIAN_PACKAGE_NAME}" RENAME copyright)
  include(CPack)
endif()
