#include "store/remote/bucket_store.h"

#include <algorithm>
#include <chrono>
#include <set>

#include "base/shape.h"
#include "store/claim.h"
#include "store/local/file.h"
#include "store/remote/crypto.h"
#include "store/remote/early_root.h"
#include "store/remote/guards.h"
#include "store/remote/recent_puts.h"
#include "store/remote/remote_store.h"

namespace zarr::core {
namespace {

using Type = Condition::Type;

// A write whose answer is lost is sent again, and then fails its own condition. To tell that from another
// writer's success, an object carries the marks of the last writes that it was built from.
constexpr size_t mark_bytes = 6;
constexpr size_t most_marks = 32;

// Each conflict means that another writer got on, so many writers of one key may need many rounds.
constexpr size_t most_conflicts = 1000;

// Visits pages until there are no more, or `visit` returns false.
void visit_pages(const Bucket& bucket, Bucket::ListQuery query,
                 FunctionRef<bool(std::vector<Entry>&)> visit) {
  std::set<std::string> seen;
  for (;;) {
    ListedPage page = bucket.list(query);
    if (!visit(page.entries) || page.next.empty()) return;
    if (!seen.insert(page.next).second) throw Error(Kind::io, "the server's listing goes round in a circle");
    query.page = std::move(page.next);
  }
}

class BucketStore final : public RemoteStore {
 public:
  BucketStore(std::string name, std::shared_ptr<const Bucket> bucket, std::string folder, StoreTraits traits,
              uint64_t most_bytes, bool sole_writer, bool is_new, std::unique_ptr<EarlyRoot> root)
      : RemoteStore(std::move(name), bucket, std::move(folder), traits, most_bytes),
        bucket_(std::move(bucket)),
        root_(std::move(root)),
        guards_(*bucket_, object_name("")),
        sole_writer_(sole_writer),
        expect_absent_(is_new) {}

  bool guards_erase() override { return sole_writer_ || !guards_.cover_puts() || guards_.cover_erases(); }
  int64_t tried_guards() const override { return guards_.tried(); }
  void adopt_guards(int64_t tried) override { guards_.adopt(tried); }

  std::optional<Enclosure> enclosure() const override {
    const auto store_at = [&](std::string_view folder) {
      const std::string_view url =
          std::string_view(name()).substr(0, name().find('/', name().find("://") + 3));
      return std::make_shared<BucketStore>(join_key(url, folder), bucket_, std::string(folder), traits(),
                                           most_bytes(), sole_writer_, false, std::make_unique<EarlyRoot>());
    };
    const std::string own = object_name("");
    std::vector<std::string> keys;  // the outermost last
    for (std::string_view above = own; !above.empty();) {
      above = parent_of(above);
      for (const std::string_view file : {v3_metadata_file, v2_group_file})
        keys.push_back(join_key(above, file));
    }
    const auto top = store_at("");
    std::vector<char> exists(keys.size());
    for_each(keys.size(), [&](size_t i) {
      try {
        exists[i] = top->contains(keys[i]) ? 1 : 0;
      } catch (const Error& error) {
        if (error.kind() != Kind::denied) throw;  // A user's rights may end at their own folder.
      }
    });
    for (size_t i = keys.size(); i-- > 0;) {
      if (const std::string_view node = parent_of(keys[i]); exists[i] != 0)
        return Enclosure{store_at(node), std::string(relative_to(own, node))};
    }
    return std::nullopt;
  }

 private:
  std::unique_ptr<Value> do_open(const std::string& key, FirstRead first) override {
    auto early = key == v3_metadata_file ? root_->take() : std::nullopt;
    return early ? std::move(*early) : open_object(key, first);
  }

  void do_refresh() override { root_->take(); }

  void do_put(const std::string& key, Pieces pieces) override {
    // Even without a condition, an upload in parts can lose to another writer's.
    for (size_t tries = 0; !bucket_->put({object_name(key), pieces}); ++tries) {
      if (tries >= bucket_->settings().retries)
        throw Error(Kind::io, "the server keeps reporting a conflict with another writer");
      back_off(0.1);
    }
  }

  void do_erase(const std::string& key) override { bucket_->erase(object_name(key)); }

