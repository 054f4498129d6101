#include "metadata/v2.h"

#include <algorithm>

#include "base/key.h"
#include "metadata/element_json.h"
#include "metadata/type_names.h"

namespace zarr::core {
namespace {

const Json& netcdf_description(const Json& document, const Json& attributes) {
  for (const char* key : {"_NCZARR_ARRAY", "_nczarr_array"}) {
    if (const Json* found = document.find(key)) return *found;
  }
  return attributes.get("_nczarr_array");
}

CodecSpec parse_codec(const Json& json) {
  if (json.is_string()) return {name_of_id(json.string())};
  CodecSpec spec{name_of_id(json.at("id").string()), json};
  spec.configuration.erase("id");
  return spec;
}

std::vector<CodecSpec> parse_filters_and_compressor(const Json& document) {
  std::vector<CodecSpec> codecs;
  for (const char* field : {"filters", "compressor"}) {
    const Json& value = document.get(field);
    in_context(field, [&] {
      for (const Json& codec : value.is_list() ? value.list() : Json::List{value}) {
        // n5-zarr has called no compression "raw".
        const bool is_none = codec.is_null() || codec == Json::Object() || codec.get("type") == "raw" ||
                             codec.get("id") == "raw";
        if (!is_none) codecs.push_back(parse_codec(codec));
      }
    });
  }
  return codecs;
}

// The type of an object array is told by its first codec, which also stands in for `bytes`.
void parse_type_and_codecs(const Json& document, ArrayMetadata& metadata) {
  auto& codecs = metadata.codecs = parse_filters_and_compressor(document);
  const std::string first = codecs.empty() ? "" : codecs[0].name;
  if (first == "vlen-utf8" || first == "vlen-bytes") {
    metadata.type = first == "vlen-utf8" ? Type::string : Type::bytes;
    return;
  }
  const DataType& type = metadata.type = parse_field(document, "dtype", parse_v2_type);

  if (type.is_variable() || std::any_of(codecs.begin(), codecs.end(), follows_v2_filters)) return;
  codecs.insert(codecs.begin(), {"bytes"});
  if (type.big_endian) codecs[0].configuration.set("endian", "big");
}

std::vector<std::string> parse_dimension_names(const Json& attributes, const Json& netcdf, size_t rank) {
  if (const Json& bare = attributes.get(v2_dimensions_attribute); bare.is_string() && rank == 1)
    return {bare.string()};
  for (const Json* list : {&attributes.get(v2_dimensions_attribute), &netcdf.get("dimrefs"),
                           &netcdf.get("dimension_references")}) {
    if (!list->is_list() || list->list().size() != rank) continue;
    const bool are_paths = list != &attributes.get(v2_dimensions_attribute);
    std::vector<std::string> names;
    for (const Json& name : list->list())
      names.emplace_back(!name.is_string() ? "" : are_paths ? name_of(name.string()) : name.string());
    return names;
  }
  return {};
}

Json print_codec(const CodecSpec& codec, const V2Form& form) {
  Json json = Json::Object{{"id", id_of_name(codec.name)}};
  json.merge(codec.configuration);
  if (form.respell != nullptr) form.respell(json);
  return json;
}

[[noreturn]] void needs_format_3(std::string_view what) {
  throw Error(Kind::invalid_argument, what, " needs format 3");
}

// The order "F" for a transpose that reverses the axes, and "C" for one that keeps them.
std::string order_of(const CodecSpec& transpose, size_t rank) {
  const Json& order = transpose.configuration.at("order");
  if (order.is_string()) return order.string();
  const Shape axes = parse_shape(order);
  if (std::is_sorted(axes.begin(), axes.end()) || rank < 2) return "C";
  if (std::is_sorted(axes.rbegin(), axes.rend())) return "F";
  needs_format_3("a transpose other than Fortran order");
}

}  // namespace

bool follows_v2_filters(const CodecSpec& codec) {
  return id_of_name(codec.name) == "zfpy" || id_of_name(codec.name) == "json2";
}

ArrayMetadata parse_v2_array(const Json& document, const Json& attributes) {
  const Json& netcdf = netcdf_description(document, attributes);
  ArrayMetadata metadata;
  metadata.format = 2;
  metadata.shape = parse_field(document, "shape", parse_shape);
  parse_field(document, "chunks", [&](const Json& json) {
    const Json::List chunks = loose_lengths(json);
    if (metadata.shape.empty() && chunks == Json::List{1}) return;
    require_rank(chunks.size(), metadata.rank());
    for (size_t i = 0; i < metadata.rank(); ++i)
      metadata.edges.push_back(parse_regular_edges(chunks[i], metadata.shape[i]));
  });
  parse_type_and_codecs(document, metadata);

  const Json& order = document.get("order");
  if (!order.is_null() && order != "C" && order != "F")
    throw Error(Kind::corrupt, R"(order: expected "C" or "F" but found )", order.brief());
  if (order == "F")
    metadata.codecs.insert(metadata.codecs.begin(), {"transpose", Json::Object{{"order", "F"}}});

  const Json& separator = document.get("dimension_separator");
  metadata.keys = {.prefixed = false,
                   .separator = parse_separator(separator, '.'),
                   .declared = !separator.is_null() || metadata.rank() < 2};
  if (const Json& fill = document.get("fill_value"); !fill.is_null()) {
    try {
      metadata.fill = parse_element(fill, metadata.type);
    } catch (const Error& error) {
      metadata.fill_fault = concat("fill_value: ", error.what());
    }
  }
  metadata.dimension_names = parse_dimension_names(attributes, netcdf, metadata.rank());
  return may_be_netcdf_chars(metadata) && !netcdf.is_null() ? as_netcdf_chars(metadata) : metadata;
}

bool may_be_netcdf_chars(const ArrayMetadata& metadata) {
  return metadata.format == 2 && metadata.type == DataType(Type::fixed_utf32, 4);
}

ArrayMetadata as_netcdf_chars(ArrayMetadata metadata) {
  metadata.type = {Type::fixed_bytes, 1};
  if (metadata.fill) metadata.fill->resize(1);
  return metadata;
}

ArrayMetadata as_netcdf_variable(ArrayMetadata metadata, const Json& document, const Json& attributes) {
  if (metadata.format != 2 || metadata.shape != Shape{1} || metadata.edges[0][0].length != 1) return metadata;
  if (attributes.get(v2_dimensions_attribute) == Json::List() || metadata.dimension_names[0] == "_scalar_" ||
      netcdf_description(document, attributes).get("storage") == "scalar") {
    metadata.shape.clear();
    metadata.edges.clear();
    metadata.dimension_names.clear();
  }
  return metadata;
}

Json print_v2_chunks(const ArrayMetadata& metadata) {
  Json::List chunks;
  for (const ChunkEdges& edges : metadata.edges) {
    if (edges.size() > 1) needs_format_3("a grid with chunks of different lengths");
    chunks.emplace_back(edges[0].length);
  }
  return chunks;
}

void print_v2_array(const ArrayMetadata& metadata, Json& document, FindV2Form* find_form) {
  if (metadata.keys.prefixed) needs_format_3(R"(a chunk key that starts with "c")");
  DataType type = metadata.type;
  std::string order = "C";
  Json::List filters;
  Json compressor;
  for (const CodecSpec& codec : metadata.codecs) {
    const V2Form form = find_form(codec.name);
    if (form.place == V2Place::nowhere) needs_format_3(codec.name);
    if (codec.name == "transpose") {
      if (&codec != metadata.codecs.data()) needs_format_3("a transpose after another codec");
      order = order_of(codec, metadata.rank());
    } else if (codec.name == "bytes") {
      if (codec.configuration.get("endian") == "big") type = type.with_byte_order(true);
    } else if (&codec == &metadata.codecs.back() && form.place == V2Place::compressor) {
      compressor = print_codec(codec, form);
    } else {
      filters.push_back(print_codec(codec, form));
    }
  }
  if (type.code == Type::bfloat16 && type.big_endian) needs_format_3("big-endian bfloat16");
  if (type.small != nullptr && type.is_complex()) needs_format_3(type.name());
  document.set("zarr_format", 2);
  document.set("shape", Json::list_of(metadata.shape));
  document.set("chunks", print_v2_chunks(metadata));
  document.set("dtype", print_v2_type(type));
  document.set("fill_value", metadata.fill ? print_element(*metadata.fill, type, 2) : Json());
  document.set("order", order);
  document.set("filters", filters.empty() ? Json() : filters);
  document.set("compressor", compressor);
  document.set("dimension_separator", std::string(1, metadata.keys.separator));
}

}  // namespace zarr::core
