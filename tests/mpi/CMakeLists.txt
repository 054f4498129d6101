# Added by src/mpi, where MPI has been found.
file(GLOB sources CONFIGURE_DEPENDS *_test.cpp main.cpp)
add_executable(mpi_test ${sources})
target_link_libraries(mpi_test PRIVATE zarr::mpi MPI::MPI_CXX zarr_test_support)
zarr_unite_folders(mpi_test)

add_executable(example_mpi_steps ${PROJECT_SOURCE_DIR}/docs/examples/mpi/steps.c)
add_executable(mpi_model model.c)
add_executable(statistics_model statistics_model.c)
foreach(target example_mpi_steps mpi_model statistics_model)
  target_link_libraries(${target} PRIVATE zarr::mpi MPI::MPI_CXX m)
  target_include_directories(${target} SYSTEM PRIVATE ${MPI_CXX_INCLUDE_DIRS})
endforeach()
# test_parallel.py compiles it itself. This target only gives clang-tidy its flags.
add_library(mpi_netcdf_program OBJECT EXCLUDE_FROM_ALL ../dropin/programs/parallel.c)
target_include_directories(mpi_netcdf_program SYSTEM PRIVATE ${MPI_CXX_INCLUDE_DIRS})
add_library(mpi_no_locks MODULE ../interop/programs/no_locks.c)
add_library(mpi_kill_at_change MODULE ../interop/programs/kill_at_change.c)

# Open MPI refuses more ranks than cores unless it is told otherwise. hwloc's plugins, which come with
# cdo, leak and are then unloaded, so that no suppression can name them.
set(environment HWLOC_PLUGINS_PATH=${CMAKE_CURRENT_BINARY_DIR}/no-plugins
                OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
                LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.txt:print_suppressions=0)
function(zarr_add_mpi_test name ranks)
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS mpi TIMEOUT 600 ENVIRONMENT "${mpi_test_environment}")
endfunction()
set(mpi_test_environment ${environment} CACHE INTERNAL "")

foreach(ranks 1 3 4)
  zarr_add_mpi_test(mpi.on_${ranks}_ranks ${ranks} $<TARGET_FILE:mpi_test> --gtest_filter=-Huge.*)
endforeach()
if(CMAKE_BUILD_TYPE STREQUAL Release)
  zarr_add_mpi_test(mpi.huge 2 $<TARGET_FILE:mpi_test> --gtest_filter=Huge.*)
endif()

if(ZARR_TEST_OPEN_MPI)
  include(open_mpi.cmake)
endif()

zarr_add_pytest(mpi ${environment} ZARR_BUILD=${PROJECT_BINARY_DIR} ZARR_MPIEXEC=${MPIEXEC_EXECUTABLE})
