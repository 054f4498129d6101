#include "cli/formats/json_text.h"

#include "cli/escape.h"

namespace zarrctl {
namespace {

std::string members_text(const core::Json& object, std::string_view separator) {
  Words members;
  for (const auto& [key, value] : object.object())
    members.push_back(json_string(key) + ": " + json_line(value));
  return join(members, separator);
}

}  // namespace

std::string json_line(const core::Json& json) {
  if (json.is_number()) return json.number_text();
  if (json.is_string()) return json_string(json.string());
  if (json.is_object()) return '{' + members_text(json, ", ") + '}';
  if (!json.is_list()) return json.compact();
  Words items;
  for (const core::Json& item : json.list()) items.push_back(json_line(item));
  return '[' + join(items, ", ") + ']';
}

std::string one_member_per_line(const core::Json& object) {
  return object.object().empty() ? "{}\n" : "{\n  " + members_text(object, ",\n  ") + "\n}\n";
}

}  // namespace zarrctl
