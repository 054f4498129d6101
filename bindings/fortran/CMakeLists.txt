# The Fortran module, as part of libzarr's own build. It sees only the public C API.
include(CheckLanguage)
check_language(Fortran)
if(CMAKE_Fortran_COMPILER)
  enable_language(Fortran)
endif()

# The source is installed in any case, for compilers that this build does not use.
set(source_destination ${CMAKE_INSTALL_DATADIR}/zarr/fortran)
file(RELATIVE_PATH source_to_package ${CMAKE_INSTALL_FULL_DATADIR}/zarr/fortran ${CMAKE_INSTALL_FULL_LIBDIR}/cmake/zarr)
configure_file(standalone.cmake.in standalone.cmake @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/standalone.cmake RENAME CMakeLists.txt DESTINATION ${source_destination})
install(FILES library.cmake templates.cmake zarr-fortran-config.cmake zarr-fortran.pc.in DESTINATION ${source_destination})
install(DIRECTORY src DESTINATION ${source_destination})

if(NOT CMAKE_Fortran_COMPILER)
  message(STATUS "No Fortran module: no Fortran compiler was found")
  return()
endif()

# The options from above are a C compiler's.
get_directory_property(c_options COMPILE_OPTIONS)
list(TRANSFORM c_options REPLACE "^(.+)$" "$<$<COMPILE_LANGUAGE:C>:\\1>")
set_directory_properties(PROPERTIES COMPILE_OPTIONS "${c_options}")
if(CMAKE_Fortran_COMPILER_ID STREQUAL GNU)
  set(options -Wall -std=f2018 $<$<BOOL:${ZARR_WERROR}>:-Werror>)
  if(ZARR_SANITIZE)
    list(APPEND options -fsanitize=${ZARR_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -fcheck=all)
  endif()
  list(TRANSFORM options REPLACE "^(.+)$" "$<$<COMPILE_LANGUAGE:Fortran>:\\1>")
  add_compile_options(${options})
endif()

set(refusal_level STATUS)
include(library.cmake)
if(NOT TARGET zarr_fortran)
  return()
endif()
# The work is done in libzarr, and more optimisation of this glue only doubles the time to build it.
target_compile_options(zarr_fortran PRIVATE $<$<AND:$<COMPILE_LANG_AND_ID:Fortran,GNU>,$<NOT:$<CONFIG:Debug>>>:-O1>)
if(BUILD_TESTING AND PROJECT_IS_TOP_LEVEL)
  add_subdirectory(../../tests/fortran tests)
endif()
