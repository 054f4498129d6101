// A netCDF file as the target store of a copy.
#include <filesystem>
#include <set>

#include "copy/select.h"
#include "netcdf/header.h"
#include "netcdf/mapping/from_zarr.h"
#include "netcdf/mapping/types.h"
#include "netcdf/stores.h"
#include "netcdf/writer.h"
#include "store/local/file.h"
#include "store/local/folder.h"
#include "store/memory.h"
#include "store/open.h"
#include "tree/storage.h"

namespace zarr::core::netcdf {
namespace {

// False if the store cannot list them.
bool lacks_chunks(const CopiedNode& node) {
  Array array(node.source_hierarchy, node.source_path);
  const auto layout = array.layout();
  const auto storage = unless_refused([&] { return measure_storage(array, false); });
  return storage && storage->chunks < size_of_shape(layout->grid.counts(layout->metadata.shape));
}

// The draft lies where a link leads, so that the link stays.
std::unique_ptr<PendingFile> start_draft(const std::string& path) {
  return in_context(path, [&] { return std::make_unique<PendingFile>(absolute_path(path), false); });
}

// An empty file, as mktemp leaves it, is nobody's data.
void require_netcdf_or_nothing(const std::string& path) {
  const auto old = file_info(path);
  if (old && !(old->is_regular && old->bytes == 0) && !is_netcdf(path))
    throw Error(Kind::exists, "this is not a netCDF file, so it is not replaced; move it away");
}

// A file is replaced whole, so a copy of a part must bring all the variables that it has.
void require_replaceable(const std::string& path, const CopyRequest& request,
                         const std::vector<CopiedNode>& nodes, bool is_part) {
  in_context(path, [&] { require_netcdf_or_nothing(path); });
  if (!is_part || !is_netcdf(path)) return;
  std::set<std::string> copied;
  for (const CopiedNode& node : nodes) copied.insert(join_key(request.target_path, node.name));
  std::vector<std::string> lost;
  for (const Variable& variable : read_header(OpenFile(path)).variables) {
    if (!copied.contains(variable.path)) lost.push_back(variable.path);
  }
  if (!lost.empty())
    throw Error(Kind::exists, path, ": a netCDF file is replaced whole, so this one would lose ",
                list_names(lost, lost.size()), "; copy those too, or delete the file first");
}

// Every variable is defined before the copy starts. Its chunks go to the file, and cannot be read back. All
// other keys, such as the copy's journal and the metadata files, stay in memory.
class FileStore final : public TargetStore {
 public:
  FileStore(const TargetFile& file, const CopyRequest& request, const std::vector<CopiedNode>& copied,
            const Notify& notify)
      : TargetStore(file.path, unique_identity(), {}),
        replaces_(request.on_conflict == OnConflict::replace),
        notify_(notify),
        draft_(file.is_dry_run ? nullptr : start_draft(file.path)),
        file_(draft_ ? draft_->temporary_path() : "",
              draft_ ? OpenFile::Access::create : OpenFile::Access::create_in_memory, file.path) {
    std::map<std::string, ZarrNode> nodes;
    std::map<std::string, std::shared_ptr<const Layout>> layouts;
    for (std::string_view above = request.target_path; !above.empty(); above = parent_of(above))
      nodes.try_emplace(std::string(parent_of(above)));
    for (const CopiedNode& node : copied) {
      const std::string path = join_key(request.target_path, node.name);
      nodes[path] = {node.record.attributes};
      if (!node.array) continue;
      layouts[path] = node.array->layout;
      nodes[path].array = &node.array->layout->metadata;
      nodes[path].is_sparse = lacks_chunks(node);
    }
    const Header header = map_hierarchy(nodes, name());
    const std::vector<VariableId> ids = write_header(file_, header, file.deflate_level, notify);
    for (size_t i = 0; i < ids.size(); ++i) {
      const std::string& path = header.variables[i].path;
      writers_.try_emplace(path, layouts.at(path), file_, header, header.variables[i], ids[i],
                           place_of(name(), path));
    }
  }

  // Empty in a dry run.
  std::string folder() const {
    return draft_ ? std::filesystem::path(draft_->temporary_path()).parent_path() : "";
  }