  // Visits what lies below a folder, with names relative to it. Unless `most` is 0, it stops after so many.
  void visit_below(const std::string& folder, bool deep, FunctionRef<void(Entry&)> visit,
                   size_t most = 0) const {
    const std::string prefix = prefix_of(object_name(folder));
    size_t count = 0;
    visit_pages(*bucket_, {prefix, deep, most}, [&](std::vector<Entry>& entries) {
      for (Entry& entry : entries) {
        if (!entry.name.starts_with(prefix))
          throw Error(Kind::io, "the server lists objects that were not asked for");
        entry.name.erase(0, prefix.size());
        visit(entry);
      }
      count += entries.size();
      return most == 0 || count < most;
    });
  }

  static bool is_key(const Entry& entry) {
    return is_valid_key(entry.name) && !is_temporary_name(name_of(entry.name));
  }

  std::vector<Entry> do_list(const std::string& folder, bool) override { return do_list_some(folder, 0); }

  std::vector<Entry> do_list_some(const std::string& folder, size_t most) override {
    std::vector<Entry> entries;
    std::set<std::string> folders;  // one may come on several pages
    const auto add = [&](Entry& entry) {
      if (entry.name.ends_with('/')) entry.name.pop_back();
      if (is_key(entry) && (!entry.is_folder || folders.insert(entry.name).second))
        entries.push_back(std::move(entry));
    };
    visit_below(folder, false, add, most);
    return entries;
  }

  void do_walk(const std::string& folder, bool,
               FunctionRef<void(const std::string&, int64_t)> visit) override {
    with_error_context(folder, [&] {
      visit_below(folder, true, [&](const Entry& entry) {
        if (!entry.is_folder && is_key(entry)) visit(join_key(folder, entry.name), entry.bytes);
      });
    });
  }

  void walk_versions(const std::string& folder, FunctionRef<void(const Entry&)> visit) override {
    with_error_context(folder, [&] {
      visit_below(folder, true, [&](Entry& entry) {
        if (entry.is_folder || !is_key(entry)) return;
        entry.name = join_key(folder, entry.name);
        visit(entry);
      });
    });
  }

  void do_erase_keys(std::span<const std::string> keys) override {
    constexpr size_t batch = 1000;
    for_each(divide_up(keys.size(), batch), [&](size_t number) {
      std::vector<std::string> names;
      for (size_t i = number * batch; i < std::min(keys.size(), (number + 1) * batch); ++i)
        names.push_back(object_name(keys[i]));
      names = bucket_->erase_batch(std::move(names));
      for_each(names.size(), [&](size_t i) { erase(std::string(relative_to(names[i], object_name("")))); });
    });
  }

  void do_erase_folder(const std::string& folder) override { erase_below(folder, true); }

  void do_move_folder(const std::string& from, const std::string& to) override {
    Store::do_move_folder(from, to);
    erase_below(from, false);
  }

  // Erases the objects that stand for folders, as consoles and file-system drivers make them.
  void erase_below(const std::string& folder, bool with_keys) {
    std::vector<std::string> keys;
    std::vector<std::string> placeholders;
    visit_below(folder, true, [&](const Entry& entry) {
      const std::string name = prefix_of(object_name(folder)) + entry.name;
      if (with_keys && !entry.is_folder && is_key(entry)) keys.push_back(join_key(folder, entry.name));
      if (entry.is_folder && is_valid_key(name.substr(0, name.size() - (name.ends_with('/') ? 1 : 0))))
        placeholders.push_back(name);
    });
    erase_metadata_first(std::move(keys));
    std::sort(placeholders.rbegin(), placeholders.rend());  // the innermost first
    for (const std::string& name : placeholders) bucket_->erase(name);
  }

  void do_copy(const std::string& from, const std::string& to, int64_t bytes) override {
    if (!with_error_context(from, [&] { return bucket_->copy(object_name(from), object_name(to), bytes); }))
      Store::do_copy(from, to, bytes);
  }

  bool put_if_absent(const std::string& key, Pieces pieces, const std::string& mark) {
    const Condition absent{Type::absent};
    return guards_.put({object_name(key), pieces, absent, mark});
  }

  bool do_create(const std::string& key, Pieces pieces) override {
    if (sole_writer_ || !guards_.cover_put(pieces)) return Store::do_create(key, pieces);
    const std::string mark = random_hex(mark_bytes);
    for (size_t tries = 0; tries <= bucket_->settings().retries; ++tries) {
      if (put_if_absent(key, pieces, mark)) return true;
      if (const auto found = open_object(key, {FirstRead::Part::prefix, 0, true})) return bears(*found, mark);
      back_off(0.1);  // the other writer has not finished, or has failed
    }
    throw Error(Kind::io, "the server refuses to create the key, though it does not exist");
  }

