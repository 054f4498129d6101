# zarr::zarr and zarr::static: the same objects as a shared and as a static library.
set(core_folders base index metadata store codec chunks tree cf dataset copy inspect netcdf/jobs)
list(TRANSFORM core_folders REPLACE ".+" "src/\\0/*.cpp" OUTPUT_VARIABLE core_patterns)
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS ${core_patterns})
if(NOT ZARR_HAVE_REMOTE)
  file(GLOB remote_sources CONFIGURE_DEPENDS src/store/remote/*.cpp)
  list(REMOVE_ITEM core_sources ${remote_sources})
endif()
add_library(zarr_core OBJECT ${core_sources})
target_include_directories(zarr_core PUBLIC src)
target_link_libraries(zarr_core PUBLIC zarr_dependencies)
target_compile_options(zarr_core PRIVATE -fno-trapping-math -fno-math-errno)
if(ZARR_HAVE_NETCDF)
  file(GLOB netcdf_sources CONFIGURE_DEPENDS src/netcdf/*.cpp src/netcdf/mapping/*.cpp)
  target_sources(zarr_core PRIVATE ${netcdf_sources})
  target_include_directories(zarr_core SYSTEM PRIVATE ${ZARR_NETCDF_INCLUDE})
  target_compile_definitions(zarr_core PRIVATE ZARR_HAVE_NETCDF ZARR_NETCDF_FOLDER="${netcdf_folder}"
                                               ZARR_NETCDF_NAME="${netcdf_name}")
endif()
if(ZARR_HAVE_NETCDF_LAYER)
  file(GLOB_RECURSE layer_sources CONFIGURE_DEPENDS src/dropin/*.cpp)
  target_sources(zarr_core PRIVATE ${layer_sources})
endif()
zarr_unite_folders(zarr_core)

file(GLOB capi_sources CONFIGURE_DEPENDS capi/*.cpp)
add_library(zarr_capi OBJECT ${capi_sources})
target_include_directories(zarr_capi PRIVATE include src)
target_link_libraries(zarr_capi PRIVATE zarr_dependencies)
target_compile_definitions(zarr_capi PRIVATE ZARR_VERSION_TEXT="${PROJECT_VERSION}")
target_compile_definitions(zarr_capi PRIVATE $<$<BOOL:${ZARR_HAVE_NETCDF_LAYER}>:ZARR_HAVE_NETCDF_LAYER>)
zarr_unite_folders(zarr_capi)

add_library(zarr SHARED $<TARGET_OBJECTS:zarr_capi> $<TARGET_OBJECTS:zarr_core>)
add_library(zarr::zarr ALIAS zarr)
target_link_libraries(zarr PRIVATE zarr_dependencies)
set(exports ${PROJECT_SOURCE_DIR}/capi/exports.map)
set_target_properties(zarr PROPERTIES VERSION 1.${PROJECT_VERSION_MINOR}.${PROJECT_VERSION_PATCH} SOVERSION 1
                                      LINK_DEPENDS ${exports})
if(APPLE)
  target_link_options(zarr PRIVATE LINKER:-exported_symbol,_zarr_*)
else()
  # nodelete: the pool's threads go on running the library's code after a dlclose.
  target_link_options(zarr PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
endif()

add_library(zarr_static STATIC $<TARGET_OBJECTS:zarr_capi> $<TARGET_OBJECTS:zarr_core>)
add_library(zarr::static ALIAS zarr_static)
target_link_libraries(zarr_static INTERFACE ${ZARR_STATIC_LINK_FLAGS})
set_target_properties(zarr_static PROPERTIES OUTPUT_NAME zarr EXPORT_NAME static
                                             ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

foreach(target zarr zarr_static)
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                             $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/bindings/cpp/include>
                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()
