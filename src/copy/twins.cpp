#include "copy/twins.h"

#include "dataset/variable.h"
#include "index/box.h"

namespace zarr::core {
namespace {

constexpr int64_t most_twin_elements = int64_t{1} << 20;

// A scalar such as a grid mapping says all in its attributes.
bool agrees_with(const RelatedNode& one, const RelatedNode& other) {
  const auto& attributes = one.record.attributes.object();
  return std::all_of(attributes.begin(), attributes.end(), [&](const auto& attribute) {
    const auto& [name, value] = attribute;
    const bool counts = one.shape.empty() ? !name.starts_with('_')
                                          : name == "units" || name == "calendar" || name == "bounds" ||
                                                name == "climatology" || name == "formula_terms";
    return !counts || other.record.attributes.get(name) == value;
  });
}

bool hold_same_labels(Variable& one, Variable& other) {
  const Query all = Query::all(one.shape().size());
  if (one.type().is_text() || other.type().is_text())
    return one.type().is_text() == other.type().is_text() && one.read_texts(all) == other.read_texts(all);
  const std::vector<Number> ours = one.read_numbers(all);
  const std::vector<Number> theirs = other.read_numbers(all);
  return (one.type() == other.type() || (!one.type().is_time() && !other.type().is_time())) &&
         std::equal(ours.begin(), ours.end(), theirs.begin(), theirs.end(),
                    [](const Number& a, const Number& b) { return a == b || (a.is_nan() && b.is_nan()); });
}

}  // namespace

bool has_twin_above(const NodeInHierarchy& target, const NodeInHierarchy& source, const RelatedNode& array) {
  if (array.damage || element_count(array.shape) > most_twin_elements) return false;
  const NodeInHierarchy whole = in_whole_hierarchy(target.hierarchy, target.path);
  if (whole.path.empty()) return false;
  Relations there({}, join_key(whole.path, copy_folder), Catalog(whole.hierarchy->store()));
  const auto path = there.resolve(whole.path, name_of(source.path));
  if (!path || is_within(*path, whole.path)) return false;
  const RelatedNode& twin = there.nodes().at(*path);
  if (twin.damage || twin.dimensions != array.dimensions || twin.shape != array.shape ||
      !agrees_with(array, twin) || !agrees_with(twin, array))
    return false;
  try {
    Variable ours(source.hierarchy, source.path, array.record, Follow::only_its_own);
    Variable theirs(whole.hierarchy, *path, twin.record, Follow::only_its_own);
    return hold_same_labels(ours, theirs);
  } catch (const Error& error) {
    if (!error.is_unreadable()) throw;
    return false;
  }
}

Json attributes_above(const NodeInHierarchy& target) {
  const NodeInHierarchy whole = in_whole_hierarchy(target.hierarchy, target.path);
  Relations there({}, join_key(whole.path, copy_folder), Catalog(whole.hierarchy->store()));
  Json attributes = Json::Object();
  for (std::string_view group = whole.path; !group.empty();) {
    group = parent_of(group);
    Json farther = there.attributes_of(group);
    farther.merge(attributes);
    attributes = std::move(farther);
  }
  return attributes;
}

}  // namespace zarr::core
