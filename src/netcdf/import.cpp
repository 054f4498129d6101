#include "netcdf/import.h"

#include <algorithm>
#include <charconv>

#include "cli/failure.h"
#include "netcdf/backend.h"
#include "netcdf/documents.h"

namespace zarrctl::netcdf {
namespace {

constexpr std::string_view document_name = "zarr.json";

std::string parent_path(const std::string& path) {
  const size_t slash = path.rfind('/');
  return slash == std::string::npos ? "" : path.substr(0, slash);
}

std::string vlen_utf8(const Words& strings) {
  std::string encoded;
  const auto add_count = [&](size_t count) {
    for (int shift = 0; shift < 32; shift += 8) encoded += static_cast<char>(count >> shift);
  };
  add_count(strings.size());
  for (const std::string& text : strings) {
    add_count(text.size());
    encoded += text;
  }
  return encoded;
}

}  // namespace

// An opened key. The numbers of a chunk are read only once they are asked for.
struct Import::Value {
  std::string content;
  size_t bytes = 0;
  size_t variable = 0;
  Box box = {};
};

Import::Import(Join join) : name_(join.paths[0]) {
  if (join.paths.size() > 1) name_ += " to " + join.paths.back();
  Header& header = join.header;
  const auto add = [&](const Node& node, Entry entry) {
    const bool is_reserved = node.name() == document_name || node.name() == "." || node.name() == "..";
    const bool has_parent = node.path.empty() || (nodes_.contains(parent_path(node.path)) &&
                                                  !nodes_[parent_path(node.path)].variable);
    if (is_reserved || !has_parent || !nodes_.emplace(node.path, std::move(entry)).second)
      throw Failure(name_ + ": " + node.path + ": no node of a Zarr store can have this name");
  };
  for (size_t i = 0; i < header.groups.size(); ++i)
    add(header.groups[i], {group_document(header, i), header.groups[i].notes});
  for (size_t i = 0; i < header.variables.size(); ++i) {
    Variable& variable = header.variables[i];
    const Shape chunks = default_chunks(header, variable, join.sources[i].axis);
    std::string document = array_document(header, variable, chunks);
    add(variable,
        {std::move(document), variable.notes, i, chunks, grid_of(header.shape_of(variable), chunks)});
  }
  reader_.emplace(std::move(join));
}

Store Import::open(const zarr_options* options) {
  const Backend backend(get<zarr_backend*>(zarr_backend_new, name_.c_str(), this, nullptr));
  check(zarr_backend_set_concurrency(backend.get(), 1));
  check(zarr_backend_set_ranges(
      backend.get(),
      [](void* self, const char* key, void** out, uint64_t* bytes, zarr_call* call) {
        return answer(call, [&] {
          std::unique_ptr<Value> value = static_cast<Import*>(self)->open_key(key);
          if (!value) return ZARR_NOT_FOUND;
          *bytes = value->bytes;
          *out = value.release();
          return ZARR_OK;
        });
      },
      [](void* self, void* value, uint64_t offset, void* out, size_t bytes, zarr_call* call) {
        return answer(call, [&] {
          static_cast<Import*>(self)->read(*static_cast<Value*>(value), offset, static_cast<char*>(out),
                                           bytes);
          return ZARR_OK;
        });
      },
      [](void*, void* value) { delete static_cast<Value*>(value); }));
  check(zarr_backend_set_list(backend.get(), [](void* self, const char* prefix, zarr_call* call) {
    return answer(call, [&] {
      for (const std::string& key : static_cast<Import*>(self)->keys_below(prefix))
        check(zarr_call_add_key(call, key.c_str(), -1));
      return ZARR_OK;
    });
  }));
  return Store(get<zarr_store*>(zarr_store_open_backend, backend.get(), "r", options));
}

void Import::check_node(const std::string& path) {
  const Entry& entry = nodes_.at(path);
  if (entry.variable) {
    const Join& join = reader_->join();
    const Sources& sources = join.sources[*entry.variable];
    try {
      if (const std::string& fault = join.header.variables[*entry.variable].fault; !fault.empty())
        throw Failure(fault);
      if (!sources.axis) reader_->require_same_everywhere(*entry.variable, entry.chunks);
    } catch (const Failure& failure) {
      throw Failure(failure.what() + std::string("; --variables can choose what to copy"));
    }
    for (const Part& part : sources.parts)
      largest_chunk_bytes_ = std::max(largest_chunk_bytes_, part.chunk_bytes);
  }
  const std::string place = "note: " + name_ + ": " + (path.empty() ? "" : path + ": ");
  for (const std::string& note : entry.notes) print_error(place + note);
}

std::unique_ptr<Import::Value> Import::open_key(const std::string& key) {
  const auto holding = [](std::string content) {
    const size_t bytes = content.size();
    return std::make_unique<Value>(Value{std::move(content), bytes});
  };
  if (const auto node = nodes_.find(parent_path(key));
      node != nodes_.end() && key == member_path(node->first, std::string(document_name)))
    return holding(node->second.document);
  const auto [entry, index] = find_chunks(key);
  if (entry == nullptr || index.size() != entry->grid.size()) return nullptr;
  const Box box = chunk_at(index, entry->chunks);
  const Variable& variable = reader_->join().header.variables[*entry->variable];
  if (variable.type == ZARR_STRING) return holding(vlen_utf8(reader_->read_strings(*entry->variable, box)));
  return std::make_unique<Value>(Value{"", box.elements() * variable.element_bytes(), *entry->variable, box});
}

void Import::read(Value& value, uint64_t offset, char* out, size_t bytes) {
  const auto read_chunk = [&](char* chunk) {
    const Header& header = reader_->join().header;
    const Variable& variable = header.variables[value.variable];
    if (value.box.within(header.shape_of(variable)).count != value.box.count)
      std::memset(chunk, 0, value.bytes);
    reader_->read(value.variable, value.box, chunk);
    if (holds_booleans(variable))
      std::replace_if(
          chunk, chunk + value.bytes, [](char byte) { return byte != 0; }, 1);
  };
  if (value.content.empty()) {
    if (bytes == value.bytes && reinterpret_cast<uintptr_t>(out) % alignof(double) == 0)
      return read_chunk(out);
    std::string content(value.bytes, '\0');
    read_chunk(content.data());
    value.content = std::move(content);
  }
  value.content.copy(out, bytes, offset);
}

Words Import::keys_below(const std::string& prefix) const {
  const std::string folder = prefix.substr(0, prefix.size() - 1);
  Words keys;
  if (const auto node = nodes_.find(folder); node != nodes_.end()) {
    keys.push_back(prefix + std::string(document_name));
    const Entry& entry = node->second;
    if (entry.variable && element_count(entry.grid) > 0)
      keys.push_back(prefix + (entry.grid.empty() ? "c" : "c/"));
    for (auto below = nodes_.lower_bound(prefix); below != nodes_.end() && below->first.starts_with(prefix);
         ++below) {
      if (below != node) keys.push_back(below->first + '/');
    }
  } else if (const auto [entry, index] = find_chunks(folder);
             entry != nullptr && index.size() < entry->grid.size()) {
    const char* more = index.size() + 1 < entry->grid.size() ? "/" : "";
    for (int64_t i = 0; i < entry->grid[index.size()]; ++i) keys.push_back(prefix + std::to_string(i) + more);
  }
  return keys;
}

std::pair<const Import::Entry*, Shape> Import::find_chunks(const std::string& key) const {
  std::string path = key;
  while (!nodes_.contains(path)) path = parent_path(path);
  const Entry& entry = nodes_.at(path);
  if (!entry.variable || !key.starts_with(path + "/c")) return {};
  Shape index;
  const char* end = key.data() + key.size();
  for (const char* at = key.data() + path.size() + 2; at != end;) {
    int64_t position = -1;
    if (*at != '/' || index.size() == entry.grid.size()) return {};
    at = std::from_chars(at + 1, end, position).ptr;
    if (position < 0 || position >= entry.grid[index.size()]) return {};
    index.push_back(position);
  }
  return {&entry, index};
}

}  // namespace zarrctl::netcdf
