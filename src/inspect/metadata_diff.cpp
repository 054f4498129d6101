#include "inspect/metadata_diff.h"

#include "cf/encoding.h"
#include "cf/number.h"
#include "codec/codec_text.h"
#include "inspect/value_diff.h"
#include "metadata/element_json.h"
#include "metadata/missing_value.h"
#include "metadata/v2.h"
#include "tree/attributes.h"

namespace zarr::core {
namespace {

using Aspect = MetadataDifference::Aspect;
using Members = std::map<std::string_view, const Json*>;

Members members_of(const Json& object) {
  Members members;
  for (const auto& [key, value] : object.object()) members[key] = &value;
  return members;
}

bool is_same_number(const Json& first, const Json& second) {
  if (first == second) return true;
  const auto is_whole = [](const Json& number) {
    return number.number_text().find_first_not_of("-0123456789") == std::string::npos;
  };
  // Long integers may round to one double.
  if (is_whole(first) && is_whole(second)) return first.real() == 0 && second.real() == 0;
  return first.real() == second.real();
}

// Numbers count by their value, and members in any order.
bool means_the_same(const Json& first, const Json& second) {
  if (first.is_number() && second.is_number()) return is_same_number(first, second);
  if (first.is_list() && second.is_list()) {
    return std::equal(first.list().begin(), first.list().end(), second.list().begin(), second.list().end(),
                      means_the_same);
  }
  if (!first.is_object() || !second.is_object()) return first == second;
  const Members a = members_of(first);
  const Members b = members_of(second);
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](const auto& x, const auto& y) {
    return x.first == y.first && means_the_same(*x.second, *y.second);
  });
}

bool is_nan_element(const std::string& element, const DataType& type) {
  const DataType part = type.component();
  return part.is_real() && Number::load_all(part.code, as_bytes(element))[0].is_nan();
}

std::string listed(const std::vector<std::string>& items) { return concat('(', join(items, ", "), ')'); }

std::string stored_element_text(const std::string& element, const DataType& type) {
  return element_text(Element(type, element).bytes().data(), type);
}

// NaN is missing whether that is said or not.
std::string missing_text(const DescribedNode& array) {
  const ArrayMetadata& metadata = array.layout->metadata;
  std::vector<std::string> texts;
  for (const std::string& element : meant_missing_values(array)) {
    const bool is_nat = metadata.type.is_time() && element == missing_element(metadata.type);
    if (!is_nat && !is_nan_element(element, metadata.type))
      texts.push_back(stored_element_text(element, metadata.type));
  }
  std::sort(texts.begin(), texts.end());
  return texts.empty() ? "none" : join(texts, ", ");
}

std::string fill_text(const ArrayMetadata& metadata) {
  return metadata.fill ? stored_element_text(*metadata.fill, metadata.type) : "none";
}

std::string names_text(const ArrayMetadata& metadata) {
  std::vector<std::string> names;
  for (const std::string& name : metadata.dimension_names)
    names.push_back(name.empty() ? "none" : quote(name));
  return listed(names);
}

std::string type_text(const ArrayMetadata& metadata) {
  std::vector<std::string> fields;
  if (metadata.type.code != Type::structured) return metadata.type.name();
  for (const Field& field : flat_fields(metadata.type))
    fields.push_back(
        concat(quote(field.name), ' ', field.type.name(), field.shape.empty() ? "" : concat(field.shape)));
  return listed(fields);
}

std::string grid_text(const Layout& layout) {
  std::vector<std::string> axes;
  for (const ChunkEdges& edges : layout.metadata.edges) {
    std::vector<std::string> runs;
    for (const EdgeRun& run : edges)
      runs.push_back(edges.size() == 1 || run.count == 1 ? concat(run.length)
                                                         : concat(run.count, 'x', run.length));
    axes.push_back(join(runs, "+"));
  }
  return listed(axes);
}

class MetadataComparison {
 public:
  std::vector<MetadataDifference> found;

  void note(Aspect aspect, const char* what, std::string first, std::string second) {
    if (first != second) found.push_back({aspect, what, std::move(first), std::move(second)});
  }

