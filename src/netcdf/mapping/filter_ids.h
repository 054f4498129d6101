// The filters that a store has a codec for, by their numbers in HDF5's register.
#pragma once

namespace zarr::core::netcdf {

constexpr unsigned deflate_filter = 1;
constexpr unsigned shuffle_filter = 2;
constexpr unsigned checksum_filter = 3;
constexpr unsigned szip_filter = 4;
constexpr unsigned bzip2_filter = 307;
constexpr unsigned blosc_filter = 32001;
constexpr unsigned zstd_filter = 32015;

}  // namespace zarr::core::netcdf
