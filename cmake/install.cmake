# Installs the libraries, their headers, zarr.pc and the CMake package. The prefix can be moved afterwards.
include(CMakePackageConfigHelpers)

install(TARGETS zarr zarr_static EXPORT zarr)
install(DIRECTORY include/ bindings/cpp/include/ TYPE INCLUDE FILES_MATCHING PATTERN "*.h" PATTERN "*.hpp")

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/zarr)
install(EXPORT zarr NAMESPACE zarr:: FILE zarrConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(zarrConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/zarrConfigVersion.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH ZARR_PKGCONFIG_TO_PREFIX ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" ZARR_PKGCONFIG_TO_PREFIX ${ZARR_PKGCONFIG_TO_PREFIX})
file(RELATIVE_PATH ZARR_INCLUDE_FROM_PREFIX ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN ZARR_STATIC_LINK_FLAGS " " ZARR_LIBS_PRIVATE)
configure_file(zarr.pc.in zarr.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/zarr.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
