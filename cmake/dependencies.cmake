# Finds the system's libraries. Those that are optional only add codecs or speed.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

add_library(zarr_dependencies INTERFACE)
target_link_libraries(zarr_dependencies INTERFACE Threads::Threads)

foreach(package blosc libzstd zlib libzip jansson)
  pkg_check_modules(ZARR_${package} REQUIRED IMPORTED_TARGET ${package})
  target_link_libraries(zarr_dependencies INTERFACE PkgConfig::ZARR_${package})
endforeach()

# By header and library, since not all of these ship a pkg-config file.
function(zarr_optional_library name header library)
  option(ZARR_USE_${name} "Use lib${library} if it is installed" ON)
  if(ZARR_USE_${name})
    find_path(ZARR_${name}_INCLUDE ${header})
    find_library(ZARR_${name}_LIBRARY ${library})
  endif()
  if(ZARR_USE_${name} AND ZARR_${name}_INCLUDE AND ZARR_${name}_LIBRARY)
    target_include_directories(zarr_dependencies SYSTEM INTERFACE ${ZARR_${name}_INCLUDE})
    target_link_libraries(zarr_dependencies INTERFACE ${ZARR_${name}_LIBRARY})
    target_compile_definitions(zarr_dependencies INTERFACE ZARR_HAVE_${name})
    set(ZARR_HAVE_${name} ON PARENT_SCOPE)
  else()
    message(STATUS "Building without lib${library}")
  endif()
endfunction()

zarr_optional_library(LIBDEFLATE libdeflate.h deflate)
zarr_optional_library(LZ4 lz4.h lz4)
zarr_optional_library(BZ2 bzlib.h bz2)
zarr_optional_library(LZMA lzma.h lzma)
