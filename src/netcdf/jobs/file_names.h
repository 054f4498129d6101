// Which names stand for netCDF files, and in what order. Nothing in this folder needs libnetcdf.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace zarr::core::netcdf {

// Such as ".nc", in any case.
bool has_netcdf_suffix(const std::string& name);

// Whether a URL names a local netCDF file, which is known by its content, or is a pattern that matches one.
bool names_netcdf(const std::string& url);

// The local paths of the files that URLs and patterns name. A pattern's matches sort as 1, 2, 10. Throws for
// one that is no netCDF file.
std::vector<std::string> source_paths(std::span<const std::string> urls);

// For files that only their order can join. Throws if it looks like that of a shell, which puts 10 before 2.
void refuse_text_order(std::span<const std::string> paths);

// The local path, if a copy to this URL is an export: it has the suffix, and no Zarr store is there.
std::optional<std::string> export_path(const std::string& url);

// Throws Kind::unsupported in a build without netCDF.
void require_built(const std::string& file);

}  // namespace zarr::core::netcdf
