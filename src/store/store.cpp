#include "store/store.h"

#include <algorithm>
#include <atomic>

#include "base/key.h"

namespace zarr::core {
namespace {

// Runs also after a failure, which may have come after the change.
template <class Action>
class Afterwards {
 public:
  explicit Afterwards(Action action) : action_(action) {}
  ~Afterwards() { action_(); }
  Afterwards(const Afterwards&) = delete;
  Afterwards& operator=(const Afterwards&) = delete;

 private:
  Action action_;
};

template <class Guarded, class Unguarded>
auto with_guard(Guard guard, const Guarded& guarded, const Unguarded& unguarded) {
  try {
    return guarded();
  } catch (const Error& error) {
    if (guard == Guard::required || error.kind() != Kind::unsupported) throw;
    return unguarded();
  }
}

}  // namespace

Store::Store(std::string name, std::string_view identity, StoreTraits traits)
    : name_(std::move(name)), place_(hash_place(identity)), traits_(traits) {}

void Store::require_writable(std::string_view key) const {
  if (!traits_.writable)
    fail(Kind::read_only, key, R"(the store is read-only (mode "r"); open it with mode "r+" to write)");
}

template <class Body>
decltype(auto) Store::change_key(const std::string& key, const Body& body) {
  require_writable(key);
  const Afterwards record([&] { Stamp::record_change(place_, key); });
  return at(key, body);
}

std::unique_ptr<Value> Store::open(const std::string& key, FirstRead first) {
  return at(key, [&] { return do_open(key, first); });
}

std::optional<std::string> Store::get(const std::string& key) {
  const auto value = open(key);
  if (!value) return std::nullopt;
  return std::string(as_text(at(key, [&] { return value->whole(); })));
}

bool Store::contains(const std::string& key) { return open(key, {FirstRead::Part::prefix, 0}) != nullptr; }

void Store::put(const std::string& key, Pieces pieces) {
  change_key(key, [&] { do_put(key, pieces); });
}

bool Store::create(const std::string& key, Bytes bytes, Guard guard) {
  const Pieces pieces(&bytes, 1);
  return change_key(key, [&] {
    return with_guard(
        guard, [&] { return do_create(key, pieces); }, [&] { return Store::do_create(key, pieces); });
  });
}

void Store::update(const std::string& key, Updater updater, Guard guard) {
  change_key(key, [&] {
    with_guard(
        guard, [&] { do_update(key, updater); }, [&] { Store::do_update(key, updater); });
  });
}

void Store::erase(const std::string& key) {
  change_key(key, [&] { do_erase(key); });
}

std::vector<Entry> Store::list(const std::string& folder) {
  auto entries = at(folder, [&] { return do_list(folder, false); });
  std::sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) { return a.name < b.name; });
  return entries;
}

void Store::walk(const std::string& folder, bool with_sizes,
                 FunctionRef<void(const std::string&, int64_t)> visit) {
  for (const Entry& entry : at(folder, [&] { return do_list(folder, with_sizes); })) {
    const std::string key = join_key(folder, entry.name);
    if (entry.is_folder) {
      walk(key, with_sizes, visit);
    } else if (!with_sizes || entry.bytes >= 0) {
      visit(key, entry.bytes);
    } else if (const auto value = open(key, {FirstRead::Part::prefix, 0})) {
      visit(key, static_cast<int64_t>(value->size()));
    }
  }
}

void Store::erase_folder(const std::string& folder) {
  const Afterwards record(Stamp::record_wide_change);
  change_key(folder, [&] { do_erase_folder(folder); });
}

void Store::move_folder(const std::string& from, const std::string& to) {
  const Afterwards record(Stamp::record_wide_change);
  change_key(from, [&] { do_move_folder(from, to); });
}

void Store::flush() {
  at("", [&] { do_flush(); });
}

void Store::refresh() {
  at("", [&] { do_refresh(); });
}

void Store::remove_leftovers(const std::string& folder) {
  at(folder, [&] { do_remove_leftovers(folder); });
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

std::vector<std::string> Store::keys_documents_first(const std::string& folder) {
  std::vector<std::string> keys;
  walk(folder, false, [&](const std::string& key, int64_t) { keys.push_back(key); });
  std::partition(keys.begin(), keys.end(),
                 [](const std::string& key) { return is_document_name(name_of(key)); });
  return keys;
}

void Store::do_erase_folder(const std::string& folder) {
  for (const std::string& key : keys_documents_first(folder)) erase(key);
}

void Store::do_move_folder(const std::string& from, const std::string& to) {
  const auto keys = keys_documents_first(from);
  for (auto key = keys.rbegin(); key != keys.rend(); ++key) {
    if (const auto value = open(*key))
      put(join_key(to, relative_to(*key, from)), at(*key, [&] { return value->whole(); }));
  }
  for (const std::string& key : keys) erase(key);
}

std::string unique_identity() {
  static std::atomic<uint64_t> count{0};
  return concat("store ", ++count);
}

}  // namespace zarr::core
