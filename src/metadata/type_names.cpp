#include "metadata/type_names.h"

#include <algorithm>

#include "base/elements/small_type.h"
#include "metadata/array_metadata.h"

namespace zarr::core {
namespace {

constexpr int64_t max_element_bytes = INT32_MAX;

constexpr std::pair<std::string_view, Type> numpy_codes[] = {
    {"b1", Type::boolean},   {"i1", Type::int8},        {"i2", Type::int16},   {"i4", Type::int32},
    {"i8", Type::int64},     {"u1", Type::uint8},       {"u2", Type::uint16},  {"u4", Type::uint32},
    {"u8", Type::uint64},    {"f2", Type::float16},     {"f4", Type::float32}, {"f8", Type::float64},
    {"c8", Type::complex64}, {"c16", Type::complex128}, {"O", Type::string},   {"O", Type::bytes},
    {"?", Type::boolean},
};

constexpr std::pair<std::string_view, Type> v3_sized_names[] = {
    {"fixed_length_utf32", Type::fixed_utf32},
    {"null_terminated_bytes", Type::fixed_bytes},
    {"raw_bytes", Type::raw},
};

[[noreturn]] void unknown_type(std::string_view name) {
  throw Error(Kind::unsupported, "the data type ", quote(name), " is not supported");
}

DataType sized(Type code, int64_t count, int64_t unit) {
  if (count < 1 || count > max_element_bytes / unit)
    throw Error(Kind::corrupt, "an element cannot have the length ", count);
  return {code, static_cast<size_t>(count * unit)};
}

DataType time_type(Type code, std::string_view unit, int64_t scale) {
  constexpr std::string_view units[] = {"Y",  "M",  "W",  "D",  "h",  "m",  "s",
                                        "ms", "us", "ns", "ps", "fs", "as", "generic"};
  DataType type(code);
  type.unit = unit == "\xce\xbcs" || unit == "\xc2\xb5s" ? "us" : unit;
  type.unit_scale = scale;
  if (std::find(std::begin(units), std::end(units), type.unit) == std::end(units) || scale < 1 ||
      scale > INT32_MAX) {
    throw Error(Kind::corrupt, scale, ' ', quote(unit), " is not a unit of time");
  }
  return type;
}

// `brackets` is such as "[10ms]", or empty.
DataType numpy_time(Type code, std::string_view brackets) {
  if (brackets.empty()) return code;
  if (!brackets.starts_with('[') || !brackets.ends_with(']'))
    throw Error(Kind::corrupt, quote(brackets), " is not a unit of time");
  const size_t unit = brackets.find_first_not_of("0123456789", 1);
  const int64_t scale = unit == 1 ? 1 : parse_number<int64_t>(brackets.substr(1, unit - 1)).value_or(0);
  return time_type(code, brackets.substr(unit, brackets.size() - unit - 1), scale);
}

DataType numpy_type(std::string_view code) {
  if (const auto simple = simple_type_named(code)) return *simple;
  if (const auto small = small_type_named(code)) return *small;
  for (const auto& [text, type] : numpy_codes) {
    if (code == text) return type;
  }
  for (const std::string_view prefix : {"M8", "m8", "datetime64", "timedelta64"}) {
    if (code.starts_with(prefix))
      return numpy_time(prefix[0] == 'M' || prefix[0] == 'd' ? Type::datetime : Type::timedelta,
                        code.substr(prefix.size()));
  }
  if (const auto count = parse_number<int64_t>(code.substr(code.empty() ? 0 : 1))) {
    if (code[0] == 'S' || code[0] == 'a') return sized(Type::fixed_bytes, *count, 1);
    if (code[0] == 'U') return sized(Type::fixed_utf32, *count, 4);
    if (code[0] == 'V') return sized(Type::raw, *count, 1);
  }
  unknown_type(code);
}

DataType struct_of(std::vector<Field> fields) {
  int64_t bytes = 0;
  for (const Field& field : fields) {
    if (field.type.is_variable())
      throw Error(Kind::unsupported, "the field ", quote(field.name), " has no fixed size");
    if (field.type.small != nullptr)
      throw Error(Kind::unsupported, "the field ", quote(field.name), " cannot have the type ",
                  field.type.name());
    bytes = checked_add(bytes, static_cast<int64_t>(field.size()));
  }
  DataType type = sized(Type::structured, bytes, 1);
  type.fields = std::move(fields);
  return type;
}

}  // namespace

DataType parse_v2_type(const Json& json) {
  if (json.is_list()) {
    std::vector<Field> fields;
    for (const Json& field : json.list()) {
      const Json::List& parts = field.list();
      if (parts.size() != 2 && parts.size() != 3)
        throw Error(Kind::corrupt, "expected a name and a type but found ", field.brief());
      const Json& name =
          parts[0].is_list() && parts[0].list().size() == 2 ? parts[0].list()[1] : parts[0];  // after a title
      fields.push_back({name.string(), parse_v2_type(parts[1]), {}});
      if (parts.size() == 3)
        fields.back().shape = parse_shape(parts[2].is_list() ? parts[2] : Json::List{parts[2]});
    }
    return struct_of(std::move(fields));
  }
  std::string_view code = json.string();
  const bool big = code.starts_with('>');
  if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
  return numpy_type(code).with_byte_order(big);
}

Json print_v2_type(const DataType& type) {
  // TensorStore's spelling; NumPy has none.
  if (type.code == Type::bfloat16 || type.small != nullptr) return type.name();
  if (type.code == Type::structured) {
    Json::List fields;
    for (const Field& field : type.fields) {
      Json::List parts{field.name, print_v2_type(field.type)};
      if (!field.shape.empty()) parts.push_back(Json::list_of(field.shape));
      fields.emplace_back(std::move(parts));
    }
    return fields;
  }
  const char order = type.word_bytes() == 1 ? '|' : type.big_endian ? '>' : '<';
  for (const auto& [text, code] : numpy_codes) {
    if (code == type.code) return concat(order, text);
  }
  const std::string name = type.name();
  if (!type.is_time()) return concat(order, name);
  return concat(order, type.code == Type::datetime ? "M8" : "m8",
                name.substr(std::min(name.find('['), name.size())));
}

DataType parse_v3_type(const Json& json) {
  const CodecSpec spec = parse_extension(json);
  const std::string& name = spec.name;
  const Json& configuration = spec.configuration;
  if (const auto simple = simple_type_named(name)) return *simple;
  if (const auto small = small_type_named(name)) return *small;
  if (name == "variable_length_bytes") return Type::bytes;
  if (name == "variable_length_utf8") return Type::string;
  if (name == "complex_float32") return Type::complex64;
  if (name == "complex_float64") return Type::complex128;
  if (name == "numpy.datetime64" || name == "numpy.timedelta64") {
    const Json& scale = configuration.get("scale_factor");
    return time_type(name == "numpy.datetime64" ? Type::datetime : Type::timedelta,
                     configuration.at("unit").string(), scale.is_null() ? 1 : scale.integer());
  }
  for (const auto& [text, code] : v3_sized_names) {
    if (name != text) continue;
    DataType type = sized(code, configuration.at("length_bytes").integer(), 1);
    if (type.size % type.word_bytes() != 0)
      throw Error(Kind::corrupt, "length_bytes ", type.size, " is not a multiple of 4");
    return type;
  }
  if (name == "struct" || name == "structured") {
    std::vector<Field> fields;
    for (const Json& field : configuration.at("fields").list()) {
      const bool is_pair = field.is_list() && field.list().size() == 2;
      fields.push_back({(is_pair ? field.list()[0] : field.at("name")).string(),
                        parse_v3_type(is_pair ? field.list()[1] : field.at("data_type")),
                        {}});
    }
    return struct_of(std::move(fields));
  }
  const auto bits =
      name.starts_with('r') ? parse_number<int64_t>(std::string_view(name).substr(1)) : std::nullopt;
  if (bits && *bits % 8 == 0) return sized(Type::raw, *bits / 8, 1);
  unknown_type(name);
}

Json print_v3_type(const DataType& type) {
  if (type.code == Type::bytes)
    return "variable_length_bytes";  // zarr-python's name for the registry's "bytes"
  if (type.is_time()) {
    return print_extension({type.code == Type::datetime ? "numpy.datetime64" : "numpy.timedelta64",
                            Json::Object{{"unit", type.unit}, {"scale_factor", type.unit_scale}}});
  }
  for (const auto& [text, code] : v3_sized_names) {
    if (code == type.code)
      return print_extension({std::string(text), Json::Object{{"length_bytes", type.size}}});
  }
  if (type.code != Type::structured) return type.name();
  Json::List fields;
  for (const Field& field : type.fields) {
    if (!field.shape.empty())
      throw Error(Kind::unsupported, "the field ", quote(field.name),
                  " has a shape, which only format 2 can store");
    fields.emplace_back(Json::Object{{"name", field.name}, {"data_type", print_v3_type(field.type)}});
  }
  return print_extension({"struct", Json::Object{{"fields", fields}}});
}

DataType parse_type_text(std::string_view text) {
  text = trim(text);
  return parse_v2_type(text.starts_with('[') ? Json::parse(text) : Json(text));
}

std::string print_type_text(const DataType& type) {
  return type.code == Type::structured ? print_v2_type(type.with_byte_order(false)).compact() : type.name();
}

}  // namespace zarr::core
