// An array's values as xarray shows them: unpacked, and NaN where missing.
#pragma once

#include "cli/handles.h"
#include "cli/slice.h"

namespace zarrctl::plot {

using Dataset = std::unique_ptr<zarr_dataset, Releaser<zarr_dataset_close>>;

bool holds_numbers(zarr_array* array);

// Empty if there is none, or if it is not text.
std::string text_attribute(zarr_array* array, const char* key);

// The names in an attribute such as "coordinates".
Words listed_names(zarr_array* array, const char* key);

Selection selection_of(const std::vector<Range>& ranges);

class Numbers {
 public:
  // `array` must outlive this. `where` names it in messages.
  Numbers(zarr_array* array, std::string where, bool is_coordinate);

  // In C order, until the next call. Complex numbers give their magnitude.
  const std::vector<double>& read(const std::vector<Range>& ranges);

  // What absent chunks hold.
  double fill();

 private:
  std::string stored_fill() const;
  void declare_twin(zarr_store* store, bool is_coordinate) const;
  void check_twin(zarr_status status) const;
  void unpack(size_t count);

  zarr_array* array_;
  std::string where_;
  size_t element_bytes_;
  bool is_complex_;
  // The library unpacks only in datasets, and many arrays are in none. So an empty twin in memory, a variable
  // with the same type and attributes, unpacks the stored elements.
  Dataset dataset_;
  Array twin_;
  std::string stored_;
  std::vector<double> values_;
};

}  // namespace zarrctl::plot
