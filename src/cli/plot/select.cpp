// Turns positions and labels into ranges. The library looks the labels up.
#include "cli/plot/select.h"

#include <algorithm>
#include <charconv>

#include "cli/escape.h"
#include "cli/failure.h"

namespace zarrctl::plot {
namespace {

// Each NAME=VALUE of an option. A comma that no further "=" follows belongs to the value.
std::vector<std::pair<std::string, std::string>> assignments(const Arguments& arguments, const char* option) {
  std::vector<std::pair<std::string, std::string>> pairs;
  for (std::string_view rest : arguments.all(option)) {
    do {
      const size_t equals = rest.find('=');
      if (equals == std::string_view::npos)
        throw UsageError(std::string("--") + option + " needs DIMENSION=VALUE, but got " + quote(rest));
      const size_t next = rest.find('=', equals + 1);
      const size_t comma = next == std::string_view::npos ? next : rest.rfind(',', next);
      const size_t end = comma > equals ? std::min(comma, rest.size()) : rest.size();
      const size_t first = rest.find_first_not_of(' ');
      pairs.emplace_back(rest.substr(first, equals - first), rest.substr(equals + 1, end - equals - 1));
      rest.remove_prefix(std::min(end + 1, rest.size()));
    } while (!rest.empty());
  }
  return pairs;
}

Range by_position(const Dimension& dimension, const std::string& text, const std::string& option) {
  try {
    return Slice(text).resolve({dimension.length}, {dimension.name})[0];
  } catch (const UsageError& error) {
    const std::string message = error.what();
    throw UsageError(option + message.substr(message.find(':')));
  }
}

class LabelSearch {
 public:
  LabelSearch(const Variable& variable, const Dimension& dimension)
      : variable_(variable),
        dimension_(dimension),
        name_(dimension.name.c_str()),
        dataset_(get<zarr_dataset*>(zarr_dataset_open, variable.store,
                                    group_of(dimension.coordinate_path).c_str())) {}

