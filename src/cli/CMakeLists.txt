# zarrctl, the command-line tool. It is linked with the core itself.

# What it shares with zarrctl-mpi.
set(base_sources command commands/copy_arguments escape output program progress slice stores wording)
list(TRANSFORM base_sources REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/\\0.cpp")
add_library(zarrctl_base OBJECT ${base_sources})
target_include_directories(zarrctl_base PUBLIC ..)
target_compile_definitions(zarrctl_base PUBLIC ZARR_VERSION_TEXT="${PROJECT_VERSION}")
target_link_libraries(zarrctl_base PUBLIC zarr_core INTERFACE $<TARGET_OBJECTS:zarr_core>)
zarr_unite_folders(zarrctl_base)

file(GLOB zarrctl_sources CONFIGURE_DEPENDS *.cpp commands/*.cpp formats/*.cpp plot/*.cpp)
list(REMOVE_ITEM zarrctl_sources ${base_sources})
add_executable(zarrctl ${zarrctl_sources})
target_link_libraries(zarrctl PRIVATE zarrctl_base)
zarr_unite_folders(zarrctl)
include(plot/build.cmake)

if(TARGET zarr_netcdf)
  add_dependencies(zarrctl zarr_netcdf)
  file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  target_compile_definitions(zarrctl PRIVATE ZARR_PRELOAD_NAME="$<TARGET_SONAME_FILE_NAME:zarr_netcdf>"
                                             ZARR_LIBRARIES_FROM_PROGRAMS="${libraries}")
endif()

file(READ completion.bash completion)
file(CONFIGURE OUTPUT completion.bash.inc CONTENT "R\"script(@completion@)script\"\n" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS completion.bash)
target_include_directories(zarrctl PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

install(TARGETS zarrctl)

# The tool writes these itself, so a build for another machine goes without.
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  add_custom_command(OUTPUT zarrctl.1 zarrctl.bash DEPENDS zarrctl
                     COMMAND zarrctl --man-page > zarrctl.1 COMMAND zarrctl --bash-completion > zarrctl.bash)
  add_custom_target(zarrctl_manual ALL DEPENDS zarrctl.1 zarrctl.bash)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/zarrctl.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/zarrctl.bash RENAME zarrctl
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endif()
