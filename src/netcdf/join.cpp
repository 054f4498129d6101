#include "netcdf/join.h"

#include "netcdf/header.h"
#include "tree/attributes.h"

namespace zarr::core::netcdf {
namespace {

template <class Nodes>
const auto* find_node(const Nodes& nodes, const std::string& path) {
  const auto found =
      std::find_if(nodes.begin(), nodes.end(), [&](const Node& one) { return one.path == path; });
  return found == nodes.end() ? nullptr : &*found;
}

// Numbers count as the same whatever their types.
bool have_same_attribute(const Variable& one, const Variable& other, const char* name) {
  const auto ours = items_of(one.attributes.get(name));
  const auto theirs = items_of(other.attributes.get(name));
  return std::equal(ours.begin(), ours.end(), theirs.begin(), theirs.end(), [](const Json& a, const Json& b) {
    return a.is_number() && b.is_number() ? a.real() == b.real() : a == b;
  });
}

void add_part(Sources& sources, const Header& header, const Variable& variable) {
  auto encoding = std::make_shared<const Encoding>(encoding_of(header, variable));
  if (!sources.parts.empty() && *sources.parts.back().encoding == *encoding)
    encoding = sources.parts.back().encoding;
  const size_t chunk_bytes =
      variable.type.is_variable() ? 0 : byte_count(variable.chunks, variable.type.size);
  sources.parts.push_back({variable.group, variable.id, chunk_bytes, encoding});
  for (size_t axis = 1; axis < variable.dimensions.size(); ++axis) {
    if (header.dimensions[variable.dimensions[axis]].unlimited)
      sources.parts.back().unlimited_axes.push_back(axis);
  }
}

void add_first_file(Join& join) {
  const std::string& path = join.files.paths[0];
  const std::string& along = join.files.dimension;
  Header& header = join.header = read_header(OpenFile(path));
  for (Variable& variable : header.variables) {
    Sources& sources = join.sources.emplace_back();
    add_part(sources, header, variable);
    for (size_t axis = 0; axis < variable.dimensions.size(); ++axis) {
      if (header.path_of(header.dimensions[variable.dimensions[axis]]) != along) continue;
      if (sources.axis) variable.fault = concat(path, ": ", variable.path, " has ", along, " twice");
      sources.axis = axis;
    }
  }
}

// As "(time, lat=180)".
std::string dimensions_text(const Header& header, const Variable& variable, const std::string& along) {
  std::vector<std::string> words;
  for (const size_t index : variable.dimensions) {
    const Dimension& dimension = header.dimensions[index];
    const std::string path = header.path_of(dimension);
    words.push_back(path == along ? path : concat(path, '=', dimension.length));
  }
  return concat('(', join(words, ", "), ')');
}

// Why a variable cannot be joined with the `same` one of the `next` file, which is its last part; or "".
std::string conflict_of(const Join& join, size_t index, const Header& next, const Variable& same) {
  const Variable& variable = join.header.variables[index];
  const std::string ours = dimensions_text(join.header, variable, join.files.dimension);
  const std::string theirs = dimensions_text(next, same, join.files.dimension);
  if (ours != theirs) return concat("the dimensions ", ours, " and ", theirs);
  if (variable.enumeration != same.enumeration) return "different enumerations";
  for (const char* name : {"flag_values", "flag_masks", "flag_meanings", "_Encoding", "positive"}) {
    if (!have_same_attribute(variable, same, name)) return "different values of " + quote(name);
  }
  const std::vector<Part>& parts = join.sources[index].parts;
  return conflict_between(*parts[0].encoding, *parts.back().encoding);
}

// Readers would hide the values of one file by the limits of another.
void drop_stale_ranges(Variable& variable, const Sources& sources, const Variable& same) {
  const Encoding& first = *sources.parts[0].encoding;
  const Encoding& last = *sources.parts.back().encoding;
  const bool is_rescaled = first.packing.scale != last.packing.scale ||
                           first.packing.offset != last.packing.offset || first.clock != last.clock;
  for (const char* name : {"valid_min", "valid_max", "valid_range", "actual_range"}) {
    if (is_rescaled || !have_same_attribute(variable, same, name)) variable.attributes.erase(name);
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
}

void add_later_file(Join& join, const std::string& path) {
  const std::string& first = join.files.paths[0];
  const Header next = read_header(OpenFile(path));
  for (size_t i = 0; i < join.header.variables.size(); ++i) {
    Variable& variable = join.header.variables[i];
    if (!variable.fault.empty()) continue;
    const Variable* same = find_node(next.variables, variable.path);
    variable.fault =
        same == nullptr ? concat(first, " has ", variable.path, ", but ", path, " does not") : same->fault;
    if (same == nullptr || !variable.fault.empty()) continue;
    add_part(join.sources[i], next, *same);
    if (const std::string conflict = conflict_of(join, i, next, *same); !conflict.empty())
      variable.fault = disagreement(first, path, variable.path, conflict);
    drop_stale_ranges(variable, join.sources[i], *same);
  }
  for (const Variable& variable : next.variables) {
    if (find_node(join.header.variables, variable.path) == nullptr)
      add_stray(join, variable.path, concat(path, " has ", variable.path, ", but ", first, " does not"));
  }
}

void choose_encoding(Variable& variable, Sources& sources, bool unpack) {
  if (!variable.fault.empty()) return;
  std::vector<const Encoding*> encodings;
  for (const Part& part : sources.parts) encodings.push_back(part.encoding.get());
  sources.common = common_encoding(encodings, unpack);
  if (!sources.common) return;
  if (!unpack && !sources.common->clock) {
    variable.notes.push_back("the files differ in its type, packing or missing value, so it becomes " +
                             sources.common->type().name());
  }
  describe_as(variable, *encodings[0], *sources.common);
}

}  // namespace

Join join_files(FileOrder files, bool unpack) {
  Join join{std::move(files)};
  add_first_file(join);
  for (size_t i = 1; i < join.files.paths.size(); ++i) add_later_file(join, join.files.paths[i]);

  Header& header = join.header;
  for (Dimension& dimension : header.dimensions) {
    if (header.path_of(dimension) == join.files.dimension) dimension.length = join.files.starts.back();
  }
  for (size_t i = 0; i < header.variables.size(); ++i)
    choose_encoding(header.variables[i], join.sources[i], unpack);
  if (join.files.is_as_given) {
    header.groups[0].notes.push_back(join.files.dimension +
                                     " has no coordinate, so the files are joined in the order given");
  }
  return join;
}

}  // namespace zarr::core::netcdf
