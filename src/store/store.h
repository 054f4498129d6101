// The key-value interface under every store.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/function_ref.h"
#include "base/json/recent.h"
#include "base/key.h"
#include "base/pieces.h"
#include "base/source.h"
#include "store/key_lock.h"
#include "store/outlines.h"
#include "store/stamp.h"

namespace zarr::core {

enum class Mode { read, update, create_if_absent, replace, create_new };

// Stands in for the documents while a store is emptied, so that "w" accepts it again after a kill.
constexpr std::string_view replacing_marker = ".zarr-replacing";

// The version that was opened is gone. Store::retry_if_replaced() opens the key again.
class Replaced : public Error {
 public:
  Replaced() : Error(Kind::io, "it was replaced while it was being read; read it again") {}
};

// An opened key. Every read comes from the one version that was opened, or throws Replaced.
class Value : public Source {
 public:
  // Tells this version of the key from every other. Empty if the store cannot vouch for that.
  virtual std::string version() const { return {}; }
  // Changes with the content, though two versions that were written at nearly the same moment may share it.
  virtual std::string likely_version() const { return version(); }
  // Changes with the bytes, and is the same in every process and at any later time. Empty if there is none.
  virtual std::string lasting_version() const { return {}; }
  // Whether the update that it is given to may answer with edits.
  virtual bool is_editable() const { return false; }
};

// A reader or a kill may meet edits half done, so they are for one byte, or for bytes that nobody reads yet.
// With `put_edited` a copy gets them instead, and replaces the value. Those are sorted and do not overlap.
struct Change {
  enum class Action { keep, put, erase, edit, put_edited };
  bool replaces() const { return action == Action::put || action == Action::put_edited; }

  Action action = Action::keep;
  Pieces pieces = {};
  std::span<const Edit> edits = {};       // in this order
  std::optional<uint64_t> new_size = {};  // after the edits
};

// A value that is written in parts, and that nobody sees before Store::put_draft().
class Draft {
 public:
  virtual ~Draft() = default;

  virtual void write(uint64_t offset, Pieces pieces) = 0;
  virtual void commit() = 0;
};

class Claim;

// Gets the old value, or null if there is none. It may be called again if another writer came first, or
// if the store only guessed that there is none.
using Updater = FunctionRef<Change(Value*)>;

// Whether a change may go on where the store cannot keep other processes from the key.
enum class Guard { required, if_available };

struct Entry {
  std::string name;
  bool is_folder = false;
  int64_t bytes = -1;  // if known
  bool is_link = false;
  std::string version = {};  // only from walk_versions()
};

struct StoreTraits {
  bool writable = true;
  bool can_list = true;
  bool any_thread = true;
  bool is_folder = false;  // of the file system
  bool is_bucket = false;
  bool is_private = false;   // other processes cannot work in it at the same time
  bool is_stand_in = false;  // for files of another format, so its chunks, codecs and fill values are made up
  // Its keys have versions, and reading them changes nothing, so what it holds may be kept and read ahead.
  bool may_be_cached = false;
  // For a store that is slow to answer; 0 for a local one.
  size_t requests_in_flight = 0;
};

// The public functions check the mode, name the store and key in errors, and record changes for
// Stamp. A store implements the do_ functions, whose errors state only the cause. Keys are valid.
class Store {
 public:
  // `identity` is the same for all stores of this process that hold the same keys.
  Store(std::string name, std::string_view identity, StoreTraits traits);
  virtual ~Store() = default;

  const std::string& name() const { return name_; }
  const StoreTraits& traits() const { return traits_; }
  void require_writable(std::string_view key) const;

  // Null only if the key does not exist.
  std::unique_ptr<Value> open(const std::string& key, FirstRead first = {});
  bool contains(const std::string& key);
  // True only if the key surely has this likely_version(), and the store can tell that without opening it.
  virtual bool still_has(const std::string& /*key*/, const std::string& /*version*/) const { return false; }
  // As with_error_context(), for a `body` that opens and reads `key`. It runs again if the key is replaced
  // meanwhile.
  void retry_if_replaced(const std::string& key, FunctionRef<void()> body);

  // A change under a claim throws Kind::exists, and harms no newer writer's values, once that claim is lost.
  void put(const std::string& key, Pieces pieces, const Claim* claim = nullptr);
  void put(const std::string& key, Bytes bytes) { put(key, Pieces(&bytes, 1)); }
  // Null if the store takes only whole values.
  virtual std::unique_ptr<Draft> draft_of(const std::string& /*key*/) { return nullptr; }
  void put_draft(const std::string& key, Draft& draft);
  // Puts unless the key exists, and returns whether it did. Needs no lock.
  bool create(const std::string& key, Bytes bytes, Guard guard = Guard::required);
  // A read-modify-write that no other update of the key interleaves with.
  void update(const std::string& key, Updater updater, Guard guard = Guard::required,
              const Claim* claim = nullptr);
  // If false, an update cannot erase a key that exists, and should put a value that means the same.
  virtual bool guards_erase() { return true; }
  // What a trial has shown of a server's conditions, so that a thousand ranks need not repeat it. 0 is
  // nothing.
  virtual int64_t tried_guards() const { return 0; }
  virtual void adopt_guards(int64_t /*tried*/) {}
  void erase(const std::string& key, const Claim* claim = nullptr);