  // The version of what is stored, which the holder of the claim may replace.
  Condition claimed_version(const Claim& claim, const std::string& key) {
    const auto old = open_object(key, size_only);
    claim.check();
    if (!old) return {Type::absent};
    return old->version().empty() ? Condition() : Condition{Type::version, old->version()};
  }

  void do_put_under(const Claim& claim, const std::string& key, Pieces pieces) override {
    if (sole_writer_) return do_put(key, pieces);
    if (!guards_.cover_put(pieces)) return Store::do_put_under(claim, key, pieces);
    Condition condition{Type::absent};
    for (size_t tries = 0; !guards_.put({object_name(key), pieces, condition}); ++tries) {
      if (tries > bucket_->settings().retries)
        throw Error(Kind::io, "the server keeps reporting a conflict with another writer");
      if (tries > 0) back_off(0.1);
      condition = claimed_version(claim, key);
    }
  }

  void do_erase_under(const Claim& claim, const std::string& key, bool is_folder) override {
    if (is_folder) {
      std::vector<std::string> keys;
      walk(key, false, [&](const std::string& below, int64_t) { keys.push_back(below); });
      claim.check();
      for_each(keys.size(), [&](size_t i) { erase(keys[i], &claim); });
      return;
    }
    const Condition condition = claimed_version(claim, key);
    if (condition.type == Type::absent) return;
    if (sole_writer_ || !guards_.cover_erases() || !guards_.erase(object_name(key), condition)) {
      claim.check();
      do_erase(key);
    }
  }

  void do_guarded_update(const std::string& key, Updater updater, Guard guard, const Claim* claim) override {
    if (claim == nullptr || sole_writer_ || !guards_.cover_puts())
      return Store::do_guarded_update(key, updater, guard, claim);
    update_object(key, updater, claim);
  }

  void do_update(const std::string& key, Updater updater) override {
    if (sole_writer_) return Store::do_update(key, updater);
    if (!guards_.cover_puts()) Guards::refuse("this server ignores the conditions that guard an update");
    update_object(key, updater, nullptr);
  }

  // A newer writer changes the bytes of all metadata before it relies on any. So where a key still holds the
  // holder's last put, its claim need not be checked.
  void update_object(const std::string& key, Updater updater, const Claim* claim) {
    const KeyLock among_threads = lock(key);
    const std::string mark = random_hex(mark_bytes);
    const auto last = claim != nullptr ? recent_.take(key) : nullptr;
    if (last && !last->version.empty() && update_unseen(key, updater, *last, mark)) return;
    if (!last && expect_absent_ && !is_metadata_file_name(name_of(key)) && create_unseen(key, updater, mark))
      return;
    std::string last_version;
    for (size_t conflicts = 0, in_vain = 0;
         conflicts < most_conflicts && in_vain <= bucket_->settings().retries; ++conflicts) {
      const auto started = std::chrono::steady_clock::now();
      const auto old = open_object(key, {});
      if (old && bears(*old, mark)) return;
      if (!is_metadata_file_name(name_of(key))) expect_absent_ = !old;
      if (old && claim != nullptr && !(last && last->is_in(*old))) claim->check();
      if (try_update(key, updater, old.get(), mark, claim != nullptr)) return;
      const std::string version = old ? old->version() : "";
      in_vain = version == std::exchange(last_version, version) ? in_vain + 1 : 0;
      // In units of one round, so that the writers take turns however far away the server is.
      const std::chrono::duration<double> round = std::chrono::steady_clock::now() - started;
      back_off(std::min(round.count() * random_fraction() * (1 << std::min<size_t>(conflicts, 5)), 10.0));
    }
    throw Error(Kind::io,
                "the conditional write failed again and again; let each writer cover whole chunks or shards");
  }

  // While chunks are being written for the first time, reading each would only add a round trip.
  bool create_unseen(const std::string& key, Updater updater, const std::string& mark) {
    Change change;
    try {
      change = updater(nullptr);
    } catch (const Error&) {
      return false;  // it may do better with the real value
    }
    return change.action == Change::Action::put && put_if_absent(key, change.pieces, mark);
  }

