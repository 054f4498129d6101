# libzarr_mpi and zarrctl-mpi. The library sees only the public headers.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI 3.0 QUIET COMPONENTS CXX)
if(NOT MPI_CXX_FOUND)
  message(STATUS "No libzarr_mpi: no MPI-3 was found")
  return()
endif()

# Without MPI, so that its benchmark can play any number of ranks.
add_library(zarr_mpi_plan OBJECT pattern.cpp plan.cpp)
target_include_directories(zarr_mpi_plan PUBLIC ..)
target_link_libraries(zarr_mpi_plan PUBLIC zarr::zarr)
zarr_unite_folders(zarr_mpi_plan)

# zarrctl-mpi shares this. It calls nothing of libzarr, and so brings no second copy of the core there.
add_library(zarr_mpi_ranks OBJECT ranks.cpp)
target_include_directories(zarr_mpi_ranks PUBLIC .. $<TARGET_PROPERTY:zarr,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(zarr_mpi_ranks PUBLIC MPI::MPI_CXX)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/(pattern|plan|ranks)\\.cpp$")
add_library(zarr_mpi SHARED ${sources})
add_library(zarr::mpi ALIAS zarr_mpi)
target_include_directories(zarr_mpi PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}> PRIVATE ..)
# Users link the MPI of their own language.
target_link_libraries(zarr_mpi PUBLIC zarr::zarr PRIVATE MPI::MPI_CXX)
target_compile_definitions(zarr_mpi PRIVATE ZARR_VERSION_TEXT="${PROJECT_VERSION}")
zarr_unite_folders(zarr_mpi)
target_sources(zarr_mpi PRIVATE $<TARGET_OBJECTS:zarr_mpi_plan> $<TARGET_OBJECTS:zarr_mpi_ranks>)
set(origin $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)
set_target_properties(zarr_mpi PROPERTIES EXPORT_NAME mpi VERSION 1.${PROJECT_VERSION_MINOR}.${PROJECT_VERSION_PATCH}
                      SOVERSION 1 LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_property(TARGET zarr_mpi APPEND PROPERTY INSTALL_RPATH ${origin})
if(APPLE)
  target_link_options(zarr_mpi PRIVATE LINKER:-exported_symbol,_zarr_*)
else()
  # nodelete: MPI_Finalize calls back into the library, even after a dlclose.
  target_link_options(zarr_mpi PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete)
endif()

install(TARGETS zarr_mpi EXPORT zarr-mpi)
install(FILES include/zarr_mpi.h TYPE INCLUDE)
set(package_destination ${CMAKE_INSTALL_LIBDIR}/cmake/zarr-mpi)
install(EXPORT zarr-mpi NAMESPACE zarr:: FILE targets.cmake DESTINATION ${package_destination})
install(FILES zarr-mpi-config.cmake DESTINATION ${package_destination})
install(FILES ${PROJECT_BINARY_DIR}/zarrConfigVersion.cmake RENAME zarr-mpi-config-version.cmake
        DESTINATION ${package_destination})

# They are empty if the compiler is MPI's own wrapper.
list(TRANSFORM MPI_CXX_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE mpi_flags)
list(JOIN mpi_flags " " mpi_flags)
set(mpi_libraries ${MPI_CXX_LIBRARIES})
list(FILTER mpi_libraries EXCLUDE REGEX "cxx[^/]*$")
list(JOIN mpi_libraries " " mpi_libraries)
configure_file(zarr-mpi.pc.in zarr-mpi.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/zarr-mpi.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(TARGET zarrctl_base)
  add_executable(zarrctl-mpi ../cli/mpi/main.cpp)
  target_link_libraries(zarrctl-mpi PRIVATE zarrctl_base zarr_mpi_ranks)
  install(TARGETS zarrctl-mpi)
endif()

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(../../tests/bench/mpi_programs bench)
endif()
if(BUILD_TESTING AND PROJECT_IS_TOP_LEVEL)
  add_subdirectory(../../tests/mpi tests)
endif()
