# zarr_netcdf: netCDF files as stores. libnetcdf is loaded on first use and not linked, since it brings HDF5,
# an XML parser and often a second libcurl, which every other command would wait for and depend on.
option(ZARR_USE_NETCDF "Let zarrctl import and export netCDF files if libnetcdf is installed" ON)
if(ZARR_USE_NETCDF)
  find_path(ZARR_NETCDF_INCLUDE netcdf.h)
  find_library(ZARR_NETCDF_LIBRARY ${CMAKE_SHARED_LIBRARY_PREFIX}netcdf${CMAKE_SHARED_LIBRARY_SUFFIX})
endif()

if(ZARR_USE_NETCDF AND ZARR_NETCDF_INCLUDE AND ZARR_NETCDF_LIBRARY)
  file(GLOB_RECURSE netcdf_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
  add_library(zarr_netcdf OBJECT ${netcdf_sources})
  file(REAL_PATH ${ZARR_NETCDF_LIBRARY} netcdf_file)
  get_filename_component(netcdf_folder ${netcdf_file} DIRECTORY)
  get_filename_component(netcdf_name ${netcdf_file} NAME)
  string(REGEX REPLACE "(\\.so\\.[0-9]+)\\..*" "\\1" netcdf_name ${netcdf_name}) # any release of the same ABI
  target_compile_definitions(zarr_netcdf INTERFACE ZARR_HAVE_NETCDF
                             PRIVATE ZARR_NETCDF_FOLDER="${netcdf_folder}" ZARR_NETCDF_NAME="${netcdf_name}")
  target_include_directories(zarr_netcdf SYSTEM PRIVATE ${ZARR_NETCDF_INCLUDE})
  target_link_libraries(zarr_netcdf PUBLIC zarr_core ${CMAKE_DL_LIBS})
  zarr_unite_folders(zarr_netcdf)
  target_link_libraries(zarrctl PRIVATE zarr_netcdf)
else()
  message(STATUS "Building zarrctl without netCDF files, which need libnetcdf")
endif()
