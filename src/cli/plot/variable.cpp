// Finds the array and its coordinates, and tells what each dimension means by the CF conventions.
#include "cli/plot/variable.h"

#include <algorithm>
#include <set>

#include "cli/escape.h"
#include "cli/failure.h"

namespace zarrctl::plot {
namespace {

Words dimension_names(zarr_array* array) { return take(get<zarr_names*>(zarr_array_dimension_names, array)); }

// Null for a group, for nothing, and for a name that no node can have.
Array array_if_any(zarr_store* store, const std::string& path) {
  zarr_kind kind = ZARR_KIND_ABSENT;
  const zarr_status status = zarr_node_kind(store, path.c_str(), &kind);
  if (status != ZARR_INVALID_ARGUMENT) check(status);
  return kind == ZARR_KIND_ARRAY ? open_array(store, path) : nullptr;
}

// Data before coordinates; then those near the top, and those with many dimensions.
Words plottable_members(zarr_store* store, const std::string& group) {
  struct Candidate {
    std::string path;
    std::pair<int64_t, int64_t> order;
  };
  std::vector<Candidate> candidates;
  std::set<std::string> coordinates;
  for (const std::string& member : take(get<zarr_names*>(zarr_group_walk, open_group(store, group).get()))) {
    const std::string path = member_path(group, member);
    zarr_array* opened = nullptr;
    if (zarr_array_open(store, path.c_str(), &opened) != ZARR_OK) continue;
    const Array array(opened);
    for (const Words& names :
         {dimension_names(opened), listed_names(opened, "coordinates"), listed_names(opened, "bounds")}) {
      for (const std::string& name : names) coordinates.insert(member_path(group_of(path), name));
    }
    const Shape shape = per_axis(zarr_array_shape, opened);
    const int64_t rank = std::count_if(shape.begin(), shape.end(), [](int64_t length) { return length > 1; });
    const int64_t depth = rank == 0 ? INT64_MAX : std::count(path.begin(), path.end(), '/');
    if (holds_numbers(opened)) candidates.push_back({path, {depth, -rank}});
  }
  std::stable_sort(candidates.begin(), candidates.end(),
                   [](const Candidate& a, const Candidate& b) { return a.order < b.order; });
  Words data;
  Words rest;
  for (const Candidate& one : candidates) (coordinates.contains(one.path) ? rest : data).push_back(one.path);
  return data.empty() ? rest : data;
}

std::string choose_member(const Variable& variable, const std::string& group) {
  Words paths = plottable_members(variable.store, group);
  if (paths.empty()) throw Failure(variable.where(group) + ": the group holds no readable array of numbers");
  std::string chosen = paths.front();
  paths.erase(paths.begin());
  constexpr size_t most_named = 20;
  if (paths.size() > most_named) {
    paths[most_named] = "and " + std::to_string(paths.size() - most_named) + " more";
    paths.resize(most_named + 1);
  }
  if (!paths.empty()) print_error("plotting " + chosen + "; other choices for NODE: " + join(paths, ", "));
  return chosen;
}

std::string lower_case(std::string text) {
  for (char& letter : text) letter = letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
  return text;
}

Role role_by_name(const std::string& name) {
  const std::pair<Role, const char*> known[] = {
      {Role::latitude, " lat lats latitude nlat xlat nav_lat "},
      {Role::longitude, " lon lons long longitude nlon xlong nav_lon "},
      {Role::north, " y rlat south_north northing grid_latitude projection_y_coordinate "},
      {Role::east, " x rlon west_east easting grid_longitude projection_x_coordinate "},
      {Role::time, " t time valid_time "},
      {Role::vertical, " z lev level plev depth height altitude air_pressure bottom_top "}};
  for (const auto& [role, names] : known) {
    if (std::string_view(names).find(' ' + lower_case(name) + ' ') != std::string_view::npos) return role;
  }
  return Role::other;
}

Role role_of(zarr_array* coordinate, const std::string& name) {
  const std::string units = lower_case(text_attribute(coordinate, "units"));
  if (units.starts_with("degree") && (units.ends_with("north") || units.ends_with('n')))
    return Role::latitude;
  if (units.starts_with("degree") &&
      (units.ends_with("east") || units.ends_with("_e") || units.ends_with("se")))
    return Role::longitude;
  if (time_units(coordinate)) return Role::time;
  if (!text_attribute(coordinate, "positive").empty()) return Role::vertical;
  for (const char* key : {"standard_name", "long_name", "axis"}) {
    const Role role = role_by_name(text_attribute(coordinate, key));
    if (role != Role::other && (key != std::string_view("axis") || role_by_name(name) == Role::other))
      return role;
  }
  return role_by_name(name);
}

bool adopt(Dimension& dimension, Array& coordinate, const std::string& path) {
  const Shape shape = per_axis(zarr_array_shape, coordinate.get());
  const auto type = get<zarr_dtype>(zarr_array_dtype, coordinate.get());
  if (shape.size() > 1 || element_count(shape) < dimension.length || type > ZARR_FIXED_UTF32) return false;
  dimension.role = role_of(coordinate.get(), name_of(path));
  dimension.coordinate = std::move(coordinate);
  dimension.coordinate_path = path;
  return true;
}

// It has the dimension's name, in the array's group or one above.
void find_index_coordinate(const Variable& variable, Dimension& dimension) {
  for (std::string group = variable.path; !group.empty();) {
    group = group_of(group);
    const std::string path = member_path(group, dimension.name);
    if (path == variable.path) return;
    Array found = array_if_any(variable.store, path);
    if (found && dimension_names(found.get()) == Words{dimension.name} && adopt(dimension, found, path))
      return;
  }
}

// A curvilinear grid is drawn by its indices, turned so that latitude rises upwards and longitude rightwards.
void orient_by(Variable& variable, zarr_array* coordinate, const std::string& path, Role role) {
  const Words names = dimension_names(coordinate);
  const Shape shape = per_axis(zarr_array_shape, coordinate);
  if (element_count(shape) == 0 || !holds_numbers(coordinate)) return;
  Numbers numbers(coordinate, variable.where(path), false);
  // WRF's coordinates have the time before the grid's two axes.
  const size_t rows = shape.size() - 2;
  std::vector<Range> middle;
  for (size_t axis = 0; axis < shape.size(); ++axis) middle.push_back({axis < rows ? 0 : shape[axis] / 2, 1});
  std::vector<double> rise(shape.size());
  for (size_t axis = rows; axis < shape.size(); ++axis) {
    std::vector<Range> line = middle;
    const int64_t step = shape[axis] / 64 + 1;
    line[axis] = {0, (shape[axis] - 1) / step + 1, step};
    const std::vector<double>& values = numbers.read(line);
    for (size_t i = 1; i < values.size(); ++i) {
      const double change = std::remainder(values[i] - values[i - 1], 360);
      if (std::isfinite(change)) rise[axis] += change;
    }
  }
  const size_t along = std::abs(rise[rows]) >= std::abs(rise[rows + 1]) ? rows : rows + 1;
  for (Dimension& dimension : variable.dimensions) {
    if (dimension.name != names[along] || dimension.coordinate) continue;
    dimension.role = role == Role::latitude ? Role::north : Role::east;
    dimension.index_falls = rise[along] < 0;
  }
}

// Those that the attribute "coordinates" lists.
void find_other_coordinates(Variable& variable) {
  std::map<std::string, std::vector<std::pair<std::string, Array>>> places;  // by dimension
  for (const std::string& name : listed_names(variable.array.get(), "coordinates")) {
    const std::string path = member_path(group_of(variable.path), name);
    Array found = array_if_any(variable.store, path);
    if (!found) continue;
    const Words names = dimension_names(found.get());
    const Role role = role_of(found.get(), name);
    const bool is_place = role == Role::latitude || role == Role::longitude;
    if (is_place && names.size() >= 2) orient_by(variable, found.get(), path, role);
    if (role != Role::other && names.size() == 1) {
      places[names[0]].emplace_back(path, std::move(found));
    } else if (Dimension scalar; names.empty() && adopt(scalar, found, path)) {
      variable.scalars.push_back(std::move(scalar));
    }
  }
  // With several, as stations have, no one of them is the axis.
  for (Dimension& dimension : variable.dimensions) {
    auto& found = places[dimension.name];
    if (!dimension.coordinate && found.size() == 1) adopt(dimension, found[0].second, found[0].first);
  }
}

}  // namespace

std::optional<TimeUnits> time_units(zarr_array* coordinate) {
  TimeUnits time{text_attribute(coordinate, "units"), text_attribute(coordinate, "calendar")};
  if (get<zarr_dtype>(zarr_array_dtype, coordinate) == ZARR_DATETIME64) {
    const std::map<std::string, std::string> words = {
        {"D", "days"},          {"h", "hours"},         {"m", "minutes"},     {"s", "seconds"},
        {"ms", "milliseconds"}, {"us", "microseconds"}, {"ns", "nanoseconds"}};
    if (!words.contains(time_unit_of(coordinate))) return std::nullopt;
    time = {words.at(time_unit_of(coordinate)) + " since 1970-01-01", "proleptic_gregorian"};
  }
  int32_t parts[ZARR_DATE_PARTS];
  if (zarr_time_to_parts(time.units.c_str(), time.calendar.c_str(), 0, parts) != ZARR_OK) return std::nullopt;
  return time;
}

Variable::Variable(zarr_store* opened, std::string shown_url, const std::string& node)
    : store(opened), url(std::move(shown_url)) {
  path = is_array(store, node) ? node : choose_member(*this, node);
  array = open_array(store, path);
  if (!holds_numbers(array.get()))
    throw Failure(where(path) + ": it holds " + take(get<char*>(zarr_array_data_type, array.get())) +
                  ", and only numbers can be plotted");
  const Shape shape = per_axis(zarr_array_shape, array.get());
  const Words names = dimension_names(array.get());
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    Dimension& dimension = dimensions.emplace_back();
    dimension.axis = axis;
    dimension.name = names[axis].empty() ? "dim_" + std::to_string(axis) : names[axis];
    dimension.length = shape[axis];
    dimension.range = {0, shape[axis]};
    dimension.role = role_by_name(dimension.name);
    // Rows are counted from the top, as in an image, unless the name says otherwise.
    dimension.index_falls = lower_case(dimension.name) == "y";
    if (!names[axis].empty()) find_index_coordinate(*this, dimension);
  }
  find_other_coordinates(*this);
}

Dimension& Variable::dimension(const std::string& name) {
  Words names;
  for (Dimension& one : dimensions) {
    if (one.name == name) return one;
    names.push_back(one.name);
  }
  throw UsageError(where(path) + ": " +
                   (names.empty() ? "it has no dimensions" : unknown_name("dimension", name, names)));
}

std::string Variable::where(const std::string& node) const { return node.empty() ? url : url + ": " + node; }

}  // namespace zarrctl::plot
