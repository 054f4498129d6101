# Added by bindings/fortran, where Fortran is enabled.
if(CMAKE_Fortran_COMPILER_ID STREQUAL GNU)
  # As a careful model is run.
  add_compile_options("$<$<COMPILE_LANGUAGE:Fortran>:-fcheck=all;-ffpe-trap=invalid,zero,overflow>")
endif()
set(CMAKE_Fortran_PREPROCESS OFF)

file(GLOB sources CONFIGURE_DEPENDS *.f90 *.c)
add_executable(fortran_test ${sources})
target_link_libraries(fortran_test PRIVATE zarr::fortran ${CMAKE_DL_LIBS})
# Optimising the tests themselves takes longer than running them.
target_compile_options(fortran_test PRIVATE -O0)
foreach(suite arrays attributes copies datasets handles kinds labels ragged restarts sections streams)
  add_test(NAME fortran.${suite} COMMAND fortran_test ${suite})
  set_tests_properties(fortran.${suite} PROPERTIES LABELS fortran TIMEOUT 600)
endforeach()

if(CMAKE_Fortran_COMPILER_ID STREQUAL GNU)
  foreach(flags -fdefault-real-8 "-fdefault-real-8;-fdefault-double-8" -fdefault-integer-8 -freal-4-real-8)
    string(MAKE_C_IDENTIFIER "promoted${flags}" name)
    add_executable(${name} promoted/promoted.f90)
    target_link_libraries(${name} PRIVATE zarr::fortran)
    target_compile_options(${name} PRIVATE -O0 ${flags})
    add_test(NAME fortran.${name} COMMAND ${name})
    set_tests_properties(fortran.${name} PROPERTIES LABELS fortran)
  endforeach()
endif()

add_executable(example_model ${PROJECT_SOURCE_DIR}/docs/examples/model.f90)
target_link_libraries(example_model PRIVATE zarr::fortran)
add_test(NAME example.model COMMAND sh -c "rm -rf model_run && $<TARGET_FILE:example_model> model_run 5")
set_tests_properties(example.model PROPERTIES LABELS fortran)

find_program(ZARR_TEST_PYTHON python3 REQUIRED DOC "A Python with NumPy and pytest")
if(ZARR_SANITIZE)
  set(selection -k "not example_model") # a whole year is slow here, and example.model runs some days
endif()
add_test(NAME python.fortran COMMAND ${ZARR_TEST_PYTHON} -m pytest -q -p no:cacheprovider tests/fortran ${selection}
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(python.fortran PROPERTIES LABELS python TIMEOUT 600 ENVIRONMENT
                     "ZARR_FORTRAN_TEST=$<TARGET_FILE:fortran_test>;ZARR_FORTRAN_MODEL=$<TARGET_FILE:example_model>")

# The whole programs in the manual.
set(manual ${PROJECT_SOURCE_DIR}/docs/fortran.md ${PROJECT_SOURCE_DIR}/docs/datasets.md
           ${PROJECT_SOURCE_DIR}/docs/statistics.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manual})
foreach(page ${manual})
  file(READ ${page} one)
  string(APPEND text "${one}")
endforeach()
foreach(name run arrays series time_loop frequencies daily statistics forced)
  string(REGEX MATCH "program ${name}\n[^`]*" program "${text}")
  file(CONFIGURE OUTPUT manual_${name}.f90 CONTENT "${program}" @ONLY)
  add_executable(manual_${name} ${CMAKE_CURRENT_BINARY_DIR}/manual_${name}.f90)
  target_link_libraries(manual_${name} PRIVATE zarr::fortran)
  add_test(NAME fortran.manual_${name} COMMAND manual_${name})
  set_tests_properties(fortran.manual_${name} PROPERTIES LABELS fortran)
endforeach()
set_tests_properties(fortran.manual_statistics PROPERTIES FIXTURES_SETUP monthly_means)
set_tests_properties(fortran.manual_forced PROPERTIES FIXTURES_REQUIRED monthly_means)
