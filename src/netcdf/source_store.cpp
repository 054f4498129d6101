// netCDF files as a read-only store.
#include <chrono>
#include <set>

#include "cf/references.h"
#include "codec/registry.h"
#include "copy/computed_chunk.h"
#include "copy/source_versions.h"
#include "netcdf/jobs/file_names.h"
#include "netcdf/mapping/to_zarr.h"
#include "netcdf/reader.h"
#include "netcdf/storage.h"
#include "store/buffer_value.h"

namespace zarr::core::netcdf {
namespace {

// A variable as an array of the store.
struct SourceArray {
  size_t variable;
  ArrayMetadata metadata;
  Grid grid{metadata.edges};
  Shape counts = grid.counts(metadata.shape);  // of its chunks

  // `block` gets the whole chunk, with zeros past the array's edge and wherever libnetcdf gives nothing.
  void read_chunk(Reader& reader, const Shape& index, MutableBytes block, Arena& text) const {
    const Box box{grid.chunk_start(index), grid.chunk_extent(index, metadata.shape)};
    std::memset(block.data(), 0, block.size());
    reader.read(variable, box, grid.chunk_shape(index), block.data(), text);
  }

  size_t chunk_bytes(const Shape& index) const {
    return byte_count(grid.chunk_shape(index), metadata.type.size);
  }

  // The index in a chunk's key such as "c/1/0", or the start of one in a folder's such as "c/1".
  std::optional<Shape> index_in(std::string_view key) const {
    auto index = parse_chunk_key(key, std::count(key.begin(), key.end(), '/'));
    const bool exists = index && index->size() <= counts.size() &&
                        print_chunk_key(*index, metadata.keys) == key &&
                        std::equal(index->begin(), index->end(), counts.begin(), std::less<>());
    return exists ? index : std::nullopt;
  }
};

std::unique_ptr<Value> open_elements(Reader& reader, const SourceArray& array, const Shape& index) {
  return open_computed_chunk(array.chunk_bytes(index), [&reader, &array, index](MutableBytes block) {
    Arena no_text;
    array.read_chunk(reader, index, block, no_text);
    if (array.metadata.type.code != Type::boolean) return;
    for (Byte& byte : block) byte = byte != 0 ? 1 : 0;
  });
}

std::unique_ptr<Value> open_strings(Reader& reader, const SourceArray& array, const Shape& index) {
  std::vector<Byte> cells(array.chunk_bytes(index));
  Arena text;
  array.read_chunk(reader, index, cells, text);
  return open_chunk_of_strings(Layout(array.metadata, SIZE_MAX), index, cells);
}

std::string name_of_files(const std::vector<std::string>& paths) {
  return paths.size() == 1 ? paths[0] : concat(paths[0], " to ", paths.back());
}

// The nodes never change after construction, and the group above each is among them.
class FilesStore final : public SourceStore {
 public:
  FilesStore(Join join, const SourceFiles& files, uint64_t version)
      : SourceStore(files.name.empty() ? name_of_files(join.files.paths) : files.name, unique_identity(),
                    {.writable = false, .is_stand_in = true}),
        join_(std::move(join)),
        paths_(files.paths),
        unpacks_(files.unpack),
        version_(version) {
    Header& header = join_.header;
    for (size_t i = 0; i < header.groups.size(); ++i)
      add(header.groups[i], NodeRecord::new_group(3).document, group_attributes(header, i), std::nullopt);
    for (size_t i = 0; i < header.variables.size(); ++i) {
      const MappedVariable array = map_variable(header, header.variables[i], join_.sources[i].axis);
      add(header.variables[i], print_array(array.metadata, {}, v2_form_of), array.attributes,
          SourceArray{i, array.metadata});
    }
  }

  size_t check_copy(const CopyRequest& request, const Notify& notify) override {
    size_t chunk_bytes = 0;
    for (const CopiedNode& copied : find_copied_nodes(request, 0)) {
      if (&copied.source_hierarchy->store() != this) continue;  // The copy has added it.
      const std::string& path = copied.source_path;
      const SourceNode& node = nodes_.at(path);
      if (node.array) chunk_bytes = std::max(chunk_bytes, check_array(*node.array));
      if (node.array) require_readable(path);
      for (const std::string& note : node.notes) notify(concat(place_of(name(), path), ": ", note));
    }
    return chunk_bytes;
  }

