// An array as a member of a dataset: its values and attributes as the CF conventions mean them.
#pragma once

#include <functional>

#include "cf/duration.h"
#include "cf/packing.h"
#include "cf/time_code.h"
#include "chunks/values.h"
#include "tree/array.h"

namespace zarr::core {

class Variable final : public AttributeHolder {
 public:
  Variable(std::shared_ptr<Hierarchy> hierarchy, std::string path, NodeRecord record,
           Follow follow = Follow::attributes)
      : array_(std::move(hierarchy), std::move(path), std::move(record), follow, true) {}

  Array& array() { return array_; }
  const std::string& path() const { return array_.path(); }
  std::string_view name() const { return name_of(path()); }
  DataType type() { return array_.layout()->metadata.type; }
  std::vector<std::string> dimensions() { return array_.layout()->metadata.dimension_names; }
  Shape shape() { return array_.layout()->metadata.shape; }
  std::optional<size_t> axis_of(std::string_view dimension);
  // Whether it holds the labels of the dimension of its name.
  bool is_index();

  // For bounds: `coordinate` gives the attributes of their coordinate, as those are at the time.
  void set_bounded(std::function<Json()> coordinate);
  // Its own attributes, with the units and the calendar that it inherits as bounds.
  std::shared_ptr<const Json> time_attributes();
  // From then on, changes of attributes stay in this object.
  void set_follower() { is_follower_ = true; }
  bool is_bounds() const { return is_bounds_; }
  bool holds_times();
  // Throws Kind::invalid_argument unless it holds times.
  TimeCode time_code();
  // Empty unless it holds durations.
  std::optional<DurationCode> duration_code();
  // Whether xarray decodes its times with cftime, which fails on none and takes NaN for a date.
  bool needs_cftime();
  bool must_be_written() { return (is_bounds() && holds_times()) || (type().is_real() && needs_cftime()); }
  Packing packing();
  // The element that an unwritten step must be given, if the fill value would not read as missing.
  std::optional<std::string> missing_mark();

  // Unpacked, and NaN where missing.
  std::vector<Number> read_numbers(const Query& query);
  // Empty where missing. Throws Kind::invalid_argument unless it holds durations.
  std::vector<std::optional<Duration>> read_durations(const Query& query);
  // Strings, dates or durations.
  std::vector<std::string> read_texts(const Query& query);

  // With `raw`, or without a type, values are as stored.
  std::unique_ptr<Destination> destination(std::optional<Type> type, MutableBytes buffer, bool raw);
  std::unique_ptr<WriteInput> input(std::optional<Type> type, Bytes buffer, bool raw);
  // Of strings, dates or durations.
  std::unique_ptr<WriteInput> input(std::span<const std::string> texts);

  // Whether the selected elements have these values, or all have the fill value.
  enum class Likeness { same, unwritten, different };
  Likeness compare(const Query& query, WriteInput& values);

  std::shared_ptr<const Json> attributes() override { return array_.attributes(); }
  // Keeps them in the form that xarray needs.
  void edit_attributes(FunctionRef<void(Json&)> edit) override;
  MissingValue missing_value() override { return array_.missing_value(); }
  void locate(Error& error) const override { array_.locate(error); }

 private:
  Json bounded();

  Array array_;
  Mutex mutex_;
  std::function<Json()> bounded_;
  std::atomic<bool> is_bounds_{false};
  std::atomic<bool> is_follower_{false};
};

}  // namespace zarr::core
