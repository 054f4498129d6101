// Turns positions and labels into ranges.
#include "cli/plot/select.h"

#include <algorithm>

namespace zarrctl::plot {
namespace {

void select_by_labels(Variable& variable, const TypedLabels& labels, std::vector<Range>& ranges) {
  Array& array = *variable.array;
  for (const auto& [name, cut] : find_cut(array, labels)) {
    Dimension& dimension = variable.dimension(name);
    if (!cut->is_contiguous() || !cut->turns.empty()) dimension.picked = cut;
    ranges[dimension.axis] = {dimension.picked ? 0 : cut->positions[0], std::ssize(cut->positions)};
    if (!dimension.coordinate && cut->coordinate != array.path())
      dimension.coordinate = array_of(find_named_array(array.shared_hierarchy(), "", cut->coordinate));
  }
}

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
  for (const auto& [name, text] : selected_labels(arguments, "index")) {
    const Dimension& dimension = variable.dimension(name);
    ranges[dimension.axis] = Slice(text, "--index").resolve({dimension.length}, {dimension.name})[0];
  }
  select_by_labels(variable, selected_labels(arguments), ranges);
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