  Range find(const std::string& text) {
    const bool is_time = time_units(dimension_.coordinate.get()).has_value();
    const bool is_number = !is_time && holds_numbers(dimension_.coordinate.get());
    const size_t colon = is_number ? text.find(':') : std::string::npos;
    const size_t dots = text.find("..");
    if (const size_t cut = std::min(colon, dots); cut != std::string::npos) {
      const std::string first = text.substr(0, cut);
      const std::string last = text.substr(cut + (cut == dots ? 2 : 1));
      if (is_number) {
        check(zarr_labels_set_range(labels_.get(), name_, first.empty() ? -infinity : number(first),
                                    last.empty() ? infinity : number(last)));
      } else {
        set_texts(first, last);
      }
      const Range range = selected();
      if (range.count == 0) refuse("no label lies in " + quote(text));
      return range;
    }
    if (is_time) {
      if (text.size() < 4) refuse(quote(text) + " is not a date; for a position use --index");
      set_texts(text, text);  // a day stands for the steps in it
      if (const Range range = selected(); range.count > 0) return range;
    }
    if (is_number) {
      const double value = on_the_grid(number(text));
      check(zarr_labels_set_numbers(labels_.get(), name_, 1, ZARR_FLOAT64, &value));
    } else {
      const char* label = text.c_str();
      check(zarr_labels_set_strings(labels_.get(), name_, 1, &label));
    }
    return is_time || is_number ? nearest() : selected();
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const {
    throw UsageError(variable_.where(dimension_.coordinate_path) + ": " + cause);
  }

  double number(const std::string& text) const {
    const auto value = parse_real(text);
    if (!value) refuse(quote(text) + " is not a number");
    return *value;
  }

  void set_texts(const std::string& first, const std::string& last) {
    check(zarr_labels_set_string_range(labels_.get(), name_, first.empty() ? nullptr : first.c_str(),
                                       last.empty() ? nullptr : last.c_str()));
  }

  std::vector<double> labels_at(const Range& range) const {
    return Numbers(dimension_.coordinate.get(), variable_.where(dimension_.coordinate_path), true)
        .read({range});
  }

  // 70 degrees west is also 290 east.
  double on_the_grid(double value) const {
    if (dimension_.role != Role::longitude || dimension_.length < 2) return value;
    Extent extent;
    for (const double label : labels_at(dimension_.range)) extent.add(label);
    if (value >= extent.low && value <= extent.high) return value;
    const double middle = (extent.low + extent.high) / 2;
    return extent.is_empty() ? value : middle + std::remainder(value - middle, 360);
  }

  // Beyond an end, a label may be at most one step away.
  Range nearest() {
    check(zarr_labels_set_nearest(labels_.get(), name_, infinity));
    const Range found = selected();
    if (found.start > 0 && found.start < dimension_.length - 1) return found;
    const auto end =
        labels_at({std::max<int64_t>(found.start - 1, 0), std::min<int64_t>(dimension_.length, 2)});
    const double step = end.empty() ? 0 : std::abs(end.back() - end.front());
    check(zarr_labels_set_nearest(labels_.get(), name_, std::isnan(step) ? 0 : step));
    return selected();
  }

  Range selected() const {
    int32_t rank = 0;
    int64_t shape[ZARR_MAX_RANK] = {};
    const zarr_status status = zarr_dataset_shape(dataset_.get(), name_, labels_.get(), &rank, shape);
    check(status == ZARR_NOT_FOUND ? ZARR_INVALID_ARGUMENT : status);
    Shape positions(static_cast<size_t>(shape[0]));
    if (positions.empty()) return {};
    check(zarr_dataset_positions(dataset_.get(), name_, labels_.get(), positions.size(), positions.data()));
    const auto [first, last] = std::minmax_element(positions.begin(), positions.end());
    if (*last - *first + 1 != shape[0]) refuse("the labels in that range are not neighbours; use --index");
    if (*last >= dimension_.length) refuse("the array does not reach that label");
    return {*first, shape[0], 1};
  }

  const Variable& variable_;
  const Dimension& dimension_;
  const char* name_;
  Dataset dataset_;
  std::unique_ptr<zarr_labels, Releaser<zarr_labels_free>> labels_{get<zarr_labels*>(zarr_labels_new)};
};

std::vector<const Dimension*> named_axes(Variable& variable, const std::string& list) {
  const size_t comma = list.find(',');
  std::vector<const Dimension*> axes = {&variable.dimension(list.substr(0, comma))};
  if (comma != std::string::npos) axes.push_back(&variable.dimension(list.substr(comma + 1)));
  if (axes.size() == 2 && axes[0] == axes[1]) throw UsageError("--axes needs two different dimensions");
  return axes;
}

std::vector<const Dimension*> likely_axes(const Variable& variable) {
  std::vector<const Dimension*> axes;
  for (const Dimension& dimension : variable.dimensions) {
    if (dimension.range.count != 1) axes.insert(axes.begin(), &dimension);
  }
  // A map if there is one; otherwise the last two, but not the few channels of an image.
  const auto claim = [](const Dimension* dimension) {
    const Role role = dimension->role;
    if (role != Role::time && role != Role::other && role != Role::vertical) return 2;
    return dimension->range.count > 4 ? 1 : 0;
  };
  std::stable_sort(axes.begin(), axes.end(), [&](auto* a, auto* b) { return claim(a) > claim(b); });
  axes.resize(std::min<size_t>(axes.size(), 2));
  if (axes.size() == 2 && std::pair(axes[1]->role, axes[0]->axis) < std::pair(axes[0]->role, axes[1]->axis))
    std::swap(axes[0], axes[1]);
  return axes;
}

}  // namespace

std::optional<double> parse_real(std::string_view text) {
  double value = 0;
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (fault != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

void select_ranges(Variable& variable, const Arguments& arguments) {
  Words names;
  for (const Dimension& dimension : variable.dimensions) names.push_back(dimension.name);
  std::vector<Range> ranges = Slice(arguments.value("slice").value_or(""))
                                  .resolve(per_axis(zarr_array_shape, variable.array.get()), names);
  for (const auto& [name, text] : assignments(arguments, "index")) {
    const Dimension& dimension = variable.dimension(name);
    ranges[dimension.axis] = by_position(dimension, text, "--index");
  }
  for (const auto& [name, text] : assignments(arguments, "select")) {
    const Dimension& dimension = variable.dimension(name);
    if (dimension.coordinate && name_of(dimension.coordinate_path) != name)
      throw UsageError(variable.where(variable.path) + ": " + quote(name) + " has no labels; use --index");
    ranges[dimension.axis] = dimension.coordinate ? LabelSearch(variable, dimension).find(text)
                                                  : by_position(dimension, text, "--select");
  }
  // The coordinates say which way an axis runs.
  for (Dimension& dimension : variable.dimensions) {
    const Range& range = ranges[dimension.axis];
    dimension.range =
        range.step > 0 ? range : Range{index_at(range, range.count - 1), range.count, -range.step};
  }
}

std::vector<const Dimension*> choose_axes(Variable& variable, const Arguments& arguments) {
  const auto list = arguments.value("axes");
  auto axes = list ? named_axes(variable, *list) : likely_axes(variable);
  for (Dimension& dimension : variable.dimensions) {
    if (std::find(axes.begin(), axes.end(), &dimension) == axes.end())
      dimension.range.count = std::min<int64_t>(dimension.range.count, 1);
  }
  return axes;
}

}  // namespace zarrctl::plot
