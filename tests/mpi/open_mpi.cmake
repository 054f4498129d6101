# libzarr_mpi and its test once more, for the Open MPI at the prefix ZARR_TEST_OPEN_MPI. They use the same libzarr.
add_library(open_mpi INTERFACE)
target_include_directories(open_mpi SYSTEM INTERFACE ${ZARR_TEST_OPEN_MPI}/include)
target_compile_definitions(open_mpi INTERFACE OMPI_SKIP_MPICXX)
target_link_libraries(open_mpi INTERFACE ${ZARR_TEST_OPEN_MPI}/lib/libmpi.so)
# What it needs in turn is found only when it is loaded.
target_link_options(open_mpi INTERFACE LINKER:--allow-shlib-undefined)

set(library ${PROJECT_SOURCE_DIR}/src/mpi)
file(GLOB library_sources CONFIGURE_DEPENDS ${library}/*.cpp)
list(FILTER library_sources EXCLUDE REGEX "/(pattern|plan)\\.cpp$")
add_library(zarr_open_mpi SHARED ${library_sources})
target_include_directories(zarr_open_mpi PUBLIC ${library}/include PRIVATE ${library}/..)
target_compile_definitions(zarr_open_mpi PRIVATE ZARR_VERSION_TEXT="${PROJECT_VERSION}")
target_compile_options(zarr_open_mpi PRIVATE -O0)
target_link_libraries(zarr_open_mpi PUBLIC zarr::zarr open_mpi)
target_link_options(zarr_open_mpi PRIVATE LINKER:--version-script=${library}/exports.map LINKER:-z,nodelete)
set_target_properties(zarr_open_mpi PROPERTIES OUTPUT_NAME zarr_mpi SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/open_mpi)
zarr_unite_folders(zarr_open_mpi)
target_sources(zarr_open_mpi PRIVATE $<TARGET_OBJECTS:zarr_mpi_plan>)

add_executable(open_mpi_test ${sources})
target_link_libraries(open_mpi_test PRIVATE zarr_open_mpi zarr_test_support)
zarr_unite_folders(open_mpi_test)

add_test(NAME mpi.with_open_mpi COMMAND ${ZARR_TEST_OPEN_MPI}/bin/mpiexec --allow-run-as-root --mca pml ob1 --mca btl self,sm
         -n 3 $<TARGET_FILE:open_mpi_test> --gtest_filter=-Huge.*)
set_tests_properties(mpi.with_open_mpi PROPERTIES LABELS mpi TIMEOUT 600 ENVIRONMENT "${environment}")
