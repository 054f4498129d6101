#include "store/local/enclosing_node.h"

#include "store/local/folder.h"
#include "store/local/shared_file.h"

namespace zarr::core {
namespace {

bool holds_node(const std::string& folder) {
  const auto has = [&](std::string_view name) { return file_info(join_key(folder, name)).has_value(); };
  if (has(v3_metadata_file) || has(v2_group_file) || has(v2_array_file)) return true;
  // Each commit replaces the first of those.
  const FileSystem file_system = file_system_of(folder);
  return file_system == FileSystem::nfs_like && open_shared(join_key(folder, v3_metadata_file), file_system);
}

}  // namespace

// Folders of chunks and implicit groups have no metadata files, so a gap does not end the search.
std::optional<EnclosingNode> find_enclosing_node(const std::string& path) {
  std::optional<std::string_view> outermost;
  try {
    for (std::string_view folder = parent_of(path); !folder.empty(); folder = parent_of(folder)) {
      if (holds_node(std::string(folder))) outermost = folder;
    }
  } catch (const Error& error) {
    if (error.kind() != Kind::denied) throw;
  }
  if (!outermost) return std::nullopt;
  return EnclosingNode{absolute_path(std::string(*outermost)), std::string(relative_to(path, *outermost))};
}

std::string lexical_path(const std::string& path) {
  const std::string spelled = expand_home(path);
  std::string result = spelled.starts_with('/') ? "" : absolute_path(".");
  if (result == "/") result.clear();
  for (const std::string_view name : split(spelled, '/')) {
    if (name.empty() || name == ".") continue;
    result = concat(result, '/', name);
    if (name == "..") result = absolute_path(result);
  }
  return result.empty() ? "/" : result;
}

}  // namespace zarr::core
