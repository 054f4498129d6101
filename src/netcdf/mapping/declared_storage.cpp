#include "netcdf/mapping/declared_storage.h"

#include "netcdf/mapping/filter_ids.h"
#include "netcdf/mapping/types.h"
#include "tree/attributes.h"

namespace zarr::core::netcdf {
namespace {

constexpr std::pair<FileFormat, const char*> format_names[] = {
    {FileFormat::classic, "classic"},
    {FileFormat::offset64, "64-bit offset"},
    {FileFormat::cdf5, "cdf5"},
    {FileFormat::netcdf4_classic, "netCDF-4 classic model"}};

bool is_hdf5(FileFormat format) {
  return format == FileFormat::netcdf4 || format == FileFormat::netcdf4_classic;
}

// For the formats with the classic data model.
bool can_hold(FileFormat format, const Header& header) {
  const auto has_type = [&](Type type) {
    const bool is_newer = type >= Type::int64 && type <= Type::uint64;
    return type != Type::string && (!is_newer || format == FileFormat::cdf5);
  };
  const auto has_attributes = [&](const Node& node) {
    return std::all_of(node.attribute_types.begin(), node.attribute_types.end(),
                       [&](const auto& one) { return has_type(one.second); });
  };
  const auto has_variable = [&](const Variable& variable) {
    for (size_t axis = 1; axis < variable.dimensions.size() && !is_hdf5(format); ++axis) {
      if (header.dimensions[variable.dimensions[axis]].unlimited) return false;
    }
    return has_type(variable.type.code) && has_attributes(variable);
  };
  return header.groups.size() == 1 && header.enumerations.empty() && has_attributes(header.groups[0]) &&
         std::count_if(header.dimensions.begin(), header.dimensions.end(),
                       [](const Dimension& one) { return one.unlimited; }) <= 1 &&
         std::all_of(header.variables.begin(), header.variables.end(), has_variable);
}

// Nothing unless it is a list of such numbers.
template <class Integer>
std::optional<std::vector<Integer>> integers_in(const Json& list) {
  if (!list.is_list()) return std::nullopt;
  std::vector<Integer> integers;
  for (const Json& item : list.list()) {
    const auto integer = item.is_number() ? parse_number<Integer>(item.number_text()) : std::nullopt;
    if (!integer) return std::nullopt;
    integers.push_back(*integer);
  }
  return integers;
}

std::vector<Filter> recorded_filters(const Json& record) {
  std::vector<Filter> filters;
  for (const Json& item : items_of(record)) {
    const auto numbers = integers_in<unsigned>(item);
    if (!numbers || numbers->empty()) continue;
    if (numbers->front() != deflate_filter || numbers->size() == 2)
      filters.push_back({numbers->front(), {numbers->begin() + 1, numbers->end()}});
  }
  return filters;
}

// Only those that every libnetcdf has, so that a program can give them to a file of its own.
std::vector<Filter> filters_like(const std::vector<CodecSpec>& codecs) {
  bool has_checksum = false;
  bool shuffles = false;
  int64_t level = 0;
  for (const CodecSpec& codec : codecs) {
    const std::string_view id = id_of_name(codec.name);
    const Json& settings = codec.configuration;
    const bool is_blosc = id == "blosc" && settings.get("cname") == "zlib";
    has_checksum = has_checksum || id == "fletcher32";
    shuffles = shuffles || id == "shuffle" ||
               (is_blosc && settings.get("shuffle") != 0 && settings.get("shuffle") != "noshuffle");
    if (is_blosc || id == "gzip" || id == "zlib")
      level =
          unless_refused([&] { return settings.at(is_blosc ? "clevel" : "level").integer(); }).value_or(1);
  }
  constexpr unsigned usual_level = 6;  // which zlib takes for -1
  std::vector<Filter> filters;
  if (has_checksum) filters.push_back({checksum_filter, {}});
  if (shuffles && level != 0) filters.push_back({shuffle_filter, {}});
  if (level != 0)
    filters.push_back(
        {deflate_filter, {level < 0 ? usual_level : static_cast<unsigned>(std::min<int64_t>(level, 9))}});
  return filters;
}

// The record may be older than a copy that gave the variable other dimensions.
std::optional<Shape> recorded_chunks(const Header& header, const ArrayMetadata& array, const Json& entry,
                                     const Variable& variable) {
  const auto chunks = integers_in<int64_t>(entry.get("chunks"));
  if (!chunks) return std::nullopt;
  const auto is_unlimited = [&](size_t dimension) { return header.dimensions[dimension].unlimited; };
  const bool suits = chunks->empty()
                         ? std::none_of(variable.dimensions.begin(), variable.dimensions.end(), is_unlimited)
                         : (chunks->size() == array.rank() || chunks->size() == variable.dimensions.size()) &&
                               *std::min_element(chunks->begin(), chunks->end()) > 0;
  return suits ? std::optional(Shape(chunks->begin(), chunks->end())) : std::nullopt;
}

}  // namespace

Json format_entry(FileFormat format) {
  for (const auto& [known, name] : format_names) {
    if (known == format) return name;
  }
  return {};
}

Json storage_entry(FileFormat format, const Variable& variable) {
  Json entry;
  if (!is_hdf5(format)) return entry;
  if (!variable.dimensions.empty()) entry.set("chunks", Json::list_of(variable.chunks));
  if (variable.is_compact) entry.set("compact", true);
  Json::List filters;
  for (const Filter& filter : variable.filters) {
    Json::List numbers{Json(filter.id)};
    // HDF5 adds the shuffle's parameter by itself.
    if (filter.id != shuffle_filter)
      numbers.insert(numbers.end(), filter.parameters.begin(), filter.parameters.end());
    filters.emplace_back(std::move(numbers));
  }
  if (!filters.empty()) entry.set("filters", std::move(filters));
  if (variable.endianness == NC_ENDIAN_BIG) entry.set("endian", "big");
  if (!variable.is_prefilled) entry.set("fill", false);
  return entry;
}

FileFormat recorded_format(const Json& entry, const Header& header) {
  for (const auto& [format, name] : format_names) {
    if (entry == name && can_hold(format, header)) return format;
  }
  return FileFormat::netcdf4;
}

void restore_storage(const Header& header, const ArrayMetadata& array, const Json& entry,
                     Variable& variable) {
  variable.chunks.clear();
  if (!is_hdf5(header.format)) {
    variable.is_prefilled = true;  // These formats do not keep the fill mode.
    return;
  }
  if (entry.get("fill") == false) variable.is_prefilled = false;
  if (is_number(variable.type) && !variable.enumeration)
    variable.endianness = entry.get("endian") == "big" ? NC_ENDIAN_BIG : NC_ENDIAN_LITTLE;

  if (auto declared = recorded_chunks(header, array, entry, variable)) {
    variable.chunks = std::move(*declared);
    variable.filters = recorded_filters(entry.get("filters"));
  } else {
    for (const ChunkEdges& edges : array.edges) variable.chunks.push_back(edges[0].length);
    if (!variable.type.is_variable()) variable.filters = filters_like(array.codecs);
  }
  if (variable.chunks.empty()) {
    variable.filters.clear();
    variable.is_compact = entry.get("compact") == true;
    return;
  }
  // An axis that the array lacks is in one chunk.
  variable.chunks.resize(variable.dimensions.size(), INT64_MAX);
  for (size_t axis = 0; axis < variable.chunks.size(); ++axis) {
    const Dimension& dimension = header.dimensions[variable.dimensions[axis]];
    if (!dimension.unlimited || variable.chunks[axis] == INT64_MAX)
      variable.chunks[axis] = std::min(variable.chunks[axis], std::max<int64_t>(dimension.length, 1));
  }
  for (Filter& filter : variable.filters) {
    if (filter.id == shuffle_filter) filter.parameters = {static_cast<unsigned>(variable.type.size)};
  }
}

}  // namespace zarr::core::netcdf
