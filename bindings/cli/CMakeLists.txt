# zarrctl, the command-line tool. It sees only the public headers.

# What it shares with zarrctl-mpi.
set(base_sources command copy_arguments escape handles output program progress unicode wording)
list(TRANSFORM base_sources REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/\\0.cpp")
add_library(zarrctl_base OBJECT ${base_sources})
target_include_directories(zarrctl_base PUBLIC .)
target_link_libraries(zarrctl_base PUBLIC zarr::zarr)
zarr_unite_folders(zarrctl_base)

file(GLOB zarrctl_sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM zarrctl_sources ${base_sources})
add_executable(zarrctl ${zarrctl_sources})
target_link_libraries(zarrctl PRIVATE zarrctl_base)
zarr_unite_folders(zarrctl)
include(netcdf/build.cmake OPTIONAL)

# Relative, so that the prefix can be moved after installing.
file(RELATIVE_PATH zarrctl_to_library ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(TARGET zarrctl APPEND PROPERTY INSTALL_RPATH "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/${zarrctl_to_library}")
install(TARGETS zarrctl)
