#include "netcdf/jobs/file_names.h"

#include <glob.h>

#include <algorithm>
#include <filesystem>

#include "store/open.h"
#include "store/url.h"

namespace zarr::core::netcdf {
namespace {

using std::filesystem::file_type;

file_type type_at(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::status(path, ignored).type();
}

bool holds_netcdf(const std::string& path) {
  return type_at(path) == file_type::regular && in_context(path, [&] { return is_netcdf(path); });
}

// Takes a run of digits, or else one character.
std::string_view take_token(std::string_view& name) {
  const size_t length = std::clamp<size_t>(name.find_first_not_of("0123456789"), 1, name.size());
  return std::exchange(name, name.substr(length)).substr(0, length);
}

// The first tokens in which two names differ.
struct Parting {
  std::string_view one;
  std::string_view other;

  Parting(std::string_view first, std::string_view second) {
    while (one == other && !(first.empty() && second.empty())) {
      one = first.empty() ? "" : take_token(first);
      other = second.empty() ? "" : take_token(second);
    }
  }

  bool has_numbers() const {
    const auto is_number = [](std::string_view token) { return token >= "0" && token < ":"; };
    return is_number(one) && is_number(other);
  }

  bool is_in_order() const {
    const auto value = [](std::string_view token) {
      const std::string_view digits = token.substr(std::min(token.find_first_not_of('0'), token.size()));
      return std::tuple(digits.size(), digits, token);
    };
    return has_numbers() ? value(one) < value(other) : one < other;
  }
};

// A file whose name only looks like a pattern is itself.
std::vector<std::string> matches_of(const std::string& path) {
  if (path.find_first_of("*?[") == std::string::npos || type_at(path) != file_type::not_found) return {path};
  glob_t found{};
  std::vector<std::string> paths{path};
  if (glob(path.c_str(), GLOB_NOSORT, nullptr, &found) == 0)  // NOLINT(concurrency-mt-unsafe)
    paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  std::sort(paths.begin(), paths.end(),
            [](const std::string& a, const std::string& b) { return Parting(a, b).is_in_order(); });
  return paths;
}

[[noreturn]] void refuse_source(const std::string& path) {
  const file_type type = type_at(path);
  if (type == file_type::not_found) throw Error(Kind::not_found, path, ": there is no such file");
  if (type == file_type::directory)
    throw Error(Kind::invalid_argument, path, ": only netCDF files can be joined; a store is copied alone");
  throw Error(Kind::wrong_kind, path,
              ": this is not a netCDF file (classic, 64-bit offset, CDF5 or netCDF-4)");
}

std::string local_file(const std::string& url) {
  if (auto path = local_path(url)) return *path;
  throw Error(Kind::invalid_argument, without_secrets(url),
              ": netCDF files are read and written only on a local disk");
}

// A whole one, or an interrupted copy.
bool holds_store(const std::string& folder) {
  if (type_at(folder) != file_type::directory) return false;
  const auto entries = unless_refused([&] { return open_store(folder, Mode::read, Settings())->list(""); });
  return entries && std::any_of(entries->begin(), entries->end(), marks_zarr);
}

}  // namespace

bool has_netcdf_suffix(const std::string& name) {
  const std::string suffix = lower_case(std::filesystem::path(name).extension().string());
  return suffix == ".nc" || suffix == ".nc4" || suffix == ".cdf" || suffix == ".netcdf";
}

bool names_netcdf(const std::string& url) {
  const auto path = local_path(url);
  if (!path) return false;
  const std::vector<std::string> paths = matches_of(*path);
  return std::any_of(paths.begin(), paths.end(), holds_netcdf);
}

std::vector<std::string> source_paths(std::span<const std::string> urls) {
  std::vector<std::string> paths;
  for (const std::string& url : urls) {
    for (std::string& path : matches_of(local_file(url))) {
      if (!holds_netcdf(path)) refuse_source(path);
      paths.push_back(std::move(path));
    }
  }
  return paths;
}

void refuse_text_order(std::span<const std::string> paths) {
  for (size_t i = 1; i < paths.size(); ++i) {
    const Parting parting(paths[i - 1], paths[i]);
    // Most locales put "10.nc" even before "1.nc".
    const bool is_sorted_as_text = parting.one < parting.other || parting.one.starts_with(parting.other);
    if (!parting.has_numbers() || parting.is_in_order() || !is_sorted_as_text) continue;
    throw Error(
        Kind::invalid_argument, paths[i - 1], " comes before ", paths[i],
        ", as in a shell's list, and no coordinate tells the right order; give the pattern in quotes, "
        "which sorts 1, 2, 10, or put ./ before one of the two to keep this order");
  }
}

std::optional<std::string> export_path(const std::string& url) {
  if (!has_netcdf_suffix(url)) return std::nullopt;
  std::string path = local_file(url);
  if (holds_store(path)) return std::nullopt;
  require_built(path);
  return path;
}

void require_built([[maybe_unused]] const std::string& file) {
#ifndef ZARR_HAVE_NETCDF
  throw Error(Kind::unsupported, file,
              ": libzarr was built without netCDF; install libnetcdf and rebuild with ZARR_USE_NETCDF=ON");
#endif
}

}  // namespace zarr::core::netcdf
