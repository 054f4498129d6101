#include "tree/kept_consolidated.h"

#include <set>

namespace zarr::core {

std::shared_ptr<const KeptConsolidated::Copy> KeptConsolidated::take_apart(Json holder, int format) {
  auto documents = parse_consolidated(holder, format);
  if (!documents) return nullptr;
  const auto entries = std::make_shared<Entries>();
  entries->attributes = holder.get("attributes");
  std::vector<std::string> numbers;
  for (auto& [key, document] : *documents) {
    const Json& shape = document.get("shape");
    const auto is_number = [](const Json& length) { return length.is_number(); };
    if (name_of(key) != (format == 3 ? v3_metadata_file : v2_array_file) || !shape.is_list() ||
        !std::all_of(shape.list().begin(), shape.list().end(), is_number))
      continue;
    entries->shapes[std::string(parent_of(key))] = {numbers.size(), shape.list().size()};
    Json::List blanks;
    for (const Json& length : shape.list()) {
      blanks.push_back(NumberedText::blank(numbers.size()));
      numbers.push_back(length.number_text());
    }
    document.set("shape", std::move(blanks));
  }
  print_consolidated(*documents, format, holder);
  return std::make_shared<const Copy>(Copy{{print_metadata_file(holder), numbers}, entries});
}

std::shared_ptr<const KeptConsolidated::Copy> KeptConsolidated::find(const std::string& key) {
  const std::lock_guard lock(mutex_);
  const auto found = copies_.find(key);
  return found != copies_.end() ? found->second : nullptr;
}

KeptConsolidated::Outcome KeptConsolidated::store_in(const std::string& group, int format,
                                                     const ChangedNodes& changed, Guard guard,
                                                     const Claim* claim) {
  const std::string key = holder_key(group, format);
  const auto kept = find(key);
  if (!kept && group != reach_.folder() && !reach_.may_have_copy(group, format)) return Outcome::no_copy;
  Outcome outcome = Outcome::no_copy;
  std::shared_ptr<const Copy> next;
  Bytes bytes;
  const auto apply = [&](Value* old) -> Change {
    outcome = Outcome::no_copy;
    if (old == nullptr) return {};
    const auto copy = kept && has_text(*old, kept->text.text())
                          ? kept
                          : take_apart(parse_metadata_file(store_, key, *old), format);
    if (!copy) return {};
    outcome = Outcome::lacks_an_array;
    std::vector<NumberedText::NewNumber> lengths;
    for (const auto& [own_path, change] : changed) {
      const std::string path = reach_.outer_path(own_path);
      if (!is_within(path, group)) continue;
      const auto shape = copy->entries->shapes.find(relative_to(path, group));
      if (shape == copy->entries->shapes.end() || change.length->axis >= shape->second.second) return {};
      lengths.push_back({shape->second.first + change.length->axis, change.length->value});
    }
    outcome = Outcome::stored;
    next = std::make_shared<const Copy>(Copy{copy->text.with(std::move(lengths)), copy->entries});
    bytes = as_bytes(next->text.text());
    return {Change::Action::put, Pieces(&bytes, 1)};
  };
  store_.update(key, apply, guard, claim);
  const std::lock_guard lock(mutex_);
  if (outcome == Outcome::stored) {
    copies_[key].swap(next);
  } else {
    copies_.erase(key);
  }
  return outcome;
}

bool KeptConsolidated::store_lengths(const ChangedNodes& changed, const Claims& claims, const Claim* claim) {
  const int format = changed.begin()->second.length->format;
  std::set<std::string_view> above;
  for (const auto& [path, change] : changed) {
    if (change.length->format != format) return false;
    std::string_view group = parent_of(path);
    while (above.insert(group).second) group = parent_of(group);
  }
  std::vector<std::string> groups;  // the open store's root first
  groups.reserve(above.size());
  for (const std::string_view group : above) groups.push_back(reach_.outer_path(group));
  for (std::string_view outer = reach_.folder(); !outer.empty();)
    groups.emplace_back(outer = parent_of(outer));
  std::vector<Outcome> outcomes(groups.size());
  store_.for_each(groups.size(), [&](size_t i) {
    outcomes[i] = store_in(groups[i], format, changed, reach_.guard_for(claims, groups[i]), claim);
  });
  return outcomes[0] == Outcome::stored &&
         std::find(outcomes.begin(), outcomes.end(), Outcome::lacks_an_array) == outcomes.end();
}

std::shared_ptr<const Json> KeptConsolidated::attributes_if_unchanged(const std::string& group) {
  const std::string key = holder_key(reach_.outer_path(group), 3);
  const auto kept = find(key);
  bool is_unchanged = false;
  if (kept) {
    store_.retry_if_replaced(key, [&] {
      const auto file = store_.open(key);
      is_unchanged = file && has_text(*file, kept->text.text());
    });
  }
  return is_unchanged ? std::shared_ptr<const Json>(kept->entries, &kept->entries->attributes) : nullptr;
}

}  // namespace zarr::core
