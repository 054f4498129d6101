// An open array: its current layout and the keys of its chunks.
#pragma once

#include <atomic>

#include "chunks/array_snapshot.h"
#include "tree/node.h"

namespace zarr::core {

// Invariant: its layout is that of its record, but for the one length that an Appender has it assume.
class Array : public Node {
 public:
  Array(std::shared_ptr<Hierarchy> hierarchy, std::string path, Follow follow = Follow::all,
        Advice advice = Advice::give);
  // Takes the metadata on trust. A variable has the shape that netCDF means, not the one that it stores.
  Array(std::shared_ptr<Hierarchy> hierarchy, std::string path, NodeRecord given, Follow follow,
        bool is_variable = false);

  // Follows this process's changes, and throws Kind::not_found if they replaced the array.
  std::shared_ptr<const Layout> layout();
  ArraySnapshot snapshot();
  // Waits for this store's queued commits first, since they may change the shape.
  ArraySnapshot snapshot_for_reading();
  // Follows any change.
  void refresh();
  // As refresh(), with metadata that the caller has just read.
  void adopt(NodeRecord given);

  // A new _FillValue may change the fill value too, and is refused if elements would change their meaning.
  void edit_attributes(FunctionRef<void(Json&)> edit) override;
  // The same, but only in this object.
  void edit_own_attributes(FunctionRef<void(Json&)> edit);
  MissingValue missing_value() override;
  // Changes the fill value, and with it what absent chunks hold. No reader meets it without the attributes.
  void store_fill(const std::optional<std::string>& fill, FunctionRef<void()> store_attributes);

  // Spares an array that does not follow all changes from reading the shape that was just stored.
  void note_reshaped(Json document);
  void note_length(size_t axis, int64_t length);

  // The axis whose length an Appender has assumed, if there is one.
  std::optional<size_t> growing_axis();
  // As the metadata has it, whatever is assumed.
  Shape stored_shape();
  // Its metadata, with that shape.
  Json document();
  bool is_variable() const { return is_variable_; }

 private:
  friend class Appender;

  // The length that an axis is taken to have, whatever is stored.
  struct Assumed {
    size_t axis;
    int64_t length;
    bool operator==(const Assumed&) const = default;
  };
  void assume(std::optional<Assumed> assumed, OpenSteps open = {});
  std::optional<Assumed> assumed();

  struct Built {
    std::shared_ptr<const NodeRecord> record;
    std::optional<Assumed> assumed;
    Shape stored_shape;
    Layout layout;
    std::shared_ptr<ArrayWatch> watch;
    std::chrono::steady_clock::time_point at = std::chrono::steady_clock::now();
  };
  std::shared_ptr<const Built> build(std::shared_ptr<const NodeRecord> record);
  static std::shared_ptr<const Built> reshaped(const Layout& like, std::shared_ptr<const NodeRecord> record,
                                               Shape stored_shape, std::optional<Assumed> assumed,
                                               std::shared_ptr<ArrayWatch> watch);
  std::shared_ptr<ArrayWatch> watch_for(std::shared_ptr<const NodeRecord> record) const;
  std::shared_ptr<const Built> current();
  void rebuild();
  bool holds_netcdf_chars(const ArrayMetadata& metadata);
  // As the chunks are really stored, which old metadata may not say.
  KeyStyle key_style(const Layout& layout);

  const bool is_variable_ = false;
  Mutex mutex_;
  std::shared_ptr<const Built> built_;
  std::optional<Assumed> assumed_;
  // A length that was stored after `record` was read.
  struct {
    std::shared_ptr<const NodeRecord> record;
    size_t axis = 0;
    int64_t length = 0;
  } noted_;
  OpenSteps open_;
  uint64_t opened_in_ = 0;  // the process
  std::atomic<char> found_separator_{0};
};

// For an array whose metadata the caller supplies. Format 3 ignores `attributes`.
NodeRecord array_record(Json document, Json attributes);

// In parallel. Null where there is a group.
std::vector<std::shared_ptr<Array>> open_arrays(const std::shared_ptr<Hierarchy>& hierarchy,
                                                std::span<const std::string> paths);

}  // namespace zarr::core
