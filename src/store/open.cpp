#include "store/open.h"

#include <algorithm>

#include "base/key.h"
#include "store/claim.h"
#include "store/local/directory.h"
#include "store/local/file.h"
#include "store/local/folder.h"
#include "store/local/shared_file.h"
#include "store/local/system_call.h"
#include "store/memory.h"
#include "store/pending.h"
#include "store/remote/open.h"
#include "store/url.h"
#include "store/zip/zip.h"

namespace zarr::core {
namespace {

std::string path_of_file_url(std::string_view rest) {
  if (rest.starts_with("localhost/")) rest.remove_prefix(9);
  return expand_home(percent_decode(rest));
}

// Empty for a plain path.
std::optional<std::string> scheme_of(const std::string& url) {
  const size_t colon = url.find("://");
  if (colon == std::string::npos || url.find('/') < colon) return std::nullopt;
  return lower_case(url.substr(0, colon));
}

std::shared_ptr<Store> open_by_scheme(const std::string& url, Mode mode, const Settings& settings) {
  if (const auto path = local_path(url)) {
    if (path->empty()) throw Error(Kind::invalid_argument, "the store's path is empty");
    if (is_zip(*path)) return open_zip(*path, mode, settings);
    return open_directory(recover_old_store(*path, mode), mode, settings);
  }
  const std::string scheme = scheme_of(url).value_or("");
  if (scheme == "memory") return open_memory(url.substr(scheme.size() + 3), mode);
  if (scheme == "s3" || scheme == "gs" || scheme == "az" || scheme == "http" || scheme == "https") {
#ifdef ZARR_HAVE_REMOTE
    return open_remote(scheme, url, mode, settings);
#else
    throw Error(Kind::unsupported, "this build has no store for ", quote(scheme),
                " URLs; install libcurl, OpenSSL and pugixml, and rebuild libzarr");
#endif
  }
  throw Error(Kind::unsupported, "there is no store for ", quote(without_secrets(scheme)),
              " URLs; the choices are file, memory, s3, gs, az, http and https");
}

}  // namespace

std::optional<std::string> local_path(const std::string& url) {
  const auto scheme = scheme_of(url);
  if (!scheme) return expand_home(url);
  if (scheme == "file") return path_of_file_url(std::string_view(url).substr(scheme->size() + 3));
  return std::nullopt;
}

bool is_zip(const std::string& path) {
  const auto info = file_info(path);
  if (lower_case(path).ends_with(".zip")) return !info || !info->is_folder;
  if (info && !info->is_regular) return false;
  Byte start[4] = {};
  until_not_replaced([&] {
    const auto file = open_shared(path, file_system_of(absolute_path(path)));
    if (file && file->info().is_regular && file->info().bytes >= sizeof start) file->read(0, start);
  });
  return as_text(start) == "PK\3\4";
}

bool is_netcdf(const std::string& path) {
  const auto info = file_info(path);
  const auto file = info && info->is_regular ? File::open(path) : std::nullopt;
  if (!file) return false;
  // HDF5 may follow a block of the user's own, whose size is a power of two.
  Byte bytes[8] = {};
  for (uint64_t at = 0; at + sizeof bytes <= info->bytes; at = std::max<uint64_t>(512, 2 * at)) {
    file->read(at, bytes);
    const std::string_view start = as_text(bytes);
    if (start == "\x89HDF\r\n\x1a\n") return true;
    if (at == 0 && start.starts_with("PK")) return false;
    if (at == 0 && start.starts_with("CDF")) return start[3] == 1 || start[3] == 2 || start[3] == 5;
  }
  return false;
}

std::vector<std::string> store_kinds() {
  std::vector<std::string> kinds{"file", "memory", "zip"};
#ifdef ZARR_HAVE_REMOTE
  kinds.insert(kinds.end(), {"az", "gs", "http", "https", "s3"});
#endif
#ifdef ZARR_HAVE_NETCDF
  kinds.emplace_back("netcdf");
#endif
  std::sort(kinds.begin(), kinds.end());
  return kinds;
}

Mode parse_mode(std::string_view mode) {
  if (mode == "r") return Mode::read;
  if (mode == "r+") return Mode::update;
  if (mode == "a") return Mode::create_if_absent;
  if (mode == "w") return Mode::replace;
  if (mode == "w-") return Mode::create_new;
  throw Error(Kind::invalid_argument, "unknown mode ", quote(mode), "; the choices are r, r+, a, w and w-");
}

std::shared_ptr<Store> open_store(const std::string& url, Mode mode, const Settings& settings,
                                  BeforeEmptying before) {
  try {
    refuse_all_or_nothing(mode, settings);
    auto store = open_by_scheme(url, mode, settings);
    apply_mode(*store, mode, before);
    return store;
  } catch (Error& error) {
    if (!url.empty()) error.locate(without_secrets(url), "");
    throw;
  }
}

std::vector<Entry> check_mode(Store& store, Mode mode) {
  std::vector<Entry> entries = store.list("");
  std::erase_if(entries, [](const Entry& entry) { return is_litter_name(entry.name); });
  if (entries.empty()) return entries;
  if (mode == Mode::create_new)
    store.fail(Kind::exists, "", R"(it already exists, and mode "w-" never replaces)");
  if (std::none_of(entries.begin(), entries.end(), marks_zarr)) {
    store.fail(Kind::exists, "", "it holds ", list_names(entries),
               R"( and is not a Zarr store, so mode "w" does not replace it)");
  }
  require_only_zarr(store, "");
  return entries;
}

void apply_mode(Store& store, Mode mode, BeforeEmptying before) {
  if (mode != Mode::replace && mode != Mode::create_new) return;
  std::vector<Entry> entries = check_mode(store, mode);
  if (entries.empty()) return;
  Claim::clear_away(store, "");
  if (before != nullptr) before(store);
  // An old store may have a node of the marker's name.
  for (const Entry& entry : entries) {
    if (entry.is_folder && entry.name == replacing_marker) store.erase_folder(entry.name);
  }
  store.put(std::string(replacing_marker), Bytes());
  if (store.traits().requests_in_flight > 0) return store.erase_folder("");  // which takes the marker last
  std::stable_partition(entries.begin(), entries.end(), marks_zarr);
  for (const Entry& entry : entries) {
    if (entry.name == replacing_marker) continue;
    if (entry.is_folder) {
      store.erase_folder(entry.name);
    } else {
      store.erase(entry.name);
    }
  }
  store.erase_folder("");
}

}  // namespace zarr::core
