// Turns the bytes of one element into text.
#include "cli/formats/element_text.h"

#include "base/base64.h"
#include "base/elements/numeric.h"
#include "cli/escape.h"
#include "cli/formats/real_text.h"
#include "cli/formats/time_text.h"
#include "metadata/fixed_text.h"

namespace zarrctl {

namespace {

// Removes one value from the front of the bytes of a struct or a complex number.
std::string_view take_value(const DataType& type, std::string_view& rest) {
  const std::string_view value = rest.substr(0, type.size);
  rest.remove_prefix(type.size);
  return value;
}

// These two take a field's values from `rest`, and nest them by the field's shape.
std::string readable_field(const DataType& type, ShapeView shape, std::string_view& rest) {
  if (shape.empty()) return readable_element(type, take_value(type, rest));
  Words items(shape[0]);
  for (std::string& item : items) item = readable_field(type, shape.subspan(1), rest);
  return '[' + join(items, ", ") + ']';
}

Json json_field(const DataType& type, ShapeView shape, std::string_view& rest) {
  if (shape.empty()) return json_element(type, take_value(type, rest));
  Json::List items(shape[0]);
  for (Json& item : items) item = json_field(type, shape.subspan(1), rest);
  return items;
}

std::string complex_text(const DataType& part, std::string_view element) {
  const std::string real = bare_element(part, take_value(part, element));
  const std::string imaginary = bare_element(part, element);
  return concat('(', real, imaginary[0] == '-' ? "" : "+", imaginary, "j)");
}

std::string with_backslashes(std::string_view text, std::string_view before) {
  std::string result;
  for (const char byte : text) {
    if (before.find(byte) != std::string_view::npos) result += '\\';
    result += byte;
  }
  return result;
}

int64_t ticks_of(std::string_view element) { return load<int64_t>(element.data()); }

bool is_not_a_time(const DataType& type, std::string_view element) {
  return type.is_time() && ticks_of(element) == INT64_MIN;
}

}  // namespace

std::string bare_element(const DataType& type, std::string_view element) {
  if (type.code == Type::boolean) return element[0] != 0 ? "true" : "false";
  if (type.is_complex()) return complex_text(type.component(), element);
  if (is_not_a_time(type, element)) return "NaT";
  if (type.code == Type::datetime) return date_text(ticks_of(element), type);
  if (type.is_numeric()) {
    return visit_number(type.code, [&]<class Number>(Number) {
      if constexpr (std::is_integral_v<Number>) {
        return concat(load<Number>(element.data()));
      } else {
        return real_text(load<Number>(element.data()));
      }
    });
  }
  if (type.is_variable() || type.code == Type::raw) return std::string(element);
  std::string text;
  unpack_fixed_text(as_bytes(element).data(), type, text);
  return text;
}

std::string readable_element(const DataType& type, std::string_view element) {
  if (type.code == Type::structured) {
    Words members;
    for (const Field& field : type.fields)
      members.push_back(printable(field.name) + ": " + readable_field(field.type, field.shape, element));
    return '{' + join(members, ", ") + '}';
  }
  if (type.code == Type::timedelta && !is_not_a_time(type, element))
    return duration_text(ticks_of(element), type);
  std::string text = bare_element(type, element);
  if (is_unicode(type)) return '"' + printable(with_backslashes(text, "\"\\")) + '"';
  if (is_bytes(type)) return "b\"" + with_backslashes(printable_bytes(text), "\"") + '"';
  return text;
}

Json json_element(const DataType& type, std::string_view element) {
  if (type.code == Type::structured) {
    Json::Object members;
    for (const Field& field : type.fields)
      members.emplace_back(field.name, json_field(field.type, field.shape, element));
    return members;
  }
  if (type.is_complex()) return json_field(type.component(), Shape{2}, element);
  if (type.code == Type::boolean) return element[0] != 0;
  std::string text = bare_element(type, element);
  if (is_bytes(type)) return to_base64(text);
  if (is_unicode(type) || type.code == Type::datetime || is_not_a_time(type, element)) return text;
  // Zarr spells its fill values so.
  if (text == "nan") return "NaN";
  if (text == "inf") return "Infinity";
  if (text == "-inf") return "-Infinity";
  return Json::Number{std::move(text)};
}

void flatten_element(const DataType& type, std::string_view element,
                     FunctionRef<void(const DataType&, std::string_view)> visit) {
  if (type.code != Type::structured) visit(type, element);
  for (const Field& field : type.fields) {
    for (int64_t left = element_count(field.shape); left > 0; --left)
      flatten_element(field.type, take_value(field.type, element), visit);
  }
}

}  // namespace zarrctl
