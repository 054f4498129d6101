// What the caller asks of a copy.
#pragma once

#include <map>

#include "base/worker_group.h"
#include "codec/precision.h"
#include "copy/cuts.h"
#include "tree/hierarchy.h"

namespace zarr::core {

// A value for some axes of each array: by the name of a dimension, or else by position.
template <class Value>
struct ByAxis {
  std::map<std::string, Value> named = {};
  std::optional<std::vector<Value>> placed = {};

  bool empty() const { return named.empty() && !placed; }
  std::optional<Value> of(const ArrayMetadata& array, size_t axis) const {
    if (const auto found = named.find(array.dimension_names[axis]); found != named.end())
      return found->second;
    if (placed && placed->size() == array.rank()) return (*placed)[axis];
    return std::nullopt;
  }
};

// A negative position counts from the end.
struct Stretch {
  static constexpr int64_t to_the_end = INT64_MAX;
  int64_t start = 0;
  int64_t stop = to_the_end;
};

enum class OnConflict { fail, replace, skip, update };

// How an export shares its values among netCDF files.
struct FileSplit {
  bool by_variable = false;
  bool by_year = false;
};

struct CopiedNode;

struct CopyRequest {
  std::shared_ptr<Hierarchy> source = {};
  std::string source_path = {};
  // For a source with one version for all its values. It throws if that has changed since the opening.
  std::function<uint64_t()> source_version = {};
  size_t store_thread_bytes = 0;  // what each thread holds in a source or target that codes chunks itself
  std::shared_ptr<Hierarchy> target = {};  // or else the URL
  std::optional<std::string> target_url = {};
  OptionList target_options = {};
  std::string target_path = {};
  FileSplit split = {};

  ByAxis<int64_t> chunks = {};
  ByAxis<int64_t> shards = {};
  ByAxis<Stretch> region = {};
  // resolve_selection() turns these labels into `region`, and into `cuts` where a region cannot say it.
  TypedLabels select = {};
  Cuts cuts = {};
  std::vector<std::string> variables = {};
  std::optional<std::vector<CodecSpec>> codecs = {};
  std::optional<Precision> precision = {};
  int format = 0;
  bool keep_shards = true;
  bool metadata_only = false;
  // An array is copied with its coordinates, as a member of the group above `target_path`.
  bool array_needs_group = false;

  OnConflict on_conflict = OnConflict::fail;
  bool resume = false;
  std::optional<size_t> max_memory = {};
  std::string temporary = {};
  Progress progress = {};
  WorkerGroup workers = {};
  // The nodes, if the target was prepared for them. The source may have grown since.
  std::shared_ptr<const std::vector<CopiedNode>> nodes = {};

  bool append = false;
  std::string append_along = {};                                 // by default the target's time
  std::vector<std::shared_ptr<Hierarchy>> further_sources = {};  // of an append, also at `source_path`
  bool has_default_codecs = false;  // `codecs` was not asked for, so arrays that are there keep theirs

  // Throws Kind::invalid_argument for an unknown key or a bad value.
  void set(std::string_view key, std::string_view value);
};

}  // namespace zarr::core
