// Finds the array to plot, and the coordinates of its dimensions.
#include "cli/plot/variable.h"

#include <set>

#include "cli/plot/attributes.h"
#include "cli/stores.h"
#include "metadata/type_names.h"

namespace zarrctl::plot {
namespace {

// Data before coordinates; then those near the top, and those with many dimensions.
Words plottable_members(const Node& group) {
  std::multimap<std::pair<int64_t, int64_t>, std::string> in_order;
  std::set<std::string> coordinates;
  for (const std::string& path : group.hierarchy().catalog_for_listing().descendants(group.path())) {
    try {
      Array array(group.shared_hierarchy(), path, Follow::all, Advice::spare);
      const ArrayMetadata metadata = array.layout()->metadata;
      for (const std::string& name : metadata.dimension_names)
        coordinates.insert(join_key(parent_of(path), name));
      for (const Reference& reference : references_in(*array.attributes())) {
        if (reference.locates) coordinates.insert(join_key(parent_of(path), reference.name));
      }
      const int64_t rank = std::count_if(metadata.shape.begin(), metadata.shape.end(),
                                         [](int64_t length) { return length > 1; });
      const int64_t depth = rank == 0 ? INT64_MAX : std::count(path.begin(), path.end(), '/');
      if (metadata.type.is_numeric()) in_order.emplace(std::pair(depth, -rank), path);
    } catch (const Error&) {
      // A group, or an array that cannot be read, is no candidate.
    }
  }
  Words data;
  Words rest;
  for (const auto& [order, path] : in_order) (coordinates.contains(path) ? rest : data).push_back(path);
  return data.empty() ? rest : data;
}

std::string choose_member(const Node& group) {
  Words paths = plottable_members(group);
  if (paths.empty())
    group.store().fail(Kind::not_found, group.path(), "the group holds no readable array of numbers");
  std::string chosen = paths.front();
  paths.erase(paths.begin());
  constexpr size_t most_named = 20;
  if (paths.size() > most_named) {
    paths[most_named] = concat("and ", paths.size() - most_named, " more");
    paths.resize(most_named + 1);
  }
  if (!paths.empty()) print_error("plotting " + chosen + "; other choices for NODE: " + join(paths, ", "));
  return chosen;
}

// Makes it the dimension's coordinate, if it has a number or a text for each position.
bool adopt(Dimension& dimension, const SharedArray& coordinate) {
  const ArrayMetadata metadata = coordinate->layout()->metadata;
  if (metadata.rank() > 1 && !holds_text_labels(metadata)) return false;
  if ((metadata.rank() == 0 ? 1 : metadata.shape[0]) < dimension.length) return false;
  if (!metadata.type.is_numeric() && !metadata.type.is_text()) return false;
  dimension.role = role_of(*coordinate);
  dimension.coordinate = coordinate;
  return true;
}

// A curvilinear grid is drawn by its indices, turned so that latitude rises upwards and longitude rightwards.
void orient_by(Variable& variable, Array& coordinate, Role role) {
  const ArrayMetadata metadata = coordinate.layout()->metadata;
  const Shape& shape = metadata.shape;
  if (std::count(shape.begin(), shape.end(), 0) > 0 || !metadata.type.is_numeric()) return;
  // WRF's coordinates have the time before the grid's two axes.
  const size_t rows = shape.size() - 2;
  std::vector<Query::AxisQuery> middle;
  for (size_t axis = 0; axis < shape.size(); ++axis)
    middle.emplace_back(Range{axis < rows ? 0 : shape[axis] / 2, 1});
  std::vector<double> rise(shape.size());
  for (size_t axis = rows; axis < shape.size(); ++axis) {
    std::vector<Query::AxisQuery> line = middle;
    const int64_t step = shape[axis] / 64 + 1;
    line[axis] = Range{0, (shape[axis] - 1) / step + 1, step};
    const std::vector<double> values = read_values(coordinate, line);
    for (size_t i = 1; i < values.size(); ++i) {
      const double change = std::remainder(values[i] - values[i - 1], 360);
      if (std::isfinite(change)) rise[axis] += change;
    }
  }
  const size_t along = std::abs(rise[rows]) >= std::abs(rise[rows + 1]) ? rows : rows + 1;
  for (Dimension& dimension : variable.dimensions) {
    if (dimension.name != metadata.dimension_names[along] || dimension.coordinate) continue;
    dimension.role = role == Role::latitude ? Role::north : Role::east;
    dimension.index_falls = rise[along] < 0;
  }
}

// Those that the attribute "coordinates" lists.
void find_other_coordinates(Variable& variable) {
  Array& array = *variable.array;
  std::map<std::string, std::vector<SharedArray>> by_dimension;
  for (const Reference& reference : references_in(*array.attributes())) {
    if (reference.attribute != "coordinates") continue;
    const SharedArray found =
        array_of(find_named_array(array.shared_hierarchy(), parent_of(array.path()), reference.name));
    if (!found) continue;
    const Words names = found->layout()->metadata.dimension_names;
    const Role role = role_of(*found);
    if (names.size() >= 2 && (role == Role::latitude || role == Role::longitude))
      orient_by(variable, *found, role);
    if (names.size() == 1 && role != Role::other) by_dimension[names[0]].push_back(found);
    if (Dimension scalar; names.empty() && adopt(scalar, found)) variable.scalars.push_back(scalar);
  }
  // With several, as stations have, no one of them is the axis.
  for (Dimension& dimension : variable.dimensions) {
    const std::vector<SharedArray>& found = by_dimension[dimension.name];
    if (!dimension.coordinate && found.size() == 1) adopt(dimension, found[0]);
  }
}

}  // namespace

Query::AxisQuery Dimension::positions_of(const Range& part) const {
  if (!picked) return part;
  Shape positions(part.count);
  for (int64_t i = 0; i < part.count; ++i) positions[i] = picked->positions[index_at(part, i)];
  return positions;
}

std::vector<double> Dimension::labels_of(const Range& part) const {
  std::vector<double> labels = read_labels(*coordinate, positions_of(part));
  for (int64_t i = 0; picked && !picked->turns.empty() && i < part.count; ++i)
    labels[i] += 360 * static_cast<double>(picked->turns[index_at(part, i)]);
  return labels;
}

Variable::Variable(const Arguments& arguments) {
  const auto node = open_node(open_hierarchy(arguments), arguments.node);
  array = std::dynamic_pointer_cast<Array>(node);
  if (!array) array = std::make_shared<Array>(node->shared_hierarchy(), choose_member(*node));
  const ArrayMetadata metadata = array->layout()->metadata;
  if (!metadata.type.is_numeric())
    array->store().fail(Kind::unsupported, array->path(), "it holds ", print_type_text(metadata.type),
                        ", and only numbers can be plotted");
  for (size_t axis = 0; axis < metadata.rank(); ++axis) {
    const std::string& name = metadata.dimension_names[axis];
    Dimension& dimension = dimensions.emplace_back();
    dimension.axis = axis;
    dimension.name = name.empty() ? concat("dim_", axis) : name;
    dimension.length = metadata.shape[axis];
    dimension.range = {0, dimension.length};
    dimension.role = axis_role_by_name(name);
    // Rows are counted from the top, as in an image, unless the name says otherwise.
    dimension.index_falls = lower_case(name) == "y";
    const auto index = find_index_coordinate(array->shared_hierarchy(), parent_of(array->path()), name);
    if (index && index->path() != array->path()) adopt(dimension, array_of(index));
  }
  find_other_coordinates(*this);
}

Words Variable::dimension_names() const {
  Words names;
  for (const Dimension& one : dimensions) names.push_back(one.name);
  return names;
}

Dimension& Variable::dimension(const std::string& name) {
  for (Dimension& one : dimensions) {
    if (one.name == name) return one;
  }
  refuse(*array,
         dimensions.empty() ? "it has no dimensions" : unknown_name("dimension", name, dimension_names()));
}

SharedArray array_of(const std::shared_ptr<core::Variable>& variable) {
  return variable ? SharedArray(variable, &variable->array()) : nullptr;
}

void refuse(const Array& array, std::string_view cause) {
  array.store().fail(Kind::invalid_argument, array.path(), cause);
}

}  // namespace zarrctl::plot
