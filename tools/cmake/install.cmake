# `cmake --install`, and the .deb and tarball that `cpack` makes from it.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/stagesim)
get_target_property(components stagesim_library INTERFACE_LINK_LIBRARIES)
list(FILTER components INCLUDE REGEX "^stagesim_")
install(TARGETS stagesim_library ${components} EXPORT stagesim-targets)
install(EXPORT stagesim-targets NAMESPACE stagesim:: DESTINATION ${package_dir})
install(DIRECTORY include/stagesim TYPE INCLUDE)

write_basic_package_version_file(stagesim-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES tools/cmake/stagesim-config.cmake tools/cmake/dependencies.cmake
              ${PROJECT_BINARY_DIR}/stagesim-config-version.cmake
        DESTINATION ${package_dir})

install(DIRECTORY scenarios docs DESTINATION ${CMAKE_INSTALL_DATADIR}/stagesim)
install(FILES README.md CHANGELOG.md tools/spark_sweep/spark_sweep.py
        DESTINATION ${CMAKE_INSTALL_DATADIR}/stagesim)

if(STAGESIM_TOOLS)
  install(TARGETS stagesim)
  add_custom_target(portable
    COMMAND ${PROJECT_SOURCE_DIR}/tools/portable/make $<TARGET_FILE:stagesim>
            ${PROJECT_BINARY_DIR}/stagesim-portable
    DEPENDS stagesim VERBATIM)
endif()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The stagesim maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Only a program that links the library needs these.
file(STRINGS tools/packages.txt development_packages REGEX "-dev$")
list(JOIN development_packages ", " CPACK_DEBIAN_PACKAGE_SUGGESTS)
include(CPack)
