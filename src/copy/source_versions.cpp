#include "copy/source_versions.h"

#include <chrono>
#include <thread>

#include "chunks/chunk_io.h"
#include "chunks/listing.h"
#include "chunks/stored_set.h"
#include "store/claim.h"
#include "store/local/file.h"
#include "tree/array.h"

namespace zarr::core {
namespace {

using WallClock = std::chrono::system_clock;
using Version = SourceVersions::Version;

// FNV-1a, with a last mix so that sums of hashes do not cancel.
uint64_t summable_hash(std::string_view text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char character : text) hash = (hash ^ static_cast<unsigned char>(character)) * 0x100000001b3;
  hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
  return hash ^ hash >> 32;
}

// A file system's clock ticks coarsely, so a second change within the tick of the first would not show.
// Whoever has waited for the tick to pass reads that change too.
class FileVersions {
 public:
  // Empty if the file is absent.
  std::string of(const std::string& path) {
    const auto info = file_info(path);
    if (!info) return "";
    const auto [seconds, nanoseconds] = info->changed;
    const auto tick = std::chrono::milliseconds(nanoseconds == 0 ? 2000 : 20);
    const WallClock::time_point changed(std::chrono::duration_cast<WallClock::duration>(
        std::chrono::seconds(seconds) + std::chrono::nanoseconds(nanoseconds)));
    // The server's clock may be ahead of ours.
    sure_at_ = std::max(sure_at_, std::min(changed, WallClock::now()) + tick);
    return version_of(*info);
  }

  void wait_until_sure() const { std::this_thread::sleep_for(sure_at_ - WallClock::now()); }

 private:
  WallClock::time_point sure_at_ = WallClock::now();
};

// Empty if the store has none that another run could compare.
std::string comparable_version(const Store& store, const Value& value) {
  if (store.traits().is_bucket) return value.version();
  std::string lasting = value.lasting_version();
  if (!lasting.empty() || !store.traits().is_private || value.version().empty()) return lasting;
  // What lies only in memory is numbered anew by each process and store.
  static const std::string& process = *new std::string(unique_name());
  return concat(process, ' ', store.hash_of(""), ' ', value.version());
}

Box stored_window(const CopiedNode& node) {
  const Box window{node.array->offset, node.array->layout->metadata.shape};
  return node.view ? node.view->box_in_origin(window) : window;
}

// Sums up the chunks of one array that the copy reads.
class VersionSum {
 public:
  explicit VersionSum(const CopiedNode& node)
      : array_(node.stored()),
        store_(array_.store()),
        tiling_{array_.layout->grid, stored_window(node)},
        touched_(tiling_.all_chunks()),
        whole_counts_(array_.layout->grid.counts(array_.layout->metadata.shape)) {
    for (size_t axis = 0; axis < whole_counts_.size(); ++axis) {
      const bool may_grow = !node.growth || node.growth->axis == axis;
      if (may_grow &&
          tiling_.grid.axis(axis).start(whole_counts_[axis]) > array_.layout->metadata.shape[axis])
        --whole_counts_[axis];
    }
  }

  // Empty if the store cannot vouch for each chunk.
  std::optional<Version> take_if_known(FileVersions& files) {
    if (!is_worth_asking()) return std::nullopt;
    const Version version = take(files);
    return is_known_ ? std::optional(version) : std::nullopt;
  }

  Version take(FileVersions& files) {
    const StoreTraits& traits = store_.traits();
    const bool lists = traits.can_list && !is_small_part(array_, tiling_.window);
    if (traits.is_bucket && lists) {
      add_listed();
    } else if (traits.is_folder) {
      const std::string folder = store_.location(array_.path);
      find_chunks(lists).for_each([&](const Shape& index) {
        const std::string name = print_chunk_key(index, array_.key_style);
        const std::string version =
            array_.with_error_context([&] { return files.of(join_key(folder, name)); });
        if (!version.empty()) add(index, version);
      });
    } else {
      in_batches(find_chunks(lists), 4096, [&](const std::vector<Shape>& chunks) { add_opened(chunks); });
    }
    return sum_;
  }

  // By the bytes of the chunks. Empty unless they are few, and cheap to read.
  std::optional<Version> take_content() {
    constexpr double most_chunks = 64;
    constexpr double most_bytes = 8 << 20;
    double chunks = 1;
    for (const int64_t count : touched_.count) chunks *= static_cast<double>(count);
    if (!store_.traits().is_folder || chunks > most_chunks ||
        chunks * static_cast<double>(array_.layout->largest_chunk_bytes) > most_bytes)
      return std::nullopt;
    try {
      find_chunks(false).for_each([&](const Shape& index) {
        const auto value = store_.open(array_.key_of(index));
        if (!value) return;
        const bool is_small = static_cast<double>(value->size()) <= 2 * most_bytes;
        add(index, is_small ? concat(std::hash<std::string_view>()(as_text(value->whole()))) : "");
      });
    } catch (const Error&) {
      return std::nullopt;  // The copy itself says what is wrong.
    }
    return is_known_ ? std::optional(sum_) : std::nullopt;
  }

 private:
  bool is_touched(const Shape& index) const {
    for (size_t axis = 0; axis < index.size(); ++axis) {
      const int64_t offset = index[axis] - touched_.start[axis];
      if (offset < 0 || offset >= touched_.count[axis]) return false;
    }
    return true;
  }

  void add(const Shape& index, std::string_view version) {
    const bool is_inner = std::equal(index.begin(), index.end(), whole_counts_.begin(), std::less<>());
    (is_inner ? sum_.inner : sum_.open_ended) += summable_hash(concat(index, version));
    is_known_ = is_known_ && !version.empty();
  }

