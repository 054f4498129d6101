// Printed JSON in which some numbers can be changed without parsing or printing it again.
#pragma once

#include "base/json/json.h"

namespace zarr::core {

// Invariant: `places_` says where each number lies in `text_`.
class NumberedText {
 public:
  // Stands for number `i` in the value that is printed.
  static Json blank(size_t i);

  NumberedText() = default;
  // `printed` holds one blank for each of `numbers`.
  NumberedText(std::string_view printed, std::span<const std::string> numbers);

  const std::string& text() const { return text_; }

  struct NewNumber {
    size_t i;
    int64_t value;
  };
  NumberedText with(std::vector<NewNumber> changes) const;

 private:
  struct Place {
    size_t offset;
    size_t bytes;
  };

  std::string text_;
  std::vector<Place> places_;
};

}  // namespace zarr::core
