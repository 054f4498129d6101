// Opens netCDF files where a store is asked for.
#include <filesystem>

#include "netcdf/jobs/file_names.h"
#include "netcdf/jobs/jobs.h"
#include "store/open.h"
#include "store/url.h"

namespace zarr::core::netcdf {
namespace {

std::shared_ptr<Store> open_files(const std::string& url, Mode mode, const Settings& settings,
                                  const Caller& caller) {
  std::vector<std::string> urls{url};
  urls.insert(urls.end(), settings.netcdf.join_files.begin(), settings.netcdf.join_files.end());
  SourceFiles files{source_paths(urls), settings.netcdf.join, settings.netcdf.unpack};
  if (mode != Mode::read)
    throw Error(Kind::read_only, files.paths[0],
                ": this is a netCDF file, which can only be read; copy it to a Zarr store, and change that");
  if (caller.may_move) {
    files.name = url;
    for (std::string& path : files.paths) path = std::filesystem::absolute(path).string();
  }
  try {
    return open_source(files);
  } catch (NoJoinDimension& error) {
    error.append("; name the one to join along with " + caller.spell("join"));
    throw;
  }
}

}  // namespace

std::shared_ptr<Store> open_files_or(FunctionRef<std::shared_ptr<Store>()> open_zarr, const std::string& url,
                                     Mode mode, const Settings& settings, const Caller& caller) {
  const NetcdfSettings& asked = settings.netcdf;
  if (!asked.join_files.empty()) return open_files(url, mode, settings, caller);
  if (!asked.join.empty() || asked.unpack) {
    if (names_netcdf(url) || has_netcdf_suffix(url)) return open_files(url, mode, settings, caller);
    throw Error(Kind::invalid_argument, without_secrets(url), ": ", caller.spell("join"), " and ",
                caller.spell("unpack"), " apply only where the source is netCDF files");
  }
  // A store comes first, so that opening one costs no look at its bytes.
  try {
    return open_zarr();
  } catch (Error& error) {
    if (error.kind() == Kind::invalid_argument) throw;
    const auto path = local_path(url);
    const bool should_be_netcdf = mode == Mode::read && has_netcdf_suffix(url);
    if (should_be_netcdf && !path) error.append("; netCDF files are read only on a local disk");
    std::error_code ignored;
    if (!path || std::filesystem::is_directory(*path, ignored) || !(should_be_netcdf || names_netcdf(url)))
      throw;
  }
  return open_files(url, mode, settings, caller);
}

}  // namespace zarr::core::netcdf
