# Added by bindings/fortran/mpi.
if(CMAKE_Fortran_COMPILER_ID STREQUAL GNU)
  add_compile_options("$<$<COMPILE_LANGUAGE:Fortran>:-fcheck=all;-ffpe-trap=invalid,zero,overflow;-O0>")
endif()
set(CMAKE_Fortran_PREPROCESS OFF)

add_executable(mpi_fortran_test collective.f90)
add_executable(example_mpi_heat ${PROJECT_SOURCE_DIR}/docs/examples/mpi/heat.f90)
foreach(target mpi_fortran_test example_mpi_heat)
  target_link_libraries(${target} PRIVATE zarr::mpi_fortran)
endforeach()
zarr_add_mpi_test(mpi.fortran 3 $<TARGET_FILE:mpi_fortran_test>)
