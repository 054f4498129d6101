// Reads stored elements, and has the library unpack them.
#include "cli/plot/numbers.h"

#include <cmath>
#include <sstream>

#include "cli/failure.h"
#include "zarr/collective.h"

namespace zarrctl::plot {
namespace {

constexpr int64_t twin_length = 1;
constexpr const char* twin_name = "values";

bool is_complex(zarr_dtype type) { return type == ZARR_COMPLEX64 || type == ZARR_COMPLEX128; }

}  // namespace

bool holds_numbers(zarr_array* array) { return get<zarr_dtype>(zarr_array_dtype, array) <= ZARR_TIMEDELTA64; }

std::string text_attribute(zarr_array* array, const char* key) {
  char* text = nullptr;
  return zarr_attrs_get_string(zarr_array_attrs(array), key, &text) == ZARR_OK ? take(text) : "";
}

Words listed_names(zarr_array* array, const char* key) {
  std::istringstream list(text_attribute(array, key));
  Words names;
  for (std::string name; list >> name;) names.push_back(name);
  return names;
}

Selection selection_of(const std::vector<Range>& ranges) {
  Selection selection(get<zarr_selection*>(zarr_selection_new, static_cast<int32_t>(ranges.size())));
  int32_t axis = 0;
  for (const Range& range : ranges)
    check(zarr_selection_set_range(selection.get(), axis++, range.start, range.count, range.step));
  return selection;
}

Numbers::Numbers(zarr_array* array, std::string where, bool is_coordinate)
    : array_(array),
      where_(std::move(where)),
      element_bytes_(get<size_t>(zarr_array_element_bytes, array)),
      is_complex_(is_complex(get<zarr_dtype>(zarr_array_dtype, array))) {
  const Store store(get<zarr_store*>(zarr_store_open, "memory://", "w", nullptr));
  declare_twin(store.get(), is_coordinate);
  dataset_.reset(get<zarr_dataset*>(zarr_dataset_open, store.get(), ""));
  zarr_array* twin = nullptr;
  check_twin(zarr_dataset_array(dataset_.get(), twin_name, &twin));
  twin_.reset(twin);
}

std::string Numbers::stored_fill() const {
  std::string element(element_bytes_, '\0');
  check(zarr_array_fill_value(array_, ZARR_STORED, element.data(), element.size()));
  return element;
}

void Numbers::declare_twin(zarr_store* store, bool is_coordinate) const {
  const std::unique_ptr<zarr_builder, Releaser<zarr_builder_free>> owner(
      get<zarr_builder*>(zarr_builder_new, ZARR_STORED, 1, &twin_length));
  zarr_builder* builder = owner.get();
  const char* dimension = is_coordinate ? twin_name : "element";
  const std::string element = stored_fill();
  const bool has_fill = get<int32_t>(zarr_array_has_fill_value, array_) != 0;
  check(zarr_builder_set_data_type(builder, take(get<char*>(zarr_array_data_type, array_)).c_str()));
  check(zarr_builder_set_format(builder, get<int32_t>(zarr_array_format, array_)));
  check(zarr_builder_set_codec(builder, "none"));
  check(zarr_builder_set_dimension_names(builder, 1, &dimension));
  check(zarr_builder_set_fill_value(builder, ZARR_STORED, has_fill ? element.data() : nullptr,
                                    has_fill ? element.size() : 0));
  const Array twin(get<zarr_array*>(zarr_array_create, store, twin_name, builder));
  zarr_attrs* attributes = zarr_array_attrs(array_);
  for (const std::string& key : take(get<zarr_names*>(zarr_attrs_keys, attributes))) {
    if (key == "_ARRAY_DIMENSIONS" || key == "bounds") continue;
    const std::string value = take(get<char*>(zarr_attrs_get_json, attributes, key.c_str()));
    check(zarr_attrs_set_json(zarr_array_attrs(twin.get()), key.c_str(), value.c_str()));
  }
}

// Names the array in place of its twin.
void Numbers::check_twin(zarr_status status) const {
  if (status == ZARR_OK) return;
  const std::string message = zarr_last_error();
  const size_t name = message.find(twin_name);
  throw Failure(where_ +
                (name == std::string::npos ? ": " + message : message.substr(message.find(':', name))));
}

void Numbers::unpack(size_t count) {
  values_.resize(is_complex_ ? 2 * count : count);
  check_twin(zarr_array_unpack(twin_.get(), 0, count, stored_.data(),
                               is_complex_ ? ZARR_COMPLEX128 : ZARR_FLOAT64, values_.data(), nullptr));
  for (size_t i = 0; is_complex_ && i < count; ++i)
    values_[i] = std::hypot(values_[2 * i], values_[2 * i + 1]);
  values_.resize(count);
}

const std::vector<double>& Numbers::read(const std::vector<Range>& ranges) {
  size_t count = 1;
  for (const Range& range : ranges) count *= static_cast<size_t>(range.count);
  stored_.resize(count * element_bytes_);
  check(zarr_array_read_selection(array_, selection_of(ranges).get(), ZARR_STORED, stored_.data(),
                                  stored_.size()));
  unpack(count);
  return values_;
}

double Numbers::fill() {
  stored_ = stored_fill();
  unpack(1);
  return values_[0];
}

}  // namespace zarrctl::plot
