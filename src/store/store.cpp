#include "store/store.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "base/key.h"
#include "base/scope_exit.h"
#include "base/threads/parallel.h"
#include "store/claim.h"

namespace zarr::core {
namespace {

// The key that this thread fetches with one request, since it changes too often to be read in parts.
thread_local const std::string* restless_key = nullptr;

template <class Guarded, class Unguarded>
auto with_guard(Guard guard, const Guarded& guarded, const Unguarded& unguarded) {
  try {
    return guarded();
  } catch (const Error& error) {
    if (guard == Guard::required || error.kind() != Kind::unsupported) throw;
    return unguarded();
  }
}

bool has_earlier_name(const Entry& a, const Entry& b) { return a.name < b.name; }

// Whether the store has anything to do about the claim.
bool is_fenced_by_store(const Claim* claim) {
  if (claim != nullptr) claim->check_known();
  return claim != nullptr && claim->is_stored();
}

}  // namespace

Store::Store(std::string name, std::string_view identity, StoreTraits traits)
    : name_(std::move(name)), identity_(identity), place_(hash_place(identity)), traits_(traits) {}

void Store::require_writable(std::string_view key) const {
  if (!traits_.writable)
    fail(Kind::read_only, key, R"(the store is read-only (mode "r"); open it with mode "r+" to write)");
}

template <class Body>
decltype(auto) Store::change_key(const std::string& key, const Body& body) {
  require_writable(key);
  const ScopeExit record([&] { Stamp::record_change(place_, key); });
  return with_error_context(key, body);
}

std::unique_ptr<Value> Store::open(const std::string& key, FirstRead first) {
  if (restless_key != nullptr && *restless_key == key) first = {.exact = true};
  return with_error_context(key, [&] { return do_open(key, first); });
}

bool Store::contains(const std::string& key) { return open(key, size_only) != nullptr; }

void Store::retry_if_replaced(const std::string& key, FunctionRef<void()> body) {
  for (int tries = 0; tries < 3; ++tries) {
    try {
      return with_error_context(key, body);
    } catch (const Replaced&) {
      continue;
    }
  }
  const ScopeExit restore([outer = std::exchange(restless_key, &key)] { restless_key = outer; });
  with_error_context(key, body);
}

void Store::put(const std::string& key, Pieces pieces, const Claim* claim) {
  change_key(key, [&] {
    if (is_fenced_by_store(claim)) return do_put_under(*claim, key, pieces);
    do_put(key, pieces);
  });
}

void Store::put_draft(const std::string& key, Draft& draft) {
  change_key(key, [&] { draft.commit(); });
}

bool Store::create(const std::string& key, Bytes bytes, Guard guard) {
  const Pieces pieces(&bytes, 1);
  return change_key(key, [&] {
    return with_guard(
        guard, [&] { return do_create(key, pieces); }, [&] { return Store::do_create(key, pieces); });
  });
}

void Store::update(const std::string& key, Updater updater, Guard guard, const Claim* claim) {
  change_key(key,
             [&] { do_guarded_update(key, updater, guard, is_fenced_by_store(claim) ? claim : nullptr); });
}

void Store::do_guarded_update(const std::string& key, Updater updater, Guard guard, const Claim* claim) {
  const auto fenced = [&](Value* old) {
    if (claim != nullptr && old != nullptr) claim->check();
    return updater(old);
  };
  with_guard(
      guard, [&] { do_update(key, fenced); }, [&] { Store::do_update(key, fenced); });
}

void Store::do_put_under(const Claim& claim, const std::string& key, Pieces pieces) {
  claim.check();
  do_put(key, pieces);
}

void Store::do_erase_under(const Claim& claim, const std::string& key, bool is_folder) {
  claim.check();
  if (is_folder) return do_erase_folder(key);
  do_erase(key);
}

void Store::erase(const std::string& key, const Claim* claim) {
  change_key(key, [&] {
    if (is_fenced_by_store(claim)) return do_erase_under(*claim, key, false);
    do_erase(key);
  });
}

std::vector<Entry> Store::list(const std::string& folder, bool with_sizes) {
  auto entries = with_error_context(folder, [&] { return do_list(folder, with_sizes); });
  std::sort(entries.begin(), entries.end(), has_earlier_name);
  return entries;
}

std::vector<Entry> Store::list_some(const std::string& folder, size_t most) {
  auto entries = with_error_context(folder, [&] { return do_list_some(folder, most); });
  entries.resize(std::min(entries.size(), most));
  std::sort(entries.begin(), entries.end(), has_earlier_name);
  return entries;
}

void Store::walk(const std::string& folder, bool with_sizes,
                 FunctionRef<void(const std::string&, int64_t)> visit) {
  do_walk(folder, with_sizes, visit);
}

void Store::do_walk(const std::string& folder, bool with_sizes,
                    FunctionRef<void(const std::string&, int64_t)> visit) {
  for (const Entry& entry : with_error_context(folder, [&] { return do_list(folder, with_sizes); })) {
    const std::string key = join_key(folder, entry.name);
    if (entry.is_folder) {
      walk(key, with_sizes, visit);
    } else if (!with_sizes || entry.bytes >= 0) {
      visit(key, entry.bytes);
    } else if (const auto value = open(key, size_only)) {
      visit(key, static_cast<int64_t>(value->size()));
    }
  }
}

void Store::erase_folder(const std::string& folder, const Claim* claim) {
  const ScopeExit record(Stamp::record_wide_change);
  change_key(folder, [&] {
    if (is_fenced_by_store(claim)) return do_erase_under(*claim, folder, true);
    do_erase_folder(folder);
  });
}

void Store::move_folder(const std::string& from, const std::string& to) {
  const ScopeExit record(Stamp::record_wide_change);
  change_key(from, [&] { do_move_folder(from, to); });
}

void Store::merge_folder(const std::string& from, const std::string& to) {
  const ScopeExit record(Stamp::record_wide_change);
  change_key(from, [&] { do_merge_folder(from, to); });
}

void Store::flush() {
  with_error_context("", [&] { do_flush(); });
}

void Store::refresh() {
  with_error_context("", [&] { do_refresh(); });
}

void Store::remove_leftovers(const std::string& folder) {
  with_error_context(folder, [&] { do_remove_leftovers(folder); });
}

bool Store::do_create(const std::string& key, Pieces pieces) {
  const KeyLock lock(place_, key);
  if (contains(key)) return false;
  do_put(key, pieces);
  return true;
}

void Store::do_update(const std::string& key, Updater updater) {
  const KeyLock lock(place_, key);
  apply(key, updater);
}

void Store::apply(const std::string& key, Updater updater) {
  const auto old = do_open(key, {});
  const Change change = updater(old.get());
  if (change.action == Change::Action::put) do_put(key, change.pieces);
  if (change.action == Change::Action::erase && old) do_erase(key);
}

void Store::for_each(size_t count, FunctionRef<void(size_t)> body) const {
  overlap_requests(count, traits_.any_thread ? traits_.requests_in_flight : 0, body);
}

void Store::do_erase_keys(std::span<const std::string> keys) {
  for_each(keys.size(), [&](size_t i) { erase(keys[i]); });
}

void Store::do_copy(const std::string& from, const std::string& to, int64_t) {
  retry_if_replaced(from, [&] {
    if (const auto value = open(from)) put(to, value->whole());
  });
}

void Store::erase_metadata_first(std::vector<std::string> keys) {
  const auto markers = std::partition(
      keys.begin(), keys.end(), [](const std::string& key) { return name_of(key) != replacing_marker; });
  const auto rest = std::partition(
      keys.begin(), markers, [](const std::string& key) { return is_metadata_file_name(name_of(key)); });
  do_erase_keys({keys.begin(), rest});
  do_erase_keys({rest, markers});
  for (auto marker = markers; marker != keys.end(); ++marker) erase(*marker);
}

void Store::do_erase_folder(const std::string& folder) {
  std::vector<std::string> keys;
  walk(folder, false, [&](const std::string& key, int64_t) { keys.push_back(key); });
  erase_metadata_first(std::move(keys));
}

void Store::do_move_folder(const std::string& from, const std::string& to) {
  std::vector<Entry> chunks;
  std::vector<Entry> documents;
  int64_t largest = 1;
  walk(from, false, [&](const std::string& key, int64_t bytes) {
    (is_metadata_file_name(name_of(key)) ? documents : chunks).push_back({key, false, bytes});
    largest = std::max(largest, bytes);
  });
  // A copy may pass through memory.
  const size_t lanes = std::min<size_t>(traits_.requests_in_flight, (int64_t{256} << 20) / largest);
  std::vector<std::string> copied;
  for (const std::vector<Entry>* keys : {&chunks, &documents}) {
    overlap_requests(keys->size(), lanes, [&](size_t i) {
      const Entry& key = (*keys)[i];
      do_copy(key.name, join_key(to, relative_to(key.name, from)), key.bytes);
    });
    for (const Entry& key : *keys) copied.push_back(key.name);
  }
  erase_metadata_first(std::move(copied));
}

void overlap_requests(size_t count, size_t in_flight, FunctionRef<void(size_t)> body) {
  if (count <= 1 || in_flight <= 1) {
    for (size_t i = 0; i < count; ++i) body(i);
    return;
  }
  const Waiting waiting;
  Team(in_flight).for_each(count, body);
}

std::string unique_identity() {
  static std::atomic<uint64_t> count{0};
  return concat("store ", ++count);
}

}  // namespace zarr::core
