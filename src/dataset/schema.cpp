#include "dataset/schema.h"

#include "base/key.h"
#include "cf/time_code.h"
#include "metadata/fixed_text.h"

namespace zarr::core {
namespace {

template <class Map>
auto& find_declared(Map& declared, std::string_view what, const std::string& name) {
  if (const auto found = declared.find(name); found != declared.end()) return found->second;
  std::vector<std::string> names;
  names.reserve(declared.size());
  for (const auto& item : declared) names.push_back(item.first);
  throw Error(Kind::not_found, "no ", what, ' ', quote(name), " has been declared",
              did_you_mean(name, names));
}

}  // namespace

// Checks that the groups above a new name can be declared.
std::string Schema::new_path(std::string_view path) const {
  require_utf8(path);
  std::string normal = normal_path(path);
  if (normal.empty()) throw Error(Kind::invalid_argument, "a name must not be empty");
  for (const std::string_view name : split(normal, '/')) {
    if (is_reserved_name(name)) throw Error(Kind::invalid_argument, "the name ", quote(name), " is reserved");
  }
  for (std::string_view above = parent_of(normal); !above.empty(); above = parent_of(above)) {
    if (variables_.contains(std::string(above)))
      throw Error(Kind::exists, quote(above), " is a variable, which cannot have members");
  }
  return normal;
}

void Schema::add_group(std::string_view path) {
  if (normal_path(path).empty()) return;
  const std::string normal = new_path(path);
  if (variables_.contains(normal))
    throw Error(Kind::exists, quote(normal), " is already declared as a variable");
  for (std::string_view group = normal; !group.empty(); group = parent_of(group))
    groups_.try_emplace(std::string(group));
}

void Schema::add_dimension(std::string_view path, const Dimension& dimension) {
  const std::string normal = new_path(path);
  const std::string group(parent_of(normal));
  in_context(concat("dimension ", quote(normal)), [&] {
    check_dimension(dimension);
    const auto found = groups_.find(group);
    if (found == groups_.end()) return;
    if (found->second.dimensions.contains(name_of(normal)))
      throw Error(Kind::exists, "it is already declared");
    if (const std::string other = growing_among(found->second.dimensions); dimension.grows && !other.empty())
      throw Error(Kind::invalid_argument, "only one dimension of a group can grow, and ", quote(other),
                  " does");
  });
  add_group(group);
  groups_[group].dimensions.emplace(name_of(normal), dimension);
}

std::string Schema::new_variable_path(std::string_view path) const {
  std::string normal = new_path(path);
  if (variables_.contains(normal) || groups_.contains(normal))
    throw Error(Kind::exists, quote(normal), " is already declared");
  return normal;
}

void Schema::add_variable(std::string_view path, DeclaredVariable variable) {
  const std::string normal = new_variable_path(path);
  if (variable.dimensions.size() > max_rank)
    throw Error(Kind::invalid_argument, "rank ", variable.dimensions.size(), " is past the limit of ",
                max_rank);
  if (variable.dimensions == std::vector{std::string(name_of(normal))}) variable.is_coordinate = true;
  add_group(parent_of(normal));
  variables_.emplace(normal, std::move(variable));
}

void Schema::add_axis(std::string_view path, const Dimension& dimension, const DataType& type,
                      DeclaredValues labels) {
  DeclaredVariable coordinate{type, {std::string(name_of(new_variable_path(path)))}};
  coordinate.values = std::make_shared<DeclaredValues>(std::move(labels));
  add_dimension(path, dimension);
  add_variable(path, std::move(coordinate));
}

void Schema::add_time(std::string_view dimension, std::string_view units, std::string_view calendar) {
  const Calendar known = parse_calendar(calendar);
  const std::string spelled =
      TimeCode::lacks_dates(units, known) ? std::string(units) : TimeCode(units, calendar).units();
  DeclaredVariable variable{Type::float64, {std::string(name_of(normal_path(dimension)))}};
  variable.attributes =
      Json::Object{{"units", spelled}, {"calendar", calendar.empty() ? calendar_name(known) : calendar}};
  add_variable(dimension, std::move(variable));
}

void Schema::add_stream(std::string_view path, std::string_view every) {
  const std::string normal = new_path(path);
  const Frequency frequency =
      in_context(concat("stream ", quote(normal)), [&] { return Frequency::parse(every); });
  add_group(normal);
  DeclaredGroup& group = groups_.at(normal);
  if (group.every) throw Error(Kind::exists, "the stream ", quote(normal), " is already declared");
  group.every = frequency;
}

void Schema::add_statistic(std::string_view path, std::string_view source, std::string_view method) {
  DeclaredVariable variable{};
  variable.statistic = in_context(concat("statistic ", quote(path)), [&] {
    return DeclaredStatistic{normal_path(source), parse_cell_method(method)};
  });
  add_variable(path, std::move(variable));
}

bool Schema::declares_streams() const {
  return std::any_of(groups_.begin(), groups_.end(),
                     [](const auto& group) { return group.second.every.has_value(); }) ||
         std::any_of(variables_.begin(), variables_.end(), [](const auto& variable) {
           return variable.second.is_field || variable.second.statistic;
         });
}

Dimension& Schema::dimension(std::string_view path) {
  const std::string normal = normal_path(path);
  return find_declared(find_declared(groups_, "group", std::string(parent_of(normal))).dimensions,
                       "dimension", std::string(name_of(normal)));
}

DeclaredVariable& Schema::variable(std::string_view path) {
  return find_declared(variables_, "variable", normal_path(path));
}

DeclaredStatistic& Schema::statistic(std::string_view path) {
  std::optional<DeclaredStatistic>& found = variable(path).statistic;
  if (!found) throw Error(Kind::invalid_argument, quote(path), " is no statistic");
  return *found;
}

Compression& Schema::encoding(std::string_view path) {
  const auto group = groups_.find(normal_path(path));
  return group != groups_.end() ? group->second.encoding : variable(path).encoding;
}

Json& Schema::attributes(std::string_view path) {
  const auto group = groups_.find(normal_path(path));
  return group != groups_.end() ? group->second.attributes : variable(path).attributes;
}

double checked_least_valid(double fraction) {
  if (!(fraction >= 0 && fraction <= 1))
    throw Error(Kind::invalid_argument, "the least valid fraction must be from 0 to 1, not ", fraction);
  return fraction;
}

}  // namespace zarr::core
