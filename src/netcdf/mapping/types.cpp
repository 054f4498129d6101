#include "netcdf/mapping/types.h"

#include "base/unicode.h"
#include "metadata/element_json.h"
#include "tree/attributes.h"

namespace zarr::core::netcdf {
namespace {

constexpr std::pair<nc_type, Type> shared_types[] = {
    {NC_BYTE, Type::int8},      {NC_SHORT, Type::int16},      {NC_INT, Type::int32},
    {NC_INT64, Type::int64},    {NC_UBYTE, Type::uint8},      {NC_USHORT, Type::uint16},
    {NC_UINT, Type::uint32},    {NC_UINT64, Type::uint64},    {NC_FLOAT, Type::float32},
    {NC_DOUBLE, Type::float64}, {NC_CHAR, Type::fixed_bytes}, {NC_STRING, Type::string}};

}  // namespace

std::optional<DataType> zarr_type(nc_type type) {
  for (const auto& [in_netcdf, in_zarr] : shared_types) {
    if (in_netcdf == type) return type == NC_CHAR ? DataType(in_zarr, 1) : DataType(in_zarr);
  }
  return std::nullopt;
}

std::optional<nc_type> netcdf_type(Type type) {
  for (const auto& [in_netcdf, in_zarr] : shared_types) {
    if (in_zarr == type) return in_netcdf;
  }
  return std::nullopt;
}

std::string as_utf8(std::string_view text) {
  if (is_utf8(text)) return std::string(text);
  std::string result;
  while (!text.empty()) {
    std::string_view rest = text;
    const auto code = take_code_point(rest);
    const bool is_valid = code && !is_surrogate(*code);
    append_utf8(result, is_valid ? *code : static_cast<unsigned char>(text[0]));
    text = is_valid ? rest : text.substr(1);
  }
  return result;
}

Json attribute_value(Type type, Bytes elements) {
  Json::List items;
  for (size_t at = 0; at < elements.size(); at += implied_size(type))
    items.push_back(attribute_number(type, &elements[at]));
  return items.size() == 1 ? items[0] : Json(items);
}

std::optional<std::string> attribute_elements(const Json& value, Type type) {
  return unless_refused([&] {
    std::string elements;
    for (const Json& item : items_of(value)) {
      Byte element[sizeof(double)];
      read_attribute_number(item, type, element);
      elements += as_text({element, implied_size(type)});
    }
    return elements;
  });
}

std::optional<std::string> as_element(const Json& value, const DataType& type) {
  if (!value.is_number() || !is_number(type)) return std::nullopt;
  return unless_refused([&] { return parse_element(value, type); });
}

}  // namespace zarr::core::netcdf
