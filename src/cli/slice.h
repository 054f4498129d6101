// The argument of --slice, with Python's meaning.
#pragma once

#include <optional>
#include <string_view>

#include "cli/handles.h"

namespace zarrctl {

// The positions start, start + step, ... along one axis.
struct Range {
  int64_t start = 0;
  int64_t count = 0;
  int64_t step = 1;
  bool keeps_axis = true;  // a single index drops its axis from the result

  int64_t at(int64_t position) const { return start + position * step; }
};

// Both steps throw UsageError. The text is checked before any store is opened.
class Slice {
 public:
  // Such as "0:10,:,5" or "...,-1". An empty text selects everything.
  explicit Slice(std::string_view text);

  // One range for each axis. `names` serve the messages.
  std::vector<Range> resolve(const Shape& shape, const Words& names) const;

  struct Entry {
    std::optional<int64_t> index, start, stop, step;
  };

 private:
  std::vector<Entry> entries_;
  std::optional<size_t> ellipsis_;  // how many entries come before "..."
};

}  // namespace zarrctl
