// The arguments that choose a part: --slice, with Python's meaning, and --select.
#pragma once

#include "cli/command.h"
#include "dataset/label_search.h"

namespace zarrctl {

constexpr Option select_option = {"select", "LABELS",
                                  "a part by label, as time=2024-02,lat=0..60,lon=50W..50E"};

// From every use of an option that lists DIMENSION=VALUE. Throws a usage_error().
TypedLabels selected_labels(const Arguments& arguments, const char* option = select_option.name);

// The array's index that is number `position` of a range.
inline int64_t index_at(const Range& range, int64_t position) { return range.start + position * range.step; }

// Both steps throw a usage_error() that names the option. The text is checked before any store is opened.
class Slice {
 public:
  // Such as "0:10,:,5" or "...,-1". An empty text selects everything.
  explicit Slice(std::string_view text, const char* option = "--slice");

  // One range for each axis. `names` serve the messages.
  std::vector<Range> resolve(const Shape& shape, const Words& names) const;

  // The axes that the result has, since a single index drops its axis.
  std::vector<size_t> kept_axes(const Shape& shape) const;

  struct Entry {
    std::optional<int64_t> index, start, stop, step;
  };

 private:
  void parse(std::string_view text);
  std::vector<Entry> entry_per_axis(const Shape& shape) const;

  const char* option_;
  std::vector<Entry> entries_;
  std::optional<size_t> ellipsis_;  // how many entries come before "..."
};

}  // namespace zarrctl
