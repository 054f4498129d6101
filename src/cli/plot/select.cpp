// Turns positions and labels into ranges. The dataset looks the labels up.
#include "cli/plot/select.h"

#include <algorithm>

#include "base/key.h"
#include "cli/plot/attributes.h"
#include "dataset/dataset.h"

namespace zarrctl::plot {
namespace {

// Each NAME=VALUE of an option. A comma that no further "=" follows belongs to the value.
std::vector<std::pair<std::string, std::string>> assignments(const Arguments& arguments, const char* option) {
  std::vector<std::pair<std::string, std::string>> pairs;
  for (std::string_view rest : arguments.all(option)) {
    do {
      const size_t equals = rest.find('=');
      if (equals == std::string_view::npos)
        throw usage_error("--", option, " needs DIMENSION=VALUE, but got ", quote(rest));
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

Range by_position(const Dimension& dimension, const std::string& text, const char* option) {
  return Slice(text, option).resolve({dimension.length}, {dimension.name})[0];
}

// Looks labels up in the dataset of a dimension's coordinate, which knows how many steps are committed.
class LabelSearch {
 public:
  explicit LabelSearch(const Dimension& dimension)
      : dimension_(dimension),
        coordinate_(*dimension.coordinate),
        dataset_(coordinate_.shared_hierarchy(), std::string(parent_of(coordinate_.path()))),
        is_time_(time_code_of(coordinate_).has_value()),
        is_number_(!is_time_ && dimension.has_numbers()) {}

  Range find(const std::string& text) {
    const size_t dots = text.find("..");
    if (const size_t cut = is_number_ ? std::min(dots, text.find(':')) : dots; cut != std::string::npos) {
      const Range range = select(LabelRange{range_end(text.substr(0, cut), -infinity),
                                            range_end(text.substr(cut + (cut == dots ? 2 : 1)), infinity)});
      if (range.count == 0) refuse(coordinate_, "no label lies in " + quote(text));
      return range;
    }
    if (is_number_) return nearest(Number::of_real(on_the_grid(number(text))));
    if (!is_time_) return select(LabelList{{text}});
    if (text.size() < 4) refuse(coordinate_, quote(text) + " is not a date; for a position use --index");
    const Range steps = select(LabelRange{text, text});  // A day stands for the steps in it.
    return steps.count > 0 ? steps : nearest(text);
  }

 private:
  double number(const std::string& text) const {
    const auto value = parse_real(text);
    if (!value) refuse(coordinate_, quote(text) + " is not a number");
    return *value;
  }

  // `open` stands for a number that is left out.
  std::optional<Label> range_end(const std::string& text, double open) const {
    if (is_number_) return Number::of_real(text.empty() ? open : number(text));
    return text.empty() ? std::nullopt : std::optional<Label>(text);
  }

  // 70 degrees west is also 290 east.
  double on_the_grid(double value) const {
    if (dimension_.role != Role::longitude || dimension_.length < 2) return value;
    Extent extent;
    for (const double label : read_labels(coordinate_, dimension_.range)) extent.add(label);
    if (value >= extent.low && value <= extent.high) return value;
    const double middle = (extent.low + extent.high) / 2;
    return extent.is_empty() ? value : middle + std::remainder(value - middle, 360);
  }

  // Beyond an end, a label may be at most one step away.
  Range nearest(const Label& label) {
    const Range found = select(LabelList{{label}}, infinity);
    if (found.start > 0 && found.start < dimension_.length - 1) return found;
    const auto end = read_labels(
        coordinate_, {std::max<int64_t>(found.start - 1, 0), std::min<int64_t>(dimension_.length, 2)});
    const double step = end.empty() ? 0 : std::abs(end.back() - end.front());
    return select(LabelList{{label}}, std::isnan(step) ? 0 : step);
  }

  Range select(const Labels::Choice& choice, std::optional<double> tolerance = {}) {
    Labels labels;
    labels.choices[dimension_.name] = choice;
    if (tolerance) labels.tolerances[dimension_.name] = *tolerance;
    Shape positions;
    try {
      positions = dataset_.positions(dimension_.name, labels);
    } catch (const Error& error) {
      if (error.kind() == Kind::not_found) throw usage_error(error.what());
      throw;
    }
    if (positions.empty()) return {0, 0};
    const auto [first, last] = std::minmax_element(positions.begin(), positions.end());
    if (*last - *first + 1 != std::ssize(positions))
      refuse(coordinate_, "the labels in that range are not neighbours; use --index");
    if (*last >= dimension_.length) refuse(coordinate_, "the array does not reach that label");
    return {*first, std::ssize(positions)};
  }

  const Dimension& dimension_;
  Array& coordinate_;
  Dataset dataset_;
  const bool is_time_;
  const bool is_number_;
};

std::vector<const Dimension*> named_axes(Variable& variable, const std::string& list) {
  const size_t comma = list.find(',');
  std::vector<const Dimension*> axes = {&variable.dimension(list.substr(0, comma))};
  if (comma != std::string::npos) axes.push_back(&variable.dimension(list.substr(comma + 1)));
  if (axes.size() == 2 && axes[0] == axes[1]) throw usage_error("--axes needs two different dimensions");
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
  const auto value = parse_number<double>(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

void select_ranges(Variable& variable, const Arguments& arguments) {
  std::vector<Range> ranges =
      Slice(arguments.value("slice").value_or(""))
          .resolve(variable.array->layout()->metadata.shape, variable.dimension_names());
  for (const auto& [name, text] : assignments(arguments, "index")) {
    const Dimension& dimension = variable.dimension(name);
    ranges[dimension.axis] = by_position(dimension, text, "--index");
  }
  for (const auto& [name, text] : assignments(arguments, "select")) {
    const Dimension& dimension = variable.dimension(name);
    if (dimension.coordinate && name_of(dimension.coordinate->path()) != name)
      refuse(*variable.array, quote(name) + " has no labels; use --index");
    ranges[dimension.axis] =
        dimension.coordinate ? LabelSearch(dimension).find(text) : by_position(dimension, text, "--select");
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
