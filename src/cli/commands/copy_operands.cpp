#include "cli/commands/copy_operands.h"

#include <glob.h>

#include <algorithm>
#include <filesystem>

#include "store/open.h"

namespace zarrctl {
namespace {

bool has_netcdf_suffix(const std::string& name) {
  const std::string suffix = lower_case(std::filesystem::path(name).extension().string());
  return suffix == ".nc" || suffix == ".nc4" || suffix == ".cdf" || suffix == ".netcdf";
}

std::filesystem::file_type type_at(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::status(path, ignored).type();
}

bool holds_netcdf(const std::string& path) {
  return type_at(path) == std::filesystem::file_type::regular &&
         in_context(path, [&] { return is_netcdf(path); });
}

// A pattern in quotes serves where the shell's list would be too long for a command line.
Words matches_of(const std::string& path) {
  if (type_at(path) != std::filesystem::file_type::not_found ||
      path.find_first_of("*?[") == std::string::npos)
    return {path};
  glob_t found{};
  Words paths = glob(path.c_str(), 0, nullptr, &found) == 0
                    ? Words(found.gl_pathv, found.gl_pathv + found.gl_pathc)
                    : Words{path};
  globfree(&found);
  return paths;
}

[[noreturn]] void refuse_source(const std::string& path) {
  const auto type = type_at(path);
  if (type == std::filesystem::file_type::not_found)
    throw Error(Kind::not_found, path, ": there is no such file");
  if (type == std::filesystem::file_type::directory)
    throw usage_error(path, ": only netCDF files can be joined; a store is copied as: copy SRC DST");
  throw Error(Kind::wrong_kind, path,
              ": this is not a netCDF file (classic, 64-bit offset, CDF5 or netCDF-4)");
}

}  // namespace

void refuse_as_store(const std::string& operand) {
  if (const auto path = local_path(operand); path && holds_netcdf(*path))
    throw Error(Kind::wrong_kind, *path,
                ": this is a netCDF file, not a Zarr store; import it first with: zarrctl copy FILE STORE");
}

Files files_among(const Words& operands) {
  const auto refuse_url = [](const std::string& url) {
    throw usage_error(quote_argument(url), ": netCDF files are read and written only on a local disk");
  };
  Files files;
  const bool is_alone = operands.size() == 2;
  for (size_t i = 0; i + 1 < operands.size(); ++i) {
    const auto local = local_path(operands[i]);
    if (!local && (!is_alone || has_netcdf_suffix(operands[i]))) refuse_url(operands[i]);
    for (const std::string& path : local ? matches_of(*local) : Words()) {
      if (holds_netcdf(path)) {
        files.sources.push_back(path);
      } else if (!is_alone || path != *local ||
                 (has_netcdf_suffix(path) && type_at(path) != std::filesystem::file_type::directory)) {
        refuse_source(path);
      }
    }
  }
  if (has_netcdf_suffix(operands.back())) {
    const auto local = local_path(operands.back());
    if (!local) refuse_url(operands.back());
    files.target = *local;
  }
  return files;
}

}  // namespace zarrctl
