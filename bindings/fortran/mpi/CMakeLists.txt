# The module zarr_mpi. Added by bindings/fortran, where Fortran is enabled.
find_package(MPI 3.0 QUIET COMPONENTS C Fortran)
if(NOT MPI_C_FOUND OR NOT MPI_Fortran_HAVE_F08_MODULE)
  message(STATUS "No Fortran module zarr_mpi: no MPI with mpi_f08 for this compiler was found")
  return()
endif()

# Apart, since MPI's options for Fortran do not suit the C compiler.
add_library(zarr_mpi_communicator OBJECT communicator.c)
target_link_libraries(zarr_mpi_communicator PRIVATE zarr::mpi MPI::MPI_C)

file(GLOB sources CONFIGURE_DEPENDS *.f90)
add_library(zarr_mpi_fortran SHARED ${sources} $<TARGET_OBJECTS:zarr_mpi_communicator>)
add_library(zarr::mpi_fortran ALIAS zarr_mpi_fortran)
set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)
file(MAKE_DIRECTORY ${modules})
target_include_directories(zarr_mpi_fortran PRIVATE ../src INTERFACE $<BUILD_INTERFACE:${modules}>)
target_link_libraries(zarr_mpi_fortran PUBLIC zarr::fortran MPI::MPI_Fortran PRIVATE zarr::mpi MPI::MPI_C)
get_target_property(options zarr_fortran COMPILE_OPTIONS)
set_target_properties(zarr_mpi_fortran PROPERTIES EXPORT_NAME mpi_fortran SOVERSION ${PROJECT_VERSION}
                      COMPILE_OPTIONS "${options}"
                      Fortran_MODULE_DIRECTORY ${modules} Fortran_PREPROCESS OFF)
set_property(TARGET zarr_mpi_fortran APPEND PROPERTY INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)

install(TARGETS zarr_mpi_fortran EXPORT zarr-mpi-fortran)
install(DIRECTORY ${modules}/ DESTINATION ${module_destination})
install(EXPORT zarr-mpi-fortran NAMESPACE zarr:: FILE fortran-targets.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/zarr-mpi)
configure_file(zarr-mpi-fortran.pc.in zarr-mpi-fortran.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/zarr-mpi-fortran.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(BUILD_TESTING AND PROJECT_IS_TOP_LEVEL)
  add_subdirectory(../../../tests/mpi/fortran tests)
endif()