  uint64_t version() const override {
    if (version_of_files(paths_, false) != version_) fail_changed_source(*this, "");
    return version_;
  }

  std::shared_ptr<SourceStore> with_time_axis() const override {
    if (!join_.files.dimension.empty()) return nullptr;
    const std::string time = evident_time(paths_[0]);
    const auto node = nodes_.find(time);
    if (node == nodes_.end() || !node->second.array || node->second.array->metadata.rank() > 0)
      return nullptr;
    return open_source({paths_, time, unpacks_, name()});
  }

  const std::vector<std::string>& paths() const override { return paths_; }

  const FileStorage& storage() override {
    const auto lock = lock_library();
    if (!storage_) storage_ = read_storage(join_.files.paths);
    return *storage_;
  }

  const Json& attributes_of(const std::string& path) const override { return nodes_.at(path).attributes; }

  std::string fault_of(const std::string& path) const override {
    const auto& array = nodes_.at(path).array;
    return array ? join_.header.variables[array->variable].fault : "";
  }

 private:
  using SteadyClock = std::chrono::steady_clock;

  struct SourceNode {
    Json attributes;  // as the file has them
    std::string metadata_file;
    std::vector<std::string> notes;
    std::optional<SourceArray> array;
  };

  void add(const Node& node, Json metadata, const Json& attributes, std::optional<SourceArray> array) {
    const auto parent = nodes_.find(parent_of(node.path));
    const bool has_place = node.path.empty() || (is_valid_key(node.path) && node.name() != v3_metadata_file &&
                                                 parent != nodes_.end() && !parent->second.array);
    if (!has_place || nodes_.contains(node.path))
      fail(Kind::unsupported, node.path, "no node of a Zarr store can have this name");
    metadata.set("attributes", attributes);
    nodes_.emplace(node.path, SourceNode{node.attributes, metadata.compact(), node.notes, std::move(array)});
  }

  // Returns the bytes of its largest chunk in any file.
  size_t check_array(const SourceArray& array) {
    const std::string& fault = join_.header.variables[array.variable].fault;
    if (!fault.empty()) throw BadVariable(Kind::unsupported, fault);
    const Sources& sources = join_.sources[array.variable];
    try {
      const auto lock = lock_library();
      if (!sources.axis && !same_everywhere_.contains(array.variable)) {
        reader().require_same_everywhere(array.variable, array.grid);
        same_everywhere_.insert(array.variable);
      }
    } catch (const Error& error) {
      throw BadVariable(error.kind(), error.what());
    }
    size_t chunk_bytes = 0;
    for (const Part& part : sources.parts) chunk_bytes = std::max(chunk_bytes, part.chunk_bytes);
    return chunk_bytes;
  }

  // Joined values mean something only if the files also agree on where they lie.
  void require_readable(const std::string& path) {
    const auto lock = lock_library();
    if (readable_.contains(path)) return;
    const auto is_array = [&](const std::string& one) {
      return nodes_.contains(one) && nodes_.at(one).array;
    };
    std::vector<std::string> needed{path};
    for (size_t next = 0; next < needed.size(); ++next) {
      const std::string user = needed[next];
      const SourceNode& node = nodes_.at(user);
      if (!node.array) continue;
      check_array(*node.array);
      if (paths_.size() == 1) break;
      std::vector<std::string> names = node.array->metadata.dimension_names;
      for (const Reference& reference : references_in(node.attributes)) {
        if (reference.locates) names.push_back(reference.name);
      }
      for (const std::string& word : names) {
        const auto used = resolve_reference(parent_of(user), word, is_array);
        if (used && std::find(needed.begin(), needed.end(), *used) == needed.end()) needed.push_back(*used);
      }
    }
    readable_.insert(path);
  }

