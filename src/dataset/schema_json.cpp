// Schemas from JSON.
#include <cmath>

#include "base/key.h"
#include "cf/number.h"
#include "codec/codec_text.h"
#include "dataset/schema.h"
#include "metadata/array_metadata.h"
#include "metadata/type_names.h"
#include "store/local/file.h"
#include "tree/attributes.h"
#include "tree/builder.h"

namespace zarr::core {
namespace {

void require_known_keys(const Json& json, const std::vector<std::string>& known) {
  for (const auto& member : json.object()) {
    if (std::find(known.begin(), known.end(), member.first) == known.end())
      throw Error(Kind::corrupt, "unknown key ", quote(member.first), suggest(member.first, known));
  }
}

void if_present(const Json& json, std::string_view key, FunctionRef<void(const Json&)> use) {
  if (!json.get(key).is_null()) parse_field(json, key, use);
}

void for_each_named(const Json& json, std::string_view key,
                    FunctionRef<void(const std::string&, const Json&)> use) {
  if_present(json, key, [&](const Json& named) {
    for (const auto& member : named.object())
      in_context(quote(member.first), [&] { use(member.first, member.second); });
  });
}

void flatten(const Json& json, ShapeView nesting, Json::List& items) {
  if (nesting.empty() && !json.is_list()) return items.push_back(json.is_null() ? Json(std::nan("")) : json);
  if (nesting.empty() || !json.is_list() || static_cast<int64_t>(json.list().size()) != nesting[0])
    throw Error(Kind::corrupt, "the lists differ in length");
  for (const Json& item : json.list()) flatten(item, nesting.subspan(1), items);
}

// One real or null among the values of an int64 variable must not make reals of all.
void keep_integers(Json::List& items, const DeclaredVariable& variable) {
  const Json& attributes = variable.attributes;
  if (!variable.type || !variable.type->is_integer() || attributes.find("scale_factor") != nullptr ||
      attributes.find("add_offset") != nullptr)
    return;
  const Json& missing = !variable.missing.is_null()                ? variable.missing
                        : attributes.find("_FillValue") != nullptr ? attributes.get("_FillValue")
                                                                   : attributes.get("missing_value");
  for (Json& item : items) {
    if (item.is_number() && std::isnan(item.real()) && missing.is_number()) item = missing;
    if (!item.is_number() || item.number_text().find_first_of(".eE") == std::string::npos) continue;
    if (const Number number = Number::of_real(item.real()); number.is_whole())
      item = Json::Number{number.text()};
  }
}

DeclaredValues parse_values(const Json& json, const DeclaredVariable& variable) {
  DeclaredValues values;
  Shape& nesting = values.shape.emplace();
  for (const Json* list = &json; list != nullptr && list->is_list();
       list = list->list().empty() ? nullptr : list->list().data())
    nesting.push_back(static_cast<int64_t>(list->list().size()));
  Json::List items;
  flatten(json, nesting, items);
  keep_integers(items, variable);
  const auto type = common_type(items);
  if (!type) throw Error(Kind::corrupt, "they must be all numbers, all strings or all booleans");
  if (type == Type::string) {
    values.texts.emplace();
    for (const Json& item : items) values.texts->push_back(item.string());
    return values;
  }
  values.type = type;
  const size_t size = implied_size(*type);
  values.bytes.resize(items.size() * size);
  for (size_t i = 0; i < items.size(); ++i)
    read_attribute_number(items[i], *type, reinterpret_cast<Byte*>(&values.bytes[i * size]));
  return values;
}

Compression parse_encoding(const Json& json) {
  Compression encoding;
  if_present(json, "codec", [&](const Json& text) { encoding.codecs = parse_codec_text(text.string()); });
  for (const Precision::Measure measure : Precision::measures) {
    if_present(json, Precision::key_of(measure), [&](const Json& amount) {
      set_precision(encoding.precision, Precision::of(measure, amount.real()));
    });
  }
  return encoding;
}

Shape parse_lengths(const Json& list, size_t rank) {
  Shape lengths;
  for (const Json& length : list.list()) lengths.push_back(length.integer());
  return checked_lengths(std::move(lengths), rank);
}

bool sees_dimension(const Schema& schema, std::string_view group, std::string_view name) {
  return schema.groups().at(std::string(group)).dimensions.contains(name) ||
         (!group.empty() && sees_dimension(schema, parent_of(group), name));
}

DataType parse_declared_type(const Json& type) {
  return parse_type_text(type.is_string() ? type.string() : type.compact());
}

void parse_settings(const Json& json, DeclaredVariable& variable) {
  if_present(json, "attributes", [&](const Json& attributes) { variable.attributes = attributes.object(); });
  variable.encoding = parse_encoding(json);
  variable.missing = json.get("missing_value");
  variable.fill = json.get("fill_value");
}

DeclaredVariable parse_variable(const Json& json, std::vector<std::string> usual_dimensions) {
  require_known_keys(json, {"type", "dimensions", "values", "chunks", "shards", "codec", "keep_bits",
                            "absolute_error", "relative_error", "missing_value", "fill_value", "attributes"});
  DeclaredVariable variable{parse_field(json, "type", parse_declared_type), std::move(usual_dimensions)};
  if_present(json, "dimensions", [&](const Json& names) {
    variable.dimensions.clear();
    for (const Json& name : names.list()) variable.dimensions.push_back(name.string());
  });
  if_present(json, "chunks",
             [&](const Json& list) { variable.chunks = parse_lengths(list, variable.dimensions.size()); });
  if_present(json, "shards",
             [&](const Json& list) { variable.shards = parse_lengths(list, variable.dimensions.size()); });
  parse_settings(json, variable);
  if_present(json, "values", [&](const Json& values) {
    variable.values = std::make_shared<DeclaredValues>(parse_values(values, variable));
  });
  return variable;
}

std::string parse_text(const Json& json, std::string_view key) {
  return parse_field(json, key, [](const Json& text) { return text.string(); });
}

void parse_stream(const Json& json, const std::string& path, Schema& schema) {
  require_known_keys(
      json, {"every", "statistics", "attributes", "codec", "keep_bits", "absolute_error", "relative_error"});
  schema.add_stream(path, parse_text(json, "every"));
  schema.encoding(path) = parse_encoding(json);
  if_present(json, "attributes",
             [&](const Json& attributes) { schema.attributes(path) = attributes.object(); });
  for_each_named(json, "statistics", [&](const std::string& name, const Json& declared) {
    require_known_keys(declared,
                       {"from", "method", "least_valid", "type", "codec", "keep_bits", "absolute_error",
                        "relative_error", "missing_value", "fill_value", "attributes"});
    schema.add_statistic(join_key(path, name), parse_text(declared, "from"), parse_text(declared, "method"));
    DeclaredVariable& variable = schema.variable(join_key(path, name));
    parse_settings(declared, variable);
    if_present(declared, "type", [&](const Json& type) { variable.type = parse_declared_type(type); });
    if_present(declared, "least_valid", [&](const Json& fraction) {
      schema.statistic(join_key(path, name)).least_valid = checked_least_valid(fraction.real());
    });
  });
}

void parse_group(const Json& json, const std::string& path, Schema& schema) {
  std::vector<std::string> known{"dimensions", "coordinates",    "variables",     "fields",
                                 "streams",    "groups",         "attributes",    "codec",
                                 "keep_bits",  "absolute_error", "relative_error"};
  if (path.empty()) known.emplace_back("format");
  require_known_keys(json, known);
  schema.add_group(path);
  schema.encoding(path) = parse_encoding(json);
  if_present(json, "attributes",
             [&](const Json& attributes) { schema.attributes(path) = attributes.object(); });
  for_each_named(json, "dimensions", [&](const std::string& name, const Json& dimension) {
    if (dimension.is_object()) require_known_keys(dimension, {"length", "grows", "chunk", "shard"});
    schema.add_dimension(join_key(path, name), parse_dimension(dimension));
  });
  for_each_named(json, "coordinates", [&](const std::string& name, const Json& declared) {
    const bool is_index = sees_dimension(schema, path, name);
    DeclaredVariable coordinate = parse_variable(declared, std::vector(is_index ? 1 : 0, name));
    coordinate.is_coordinate = true;
    coordinate.may_be_index = !is_index && declared.get("dimensions").is_null();
    schema.add_variable(join_key(path, name), std::move(coordinate));
  });
  for_each_named(json, "variables", [&](const std::string& name, const Json& declared) {
    schema.add_variable(join_key(path, name), parse_variable(declared, {}));
  });
  for_each_named(json, "fields", [&](const std::string& name, const Json& declared) {
    DeclaredVariable field = parse_variable(declared, {});
    field.is_field = true;
    schema.add_variable(join_key(path, name), std::move(field));
  });
  for_each_named(json, "streams", [&](const std::string& name, const Json& stream) {
    parse_stream(stream, join_key(path, name), schema);
  });
  for_each_named(json, "groups", [&](const std::string& name, const Json& group) {
    if (normal_path(name).empty()) throw Error(Kind::corrupt, "a name must not be empty");
    parse_group(group, normal_path(join_key(path, name)), schema);
  });
}

}  // namespace

Schema Schema::parse(const Json& json) {
  Schema schema;
  try {
    if_present(json, "format", [&](const Json& given) {
      if (given != 2 && given != 3) throw Error(Kind::corrupt, "it must be 2 or 3, not ", given.brief());
      schema.format = static_cast<int>(given.integer());
    });
    parse_group(json, "", schema);
  } catch (Error& error) {
    error.reclassify(error.kind(), Kind::invalid_argument);
    error.add_context("the schema");
    throw;
  }
  return schema;
}

Schema Schema::read(const std::string& file) {
  return in_context(escape_controls(file), [&] {
    const auto opened = File::open(file);
    if (!opened) throw Error(Kind::not_found, "there is no such file");
    const FileInfo info = opened->info();
    if (!info.is_regular || info.bytes > Json::max_bytes)
      throw Error(Kind::invalid_argument, "it is no regular file, or too large for a schema");
    const Buffer text(info.bytes);
    opened->read(0, text.span());
    return parse(from_caller([&] { return Json(Json::parse(as_text(text.span())).object()); }));
  });
}

}  // namespace zarr::core
