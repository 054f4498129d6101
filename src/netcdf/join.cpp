#include "netcdf/join.h"

#include "cf/conventions.h"
#include "cf/dimension_link.h"
#include "cf/recode.h"
#include "metadata/missing_value.h"
#include "netcdf/header.h"
#include "netcdf/mapping/attributes.h"
#include "netcdf/mapping/encodings.h"
#include "netcdf/mapping/types.h"
#include "netcdf/scalar_axis.h"
#include "tree/attributes.h"

namespace zarr::core::netcdf {
namespace {

template <class Nodes>
const auto* find_node(const Nodes& nodes, const std::string& path) {
  const auto found =
      std::find_if(nodes.begin(), nodes.end(), [&](const Node& one) { return one.path == path; });
  return found == nodes.end() ? nullptr : &*found;
}

Header header_for(const Join& join, const std::string& path) {
  return with_axis_for_scalar(read_header(OpenFile(path)), join.files.dimension);
}

// With filling off libnetcdf leaves the buffer as it is. Zeros there would pass for values.
std::string unwritten_element(const Variable& variable) {
  if (variable.is_prefilled) return "";
  if (has_default_fill(variable)) return netcdf_default_fill(variable.type).value_or("");
  return as_element(variable.attributes.get(missing_attribute), variable.type).value_or("");
}

void add_part(Sources& sources, const Header& header, const Variable& variable, const Encoding& encoding) {
  const bool is_as_before = !sources.parts.empty() && *sources.parts.back().encoding == encoding;
  Part part{variable.group,
            variable.id,
            variable.type.is_variable() ? 0 : byte_count(variable.chunks, variable.type.size),
            is_as_before ? sources.parts.back().encoding : std::make_shared<const Encoding>(encoding),
            {},
            variable.has_added_axis,
            unwritten_element(variable)};
  const size_t added = variable.has_added_axis ? 1 : 0;
  for (size_t axis = added + 1; axis < variable.dimensions.size(); ++axis) {
    if (header.dimensions[variable.dimensions[axis]].unlimited) part.unlimited_axes.push_back(axis - added);
  }
  sources.parts.push_back(std::move(part));
}

std::vector<std::string> dimension_names(const Header& header, const Variable& variable) {
  std::vector<std::string> names;
  names.reserve(variable.dimensions.size());
  for (const size_t index : variable.dimensions) names.push_back(header.dimensions[index].name);
  return names;
}

// The positions that a link holds count from the start of its own file.
void require_no_link(const Join& join, const Variable& variable) {
  const auto link = dimension_link(variable.attributes, dimension_names(join.header, variable));
  if (!link || join.files.paths.size() == 1) return;
  for (const auto& joined : join.files.starts) {
    if (is_within(variable.path, parent_of(joined.first)) && link->counts(name_of(joined.first)))
      throw Error(Kind::unsupported, join.files.paths[0], ": ", link_text(variable.path, *link),
                  ", which would be untrue of files that are joined along ", joined.first);
  }
}

void add_first_file(Join& join) {
  const std::string& path = join.files.paths[0];
  Header& header = join.header = header_for(join, path);
  const std::vector<Encoding> encodings = encodings_of(header);
  const std::vector<VariableRole> roles = roles_of(header);
  for (size_t i = 0; i < header.variables.size(); ++i) {
    Variable& variable = header.variables[i];
    require_no_link(join, variable);
    Sources& sources = join.sources.emplace_back();
    sources.is_grid_mapping = roles[i].is_grid_mapping || !variable.text("grid_mapping_name").empty();
    add_part(sources, header, variable, encodings[i]);
    for (size_t axis = 0; axis < variable.dimensions.size(); ++axis) {
      const std::string along = header.path_of(header.dimensions[variable.dimensions[axis]]);
      if (!join.files.starts.contains(along)) continue;
      if (sources.axis)
        variable.fault = concat(path, ": ", variable.path, " has two dimensions to join along");
      sources.axis = axis;
      sources.along = along;
    }
  }
}

// As "(time, lat=180)".
std::string dimensions_text(const Header& header, const Variable& variable, const FileOrder& files) {
  std::vector<std::string> words;
  for (const size_t index : variable.dimensions) {
    const Dimension& dimension = header.dimensions[index];
    const std::string path = header.path_of(dimension);
    words.push_back(files.starts.contains(path) ? path : concat(path, '=', dimension.length));
  }
  return concat('(', join(words, ", "), ')');
}

// Whichever group defines it.
Enumeration enumeration_of(const Header& header, const Variable& variable) {
  Enumeration enumeration = variable.enumeration ? header.enumerations[*variable.enumeration] : Enumeration();
  enumeration.group = 0;
  return enumeration;
}

// Why a variable cannot be joined with the `same` one of the `next` file, which is its last part; or "".
std::string conflict_of(const Join& join, size_t index, const Header& next, const Variable& same) {
  const Variable& variable = join.header.variables[index];
  const std::string ours = dimensions_text(join.header, variable, join.files);
  const std::string theirs = dimensions_text(next, same, join.files);
  if (ours != theirs) return concat("the dimensions ", ours, " and ", theirs);
  if (enumeration_of(join.header, variable) != enumeration_of(next, same)) return "different enumerations";
  const std::vector<std::string> names = dimension_names(next, same);
  const std::string our_own = listed_only_by(variable.attributes, same.attributes, names);
  if (const std::string their_own = listed_only_by(same.attributes, variable.attributes, names);
      !our_own.empty() && !their_own.empty())
    return concat("the coordinates ", quote(our_own), " and ", quote(their_own));
  const std::vector<Part>& parts = join.sources[index].parts;
  return conflict_between(*parts[0].encoding, *parts.back().encoding);
}

// The first file may leave out an attribute, such as cell_methods, on which later ones disagree. Returns the
// fault of the last part, or "".
std::string fault_among_later_files(const Join& join, size_t index) {
  const std::vector<Part>& parts = join.sources[index].parts;
  const size_t last = parts.size() - 1;
  if (parts[last].encoding->description == parts[last - 1].encoding->description) return "";
  for (size_t i = 1; i < last; ++i) {
    if (parts[i].encoding == parts[i - 1].encoding) continue;
    if (const std::string conflict = conflict_between(*parts[i].encoding, *parts[last].encoding);
        !conflict.empty())
      return disagreement(join.files.paths[i], join.files.paths[last], join.header.variables[index].path,
                          conflict);
  }
  return "";
}

// Readers would hide the values of one file by the limits of another. A valid range that the encodings have
// is worked out anew from those.
void drop_stale_ranges(Variable& variable, const Sources& sources, const Variable& same) {
  const Encoding& first = *sources.parts[0].encoding;
  if (!sources.axis) return;
  const auto differs = [&](const char* name) {
    return variable.attributes.get(name) != same.attributes.get(name);
  };
  if (differs("actual_range") || !first.stores_alike(*sources.parts.back().encoding))
    erase_attribute(variable, "actual_range");
  for (const char* name : {"valid_min", "valid_max", "valid_range"}) {
    if (!first.valid_min && !first.valid_max && differs(name)) erase_attribute(variable, name);
  }
}

// A variable that the first file lacks gets a place, so that a copy that would include it fails.
void add_stray(Join& join, const std::string& path, const std::string& fault) {
  Variable& stray = join.header.variables.emplace_back();
  stray.path = path;
  stray.fault = fault;
  join.sources.emplace_back();
  for (size_t slash = path.find('/'); slash != std::string::npos; slash = path.find('/', slash + 1)) {
    const std::string group = path.substr(0, slash);
    if (find_node(join.header.groups, group) == nullptr) join.header.groups.emplace_back().path = group;
  }
  stray.group = find_node(join.header.groups, std::string(parent_of(path))) - join.header.groups.data();
  stray.id = static_cast<int>(join.header.variables.size());
}

void add_later_file(Join& join, const std::string& path) {
  const std::string& first = join.files.paths[0];
  const Header next = header_for(join, path);
  const std::vector<Encoding> encodings = encodings_of(next);
  for (size_t i = 0; i < join.header.variables.size(); ++i) {
    Variable& variable = join.header.variables[i];
    if (!variable.fault.empty()) continue;
    const Variable* same = find_node(next.variables, variable.path);
    variable.fault =
        same == nullptr ? concat(first, " has ", variable.path, ", but ", path, " does not") : same->fault;
    if (same == nullptr || !variable.fault.empty()) continue;
    add_part(join.sources[i], next, *same, encodings[same - next.variables.data()]);
    if (const std::string conflict = conflict_of(join, i, next, *same); !conflict.empty())
      variable.fault = disagreement(first, path, variable.path, conflict);
    if (variable.fault.empty()) variable.fault = fault_among_later_files(join, i);
    drop_stale_ranges(variable, join.sources[i], *same);
  }
  for (const Variable& variable : next.variables) {
    if (find_node(join.header.variables, variable.path) == nullptr)
      add_stray(join, variable.path, concat(path, " has ", variable.path, ", but ", first, " does not"));
  }
}

// Some readers give bounds the units of their coordinate, whatever their own say.
void follow_coordinate(Encoding& bounds, const Json& coordinate) {
  const auto time = unless_refused([&] { return TimeCode::of(Type::float64, coordinate); });
  if (!bounds.time || !time || bounds.type().code != Type::float64 ||
      time->calendar() != bounds.time->calendar())
    return;
  bounds.time = time;
  bounds.units = coordinate.at("units").string();
}

// `bounded` is null, or the attributes of the coordinate whose bounds the variable holds.
void choose_encoding(Variable& variable, Sources& sources, bool unpack, const Json* bounded) {
  if (!variable.fault.empty()) return;
  std::vector<const Encoding*> encodings;
  for (const Part& part : sources.parts) {
    if (encodings.empty() || (sources.axis && encodings.back() != part.encoding.get()))
      encodings.push_back(part.encoding.get());
  }
  const Encoding& first = *encodings[0];
  Encoding common = common_encoding(encodings, unpack);
  const bool are_alike = std::all_of(encodings.begin(), encodings.end(),
                                     [&](const Encoding* one) { return one->stores_alike(first); });
  if (!are_alike || (unpack && first.is_packed)) {
    if (bounded != nullptr) follow_coordinate(common, *bounded);
    if (!are_alike && !common.time) {
      variable.notes.push_back(
          "the files differ in its type, packing, missing value or valid range, so it becomes " +
          common.type().name());
    }
    describe_as(variable, first, common);
    sources.common = common;
  }
  if (bounded != nullptr && common.time &&
      with_inherited(variable.attributes, *bounded).get("units") != Json(common.units))
    variable.set_attribute("units", char_text, common.units);
}

}  // namespace

Join join_files(FileOrder files, bool unpack) {
  Join join{std::move(files)};
  add_first_file(join);
  for (size_t i = 1; i < join.files.paths.size(); ++i) add_later_file(join, join.files.paths[i]);

  Header& header = join.header;
  for (Dimension& dimension : header.dimensions) {
    const auto starts = join.files.starts.find(header.path_of(dimension));
    if (starts != join.files.starts.end()) dimension.length = starts->second.back();
  }
  const std::vector<VariableRole> roles = roles_of(header);
  for (size_t i = 0; i < header.variables.size(); ++i) {
    if (roles[i].bounded.is_null()) choose_encoding(header.variables[i], join.sources[i], unpack, nullptr);
  }
  // The units of their coordinates may just have changed.
  const std::vector<VariableRole> new_roles = roles_of(header);
  for (size_t i = 0; i < header.variables.size(); ++i) {
    if (!roles[i].bounded.is_null())
      choose_encoding(header.variables[i], join.sources[i], unpack, &new_roles[i].bounded);
  }
  if (join.files.is_as_given) {
    header.groups[0].notes.push_back(join.files.dimension +
                                     " has no coordinate, so the files are joined in the order given");
  }
  return join;
}

}  // namespace zarr::core::netcdf
