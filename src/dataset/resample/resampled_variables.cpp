#include "dataset/resample/resampled_variables.h"

#include "cf/conventions.h"
#include "cf/quantization.h"
#include "metadata/missing_value.h"
#include "tree/record_names.h"

namespace zarr::core {

ResampledVariables::ResampledVariables(Dataset& source, std::span<const std::string> chosen) {
  const std::string& group = source.group().path();
  std::vector<std::string> names = source.coordinate_names();
  coordinates_.insert(names.begin(), names.end());
  for (std::string& name : source.data_names()) names.push_back(std::move(name));
  std::vector<VariablePart> members;
  for (const std::string& name : names) {
    const auto variable = source.variable(name);
    members.push_back(VariablePart::whole(variable->array().snapshot(), *variable->attributes()));
  }
  const VariableSet& all = all_.emplace(source.group().shared_hierarchy(), group, std::move(members));
  find_times(source);
  find_bounds();
  if (chosen.empty()) source.require_readable();
  for (const std::string& name : chosen.empty() ? std::span<const std::string>(names) : chosen) {
    const VariablePart* const variable = all.find(relative_to(source.variable(name)->path(), group));
    if (variable == nullptr)
      all.store().fail(Kind::invalid_argument, group, quote(name), " lies in another group");
    if (!is_quantization_container(variable->attributes)) take(*variable);
    if (!chosen.empty() && left_out_.contains(name))
      all.store().fail(Kind::invalid_argument, variable->path,
                       "it is a coordinate, or holds no plain numbers, so it has no statistic");
  }
  if (reduced_.empty())
    all.store().fail(Kind::invalid_argument, group, "no variable holds numbers along ", quote(time_));
}

void ResampledVariables::find_times(Dataset& source) {
  VariableSet& all = all_.value();
  time_ = source.growing();
  const VariablePart* index = nullptr;
  std::vector<const VariablePart*> dated;
  for (const auto& [name, member] : all.members()) {
    if (index == nullptr && member.axis_of(time_))
      index = member.is_index() ? &member : all.follow(member.path, member, {time_, true, true, true});
    if (member.encoding.time && member.dimensions == std::vector{time_}) dated.push_back(&member);
  }
  // NEMO and others may only count the steps, and keep their dates in another variable.
  axis_.times = index != nullptr && index->encoding.time ? index : dated.size() == 1 ? dated[0] : nullptr;
  if (axis_.times == nullptr)
    all.store().fail(
        Kind::invalid_argument, source.group().path(), quote(time_),
        R"( has no coordinate that gives dates, as one does with units such as "days since 2000-01-01")",
        index != nullptr && !index->encoding.units.empty()
            ? concat(" but not with ", quote(index->encoding.units))
            : "");
  if (times().attributes.find("climatology") != nullptr)
    all.store().fail(Kind::unsupported, times().path,
                     "the steps of a climatology do not follow each other in time");
  steps_ = times().window.count[0];
  if (const VariablePart* const told = all.find(coverage_name);
      told != nullptr && told->encoding.type().is_real() && told->dimensions == std::vector{time_} &&
      told->window.count[0] == steps_)
    axis_.coverage = told;
}

void ResampledVariables::find_bounds() {
  VariableSet& all = all_.value();
  const auto fits = [&](const VariablePart& bounds) { return bounds.window.count == Shape{steps_, 2}; };
  if (const std::string name = bounds_name(times().attributes); !name.empty()) {
    axis_.bounds = all.follow(times().path, times(), {name});
    if (axis_.bounds != nullptr && (!axis_.bounds->encoding.time || !fits(*axis_.bounds)))
      all.store().fail(Kind::corrupt, axis_.bounds->path, "it does not hold two times for each step of ",
                       quote(time_));
    return;
  }
  // Many tools lose the attribute, and keep the variable.
  for (const char* ending : {"_bnds", "_bounds"}) {
    const VariablePart* const found = all.find(concat(name_of(times().path), ending));
    if (found != nullptr && found->axis_of(time_) == 0 && fits(*found) && found->encoding.holds_numbers())
      axis_.bounds = found;
  }
}

void ResampledVariables::take(const VariablePart& variable) {
  VariableSet& all = all_.value();
  const std::string name(name_of(variable.path));
  if (&variable == axis_.times || &variable == axis_.bounds || &variable == axis_.coverage ||
      taken_.contains(name))
    return;
  const auto axis = variable.axis_of(time_);
  const DataType& type = variable.encoding.type();
  const bool is_number =
      (type.is_integer() || type.is_real() || type.code == Type::boolean) && !variable.encoding.time;
  if (axis && (!is_number || coordinates_.contains(name) || variable.window.count[*axis] < steps_)) {
    left_out_.insert(name);
    return;
  }
  taken_.emplace(name, &variable);
  (axis ? reduced_ : copied_).push_back(&variable);
  for (const Reliance& reliance : reliances_of(variable)) {
    const VariablePart* const other = all.follow(variable.path, variable, reliance);
    if (other != nullptr && !(axis && is_quantization_container(other->attributes))) take(*other);
  }
}

DeclaredVariable ResampledVariables::declare(const VariablePart& variable, CellMethod method) const {
  const Encoding& encoding = variable.encoding;
  const DataType& stored = variable.array.layout->metadata.type;
  DeclaredVariable declared{.type = stored.with_byte_order(false),
                            .dimensions = variable.dimensions,
                            .attributes = carried(variable.attributes)};
  Json& attributes = declared.attributes;
  const bool is_reduced = variable.axis_of(time_).has_value();
  const bool is_stored_alike =
      !is_reduced || (stored.is_real() && stored.size >= sizeof(float) && !encoding.is_packed);
  // Of several marks, one is enough for values that are written anew.
  if (is_reduced) attributes.erase(older_missing_attribute);
  if (is_stored_alike && !encoding.packing.missing.empty() && !stored.is_time() &&
      attributes.find(missing_attribute) == nullptr)
    declared.missing = print_missing_value(encoding.packing.missing[0], stored);
  if (!is_reduced) return declared;
  for (const char* key : {"actual_range", "valid_min", "valid_max", "valid_range", "flag_values",
                          "flag_masks", "flag_meanings", "dtype"})
    attributes.erase(key);
  // A statistic of rounded values has more digits again.
  Json::Object kept = attributes.object();
  std::erase_if(kept, [](const auto& attribute) { return is_quantization_attribute(attribute.first); });
  attributes = std::move(kept);
  const auto could_be_result = [&](const std::string& mark) {
    return may_compute(method, Number::load_one(stored.code, as_bytes(mark).data()).real());
  };
  if (is_stored_alike &&
      std::any_of(encoding.packing.missing.begin(), encoding.packing.missing.end(), could_be_result)) {
    declared.missing = Json();
    attributes.erase(missing_attribute);
  }
  if (is_stored_alike) return declared;
  declared.type = encoding.is_single && encoding.is_packed ? Type::float32 : Type::float64;
  for (const std::string_view key :
       std::initializer_list<std::string_view>{"scale_factor", "add_offset", "_Unsigned", missing_attribute})
    attributes.erase(key);
  return declared;
}

Json ResampledVariables::carried(Json attributes) const {
  Json::Object kept = attributes.object();
  std::erase_if(kept, [](const auto& attribute) { return is_group_record(attribute.first); });
  attributes = std::move(kept);
  rewrite_references(attributes, [&](const Reference& reference) {
    const std::string name(name_of(reference.name));
    // A name that led nowhere may stand for a variable in another file, as the area of the cells often does.
    const bool is_lost = !taken_.contains(name) && name != time_ && all_->find(name) != nullptr;
    return is_lost ? "" : name;
  });
  return attributes;
}

}  // namespace zarr::core
