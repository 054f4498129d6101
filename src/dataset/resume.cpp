#include "dataset/resume.h"

#include <set>

#include "cf/conventions.h"
#include "cf/encoding.h"
#include "codec/codec_text.h"
#include "codec/registry.h"
#include "metadata/meaning.h"
#include "metadata/missing_value.h"
#include "metadata/v2.h"

namespace zarr::core {
namespace {

std::set<std::string> locators_in(const Json& attributes, std::string_view key) {
  std::set<std::string> names;
  for (const Reference& reference : references_in(attributes)) {
    if (reference.attribute == key && reference.locates) names.insert(reference.name);
  }
  return names;
}

// Naming more or fewer variables moves no value to another place, but naming others does.
bool relocates(const Json& before, const Json& after, std::string_view key) {
  const auto ours = locators_in(before, key);
  const auto theirs = locators_in(after, key);
  return !std::includes(ours.begin(), ours.end(), theirs.begin(), theirs.end()) &&
         !std::includes(theirs.begin(), theirs.end(), ours.begin(), ours.end());
}

bool changes_meaning(Variable& variable, std::string_view key, const Json& value, bool is_grid_mapping) {
  const Json before = *variable.time_attributes();
  Json after = before;
  after.set(key, value);
  const auto layout = variable.array().layout();
  const VariableRole role{.is_index = variable.is_index(), .is_grid_mapping = is_grid_mapping};
  const Encoding old = Encoding::of(layout->metadata, before, role);
  const Encoding now = Encoding::of(layout->metadata, after, role);
  // Readers differ on which ranges count, but no range masks a label or a time.
  const bool is_range = key.starts_with("valid_") && !role.is_index && !old.time;
  return !old.stores_alike(now) || !conflict_between(old, now).empty() || relocates(before, after, key) ||
         (before.find(key) != nullptr && changes_decoding(before, after)) ||
         (is_range && changes_description(before, after));
}

// These count together, and may be spelled in other ways. Takes them out of `attributes`.
void require_same_decoding(Variable& there, Variable& wanted, const DeclaredVariable& declared,
                           Json& attributes) {
  const auto time_of = [](Variable& variable) {
    return variable.holds_times() ? unless_refused([&] { return variable.time_code(); }) : std::nullopt;
  };
  if (const auto ours = time_of(there), theirs = time_of(wanted); ours && theirs) {
    if (!ours->means_the_same_as(*theirs))
      fail_unlike_schema(there, concat("units or calendar, which are ", quote(ours->units()), " and ",
                                       quote(calendar_name(ours->calendar()))));
    for (const char* key : {"units", "calendar"}) attributes.erase(key);
  }
  const Packing ours = there.packing();
  const Packing theirs = wanted.packing();
  const bool is_packed = !attributes.get("scale_factor").is_null() || !attributes.get("add_offset").is_null();
  if (is_packed && (ours.scale != theirs.scale || ours.offset != theirs.offset))
    fail_unlike_schema(there, concat("packing, which has the scale_factor ", ours.scale,
                                     " and the add_offset ", ours.offset));
  const auto first = [](const Packing& packing) { return packing.missing.empty() ? "" : packing.missing[0]; };
  if (declares_missing(declared) && first(ours) != first(theirs))
    fail_unlike_schema(there, "missing value (_FillValue or missing_value)");
  for (const char* key : {"scale_factor", "add_offset"}) attributes.erase(key);
  for (const std::string_view key : {missing_attribute, older_missing_attribute}) attributes.erase(key);
}

// The stored codecs stay, so they must keep the error that the schema allows.
void require_no_coarser_rounding(Variable& there, Variable& wanted) {
  const std::vector<CodecSpec> ours = lossy_codecs(there.array().layout()->codecs());
  const std::vector<CodecSpec> theirs = lossy_codecs(wanted.array().layout()->codecs());
  if (ours.empty() || theirs.size() != 1) return;
  const std::string_view filter = id_of_name(theirs[0].name);
  if (filter != "bitround" && filter != "quantize") return;
  const auto kept = [&](const CodecSpec& codec) {
    return codec.configuration.at(filter == "bitround" ? "keepbits" : "digits").integer();
  };
  if (ours.size() != 1 || id_of_name(ours[0].name) != filter || kept(ours[0]) < kept(theirs[0]))
    fail_unlike_schema(there, concat("rounding, which is ", print_codec_text(ours), " and may lose more"));
}

}  // namespace

Json attributes_to_update(Variable& there, Variable& wanted, const DeclaredVariable& declared,
                          bool is_grid_mapping) {
  Json given = *wanted.attributes();
  given.erase(v2_dimensions_attribute);
  if (!declared.names_coordinates()) given.erase("coordinates");
  require_same_decoding(there, wanted, declared, given);
  require_no_coarser_rounding(there, wanted);
  const auto stored = there.attributes();
  Json updates = Json::Object();
  for (const auto& [key, value] : given.object()) {
    const Json* const old = stored->find(key);
    if (old != nullptr && *old == value) continue;
    if (changes_meaning(there, key, value, is_grid_mapping))
      fail_unlike_schema(there, concat("attribute ", quote(key), ", which is ",
                                       old != nullptr ? old->brief() : "absent", " and not ", value.brief(),
                                       "; if the stored values mean that too, set the attribute first"));
    updates.set(key, value);
  }
  return updates;
}

bool declares_missing(const DeclaredVariable& variable) {
  return !variable.missing.is_null() || !variable.attributes.get(missing_attribute).is_null() ||
         !variable.attributes.get(older_missing_attribute).is_null();
}

void fail_unlike_schema(Variable& there, std::string_view what) {
  there.array().store().fail(Kind::exists, there.path(),
                             "the variable that is there differs from the schema in its ", what);
}

}  // namespace zarr::core
