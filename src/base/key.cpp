#include "base/key.h"

#include <algorithm>

#include "base/error.h"

namespace zarr::core {
namespace {

bool is_valid_name(std::string_view name) { return !name.empty() && name != "." && name != ".."; }

bool is_hexadecimal(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos;
}

}  // namespace

bool is_metadata_file_name(std::string_view name) {
  return name == v3_metadata_file || name == v2_array_file || name == v2_group_file ||
         name == v2_attributes_file || name == v2_consolidated_file;
}

bool is_own_name(std::string_view name) { return name.starts_with(".zarr-"); }

bool is_reserved_name(std::string_view name) { return is_own_name(name) || is_metadata_file_name(name); }

bool is_nczarr_name(std::string_view name) {
  return name == ".nczarr" || name == ".nczgroup" || name == ".nczarray" || name == ".nczvar" ||
         name == ".nczattrs" || name == ".nczattr";
}

bool is_leftover_name(std::string_view name) {
  if (name.starts_with(".zarr-tmp-") || name.ends_with(".__lock")) return true;
  if (!name.ends_with(".partial")) return false;
  // As "0.1.3f2a….partial", with the 32 digits of a UUID.
  const auto parts = split(name, '.');
  return parts.size() >= 3 && parts[parts.size() - 2].size() == 32 && is_hexadecimal(parts[parts.size() - 2]);
}

bool is_held_open_name(std::string_view name) {
  for (const std::string_view prefix : {".nfs", ".fuse_hidden"}) {
    if (name.starts_with(prefix) && name.size() >= prefix.size() + 6)
      return is_hexadecimal(name.substr(prefix.size()));
  }
  return false;
}

bool is_writers_name(std::string_view name) {
  return name == claim_name || name == step_log_name || name == written_ahead_name ||
         is_within(name, checkpoints_name);
}

bool is_litter_name(std::string_view name) {
  return name == ".DS_Store" || name == "__MACOSX" || name == "Thumbs.db" || name == "desktop.ini" ||
         name.starts_with("._");
}

std::string join_key(std::string_view folder, std::string_view name) {
  std::string key;
  key.reserve(folder.size() + 1 + name.size());
  key += folder;
  if (!folder.empty() && !name.empty()) key += '/';
  key += name;
  return key;
}

std::string_view parent_of(std::string_view key) {
  const size_t slash = key.rfind('/');
  return key.substr(0, slash == std::string_view::npos ? 0 : slash);
}

std::string_view name_of(std::string_view key) { return key.substr(key.rfind('/') + 1); }

std::string prefix_of(std::string_view folder) { return folder.empty() ? "" : std::string(folder) + '/'; }

bool is_within(std::string_view key, std::string_view folder) {
  return folder.empty() ||
         (key.starts_with(folder) && (key.size() == folder.size() || key[folder.size()] == '/'));
}

std::string_view relative_to(std::string_view key, std::string_view folder) {
  return folder.empty() ? key : key.substr(std::min(folder.size() + 1, key.size()));
}

bool is_valid_key(std::string_view key) {
  const auto names = split(key, '/');
  return key.find('\0') == std::string_view::npos && std::all_of(names.begin(), names.end(), is_valid_name);
}

std::string normal_path(std::string_view path) {
  std::string normal;
  for (const std::string_view name : split(path, '/')) {
    if (name.empty()) continue;
    if (!is_valid_name(name))
      throw Error(Kind::invalid_argument, "the path ", quote(path), " must not contain ", quote(name));
    normal = join_key(normal, name);
  }
  return normal;
}

}  // namespace zarr::core
