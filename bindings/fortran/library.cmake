# Builds and installs zarr::fortran on top of zarr::zarr, inside libzarr's build or on its own.
# `refusal_level` is the level of the message if the compiler does not suit.
include(CMakePackageConfigHelpers)
include(${CMAKE_CURRENT_LIST_DIR}/templates.cmake)
set(here ${CMAKE_CURRENT_LIST_DIR})
set(expanded ${CMAKE_CURRENT_BINARY_DIR}/expanded)
set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)

if(CMAKE_Fortran_COMPILER_ID STREQUAL GNU AND CMAKE_Fortran_COMPILER_VERSION VERSION_LESS 12)
  message(${refusal_level} "No Fortran module: it needs gfortran 12 or later")
  return()
endif()

# Descriptors differ between compilers, so the C part needs the Fortran compiler's own header.
execute_process(COMMAND ${CMAKE_Fortran_COMPILER} -print-file-name=include OUTPUT_VARIABLE compiler_include
                OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
file(REAL_PATH ${CMAKE_Fortran_COMPILER} compiler)
get_filename_component(compiler_folder ${compiler} DIRECTORY)
find_path(ZARR_FORTRAN_BINDING_DIR ISO_Fortran_binding.h NO_DEFAULT_PATH
          HINTS ${compiler_folder}/../include/flang ${compiler_include} ${CMAKE_Fortran_IMPLICIT_INCLUDE_DIRECTORIES}
                ${compiler_folder}/../opt/compiler/include ${compiler_folder}/../../compiler/include
                ${compiler_folder}/../include
          DOC "The folder with the Fortran compiler's ISO_Fortran_binding.h")
if(NOT ZARR_FORTRAN_BINDING_DIR)
  message(${refusal_level}
          "No Fortran module: set ZARR_FORTRAN_BINDING_DIR to the folder with ${compiler}'s ISO_Fortran_binding.h")
  return()
endif()
# By its path: the folder may also hold a <stddef.h> that does not suit the C compiler.
file(CONFIGURE OUTPUT ${expanded}/ISO_Fortran_binding.h @ONLY
     CONTENT "#include \"${ZARR_FORTRAN_BINDING_DIR}/ISO_Fortran_binding.h\"\n")

# A model's flags such as -freal-4-real-8 would give two kinds one name here. Its own code may keep them.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
foreach(flags CMAKE_Fortran_FLAGS CMAKE_Fortran_FLAGS_${build_type})
  string(REGEX REPLACE "-freal-[0-9]+-real-[0-9]+" "" ${flags} "${${flags}}")
endforeach()
get_directory_property(inherited_options COMPILE_OPTIONS)
string(REGEX REPLACE "-freal-[0-9]+-real-[0-9]+" "" inherited_options "${inherited_options}")
set_directory_properties(PROPERTIES COMPILE_OPTIONS "${inherited_options}")

# -fdefault-real-8 makes real128 of DOUBLE PRECISION and of literals such as 0.5d0.
include(CheckSourceCompiles)
check_source_compiles(Fortran "
  use, intrinsic :: iso_fortran_env
  real(real128) :: wide
  integer(merge(int32, -1, storage_size(wide) == 128)) :: count
  count = command_argument_count()
  wide = real(count, real64)
  print *, real(wide, real64)
  end" ZARR_FORTRAN_HAS_REAL128 SRC_EXT f90)
set(widest real64)
if(ZARR_FORTRAN_HAS_REAL128)
  set(widest real128)
endif()
file(CONFIGURE OUTPUT ${expanded}/widest_real.inc CONTENT "integer, parameter :: widest = ${widest}\n")

file(GLOB templates CONFIGURE_DEPENDS ${here}/src/*.in)
foreach(template IN LISTS templates)
  zarr_expand_template(${template} ${expanded})
endforeach()

find_package(Threads REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS ${here}/src/*.f90 ${here}/src/*.c)
add_library(zarr_fortran SHARED ${sources})
add_library(zarr::fortran ALIAS zarr_fortran)
set(module_destination ${CMAKE_INSTALL_INCLUDEDIR}/zarr-fortran)
target_include_directories(zarr_fortran PRIVATE ${expanded} ${here}/src
                           INTERFACE $<BUILD_INTERFACE:${modules}> $<INSTALL_INTERFACE:${module_destination}>)
target_link_libraries(zarr_fortran PUBLIC zarr::zarr PRIVATE Threads::Threads)
# gfortran reorders a type's table of procedures after almost any change to the source, and a program calls a
# CLASS variable by that table. So each release has a soname of its own.
set_target_properties(zarr_fortran PROPERTIES EXPORT_NAME fortran SOVERSION ${PROJECT_VERSION} C_STANDARD 99
                      Fortran_MODULE_DIRECTORY ${modules} Fortran_PREPROCESS OFF INSTALL_RPATH_USE_LINK_PATH ON)
set_property(TARGET zarr_fortran APPEND PROPERTY INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)
file(MAKE_DIRECTORY ${modules})
# Threads may call at once, so no local variable may be static.
target_compile_options(zarr_fortran PRIVATE $<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-frecursive>
                       $<$<COMPILE_LANG_AND_ID:Fortran,Intel,IntelLLVM>:-recursive>
                       $<$<COMPILE_LANG_AND_ID:Fortran,NVHPC>:-Mrecursive>)

install(TARGETS zarr_fortran EXPORT zarr-fortran)
install(DIRECTORY ${modules}/ DESTINATION ${module_destination})

set(package_destination ${CMAKE_INSTALL_LIBDIR}/cmake/zarr-fortran)
install(EXPORT zarr-fortran NAMESPACE zarr:: FILE targets.cmake DESTINATION ${package_destination})
write_basic_package_version_file(zarr-fortran-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${here}/zarr-fortran-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/zarr-fortran-config-version.cmake
        DESTINATION ${package_destination})

file(RELATIVE_PATH pkgconfig_to_modules ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR}/zarr-fortran)
configure_file(${here}/zarr-fortran.pc.in zarr-fortran.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/zarr-fortran.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