  void add_listed() {
    store_.walk_versions(array_.path, [&](const Entry& entry) {
      const auto index = parse_chunk_key(relative_to(entry.name, array_.path), touched_.start.size());
      if (index && is_touched(*index)) add(*index, entry.version);
    });
  }

  ChunkSet find_chunks(bool lists) const {
    ChunkSet chunks(tiling_.counts());
    if (lists) {
      visit_stored_chunks(array_, false, [&](const Shape& index, int64_t) {
        if (is_touched(index)) chunks.insert(index);
      });
    } else {
      array_.with_error_context([&] { chunks.insert(touched_); });
    }
    return chunks;
  }

  bool is_worth_asking() const {
    if (store_.traits().is_folder || (store_.traits().is_bucket && store_.traits().can_list)) return true;
    // To ask a server about a small chunk costs as much as to fetch it again.
    if (!store_.traits().can_list && array_.layout->largest_chunk_bytes < round_trip_bytes) return false;
    // The metadata file shows whether the store has versions at all.
    const auto sample = store_.open(array_.metadata_key(), size_only);
    return !sample || !comparable_version(store_, *sample).empty();
  }

  void add_opened(const std::vector<Shape>& chunks) {
    std::vector<std::optional<std::string>> versions(chunks.size());
    store_.for_each(chunks.size(), [&](size_t i) {
      array_.io->with_stored(array_.key_of(chunks[i]), size_only, [&](Value& value) {
        const std::string version = comparable_version(store_, value);
        versions[i] = version.empty() ? version : concat(value.size(), ' ', version);
      });
    });
    for (size_t i = 0; i < chunks.size(); ++i) {
      if (const auto& version = versions[i]) add(chunks[i], *version);
    }
  }

  const ArraySnapshot& array_;
  Store& store_;
  const Tiling tiling_;
  const Box touched_;
  Shape whole_counts_;  // of the chunks that an append leaves alone
  Version sum_;
  bool is_known_ = true;
};

}  // namespace

SourceVersions::SourceVersions(const CopyRequest& request, const std::vector<CopiedNode>& nodes,
                               const std::vector<bool>& skipped)
    : request_(request), nodes_(nodes), versions_(nodes.size()), contents_(nodes.size()) {
  const auto of_all = request.source_version ? std::optional(request.source_version()) : std::nullopt;
  std::vector<FileVersions> files(nodes.size());
  request.source->store().for_each(nodes.size(), [&](size_t i) {
    if (nodes[i].array && !skipped[i])
      versions_[i] = of_all ? Version{*of_all} : VersionSum(nodes[i]).take_if_known(files[i]);
    if (versions_[i] && !of_all && !nodes[i].name.empty()) contents_[i] = VersionSum(nodes[i]).take_content();
  });
  for (const FileVersions& one : files) one.wait_until_sure();
}

std::vector<std::string> SourceVersions::texts() const {
  std::vector<std::string> texts(nodes_.size());
  for (size_t i = 0; i < texts.size(); ++i) {
    if (const auto& version = versions_[i])
      texts[i] = concat(nodes_[i].source_digest, ' ', version->inner + version->open_ended);
  }
  return texts;
}

void SourceVersions::require_unchanged() const {
  if (request_.source_version) {
    request_.source_version();  // which throws if it has changed
    return;
  }
  Store& store = request_.source->store();
  store.for_each(nodes_.size(), [&](size_t i) {
    const auto& before = versions_[i];
    if (!before) return;
    FileVersions files;
    if (is_same(nodes_[i], *before, VersionSum(nodes_[i]).take(files))) return;
    if (const auto& content = contents_[i]) {
      const auto now = VersionSum(nodes_[i]).take_content();
      if (now && is_same(nodes_[i], *content, *now)) return;
    }
    fail_changed_source(nodes_[i].source_hierarchy->store(), nodes_[i].source_path);
  });
}

bool SourceVersions::is_same(const CopiedNode& node, const Version& before, const Version& now) const {
  return now.inner == before.inner && (now.open_ended == before.open_ended || is_explained_by_appends(node));
}

// A writer stores the values of a step before its length.
bool SourceVersions::is_explained_by_appends(const CopiedNode& node) const {
  const ArraySnapshot& array = node.stored();
  Store& store = array.store();
  if (node.growth && !store.traits().is_folder) return true;  // A writer there cannot be seen.
  const auto& growth = node.growth;
  if (Claim::is_alive(store, array.path) ||
      (growth && std::any_of(growth->homes.begin(), growth->homes.end(),
                             [&](const std::string& home) { return Claim::is_alive(store, home); })))
    return true;
  const auto record = Catalog(store).find_declared(array.path);
  if (!record || record->kind != NodeKind::array) return false;
  const Shape now = Array(node.source_hierarchy, array.path, *record, Follow::only_its_own).stored_shape();
  const Shape& before = array.layout->metadata.shape;
  return now != before &&
         std::equal(now.begin(), now.end(), before.begin(), before.end(), std::greater_equal<>());
}

uint64_t version_of_files(std::span<const std::string> paths, bool waits) {
  FileVersions files;
  std::string all;
  for (const std::string& path : paths) all += in_context(path, [&] { return files.of(path); }) + '\n';
  if (waits) files.wait_until_sure();
  return summable_hash(all);
}

void fail_changed_source(const Store& store, std::string_view path) {
  store.fail(Kind::io, path,
             "it changed while it was being copied, so the copy could mix old and new values; once it is at "
             "rest, resume the copy or run it again");
}

}  // namespace zarr::core