  void compare_arrays(const DescribedNode& first, const DescribedNode& second) {
    const ArrayMetadata& a = first.layout->metadata;
    const ArrayMetadata& b = second.layout->metadata;
    const auto compare = [&](Aspect aspect, const char* what, const auto& text) {
      note(aspect, what, text(*first.layout), text(*second.layout));
    };
    note(Aspect::meaning, "shape", concat(a.shape), concat(b.shape));
    note(Aspect::meaning, "type", type_text(a), type_text(b));
    if (a.rank() == b.rank()) note(Aspect::meaning, "dimensions", names_text(a), names_text(b));
    note(Aspect::meaning, "missing value", missing_text(first), missing_text(second));
    // Between the formats, and back again, the fill value gives way to the missing value.
    // Nobody has chosen netCDF's default one.
    const auto has_own_fill = [](const DescribedNode& array) {
      const ArrayMetadata& metadata = array.layout->metadata;
      return metadata.fill && metadata.fill != netcdf_default_fill(metadata.type) &&
             meant_missing_values(array).empty();
    };
    const bool fill_counts =
        a.format == b.format && a.type == b.type && has_own_fill(first) && has_own_fill(second);
    note(fill_counts ? Aspect::meaning : Aspect::encoding, "fill value", fill_text(a), fill_text(b));
    compare(Aspect::encoding, "chunks", [](const Layout& layout) {
      const auto inner = layout.inner_shape();
      return inner ? concat(*inner) : grid_text(layout);
    });
    compare(Aspect::encoding, "shards",
            [](const Layout& layout) { return layout.inner_shape() ? grid_text(layout) : "none"; });
    compare(Aspect::encoding, "codec",
            [](const Layout& layout) { return print_codec_text(layout.codecs()); });
    compare(Aspect::encoding, "chunk keys", [](const Layout& layout) {
      return print_chunk_key(Shape(layout.metadata.rank()), layout.metadata.keys);
    });
  }

  void compare_attributes(const DescribedNode& first, const DescribedNode& second) {
    Members a = own_attributes(first);
    Members b = own_attributes(second);
    for (const auto& [key, value] : b) a.try_emplace(key, nullptr);
    for (const auto& [key, value] : a) {
      const Json* other = b[key];
      if (value != nullptr && other != nullptr && means_the_same(*value, *other)) continue;
      const auto text = [](const Json* json) {
        return json != nullptr ? std::optional(json->compact()) : std::nullopt;
      };
      found.push_back({Aspect::attribute, std::string(key), text(value), text(other)});
    }
  }

 private:
  // Without those that stand for other metadata.
  static Members own_attributes(const DescribedNode& node) {
    Members members = members_of(node.record.attributes);
    for (const std::string_view key :
         {dimensions_attribute, default_coordinates_attribute, overwritten_attribute})
      members.erase(key);
    std::erase_if(members, [](const auto& member) {
      return is_layout_record(member.first) || lower_case(member.first).starts_with("_nczarr_");
    });
    if (node.layout == nullptr) return members;
    members.erase(v2_dimensions_attribute);
    if (node.layout->metadata.type.is_numeric()) {
      members.erase(missing_attribute);
      members.erase(older_missing_attribute);
    }
    return members;
  }
};

}  // namespace

bool has_dimension_names(const DescribedNode& array) {
  const ArrayMetadata& metadata = array.layout->metadata;
  if (metadata.rank() == 0)
    return metadata.format == 3 || array.record.attributes.get(v2_dimensions_attribute).is_list();
  return std::any_of(metadata.dimension_names.begin(), metadata.dimension_names.end(),
                     [](const std::string& name) { return !name.empty(); }) ||
         array.record.attributes.get(v2_dimensions_attribute) == Json::List();  // a scalar of netCDF's
}

std::vector<std::string> meant_missing_values(const DescribedNode& array) {
  ArrayMetadata metadata = array.layout->metadata;
  if (metadata.format == 3 || masks_fill_value(metadata, array.record.attributes)) return metadata.missing;
  metadata.fill.reset();
  return find_missing_values(metadata, array.record.attributes);
}

std::vector<MetadataDifference> diff_metadata(const DescribedNode& first, const DescribedNode& second) {
  MetadataComparison comparison;
  comparison.note(Aspect::encoding, "format", concat(first.record.format), concat(second.record.format));
  if (first.layout != nullptr) comparison.compare_arrays(first, second);
  comparison.compare_attributes(first, second);
  return std::move(comparison.found);
}

}  // namespace zarr::core
