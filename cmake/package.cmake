# The .deb of ./dev package: one package with the libraries, headers, Fortran module and tools.
# It depends on MPI if the build found one.
set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The libzarr developers")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "The C library with its C++, Fortran and MPI bindings, the layer for netCDF programs, \
and the tool zarrctl.")
# What linking to libzarr.a needs.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libblosc-dev, libzstd-dev, zlib1g-dev, libzip-dev, libjansson-dev, \
libdeflate-dev, libisal-dev, liblz4-dev, libbz2-dev, liblzma-dev, libcurl4-openssl-dev, libssl-dev, libpugixml-dev")
# These are loaded only for a netCDF file, and for a chunk of zfp.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libnetcdf19, libzfp1")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
include(CPack)
