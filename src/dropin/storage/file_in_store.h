// An open file's header, beside the nodes that store it.
#pragma once

#include <deque>

#include "dropin/storage/prefill.h"
#include "dropin/storage/record_run.h"
#include "tree/array.h"

namespace zarr::core::dropin {

// A group or variable as it was when it was last stored, or opened.
struct StoredNode {
  bool exists = false;
  std::string path;  // in the store
  std::string name;  // in the header
  // As the mapping gave them then. The store may have others too, and these in another spelling.
  Json attributes = Json::Object();
};

struct StoredVariable : StoredNode {
  std::shared_ptr<Array> array;    // null until it exists
  std::vector<size_t> dimensions;  // of the array's axes
  std::vector<std::string> dimension_names;
  // Its first unlimited axis, along which an Appender grows it, unless it has that dimension twice.
  std::optional<size_t> record_axis;
  bool is_unlimited = false;

  std::string fill;  // netCDF's
  std::optional<Prefill> prefill;
  RecordRun run;
  std::optional<Shape> record_shape;  // if it may have a run
  bool is_new = false;                // It was created since the opening.
  bool is_blank = false;              // It is new, and the program has not written to it.
};

// Its lists follow those of the header, and their items never move.
struct FileInStore {
  // Reads the nodes of a store. Throws Kind::not_found if it has none. `description` is for follow().
  static FileInStore load(std::shared_ptr<Hierarchy> hierarchy, Json* description = nullptr);
  // The same from what another process has read or created. It reads no metadata, now or later.
  static FileInStore follow(std::shared_ptr<Hierarchy> hierarchy, const Json& description);

  Store& store() const { return hierarchy->store(); }
  // Gives the lists items for what the header has gained.
  void follow_header();
  void open_array(StoredVariable& variable, NodeRecord record) const;
  // Gives a snapshot of the variable's array the lengths that its dimensions have now.
  ArraySnapshot with_present_shape(ArraySnapshot array, const StoredVariable& variable) const;

  std::shared_ptr<Hierarchy> hierarchy;
  int format = 3;
  netcdf::Header header = {};
  std::deque<StoredNode> groups = {};
  std::deque<StoredVariable> variables = {};
  std::vector<std::string> left_out = {};  // the paths of arrays that netCDF has no type for
  bool is_follower = false;
};

// For another process.
Json describe_record(const NodeRecord& record);
NodeRecord described_record(const Json& description);

}  // namespace zarr::core::dropin
