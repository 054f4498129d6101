// Parses a slice and fits it to a shape.
#include "cli/slice.h"

namespace zarrctl {
namespace {

std::vector<std::string_view> trimmed_parts(std::string_view text, char separator) {
  std::vector<std::string_view> parts = split(text, separator);
  for (std::string_view& part : parts) part = trim(part);
  return parts;
}

std::optional<int64_t> parse_integer(std::string_view text) {
  if (text.empty()) return std::nullopt;
  const char* first = text.data() + (text.starts_with('+') && !text.starts_with("+-") ? 1 : 0);
  const char* last = text.data() + text.size();
  int64_t value = 0;
  const auto end = std::from_chars(first, last, value);
  if (end.ptr != last || end.ec == std::errc::invalid_argument)
    throw usage_error(quote(text) + " is not an integer; a slice looks like 0:10,:,5");
  // As in Python, a bound past either end is that end, however large.
  if (end.ec == std::errc::result_out_of_range) return text[0] == '-' ? -INT64_MAX : INT64_MAX;
  return std::max(value, -INT64_MAX);
}

Slice::Entry parse_entry(std::string_view text) {
  if (text.empty()) throw usage_error("an entry is empty; write \":\" for a whole axis");
  std::vector<std::string_view> parts = trimmed_parts(text, ':');
  if (parts.size() == 1) return {parse_integer(text), {}, {}, {}};
  if (parts.size() > 3) throw usage_error(quote(text) + " has more parts than start:stop:step");
  parts.resize(3);
  const Slice::Entry entry{{}, parse_integer(parts[0]), parse_integer(parts[1]), parse_integer(parts[2])};
  if (entry.step == 0) throw usage_error("the step of " + quote(text) + " is 0");
  return entry;
}

Range fit_range(const Slice::Entry& entry, int64_t length) {
  const int64_t step = entry.step.value_or(1);
  const int64_t lowest = step > 0 ? 0 : -1;
  const int64_t highest = length + lowest;
  const auto fit = [&](int64_t bound) {
    return std::clamp(bound < 0 ? bound + length : bound, lowest, highest);
  };
  const int64_t start = fit(entry.start.value_or(step > 0 ? 0 : INT64_MAX));
  const int64_t stop = fit(entry.stop.value_or(step > 0 ? INT64_MAX : INT64_MIN));
  const int64_t distance = step > 0 ? stop - start : start - stop;
  if (distance <= 0) return {0, 0};
  const int64_t count = (distance - 1) / std::abs(step) + 1;
  return {start, count, count == 1 ? 1 : step};
}

}  // namespace

TypedLabels selected_labels(const Arguments& arguments, const char* option) {
  TypedLabels labels;
  for (const std::string& list : arguments.all(option))
    in_context(concat("--", option), [&] { add_typed_labels(labels, list); });
  return labels;
}

Slice::Slice(std::string_view text, const char* option) : option_(option) {
  in_context(option_, [&] { parse(text); });
}

void Slice::parse(std::string_view text) {
  text = trim(text);
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  std::vector<std::string_view> parts = trimmed_parts(text, ',');
  if (parts.back().empty()) parts.pop_back();  // Python allows a comma at the end
  for (const std::string_view part : parts) {
    if (part != "...") {
      entries_.push_back(parse_entry(part));
    } else if (ellipsis_) {
      throw usage_error("\"...\" may be given only once");
    } else {
      ellipsis_ = entries_.size();
    }
  }
}

std::vector<Slice::Entry> Slice::entry_per_axis(const Shape& shape) const {
  if (entries_.size() > shape.size())
    throw usage_error(option_, ": too many entries (", entries_.size(), ") for an array of shape ", shape);
  std::vector<Entry> entries = entries_;
  entries.insert(entries.begin() + static_cast<ptrdiff_t>(ellipsis_.value_or(entries.size())),
                 shape.size() - entries.size(), Entry());
  return entries;
}

std::vector<Range> Slice::resolve(const Shape& shape, const Words& names) const {
  const std::vector<Entry> entries = entry_per_axis(shape);
  std::vector<Range> ranges;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const Entry& entry = entries[axis];
    const int64_t length = shape[axis];
    const int64_t index = entry.index.value_or(0);
    if (entry.index && (index < -length || index >= length))
      throw usage_error(option_, ": index ", index, " is outside axis ",
                        names[axis].empty() ? concat(axis) : quote(names[axis]), " (length ", length, ')');
    ranges.push_back(entry.index ? Range{index < 0 ? index + length : index, 1} : fit_range(entry, length));
  }
  return ranges;
}

std::vector<size_t> Slice::kept_axes(const Shape& shape) const {
  const std::vector<Entry> entries = entry_per_axis(shape);
  std::vector<size_t> axes;
  for (size_t axis = 0; axis < entries.size(); ++axis) {
    if (!entries[axis].index) axes.push_back(axis);
  }
  return axes;
}

}  // namespace zarrctl
