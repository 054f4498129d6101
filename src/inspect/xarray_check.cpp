#include "inspect/xarray_check.h"

#include <cmath>

#include "base/base64.h"
#include "base/key.h"
#include "cf/references.h"
#include "cf/time_code.h"
#include "metadata/missing_value.h"
#include "tree/attributes.h"

namespace zarr::core {
namespace {

using Causes = std::vector<std::string>;

bool is_encoded_real(const Json& value) {
  return value.is_string() && from_base64(value.string()).value_or("").size() == sizeof(double);
}

void check_missing_value(const ArrayMetadata& metadata, const Json& attributes, Causes& causes) {
  const DataType& type = metadata.type;
  const Json* given = metadata.format == 3 ? attributes.find(missing_attribute) : nullptr;
  if (given == nullptr) return;
  const std::string said = concat("_FillValue is ", given->brief(), ", but xarray ");
  const auto parts = items_of(*given);
  if (type.code == Type::string) {
    causes.push_back(said + "accepts none on strings");
  } else if (type.is_integer() && !given->is_number()) {
    causes.push_back(said + "needs a number");
  } else if (type.component().is_real() && (parts.size() != (type.is_complex() ? 2 : 1) ||
                                            !std::all_of(parts.begin(), parts.end(), is_encoded_real))) {
    causes.push_back(said + "needs a real as the base64 of its 8 bytes");
    if (!metadata.missing.empty())
      causes.back() += ": " + print_missing_value(metadata.missing[0], type).compact();
  } else if (const DataType meant = with_meant_sign(type, attributes); meant != type) {
    const DataType& needed = type.name().starts_with('u') ? meant : type;
    if (!unless_refused([&] { return parse_missing_value(*given, needed); }))
      causes.push_back(said + "needs the signed number beside _Unsigned");
  } else if (type.is_real() && !metadata.missing.empty()) {
    const double said_value = load<double>(parse_missing_value(*given, Type::float64).data());
    const double held = Number::load_all(type.code, as_bytes(metadata.missing[0]))[0].real();
    if (said_value != held && !std::isnan(held))
      causes.push_back(
          concat(said, "masks nothing with it, since ", type.name(), " cannot hold ", said_value));
  }
}

void check_packing(const ArrayMetadata& metadata, const Json& attributes, Causes& causes) {
  for (const char* key : {"scale_factor", "add_offset"}) {
    const Json* value = attributes.find(key);
    if (value != nullptr && !only_item(*value).is_number())
      causes.push_back(concat(key, " is ", value->brief(), ", but xarray needs a number"));
  }
  const Json& scale = attributes.get("scale_factor");
  if (scale.is_number() && parse_number<int64_t>(scale.number_text()) &&
      attributes.find("add_offset") == nullptr && (metadata.type.is_real() || !metadata.missing.empty())) {
    causes.push_back(concat("scale_factor is the integer ", scale.number_text(),
                            ", so xarray cuts off fractions and fails on missing values; write ",
                            scale.number_text(), ".0"));
  }
}

void check_times(const ArrayMetadata& metadata, const Json& attributes, Causes& causes) {
  if (metadata.type.is_time() || !TimeCode::describes(metadata.type, attributes)) return;
  // xarray knows none of udunits' other words, and then leaves the numbers as they are.
  if (attributes.get("units").string().find(" since ") == std::string::npos) return;
  try {
    const Calendar calendar = TimeCode::of(metadata.type, attributes).calendar();
    const bool is_empty = std::count(metadata.shape.begin(), metadata.shape.end(), 0) > 0;
    if (is_empty && calendar != Calendar::standard && calendar != Calendar::proleptic_gregorian)
      causes.push_back(concat("xarray cannot open times of the ", calendar_name(calendar),
                              " calendar until there is one"));
  } catch (const Error& error) {
    causes.push_back(concat("xarray cannot decode these times: ", error.what()));
  }
}

bool names_bare_bitround(const std::vector<CodecSpec>& codecs) {
  return std::any_of(codecs.begin(), codecs.end(), [](const CodecSpec& codec) {
    const Json& inner = codec.configuration.get("codecs");
    return codec.name == "bitround" ||
           (codec.name == sharding_name && inner.is_list() && names_bare_bitround(parse_codec_list(inner)));
  });
}

Causes faults_of_node(const DescribedNode& node, const Json& bounded) {
  Causes causes;
  const Json& attributes = node.record.attributes;
  if (const Json& names = attributes.get("coordinates"); names.is_list())
    causes.push_back(concat("coordinates is ", names.brief(),
                            ", but xarray needs one string, with spaces between the names"));
  if (node.record.implicit)
    causes.emplace_back("the group has no document, so xarray does not find its members");
  if (node.layout == nullptr) return causes;
  const ArrayMetadata& metadata = node.layout->metadata;
  check_missing_value(metadata, attributes, causes);
  check_packing(metadata, attributes, causes);
  // What it wholly inherits is said of its coordinate.
  if (attributes.find("units") != nullptr || attributes.find("calendar") != nullptr)
    check_times(metadata, with_inherited(attributes, bounded), causes);
  if (metadata.format == 3 && names_bare_bitround(metadata.codecs))
    causes.emplace_back(R"(xarray knows the codec "bitround" only as "numcodecs.bitround")");
  return causes;
}

struct DimensionUse {
  int64_t length;
  std::string array;
};

struct GroupSurvey {
  std::map<std::string, DimensionUse> dimensions;
  std::vector<std::string> unnamed;
  std::vector<std::string> scalars;
};

std::string clash_text(const std::string& name, const DimensionUse& here, const DimensionUse& there) {
  return concat("dimension ", quote(name), " has length ", here.length, " here but ", there.length, " in ",
                quote(there.array));
}

std::string unnamed_text(std::vector<std::string> names) {
  constexpr size_t most = 5;
  const size_t count = names.size();
  names.resize(std::min(count, most));
  return concat("xarray cannot open this group, since ", join(names, ", "),
                count > most ? concat(" and ", count - most, " more") : "", count == 1 ? " has" : " have",
                " no dimension names");
}

}  // namespace

void check_for_xarray(const DescribedNodes& nodes,
                      FunctionRef<void(const std::string&, const std::string&)> note) {
  std::vector<NamedVariable> variables;
  for (const auto& [path, node] : nodes) {
    if (node.layout != nullptr) variables.push_back({path, node.record.attributes, {}});
  }
  auto roles = roles_among(variables);
  std::map<std::string, GroupSurvey> groups;
  for (const auto& [path, node] : nodes) {
    const auto parent = path.empty() ? nodes.end() : nodes.find(std::string(parent_of(path)));
    if (parent == nodes.end() && node.layout != nullptr) continue;
    if (parent != nodes.end() && parent->second.record.format != node.record.format &&
        !parent->second.record.implicit) {
      note(path,
           concat("it has format ", node.record.format, ", unlike its group, so xarray does not find it"));
      continue;
    }
    for (const std::string& cause : faults_of_node(node, roles[path].bounded)) note(path, cause);
    if (node.layout == nullptr) continue;
    GroupSurvey& group = groups[parent->first];
    const ArrayMetadata& metadata = node.layout->metadata;
    if (!has_dimension_names(node)) group.unnamed.push_back(quote(name_of(path)));
    if (metadata.rank() == 0) group.scalars.push_back(path);
    for (size_t axis = 0; axis < metadata.rank(); ++axis) {
      const std::string& name = metadata.dimension_names[axis];
      if (name.empty()) continue;
      const DimensionUse use{metadata.shape[axis], path};
      const DimensionUse& known = group.dimensions.try_emplace(name, use).first->second;
      if (known.length != use.length)
        note(path, clash_text(name, use, known) + ", so xarray cannot open the group");
    }
  }

  for (const auto& [path, group] : groups) {
    if (!group.unnamed.empty()) note(path, unnamed_text(group.unnamed));
    for (const std::string& scalar : group.scalars) {
      if (group.dimensions.contains(std::string(name_of(scalar))))
        note(scalar, "it is a scalar named after a dimension, so xarray cannot open the group");
    }
    for (std::string above = path; !above.empty();) {
      const auto outer = groups.find(above = std::string(parent_of(above)));
      if (outer == groups.end()) continue;
      for (const auto& [name, use] : group.dimensions) {
        const auto known = outer->second.dimensions.find(name);
        if (known != outer->second.dimensions.end() && known->second.length != use.length)
          note(use.array,
               clash_text(name, use, known->second) + ", so xarray cannot open the groups as a tree");
      }
    }
  }
}

}  // namespace zarr::core
