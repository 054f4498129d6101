#include "metadata/chunk_key.h"

namespace zarr::core {

std::string print_chunk_key(ShapeView index, const KeyStyle& style) {
  std::string key = style.prefixed ? "c" : "";
  for (const int64_t number : index) {
    if (!key.empty()) key += style.separator;
    append_to(key, number);
  }
  return key.empty() ? "0" : key;
}

std::optional<Shape> parse_chunk_key(std::string_view key, size_t rank) {
  if (rank == 0) return key == "c" || key == "0" ? std::optional(Shape()) : std::nullopt;
  if (key.starts_with("c/") || key.starts_with("c.")) key.remove_prefix(2);
  Shape index;
  for (const std::string_view part : split(key, key.find('/') != std::string_view::npos ? '/' : '.')) {
    const auto number = parse_number<int64_t>(part);
    if (!number || *number < 0) return std::nullopt;
    index.push_back(*number);
  }
  return index.size() == rank ? std::optional(index) : std::nullopt;
}

}  // namespace zarr::core
