# netCDF files for "zarrctl copy". libnetcdf is loaded on first use and not linked, since it brings HDF5, an
# XML parser and often a second libcurl, which every other command would wait for and depend on.
option(ZARR_USE_NETCDF "Let zarrctl import and export netCDF files if libnetcdf is installed" ON)
if(ZARR_USE_NETCDF)
  find_path(ZARR_NETCDF_INCLUDE netcdf.h)
  find_library(ZARR_NETCDF_LIBRARY ${CMAKE_SHARED_LIBRARY_PREFIX}netcdf${CMAKE_SHARED_LIBRARY_SUFFIX})
endif()

if(ZARR_USE_NETCDF AND ZARR_NETCDF_INCLUDE AND ZARR_NETCDF_LIBRARY)
  file(GLOB netcdf_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
  target_sources(zarrctl PRIVATE ${netcdf_sources})
  set_source_files_properties(${netcdf_sources} PROPERTIES UNITY_GROUP netcdf)
  file(REAL_PATH ${ZARR_NETCDF_LIBRARY} netcdf_file)
  get_filename_component(netcdf_folder ${netcdf_file} DIRECTORY)
  get_filename_component(netcdf_name ${netcdf_file} NAME)
  string(REGEX REPLACE "(\\.so\\.[0-9]+)\\..*" "\\1" netcdf_name ${netcdf_name}) # any release of the same ABI
  target_compile_definitions(zarrctl PRIVATE ZARR_HAVE_NETCDF ZARR_NETCDF_FOLDER="${netcdf_folder}"
                                             ZARR_NETCDF_NAME="${netcdf_name}")
  target_include_directories(zarrctl SYSTEM PRIVATE ${ZARR_NETCDF_INCLUDE})
  target_link_libraries(zarrctl PRIVATE ${CMAKE_DL_LIBS} Threads::Threads)
else()
  message(STATUS "Building zarrctl without netCDF files, which need libnetcdf")
endif()
