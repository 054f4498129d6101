#include "store/local/enclosing_node.h"

#include <algorithm>

#include "store/local/file.h"
#include "store/local/folder.h"

namespace zarr::core {
namespace {

bool holds_node(std::string_view folder) {
  const std::string_view names[] = {v3_metadata_file, v2_array_file, v2_group_file};
  return std::any_of(std::begin(names), std::end(names),
                     [&](std::string_view name) { return file_info(join_key(folder, name)).has_value(); });
}

// Folders of chunks and implicit groups have no metadata files, so a gap does not end the search.
std::optional<EnclosingNode> outermost_above(const std::string& path) {
  std::optional<std::string_view> outermost;
  try {
    for (std::string_view folder = parent_of(path); !folder.empty(); folder = parent_of(folder)) {
      if (holds_node(folder)) outermost = folder;
    }
  } catch (const Error& error) {
    if (error.kind() != Kind::denied) throw;
  }
  if (!outermost) return std::nullopt;
  return EnclosingNode{absolute_path(std::string(*outermost)), std::string(relative_to(path, *outermost))};
}

}  // namespace

std::string lexical_path(const std::string& path) {
  std::string result = path.starts_with('/') ? "" : absolute_path(".");
  if (result == "/") result.clear();
  for (const std::string_view name : split(path, '/')) {
    if (name.empty() || name == ".") continue;
    result = concat(result, '/', name);
    if (name == "..") result = absolute_path(result);
  }
  return result.empty() ? "/" : result;
}

std::optional<EnclosingNode> find_enclosing_node(const std::string& path) {
  const std::string real = absolute_path(path);
  auto found = outermost_above(real);
  return found || real == path ? found : outermost_above(path);
}

}  // namespace zarr::core
