#include "dropin/whole_stores.h"

#include <unistd.h>

#include <filesystem>

#include "base/key.h"
#include "dropin/storage/overrides.h"
#include "netcdf/jobs/jobs.h"
#include "store/local/folder_move.h"
#include "store/open.h"
#include "store/url.h"
#include "tree/consolidation.h"

namespace zarr::core::dropin {
namespace {

namespace fs = std::filesystem;

// A query stays at the end.
std::string beside(const std::string& url, std::string_view ending) {
  const size_t query = local_path(url) ? url.size() : std::min(url.find('?'), url.size());
  const std::string name = url.substr(0, url.find_last_not_of('/', query - 1) + 1);
  return concat(name, ".pid", getpid(), ending, url.substr(query));
}

bool is_file(const std::string& url) {
  const auto path = local_path(url);
  return path && fs::is_regular_file(*path);
}

void copy_whole(const std::string& from, const std::string& to) {
  const Settings settings = Settings::resolve({});
  const auto source = netcdf::open_files_or([&] { return open_store(from, Mode::read, settings); }, from,
                                            Mode::read, settings);
  CopyRequest request{.source = std::make_shared<Hierarchy>(source, settings), .target_url = to};
  if (is_file(from)) {
    const Overrides overrides = Overrides::from_environment();
    request.codecs = overrides.compression.codecs;
    request.precision = overrides.compression.precision;
    request.format = overrides.format;
  }
  netcdf::run_any_copy(request, {});
}

void make_room(const std::string& url) {
  if (!is_file(url)) return void(open_store(url, Mode::replace, Settings::resolve({}), withdraw_store));
  const std::string path = *local_path(url);
  if (fs::file_size(path) > 0 && !is_netcdf(path))
    throw Error(Kind::exists, path, ": this file is neither netCDF nor Zarr, so no store replaces it");
  fs::remove(path);
}

}  // namespace

std::string store_url(std::string path) {
  if (path.find("://") != std::string::npos) path = path.substr(0, path.find('#'));
  // NCO's temporary name for "x.zarr/" would lie inside the store that it is to replace.
  if (const size_t at = path.rfind("/.pid"); at != std::string::npos && path.ends_with(".tmp")) {
    const size_t end = path.find_last_not_of('/', at) + 1;
    path.erase(end, at + 1 - end);
  }
  return path;
}

std::string location_of(const std::string& url) {
  std::error_code fault;
  const auto path = local_path(url);
  std::string location = path ? fs::weakly_canonical(fs::absolute(*path, fault), fault).string() : url;
  if (fault) location = url;
  return location.erase(location.find_last_not_of('/') + 1);
}

bool store_exists(const std::string& url) {
  const auto found = unless_refused(
      [&] {
        const auto store = open_store(url, Mode::read, Settings::resolve({}));
        return std::ranges::any_of(std::array{"zarr.json", ".zgroup", ".zarray", ".zmetadata"},
                                   [&](const char* key) { return store->contains(key); });
      },
      Kind::not_found);
  return found.value_or(false);
}

void delete_store(const std::string& url) {
  const auto store = open_store(url, Mode::update, Settings::resolve({}));
  if (check_mode(*store, Mode::replace).empty()) store->fail(Kind::not_found, "", "there is no Zarr store");
  apply_mode(*store, Mode::replace, withdraw_store);
  if (const auto path = local_path(url)) rmdir(path->c_str());
}

void move_store(const std::string& from, const std::string& to) {
  try {
    if (is_file(from) || !store_exists(from))
      throw Error(Kind::wrong_kind, without_secrets(to), ": only another store can replace this one");
    // NCO's temporary name for "." is such a one.
    if (is_within(location_of(from), location_of(to)))
      throw Error(Kind::invalid_argument, without_secrets(to),
                  ": a store inside it cannot replace it, so give the folder's own name");
    make_room(to);
    const auto source = local_path(from);
    const auto target = local_path(to);
    // The target may be a link to a folder.
    if (source && target)
      return move_whole_folder(fs::canonical(*source), fs::weakly_canonical(fs::absolute(*target)));
    copy_whole(from, to);
  } catch (Error& error) {
    error.append(concat("; the result is in ", without_secrets(from)));
    throw;
  }
  delete_store(from);
}

void copy_to_store(const std::string& from, const std::string& to) {
  if (to.ends_with(".tmp") && !is_file(to) && !store_exists(to)) return copy_whole(from, to);
  // Any other target may be the source by another name, or end in ".nc", which a copy takes for a file.
  const std::string draft = beside(to, ".copy.tmp");
  copy_whole(from, draft);
  move_store(draft, to);
}

void copy_to_file(const std::string& from, const std::string& to) {
  const std::string draft = beside(to, ".tmp.nc");
  copy_whole(from, draft);
  fs::rename(draft, to);
}

}  // namespace zarr::core::dropin
