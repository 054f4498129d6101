#include "inspect/leftovers.h"

#include <chrono>
#include <thread>

#include "store/local/file.h"
#include "store/local/folder.h"

namespace zarr::core {
namespace {

// A running writer of libzarr is done with its temporary within this time or, if that vanishes, writes it
// again.
constexpr int64_t own_leftover_seconds = 2;
// Other writers would fail.
constexpr int64_t foreign_leftover_seconds = 3600;

// Empty unless it is a plain file of a folder.
std::optional<int64_t> age_of(const Store& store, const std::string& key) {
  if (!store.traits().is_folder) return std::nullopt;
  return store.with_error_context(key, [&] {
    return seconds_since_written(join_key(store.location(std::string(parent_of(key))), name_of(key)));
  });
}

std::set<std::string> find_leftovers(Store& store, const std::string& root, const Survey& survey, bool wait) {
  std::set<std::string> keys(survey.temporaries.begin(), survey.temporaries.end());
  // A folder's listing hides libzarr's own.
  if (store.traits().is_folder) {
    for (const std::string& name :
         store.with_error_context(root, [&] { return find_temporaries(store.location(root)); }))
      keys.insert(join_key(root, name));
  }
  std::vector<std::string> young;
  std::copy_if(keys.begin(), keys.end(), std::back_inserter(young), [&](const std::string& key) {
    return is_temporary_name(name_of(key)) &&
           age_of(store, key).value_or(own_leftover_seconds) < own_leftover_seconds;
  });
  if (!wait || young.empty()) return keys;
  std::this_thread::sleep_for(std::chrono::seconds(own_leftover_seconds));
  for (const std::string& key : young) {
    if (!store.contains(key)) keys.erase(key);
  }
  return keys;
}

std::string node_holding(const Survey& survey, std::string key, const std::string& root) {
  while (key != root && !survey.nodes.contains(key)) key = std::string(parent_of(key));
  return key;
}

}  // namespace

void check_leftovers(Store& store, const std::string& root, const Survey& survey, bool clean,
                     Findings& findings) {
  const std::set<std::string> found = find_leftovers(store, root, survey, clean);
  const auto is_of_turn = [&](const std::string& key) {
    return store.traits().is_folder && is_name_of_turn(name_of(key));
  };
  // A turn is judged by its draft, so that goes later.
  std::vector<std::string> keys(found.begin(), found.end());
  std::stable_partition(keys.begin(), keys.end(), is_of_turn);
  for (const std::string& key : keys) {
    const std::string node = node_holding(survey, key, root);
    const auto holds_key = [&](const std::string& target) { return is_within(key, target); };
    const bool is_own = is_temporary_name(name_of(key)) || is_of_turn(key);
    const char* obstacle = nullptr;
    if (std::any_of(survey.unfinished_copies.begin(), survey.unfinished_copies.end(), holds_key)) {
      obstacle = "a copy to here is unfinished";
    } else if (!survey.nodes.contains(node)) {
      obstacle = "it lies in no array or group";
    } else if (!is_own && !store.traits().is_folder) {
      obstacle = "its age is not known";
    } else if (!is_own && age_of(store, key).value_or(0) < foreign_leftover_seconds) {
      obstacle = "it is less than an hour old, and its writer may still need it";
    }
    if (clean && obstacle == nullptr) {
      const auto remove = [&] {
        if (is_of_turn(key)) {
          store.remove_leftovers(std::string(parent_of(key)));
        } else if (is_own && store.traits().is_folder) {
          store.erase_folder(key);
        } else {
          store.erase(key);
        }
      };
      if (findings.attempt(node, key, remove))
        findings.add(Severity::note, "removed", node, key, "a leftover of a killed writer");
      continue;
    }
    findings.add(Severity::warning, "leftover", node, key,
                 concat("a temporary file, the leftover of a killed writer unless one is running; --clean ",
                        obstacle == nullptr ? "removes it" : concat("keeps it, since ", obstacle)));
  }
}

}  // namespace zarr::core
