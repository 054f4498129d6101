#include "metadata/element_json.h"

#include "base/base64.h"
#include "base/elements/converter.h"
#include "base/elements/small_type.h"
#include "base/hex.h"
#include "metadata/codec_spec.h"
#include "metadata/fixed_text.h"

namespace zarr::core {
namespace {

constexpr int64_t not_a_time = INT64_MIN;

template <class T>
std::string bytes_of(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

[[noreturn]] void misfit(const Json& json, const DataType& type) {
  throw Error(Kind::corrupt, json.brief(), " is not a value of the type ", type.name());
}

std::string swapped(std::string element, const DataType& type) {
  if (const auto swapper = make_byte_swapper(type)) {
    const std::string before = element;
    swapper->convert(as_bytes(before).data(), reinterpret_cast<Byte*>(element.data()), 1);
  }
  return element;
}

// As in NumPy, what is too large becomes infinite.
std::string real_element(double value, const DataType& type) {
  return visit_number(type.code, [&](auto element) {
    cast_number(value, element);
    return bytes_of(element);
  });
}

std::string parse_real(const Json& json, const DataType& type) {
  if (!json.is_string()) return real_element(json == true ? 1 : json.real(), type);
  std::string_view text = json.string();
  // In format 2, TensorStore gives the code of a float4 in base64.
  if (const auto code = type.small != nullptr && text.ends_with("==") ? from_base64(text) : std::nullopt;
      code && code->size() == 1)
    return real_element(type.small->value_of(as_bytes(*code)[0]), type);
  if (text.starts_with("0x")) {
    const auto bits = parse_number<uint64_t>(text.substr(2), 16);
    if (!bits || text.size() != 2 + 2 * (type.small != nullptr ? type.small->code_bytes() : type.size))
      misfit(json, type);
    if (type.small != nullptr) return real_element(type.small->value_of(static_cast<unsigned>(*bits)), type);
    return bytes_of(*bits).substr(0, type.size);
  }
  if (text.starts_with('+')) text.remove_prefix(1);
  const auto value = parse_number<double>(text);
  if (!value) misfit(json, type);
  return real_element(*value, type);
}

std::string parse_integer(const Json& json, const DataType& type) {
  if (type.is_time() && json.is_string() && lower_case(json.string()) == "nat") return bytes_of(not_a_time);
  const Json number = json.is_bool() ? Json(json.boolean() ? 1 : 0) : loose_number(json);
  if (!number.is_number()) misfit(json, type);
  return visit_numeric(type.code, [&](auto element) {
    if (number.real() != std::trunc(number.real()) || !cast_json_number(number, element)) misfit(json, type);
    return bytes_of(element);
  });
}

std::string parse_numeric(const Json& json, const DataType& type) {
  if (!type.is_complex()) return type.is_real() ? parse_real(json, type) : parse_integer(json, type);
  const DataType part = type.component();
  return json.is_list() && json.list().size() == 2
             ? parse_real(json.list()[0], part) + parse_real(json.list()[1], part)
             : parse_real(json, part) + zero_element(part);
}

std::string parse_binary(const Json& json, const DataType& type) {
  std::string bytes;
  if (json.is_list()) {
    for (const Json& byte : json.list()) bytes += parse_integer(byte, Type::uint8);
  } else {
    // netCDF and early zarr-python wrote byte strings as they are.
    const auto decoded = from_base64(json.string());
    if (!decoded && !type.is_text()) misfit(json, type);
    bytes = decoded.value_or(json.string());
  }
  if (type.is_variable()) return bytes;
  if (bytes.size() > type.size) misfit(json, type);
  bytes.resize(type.size);
  return swapped(bytes, type);
}

std::string parse_text(const Json& json, const DataType& type) {
  // xarray has given string arrays the fill value NaN.
  std::string text = json.is_string() ? json.string() : "";
  if (type.is_variable()) return text;
  std::string element(type.size, '\0');
  try {
    pack_fixed_text(text, type, reinterpret_cast<Byte*>(element.data()));
  } catch (const Error&) {
    misfit(json, type);
  }
  return element;
}

Json print_real(std::string_view element, const DataType& type, int format) {
  const double value = visit_number(
      type.code, [&](auto zero) { return static_cast<double>(widen(load<decltype(zero)>(element.data()))); });
  if (std::isfinite(value)) return value;
  if (std::isinf(value) || format == 2 || element == missing_element(type)) return Json(value).number_text();
  return concat("0x", to_hex(std::string(element.rbegin(), element.rend())));
}

}  // namespace

std::string zero_element(const DataType& type) {
  return std::string(type.is_variable() ? 0 : type.size, '\0');
}

std::optional<std::string> missing_element(const DataType& type) {
  if (type.is_time()) return bytes_of(not_a_time);
  if (!type.component().is_real()) return std::nullopt;
  if (type.small != nullptr && type.small->specials == SmallType::Specials::none) return std::nullopt;
  const std::string nan = real_element(std::numeric_limits<double>::quiet_NaN(), type.component());
  return type.is_complex() ? nan + nan : nan;
}

std::string parse_element(const Json& json, const DataType& type) {
  if (json.is_null() || json == 0 || json == false) return zero_element(type);
  const size_t list_size = json.is_list() ? json.list().size() : 0;
  const bool wraps = list_size == 1 && (type.is_numeric() || json.list()[0].is_string());
  if (wraps) return parse_element(json.list()[0], type);  // as netCDF 4.8 wrote it
  if (type.small != nullptr) {
    const auto element =
        unless_refused([&] { return nearest_small_element(parse_numeric(json, type), type); });
    if (!element) misfit(json, type);
    return *element;
  }
  if (type.is_numeric()) return parse_numeric(json, type);
  if (type.code == Type::string || type.code == Type::fixed_utf32) return parse_text(json, type);
  if (type.code != Type::structured || !json.is_object()) return parse_binary(json, type);
  std::string element;
  for (const Field& field : type.fields) {
    const std::string value = parse_element(json.get(field.name), field.type.with_byte_order(false));
    for (int64_t i = element_count(field.shape); i > 0; --i) element += value;
  }
  return element;
}

Json print_element(std::string_view element, const DataType& type, int format) {
  if (type.code == Type::boolean) return element[0] != 0;
  if (type.is_real()) return print_real(element, type, format);
  if (type.is_complex()) {
    const DataType part = type.component();
    return Json::List{print_real(element.substr(0, part.size), part, format),
                      print_real(element.substr(part.size), part, format)};
  }
  if (type.is_numeric()) {
    return visit_number(type.code, [&](auto zero) {
      return Json::Number{number_text(load<decltype(zero)>(element.data()))};
    });
  }
  if (type.code == Type::string) return element;
  if (type.code == Type::fixed_utf32 || type.code == Type::fixed_bytes) {
    std::string text;
    unpack_fixed_text(as_bytes(element).data(), type, text);
    if (type.code == Type::fixed_utf32) return text;
    return to_base64(format == 2 ? element : text);  // TensorStore wants the full width
  }
  if (type.code != Type::structured || format == 2) return to_base64(swapped(std::string(element), type));
  Json fields;
  for (const Field& field : type.fields) {
    fields.set(field.name, print_element(element.substr(0, field.size()), field.type, format));
    element.remove_prefix(field.size());
  }
  return fields;
}

}  // namespace zarr::core
