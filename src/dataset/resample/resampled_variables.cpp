#include "dataset/resample/resampled_variables.h"

#include "cf/conventions.h"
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
  if (chosen.empty()) source.require_readable();
  for (const std::string& name : chosen.empty() ? std::span<const std::string>(names) : chosen) {
    const VariablePart* const variable = all.find(relative_to(source.variable(name)->path(), group));
    if (variable == nullptr)
      all.store().fail(Kind::invalid_argument, group, quote(name), " lies in another group");
    take(*variable);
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
  for (const auto& [name, member] : all.members()) {
    if (times_ == nullptr && member.axis_of(time_))
      times_ = member.is_index() ? &member : all.follow(member.path, member, {time_, true, true, true});
  }
  if (times_ == nullptr || !times_->encoding.time)
    all.store().fail(
        Kind::invalid_argument, source.group().path(), quote(time_),
        R"( has no coordinate that gives dates, as one does with units such as "days since 2000-01-01")");
  if (times_->attributes.find("climatology") != nullptr)
    all.store().fail(Kind::unsupported, times_->path,
                     "the steps of a climatology do not follow each other in time");
  const std::string bounds = bounds_name(times_->attributes);
  bounds_ = bounds.empty() ? nullptr : all.follow(times_->path, *times_, {bounds});
  if (bounds_ != nullptr &&
      (!bounds_->encoding.time || bounds_->window.count != Shape{times_->window.count[0], 2}))
    all.store().fail(Kind::corrupt, bounds_->path, "it does not hold two times for each step of ",
                     quote(time_));
  steps_ = times_->window.count[0];
}

void ResampledVariables::take(const VariablePart& variable) {
  VariableSet& all = all_.value();
  const std::string name(name_of(variable.path));
  if (&variable == times_ || &variable == bounds_ || taken_.contains(name)) return;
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
    const VariablePart* const other =
        reliance.locates ? all.follow(variable.path, variable, reliance) : nullptr;
    if (other != nullptr) take(*other);
  }
}

DeclaredVariable ResampledVariables::declare(const VariablePart& variable) const {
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
