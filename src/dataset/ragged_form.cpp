#include "dataset/ragged_form.h"

#include <set>

#include "base/key.h"

namespace zarr::core {
namespace {

[[noreturn]] void unsupported(std::string_view what) {
  throw Error(Kind::unsupported, what, " is not supported; only lists of numbers, and records of those, are");
}

std::string buffer_name(const Json& form, std::string_view role) {
  std::string name = concat(form.at("form_key").string(), '-', role);
  if (!is_valid_key(name)) throw Error(Kind::corrupt, quote(name), " cannot be the name of an array");
  return name;
}

bool is_primitive(Type type) { return type <= Type::complex128 && type != Type::bfloat16; }

// Some parameters give the numbers another meaning. The others only name a behaviour in Python.
void require_plain_numbers(const Json& form) {
  const Json& parameters = form.get("parameters");
  if (!parameters.is_object()) return;
  const Json& meaning = parameters.get("__array__");
  if (meaning == "string" || meaning == "char") unsupported("an array of strings");
  if (meaning == "bytestring" || meaning == "byte") unsupported("an array of byte strings");
  if (meaning == "categorical" || parameters.get("__categorical__") == true)
    unsupported("a categorical array");
}

// `field` holds what the forms above have said.
void add_fields(const Json& form, RaggedField field, bool in_record, std::vector<RaggedField>& fields) {
  const std::string& kind = form.at("class").string();
  require_plain_numbers(form);
  if (kind.starts_with("ListOffsetArray") && field.offsets.empty()) {
    const std::string& type = form.at("offsets").string();
    if (type != "i64" && type != "i32" && type != "u32")
      unsupported(concat("the type of offsets ", quote(type)));
    field.offsets_type = type == "i64" ? Type::int64 : type == "i32" ? Type::int32 : Type::uint32;
    field.offsets = buffer_name(form, "offsets");
    add_fields(form.at("content"), field, in_record, fields);
  } else if (kind == "RecordArray" && !in_record) {
    const Json::List& contents = form.at("contents").list();
    const Json& names = form.get("fields");
    if (!names.is_null() && names.list().size() != contents.size())
      throw Error(Kind::corrupt, "fields and contents differ in number");
    for (size_t i = 0; i < contents.size(); ++i) {
      field.name = names.is_null() ? concat(i) : names.list()[i].string();
      add_fields(contents[i], field, true, fields);
    }
  } else if (kind == "NumpyArray" && !field.offsets.empty()) {
    const auto type = simple_type_named(form.at("primitive").string());
    if (!type || !is_primitive(*type)) unsupported(concat("the type ", form.at("primitive").brief()));
    if (form.get("inner_shape").is_list() && !form.get("inner_shape").list().empty())
      unsupported("an inner shape");
    field.type = *type;
    field.data = buffer_name(form, "data");
    fields.push_back(std::move(field));
  } else {
    unsupported(concat(quote(kind), " in this place"));
  }
}

}  // namespace

std::vector<RaggedField> parse_ragged_form(const Json& form) {
  std::vector<RaggedField> fields;
  // Form.to_json() gives it as text.
  add_fields(form.is_string() ? Json::parse(form.string()) : form, {"", Type::raw}, false, fields);
  if (fields.empty()) unsupported("a record without fields");
  std::set<std::string> seen;
  for (const RaggedField& field : fields) {
    if (!seen.insert(field.data).second)
      unsupported(concat("one array, ", quote(field.data), ", for two fields"));
  }
  return fields;
}

Json print_ragged_form(std::span<const RaggedField> fields) {
  if (fields.empty()) throw Error(Kind::invalid_argument, "a ragged array needs at least one field");
  Json::List names;
  Json::List contents;
  for (const RaggedField& field : fields) {
    if (!is_primitive(field.type))
      throw Error(Kind::invalid_argument, "a field cannot have the type ", DataType(field.type).name());
    if (std::find(names.begin(), names.end(), Json(field.name)) != names.end() ||
        (field.name.empty() && fields.size() > 1))
      throw Error(Kind::invalid_argument, "each field needs a name of its own, which ", quote(field.name),
                  " is not");
    names.emplace_back(field.name);
    const Json values = Json::Object{{"class", "NumpyArray"},
                                     {"primitive", DataType(field.type).name()},
                                     {"form_key", concat("node", names.size())}};
    contents.emplace_back(Json::Object{
        {"class", "ListOffsetArray"}, {"offsets", "i64"}, {"form_key", "node0"}, {"content", values}});
  }
  if (fields[0].name.empty()) return contents[0];
  return Json::Object{{"class", "RecordArray"}, {"fields", names}, {"contents", contents}};
}

}  // namespace zarr::core
