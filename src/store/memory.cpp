#include "store/memory.h"

#include <map>

#include "store/buffer_value.h"
#include "store/flat_listing.h"

namespace zarr::core {
namespace {

struct Contents {
  struct Item {
    std::shared_ptr<const Buffer> bytes;
    uint64_t version = 0;
  };

  const std::string identity = unique_identity();
  Mutex mutex;
  std::map<std::string, Item> items;
  uint64_t puts = 0;
};

class MemoryStore final : public Store {
 public:
  MemoryStore(const std::string& name, std::shared_ptr<Contents> contents, bool writable)
      : Store(name, contents->identity, {.writable = writable, .is_private = true, .may_be_cached = true}),
        contents_(std::move(contents)) {}

 private:
  std::unique_ptr<Value> do_open(const std::string& key, FirstRead) override {
    const std::lock_guard lock(contents_->mutex);
    const auto found = contents_->items.find(key);
    if (found == contents_->items.end()) return nullptr;
    const Contents::Item& item = found->second;
    return std::make_unique<BufferValue>(item.bytes, item.bytes->span(), concat(item.version));
  }

  void do_put(const std::string& key, Pieces pieces) override {
    Contents::Item item{std::make_shared<Buffer>(join_pieces(pieces))};
    const std::lock_guard lock(contents_->mutex);
    item.version = ++contents_->puts;
    std::swap(contents_->items[key], item);
  }

  void do_erase(const std::string& key) override {
    const std::lock_guard lock(contents_->mutex);
    contents_->items.erase(key);
  }

  std::vector<Entry> do_list(const std::string& folder, bool) override {
    const std::lock_guard lock(contents_->mutex);
    return list_flat(contents_->items, folder, [](const Contents::Item& item) { return item.bytes->size(); });
  }

  std::vector<Entry> do_list_some(const std::string& folder, size_t most) override {
    const std::lock_guard lock(contents_->mutex);
    return list_flat(
        contents_->items, folder, [](const Contents::Item&) { return -1; }, most);
  }

  std::shared_ptr<Contents> contents_;
};

constinit Immortal<Mutex> names_mutex;

}  // namespace

std::shared_ptr<Store> open_memory(const std::string& name, Mode mode) {
  const std::lock_guard lock(names_mutex.value);
  static auto& by_name = *new std::map<std::string, std::weak_ptr<Contents>>();
  std::erase_if(by_name, [](const auto& item) { return item.second.expired(); });
  std::shared_ptr<Contents> contents = name.empty() ? nullptr : by_name[name].lock();
  if (!contents) {
    if (mode == Mode::read || mode == Mode::update)
      throw Error(Kind::not_found, "no such store: none of this name is open in memory");
    contents = std::make_shared<Contents>();
    if (!name.empty()) by_name[name] = contents;
  }
  return std::make_shared<MemoryStore>("memory://" + name, contents, mode != Mode::read);
}

std::shared_ptr<Store> open_memory_in_place_of(const std::string& name) {
  return std::make_shared<MemoryStore>(name, std::make_shared<Contents>(), true);
}

}  // namespace zarr::core
