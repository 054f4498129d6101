// What the loaded library is, and what it was built with.
#ifndef ZARR_CPP_FEATURES_HPP
#define ZARR_CPP_FEATURES_HPP

#include <string>
#include <vector>

#include "zarr/cpp/text.hpp"

namespace zarr {

// Such as "0.1.0".
inline std::string version() { return zarr_version(); }

// The codecs, sorted, by their names in format 3, such as "zstd" and "numcodecs.lz4".
inline std::vector<std::string> available_codecs() { return detail::get_names(zarr_features_codecs); }

// The kinds of store, sorted, such as "file", "s3" and "zip".
inline std::vector<std::string> available_stores() { return detail::get_names(zarr_features_stores); }

}  // namespace zarr

#endif
