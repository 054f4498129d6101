#include "base/key.h"

#include <algorithm>

#include "base/error.h"

namespace zarr::core {
namespace {

bool is_valid_name(std::string_view name) { return !name.empty() && name != "." && name != ".."; }

}  // namespace

bool is_metadata_file_name(std::string_view name) {
  return name == v3_metadata_file || name == v2_array_file || name == v2_group_file ||
         name == v2_attributes_file || name == v2_consolidated_file;
}

bool is_writers_name(std::string_view name) {
  return name == claim_name || name == step_log_name || name == written_ahead_name;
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
