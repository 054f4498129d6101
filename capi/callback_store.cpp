#include "callback_store.h"

#include <map>

#include "base/key.h"
#include "base/threads/parallel.h"
#include "store/buffer_value.h"
#include "store/flat_listing.h"
#include "store/open.h"
#include "store/pending.h"

namespace zarr::capi {
namespace {

// Returns false if the callback found no such key and `may_be_absent`.
template <class Function, class... Arguments>
bool invoke(const StoreCallbacks& callbacks, const char* what, zarr_call& call, bool may_be_absent,
            Function function, Arguments... arguments) {
  const Waiting waiting;
  const zarr_status status = function(callbacks.user.get(), arguments..., &call);
  if (status == ZARR_NOT_FOUND && may_be_absent && !call.failure) return false;
  call.check(status, what);
  return true;
}

class RangeValue final : public Value {
 public:
  explicit RangeValue(const StoreCallbacks& callbacks) : callbacks_(callbacks) {}
  RangeValue(const RangeValue&) = delete;
  RangeValue& operator=(const RangeValue&) = delete;
  ~RangeValue() override {
    if (is_open_ && callbacks_.release != nullptr) callbacks_.release(callbacks_.user.get(), value_);
  }

  bool open(const std::string& key) {
    zarr_call call;
    return is_open_ = invoke(callbacks_, "open", call, true, callbacks_.open, key.c_str(), &value_, &size_);
  }

  uint64_t size() const override { return size_; }
  size_t request_cost() const override {
    return callbacks_.concurrency > 1 ? round_trip_bytes : Value::request_cost();
  }

 private:
  void read_sorted(std::span<const Request> requests) override {
    read_merged(requests, request_cost(), [&](uint64_t offset, MutableBytes into) {
      zarr_call call;
      invoke(callbacks_, "read", call, false, callbacks_.read, value_, offset, into.data(), into.size());
    });
  }

  const StoreCallbacks& callbacks_;
  void* value_ = nullptr;
  uint64_t size_ = 0;
  bool is_open_ = false;
};

class CallbackStore final : public Store {
 public:
  CallbackStore(std::shared_ptr<const StoreCallbacks> callbacks, bool writable, bool sole_writer)
      : Store(callbacks->name, callbacks->identity,
              {.writable = writable,
               .can_list = callbacks->list != nullptr,
               .any_thread = callbacks->concurrency > 0,
               .requests_in_flight = callbacks->concurrency > 1 ? callbacks->concurrency : 0}),
        callbacks_(std::move(callbacks)),
        sole_writer_(sole_writer) {}

 private:
  std::unique_ptr<Value> do_open(const std::string& key, FirstRead first) override {
    if (callbacks_->get == nullptr || (callbacks_->open != nullptr && first.part != FirstRead::Part::whole)) {
      auto value = std::make_unique<RangeValue>(*callbacks_);
      return value->open(key) ? std::move(value) : nullptr;
    }
    const auto output = std::make_shared<Output>();
    zarr_call call{.output = output.get()};
    if (!invoke(*callbacks_, "get", call, true, callbacks_->get, key.c_str())) return nullptr;
    return std::make_unique<BufferValue>(output, output->finish());
  }

  void do_put(const std::string& key, Pieces pieces) override {
    const Buffer joined = pieces.size() == 1 ? Buffer() : join_pieces(pieces);
    const Bytes bytes = pieces.size() == 1 ? pieces[0] : joined.span();
    zarr_call call;
    invoke(*callbacks_, "put", call, false, callbacks_->put, key.c_str(), bytes.data(), bytes.size());
  }

  void do_erase(const std::string& key) override {
    zarr_call call;
    invoke(*callbacks_, "erase", call, true, callbacks_->erase, key.c_str());
  }

  std::vector<Entry> do_list(const std::string& folder, bool) override {
    if (callbacks_->list == nullptr)
      throw Error(Kind::unsupported,
                  "this store cannot list its keys, and no consolidated metadata stands in for that");
    const std::string prefix = prefix_of(folder);
    std::vector<Entry> keys;
    zarr_call call{.keys = &keys};
    invoke(*callbacks_, "list", call, true, callbacks_->list, prefix.c_str());
    std::map<std::string, int64_t> sizes;
    for (const Entry& key : keys) sizes[key.name] = key.bytes;
    std::vector<Entry> entries = list_flat(sizes, folder, [](int64_t bytes) { return bytes; });
    std::erase_if(entries, [](const Entry& entry) { return !is_valid_key(entry.name); });
    return entries;
  }

  bool do_create(const std::string& key, Pieces pieces) override {
    if (sole_writer_ || callbacks_->lock == nullptr) return Store::do_create(key, pieces);
    bool created = false;
    do_update(key, [&](Value* old) {
      created = old == nullptr;
      return created ? Change{Change::Action::put, pieces} : Change();
    });
    return created;
  }

  void do_update(const std::string& key, Updater updater) override {
    if (sole_writer_) return Store::do_update(key, updater);
    if (callbacks_->lock == nullptr) {
      throw Error(Kind::unsupported,
                  "this store has no locks to guard an update; write whole chunks or, if no other process "
                  "writes, set the option sole_writer=true");
    }
    const auto run = [&](const char* what, zarr_key_fn function) {
      zarr_call call;
      invoke(*callbacks_, what, call, false, function, key.c_str());
    };
    const KeyLock among_threads = lock(key);
    run("lock", callbacks_->lock);
    try {
      apply(key, updater);
    } catch (...) {
      zarr_call ignored;  // the first failure is the one to report
      callbacks_->unlock(callbacks_->user.get(), key.c_str(), &ignored);
      throw;
    }
    run("unlock", callbacks_->unlock);
  }

  std::shared_ptr<const StoreCallbacks> callbacks_;
  bool sole_writer_;
};

}  // namespace

std::shared_ptr<Store> open_callback_store(std::shared_ptr<const StoreCallbacks> callbacks, Mode mode,
                                           const Settings& settings) {
  const bool can_read = callbacks->get != nullptr || callbacks->open != nullptr;
  const bool can_write = callbacks->put != nullptr;
  auto store =
      std::make_shared<CallbackStore>(std::move(callbacks), mode != Mode::read, settings.sole_writer);
  if (!can_read) store->fail(Kind::invalid_argument, "", "the backend has no callback for reading");
  if (mode != Mode::read && !can_write)
    store->fail(Kind::read_only, "",
                R"(the backend has no callbacks for writing, so only mode "r" is possible)");
  refuse_all_or_nothing(mode, settings);
  apply_mode(*store, mode);
  return store;
}

}  // namespace zarr::capi
