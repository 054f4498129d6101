#include "netcdf/documents.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "base/base64.h"
#include "cli/escape.h"
#include "cli/formats/real_text.h"
#include "netcdf/box.h"
#include "netcdf/records.h"

namespace zarrctl::netcdf {
namespace {

std::string json_member(std::string_view name, const std::string& json) {
  return json_string(name) + ':' + json;
}
std::string json_object(const Words& members) { return '{' + join(members, ",") + '}'; }
std::string json_list(const Words& items) { return '[' + join(items, ",") + ']'; }

// A float32 is widened exactly, so that it still equals the elements that hold it.
std::string json_number(zarr_dtype type, Number number) {
  if (!is_real(type))
    return number < 0 ? std::to_string(static_cast<int64_t>(number))
                      : std::to_string(static_cast<uint64_t>(number));
  if (std::isfinite(number)) return real_text(static_cast<double>(number));
  return std::isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity";
}

Words json_items(const Attribute& attribute) {
  Words items;
  for (const std::string& text : attribute.texts) items.push_back(json_string(text));
  for (const Number number : attribute.numbers) items.push_back(json_number(attribute.type, number));
  return items;
}

std::string json_value(const Attribute& attribute) {
  const Words items = json_items(attribute);
  return items.size() == 1 ? items[0] : json_list(items);
}

void add_attribute_types(const Node& node, const std::string& owner, Words& types) {
  for (const Attribute& attribute : node.attributes) {
    if (attribute.type == ZARR_STRING || attribute.type == ZARR_INT32 || attribute.type == ZARR_FLOAT64 ||
        attribute.name == "_FillValue")
      continue;
    types.push_back(json_member(owner + '/' + attribute.name, json_string(from_zarr(attribute.type)->name)));
  }
}

std::string json_enumeration(const Enumeration& enumeration) {
  return json_object(
      {json_member("name", json_string(enumeration.name)),
       json_member("labels", json_list(json_items({"", ZARR_STRING, enumeration.labels}))),
       json_member("values", json_list(json_items({"", ZARR_INT64, {}, enumeration.values})))});
}

void add_dimension_records(const Header& header, size_t group, Words& attributes) {
  Words recorded;
  Words unlimited;
  bool one_grows = false;
  for (size_t i = 0; i < header.dimensions.size(); ++i) {
    const Dimension& dimension = header.dimensions[i];
    if (dimension.group != group) continue;
    const bool is_shown =
        std::any_of(header.variables.begin(), header.variables.end(), [&](const Variable& one) {
          return one.group == group && std::count(one.dimensions.begin(), one.dimensions.end(), i) > 0;
        });
    if (dimension.unlimited && !std::exchange(one_grows, true)) {
      recorded.push_back(json_member(dimension.name, R"({"grows":true})"));
    } else if (dimension.unlimited) {
      unlimited.push_back(json_string(dimension.name));
    } else if (!is_shown) {
      recorded.push_back(
          json_member(dimension.name, R"({"length":)" + std::to_string(dimension.length) + '}'));
    }
  }
  if (!recorded.empty()) attributes.push_back(json_member(dimensions_record, json_object(recorded)));
  if (!unlimited.empty()) attributes.push_back(json_member(unlimited_record, json_list(unlimited)));
}

std::string json_data_type(const Variable& variable) {
  if (holds_booleans(variable)) return R"("bool")";
  if (const SharedType* number = from_zarr(variable.type)) return json_string(number->name);
  if (variable.type == ZARR_FIXED_BYTES)
    return R"({"name":"null_terminated_bytes","configuration":{"length_bytes":1}})";
  return variable.type == ZARR_STRING      ? R"("string")"
         : variable.type == ZARR_COMPLEX64 ? R"("complex64")"
                                           : R"("complex128")";
}

std::string plain_fill_value(const Variable& variable) {
  if (holds_booleans(variable)) return "false";
  if (is_integer(variable.type)) return "0";
  if (is_real(variable.type)) return R"("NaN")";
  return variable.type == ZARR_STRING || variable.type == ZARR_FIXED_BYTES ? R"("")" : R"(["NaN","NaN"])";
}

// Classic files may have a _FillValue of another type than the variable's.
std::optional<Number> as_element(const Attribute& attribute, zarr_dtype type) {
  if (attribute.numbers.size() != 1 || from_zarr(type) == nullptr) return std::nullopt;
  const Number number = attribute.numbers[0];
  return with_number_type(type, [&](auto zero) -> std::optional<Number> {
    using Limits = std::numeric_limits<decltype(zero)>;
    if (Limits::is_integer &&
        !(number >= Limits::lowest() && number <= Limits::max() && number == std::floor(number)))
      return std::nullopt;
    return static_cast<decltype(zero)>(number);
  });
}

// Returns the fill value, and adds the attribute by which xarray masks it.
std::string translate_fill_value(Variable& variable, Words& attributes) {
  const Attribute* given = variable.find("_FillValue");
  if (given == nullptr) return plain_fill_value(variable);
  if (const auto element = as_element(*given, variable.type)) {
    std::string number = json_number(variable.type, *element);
    if (!is_real(variable.type)) {
      attributes.push_back(json_member("_FillValue", number));
      return number;
    }
    const auto bits = std::bit_cast<uint64_t>(static_cast<double>(*element));
    std::string bytes;
    for (int shift = 0; shift < 64; shift += 8) bytes += static_cast<char>(bits >> shift);
    attributes.push_back(json_member("_FillValue", json_string(core::to_base64(bytes))));
    return std::isfinite(*element) ? number : json_string(number);
  }
  // xarray cannot open strings with a _FillValue in format 3, but masks them by missing_value.
  if (variable.type == ZARR_STRING && given->texts.size() == 1 && variable.find("missing_value") == nullptr) {
    attributes.push_back(json_member("missing_value", json_value(*given)));
    return json_value(*given);
  }
  if (variable.type != ZARR_FIXED_BYTES || !variable.text("_FillValue").empty())
    variable.notes.push_back("its _FillValue " + json_value(*given) +
                             " is left out, since Zarr has none such for its type");
  return plain_fill_value(variable);
}

// Multiplies the chunks, along the last axes first, up to a few MiB.
void grow_chunks(Shape& chunks, const Shape& shape, int64_t element_bytes) {
  constexpr int64_t wanted_bytes = 4 << 20;
  for (size_t axis = chunks.size(); axis-- > 0;) {
    const int64_t factor = std::max<int64_t>(wanted_bytes / element_bytes / element_count(chunks), 1);
    if (shape[axis] == 0) continue;
    const int64_t own = grid_of(shape, chunks)[axis];
    const int64_t pieces = (own + factor - 1) / factor;  // of even length, so that the last is not a sliver
    chunks[axis] = std::min(shape[axis], chunks[axis] * ((own + pieces - 1) / pieces));
    if (pieces > 1) return;
  }
}

}  // namespace

std::string group_document(const Header& header, size_t group) {
  Words attributes;
  Words types;
  Words enumerations;
  Words digits;
  for (const Attribute& attribute : header.groups[group].attributes) {
    if (!attribute.name.starts_with("_nc_"))
      attributes.push_back(json_member(attribute.name, json_value(attribute)));
  }
  add_attribute_types(header.groups[group], "", types);
  for (const Variable& variable : header.variables) {
    if (variable.group != group) continue;
    add_attribute_types(variable, variable.name(), types);
    if (const Attribute* found = variable.find(digits_attribute))
      digits.push_back(json_member(variable.name(), json_value(*found)));
    if (!variable.enumeration.name.empty())
      enumerations.push_back(json_member(variable.name(), json_enumeration(variable.enumeration)));
  }
  add_dimension_records(header, group, attributes);
  if (!types.empty()) attributes.push_back(json_member(attribute_types_record, json_object(types)));
  if (!digits.empty()) attributes.push_back(json_member(digits_record, json_object(digits)));
  if (!enumerations.empty())
    attributes.push_back(json_member(enumerations_record, json_object(enumerations)));
  return R"({"zarr_format":3,"node_type":"group","attributes":)" + json_object(attributes) + '}';
}

std::string array_document(const Header& header, Variable& variable, const Shape& chunks) {
  Words attributes;
  for (const Attribute& attribute : variable.attributes) {
    const std::string& name = attribute.name;
    if (name == "_FillValue" || name == "_ARRAY_DIMENSIONS" || name == digits_attribute ||
        (name == "dtype" && holds_booleans(variable)))
      continue;
    attributes.push_back(json_member(name, json_value(attribute)));
  }
  const std::string fill_value = translate_fill_value(variable, attributes);
  Words dimensions;
  for (const size_t dimension : variable.dimensions)
    dimensions.push_back(json_string(header.dimensions[dimension].name));
  return json_object(
      {R"("zarr_format":3,"node_type":"array","chunk_key_encoding":{"name":"default"})",
       json_member("shape", core::Json::list_of(header.shape_of(variable)).compact()),
       json_member("data_type", json_data_type(variable)),
       json_member("chunk_grid", R"({"name":"regular","configuration":{"chunk_shape":)" +
                                     core::Json::list_of(chunks).compact() + "}}"),
       json_member("fill_value", fill_value),
       json_member("codecs", variable.type == ZARR_STRING
                                 ? R"([{"name":"vlen-utf8"}])"
                                 : R"([{"name":"bytes","configuration":{"endian":"little"}}])"),
       json_member("dimension_names", json_list(dimensions)),
       json_member("attributes", json_object(attributes))});
}

Shape default_chunks(const Header& header, const Variable& variable, std::optional<size_t> joined_axis) {
  constexpr int64_t usual_string_bytes = 128;  // with all that holds one in memory
  const int64_t width =
      variable.type == ZARR_STRING ? usual_string_bytes : static_cast<int64_t>(variable.element_bytes());
  const Shape shape = header.shape_of(variable);
  Shape chunks = variable.chunks;
  chunks.resize(shape.size(), 1);
  bool is_one_record = false;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    chunks[axis] = std::clamp<int64_t>(chunks[axis], 1, shape[axis] == 0 ? INT32_MAX : shape[axis]);
    const bool has_records = header.dimensions[variable.dimensions[axis]].unlimited || axis == joined_axis;
    is_one_record = is_one_record || (has_records && chunks[axis] == 1);
  }
  const bool are_small = element_count(chunks) < (64 << 10) / width;
  if (variable.chunks.empty() ||
      (are_small && (is_one_record || element_count(grid_of(shape, chunks)) > 100)))
    grow_chunks(chunks, shape, width);
  return chunks;
}

bool holds_booleans(const Variable& variable) {
  return variable.type == ZARR_INT8 && variable.text("dtype") == "bool" &&
         variable.find("_FillValue") == nullptr;
}

}  // namespace zarrctl::netcdf