  // What lies directly in a folder, sorted by name.
  std::vector<Entry> list(const std::string& folder, bool with_sizes = false);
  // Any `most` of those, or all if there are fewer, at a cost that does not grow with the folder.
  std::vector<Entry> list_some(const std::string& folder, size_t most);
  // Every key at any depth below a folder, with its size if `with_sizes`.
  void walk(const std::string& folder, bool with_sizes, FunctionRef<void(const std::string&, int64_t)> visit);
  // Visits those keys with the versions that a bucket lists. Other stores visit none.
  virtual void walk_versions(const std::string& /*folder*/, FunctionRef<void(const Entry&)> /*visit*/) {}
  void erase_folder(const std::string& folder, const Claim* claim = nullptr);
  void move_folder(const std::string& from, const std::string& to);
  // Moves what lies in `from` to `to`, which may hold other names. If it is interrupted, do it again.
  void merge_folder(const std::string& from, const std::string& to);
  void flush();
  // For a store that remembers its keys: looks again.
  void refresh();
  // Removes what killed writers left directly in a folder. Writers that still run are not harmed.
  void remove_leftovers(const std::string& folder);

  // Runs body(0) ... body(count - 1), which mostly wait for this store: many at once if it is slow.
  void for_each(size_t count, FunctionRef<void(size_t)> body) const;

  // Changes whenever this process changes the key, through any store.
  Stamp stamp(std::string_view key) const { return {place_, key}; }

  void expire_stamps(std::string_view key) const { Stamp::record_change(place_, key); }

  // The metadata files that were last edited through this object.
  RecentJson& recent_metadata() { return recent_metadata_; }
  KeptOutlines& kept_outlines() { return kept_outlines_; }

  // Keeps the other threads of this process from whatever `name` stands for.
  KeyLock lock(std::string_view name) const { return {place_, name}; }

  // The same for all stores of this process that hold the key.
  uint64_t hash_of(std::string_view key) const { return hash_key(place_, key.empty() ? "" : prefix_of(key)); }

  // The same for all ways to a folder. Those that overlap lie within each other.
  virtual std::string location(const std::string& folder) const { return join_key(identity_, folder); }

  // If the store was opened inside a Zarr node: the outermost such node, and the way down from there.
  struct Enclosure {
    std::shared_ptr<Store> store;
    std::string folder;
  };
  virtual std::optional<Enclosure> enclosure() const { return std::nullopt; }
  // If a link lies on the way to `folder`: those of the way as it is spelled, and of where it leads.
  virtual std::vector<Enclosure> linked_enclosures(const std::string& /*folder*/) const { return {}; }

  // Runs `body`, naming this store and `key` in its errors.
  template <class Body>
  decltype(auto) with_error_context(std::string_view key, const Body& body) const {
    try {
      return body();
    } catch (Error& error) {
      error.locate(name_, key);
      throw;
    }
  }

  template <class... Parts>
  [[noreturn]] void fail(Kind kind, std::string_view key, const Parts&... cause) const {
    Error error(kind, cause...);
    error.locate(name_, key);
    throw std::move(error);
  }

 protected:
  virtual std::unique_ptr<Value> do_open(const std::string& key, FirstRead first) = 0;
  virtual void do_put(const std::string& key, Pieces pieces) = 0;
  virtual void do_erase(const std::string& key) = 0;
  virtual std::vector<Entry> do_list(const std::string& folder, bool with_sizes) = 0;
  virtual std::vector<Entry> do_list_some(const std::string& folder, size_t /*most*/) {
    return do_list(folder, false);
  }
  virtual void do_flush() {}
  virtual void do_refresh() {}
  virtual void do_remove_leftovers(const std::string& /*folder*/) {}

  // These defaults guard against the threads of this process only.
  virtual bool do_create(const std::string& key, Pieces pieces);
  virtual void do_update(const std::string& key, Updater updater);

  // These defaults ask whether the claim holds just before the change, which leaves a short window.
  virtual void do_guarded_update(const std::string& key, Updater updater, Guard guard, const Claim* claim);
  virtual void do_put_under(const Claim& claim, const std::string& key, Pieces pieces);
  virtual void do_erase_under(const Claim& claim, const std::string& key, bool is_folder);

  // These defaults go key by key, in an order that never shows a node without its chunks.
  virtual void do_erase_folder(const std::string& folder);
  virtual void do_move_folder(const std::string& from, const std::string& to);
  virtual void do_merge_folder(const std::string& from, const std::string& to) { do_move_folder(from, to); }
  // What those are made of.
  virtual void do_walk(const std::string& folder, bool with_sizes,
                       FunctionRef<void(const std::string&, int64_t)> visit);
  virtual void do_erase_keys(std::span<const std::string> keys);
  virtual void do_copy(const std::string& from, const std::string& to, int64_t bytes /* if known */);
  void erase_metadata_first(std::vector<std::string> keys);

  // Reads, changes and writes back, with no guard of its own.
  void apply(const std::string& key, Updater updater);

 private:
  template <class Body>
  decltype(auto) change_key(const std::string& key, const Body& body);

  std::string name_;
  std::string identity_;
  uint64_t place_;
  StoreTraits traits_;
  RecentJson recent_metadata_;
  KeptOutlines kept_outlines_;
};

// Runs body(0) ... body(count - 1), which mostly wait, up to `in_flight` at once however few the cores.
void overlap_requests(size_t count, size_t in_flight, FunctionRef<void(size_t)> body);

// An identity for a store that shares its keys with no other.
std::string unique_identity();

}  // namespace zarr::core