  // The headers were read long ago. With thousands of files, this look takes only a small share of the time.
  void require_unchanged() {
    const auto start = SteadyClock::now();
    if (start < next_look_) return;
    if (version_of_files(paths_, false) != version_)
      fail(Kind::io, "",
           "it changed while it was being copied or read, so old and new values could mix; once it is at "
           "rest, "
           "open it again");
    if (paths_.size() > 1) next_look_ = start + 32 * (SteadyClock::now() - start);
  }

  // A forked child opens the files again, since it would share their positions with its parent.
  Reader& reader() {
    const auto lock = lock_library();
    if (std::exchange(reader_generation_, fork_generation()) != fork_generation() || !reader_)
      return reader_.emplace(join_);
    return *reader_;
  }

  Reader& reader_for(const std::string& path) {
    const Waiting waiting;
    const auto lock = lock_library();
    require_unchanged();
    try {
      require_readable(path);
    } catch (const BadVariable& error) {
      // The message names the variable, since the files have no keys of chunks.
      const std::string_view cause = error.what();
      const std::string place = place_of(paths_[0], path) + ": ";
      fail(error.kind(), path, cause.substr(cause.starts_with(place) ? place.size() : 0));
    }
    return reader();
  }

  // The innermost node that holds a key or is a folder, and what remains of the key.
  std::pair<const SourceNode&, std::string_view> find_holder(std::string_view key) const {
    std::string_view path = key;
    while (!nodes_.contains(path)) path = parent_of(path);
    return {nodes_.find(path)->second, relative_to(key, path)};
  }

  std::unique_ptr<Value> do_open(const std::string& key, FirstRead) override {
    const auto [node, rest] = find_holder(key);
    if (rest == v3_metadata_file) return std::make_unique<BufferValue>(nullptr, as_bytes(node.metadata_file));
    const auto index = node.array ? node.array->index_in(rest) : std::nullopt;
    if (!index || index->size() != node.array->counts.size()) return nullptr;
    Reader& checked = reader_for(join_.header.variables[node.array->variable].path);
    if (node.array->metadata.type.is_variable()) return open_strings(checked, *node.array, *index);
    return open_elements(checked, *node.array, *index);
  }

  std::vector<Entry> do_list(const std::string& folder, bool) override {
    const auto [node, rest] = find_holder(folder);
    std::vector<Entry> entries;
    if (rest.empty()) {
      entries.push_back({std::string(v3_metadata_file)});
      if (node.array && size_of_shape(node.array->counts) > 0)
        entries.push_back({"c", !node.array->counts.empty()});
      const std::string prefix = prefix_of(folder);
      for (auto at = nodes_.upper_bound(prefix); at != nodes_.end() && at->first.starts_with(prefix); ++at) {
        if (parent_of(at->first) == folder) entries.push_back({std::string(name_of(at->first)), true});
      }
    } else if (const auto index = node.array ? node.array->index_in(rest) : std::nullopt) {
      const Shape& counts = node.array->counts;
      const size_t axis = index->size();
      for (int64_t i = 0; axis < counts.size() && i < counts[axis]; ++i)
        entries.push_back({concat(i), axis + 1 < counts.size()});
    }
    return entries;
  }

  // Store refuses these before they are called.
  void do_put(const std::string&, Pieces) override {}
  void do_erase(const std::string&) override {}

  Join join_;
  const std::vector<std::string> paths_;  // as they were given
  const bool unpacks_;
  const uint64_t version_;                                // from before their headers were read
  std::map<std::string, SourceNode, std::less<>> nodes_;  // by path

  // The library's lock guards these.
  std::optional<Reader> reader_;
  uint64_t reader_generation_ = fork_generation();
  std::set<size_t> same_everywhere_;
  std::set<std::string> readable_;
  SteadyClock::time_point next_look_;
  std::optional<FileStorage> storage_;
};

}  // namespace

std::shared_ptr<SourceStore> open_source(const SourceFiles& files) {
  const uint64_t version = version_of_files(files.paths, true);
  FileOrder order = order_files(files.paths, files.join_dimension);
  if (order.is_as_given) refuse_text_order(files.paths);
  return std::make_shared<FilesStore>(join_files(std::move(order), files.unpack), files, version);
}

}  // namespace zarr::core::netcdf