  size_t largest_chunk_bytes() const override {
    size_t largest = 0;
    for (const auto& [path, writer] : writers_) largest = std::max(largest, writer.chunk_bytes());
    return largest;
  }

  void finish(const Progress& progress) override {
    if (!draft_) fail(Kind::invalid_argument, "", "a dry run cannot be finished");
    long double total = 0;
    int64_t done = 0;
    for (const auto& [path, writer] : writers_)
      total += static_cast<long double>(writer.count_missing()) * writer.chunk_bytes();
    const auto report = [&](size_t bytes) {
      if (progress) progress(done += static_cast<int64_t>(bytes), capped(total));
    };
    for (auto& entry : writers_) entry.second.write_missing([&] { report(entry.second.chunk_bytes()); });
    for (auto& entry : writers_) entry.second.finish(notify_);
    file_.close();
    report(0);  // Closing takes time, and this is the last chance to cancel.
    with_error_context("", [&] { publish(); });
  }

 private:
  // Unless it is to be replaced, a file that has appeared meanwhile stays.
  void publish() {
    const auto old = file_info(name());
    if (old && replaces_) {
      require_netcdf_or_nothing(name());
      draft_->file().set_permissions(old->permissions);
      draft_->file().sync();  // or a power loss could take both the old and the new
    }
    if (replaces_) return draft_->commit();
    try {
      if (old || !draft_->commit_new()) throw Error(Kind::exists, "File exists");
    } catch (const Error& error) {
      if (error.kind() != Kind::unsupported && error.kind() != Kind::denied) throw;
      draft_->commit();  // This file system has neither links nor exclusive renames.
    }
  }

  void do_put(const std::string& key, Pieces pieces) override {
    for (std::string_view path = parent_of(key); !path.empty(); path = parent_of(path)) {
      const auto found = writers_.find(path);
      if (found != writers_.end() && found->second.put(relative_to(key, path), pieces)) return;
    }
    other_keys_->put(key, pieces);
  }

  std::unique_ptr<Value> do_open(const std::string& key, FirstRead) override {
    return other_keys_->open(key);
  }
  void do_erase(const std::string& key) override { other_keys_->erase(key); }
  std::vector<Entry> do_list(const std::string& folder, bool) override {
    return other_keys_->list(folder, true);
  }

  const bool replaces_;
  const Notify notify_;
  std::unique_ptr<PendingFile> draft_;
  OpenFile file_;
  std::map<std::string, VariableWriter, std::less<>> writers_;  // by path
  std::shared_ptr<Store> other_keys_ = open_memory("", Mode::create_new);
};

}  // namespace

std::shared_ptr<TargetStore> create_target(const TargetFile& file, CopyRequest& request,
                                           const Notify& notify) {
  // The file compresses its chunks itself, and has no shards.
  resolve_selection(request);
  request.set("codec", "none");
  request.keep_shards = false;
  request.shards = {};
  request.array_needs_group = true;
  const std::vector<CopiedNode> nodes = find_copied_nodes(request, 0);
  const bool is_part =
      !request.variables.empty() || !request.source_path.empty() || !request.target_path.empty();
  // A variable needs a name. An array at the root of its store gets that of the file.
  if (nodes[0].array && request.target_path.empty()) {
    request.target_path =
        in_context(file.path, [&] { return normal_path(std::filesystem::path(file.path).stem().string()); });
  } else if (!nodes[0].array &&
             request.source->catalog().require(request.source_path).kind == NodeKind::array) {
    request.target_path = std::string(parent_of(request.target_path));
  }

  if (request.on_conflict == OnConflict::replace) require_replaceable(file.path, request, nodes, is_part);
  const auto store = std::make_shared<FileStore>(file, request, nodes, notify);
  request.target = std::make_shared<Hierarchy>(store, Settings::resolve(request.target_options));
  request.on_conflict = OnConflict::fail;
  request.nodes = std::make_shared<const std::vector<CopiedNode>>(nodes);
  // The disk that takes the file has more space than TMPDIR usually does.
  if (request.temporary.empty()) request.temporary = store->folder();
  return store;
}

}  // namespace zarr::core::netcdf
