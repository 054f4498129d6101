# libzarr_netcdf, which stands before libnetcdf. Every child of a program may have it preloaded, so it is C
# and needs only the C library: no sanitizer's runtime either.
set_directory_properties(PROPERTIES LINK_OPTIONS "")
file(GLOB sources CONFIGURE_DEPENDS preload/*.c)
add_library(zarr_netcdf SHARED ${sources})
add_library(zarr::netcdf ALIAS zarr_netcdf)
add_dependencies(zarr_netcdf zarr)
target_include_directories(zarr_netcdf PRIVATE ..)
target_include_directories(zarr_netcdf SYSTEM PRIVATE ${ZARR_NETCDF_INCLUDE})
target_compile_definitions(zarr_netcdf PRIVATE _GNU_SOURCE ZARR_VERSION_TEXT="${PROJECT_VERSION}"
                                               ZARR_LIBRARY_NAME="$<TARGET_SONAME_FILE_NAME:zarr>")
target_compile_options(zarr_netcdf PRIVATE -fno-sanitize=all)
target_link_libraries(zarr_netcdf PRIVATE ${CMAKE_DL_LIBS})
target_link_options(zarr_netcdf PRIVATE LINKER:-z,defs)
set_target_properties(zarr_netcdf PROPERTIES EXPORT_NAME netcdf C_VISIBILITY_PRESET hidden UNITY_BUILD OFF
                      VERSION 1.${PROJECT_VERSION_MINOR}.${PROJECT_VERSION_PATCH} SOVERSION 1)
# A Fortran program calls none of its functions itself, so the linker would drop it. As an option it also
# comes before every library.
target_link_options(zarr_netcdf INTERFACE LINKER:--push-state,--no-as-needed,$<TARGET_FILE:zarr::netcdf>,--pop-state)

install(TARGETS zarr_netcdf EXPORT zarr)
# There it also serves the build folder.
set(package_file ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/pkgconfig/zarr-netcdf.pc)
configure_file(zarr-netcdf.pc.in ${package_file} @ONLY)
install(FILES ${package_file} DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
