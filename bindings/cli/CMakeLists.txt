# zarrctl, the command-line tool. It sees only the public headers.
file(GLOB zarrctl_sources CONFIGURE_DEPENDS *.cpp)
add_executable(zarrctl ${zarrctl_sources})
target_link_libraries(zarrctl PRIVATE zarr::zarr)
zarr_unite_folders(zarrctl)
include(netcdf/build.cmake OPTIONAL)

# Relative, so that the prefix can be moved after installing.
file(RELATIVE_PATH zarrctl_to_library ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(TARGET zarrctl APPEND PROPERTY INSTALL_RPATH "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/${zarrctl_to_library}")
install(TARGETS zarrctl)