  bool update_unseen(const std::string& key, Updater updater, const RecentPuts::Put& last,
                     const std::string& mark) {
    BufferValue old(nullptr, last.bytes.span());
    Change change;
    try {
      change = updater(&old);
    } catch (const Error&) {
      return false;  // it may do better with the real value
    }
    return change.action == Change::Action::put &&
           put_marked(key, change.pieces, {Type::version, last.version}, mark, last.marks, true);
  }

  bool put_marked(const std::string& key, Pieces pieces, const Condition& condition, const std::string& mark,
                  std::string_view earlier_marks, bool keeps) {
    const std::string marks = concat(mark, earlier_marks.substr(0, 2 * mark_bytes * (most_marks - 1)));
    std::string version;
    if (!guards_.put({object_name(key), pieces, condition, marks, &version})) return false;
    if (keeps) recent_.keep(key, pieces, version, marks);
    return true;
  }

  bool try_update(const std::string& key, Updater updater, Object* old, const std::string& mark, bool keeps) {
    if (old != nullptr && old->version().empty())
      Guards::refuse("the server gives no version by which to guard an update");
    Change change;
    try {
      change = updater(old);
    } catch (const Replaced&) {
      return false;
    }
    const Condition condition =
        old != nullptr ? Condition{Type::version, old->version()} : Condition{Type::absent};
    if (change.action == Change::Action::put) {
      const std::string_view earlier = old != nullptr ? old->header(bucket_->marks_header()) : "";
      return put_marked(key, change.pieces, condition, mark, earlier, keeps);
    }
    if (change.action == Change::Action::keep || old == nullptr) return true;
    return guards_.erase(object_name(key), condition);
  }

  bool bears(const Object& object, const std::string& mark) const {
    return object.header(bucket_->marks_header()).find(mark) != std::string_view::npos;
  }

  const std::shared_ptr<const Bucket> bucket_;
  const std::unique_ptr<EarlyRoot> root_;
  Guards guards_;
  const bool sole_writer_;
  std::atomic<bool> expect_absent_;  // as the last update of a chunk found it
  RecentPuts recent_;
};

// The first few entries of a folder; enough for those of format 2, which begin with a dot. Empty if the
// bucket may not be listed, as many public ones only serve their objects.
std::optional<std::vector<Entry>> glance_at(const Bucket& bucket, const std::string& folder) {
  std::vector<Entry> first;
  try {
    visit_pages(bucket, {prefix_of(folder), false, 4},
                [&](const std::vector<Entry>& entries) { return (first = entries).empty(); });
  } catch (const Refusal& refusal) {
    if (!refusal.lacks_right()) throw;
    return std::nullopt;
  }
  return first;
}

}  // namespace

std::shared_ptr<Store> open_bucket_store(std::string name, std::shared_ptr<const Bucket> bucket,
                                         std::string folder, Mode mode, const Settings& settings,
                                         uint64_t most_bytes) {
  StoreTraits traits{.writable = mode != Mode::read,
                     .is_bucket = true,
                     .may_be_cached = true,
                     .requests_in_flight = bucket->settings().requests_in_flight};
  auto root = std::make_unique<EarlyRoot>();
  // These modes list the store next, and that tells as much.
  bool is_empty = mode == Mode::replace || mode == Mode::create_new;
  if (!is_empty && !bucket->settings().assume_exists) {
    // Such a reader starts with the root, whichever node it wants.
    const bool wants_root = mode == Mode::read && settings.consolidated != false;
    std::optional<std::vector<Entry>> entries;
    overlap_requests(wants_root ? 2 : 1, traits.requests_in_flight, [&](size_t i) {
      if (i == 0) {
        entries = glance_at(*bucket, folder);
      } else {
        root->fetch(bucket, folder, most_bytes);
      }
    });
    traits.can_list = entries.has_value();
    is_empty = entries && entries->empty();
    if (is_empty && mode != Mode::create_if_absent && !folder.empty())
      throw Error(Kind::not_found, "no such store: the bucket holds nothing under this path");
    root->start_ageing(entries.value_or(std::vector<Entry>()));
  }
  return std::make_shared<BucketStore>(std::move(name), std::move(bucket), std::move(folder), traits,
                                       most_bytes, settings.sole_writer, is_empty, std::move(root));
}

}  // namespace zarr::core
