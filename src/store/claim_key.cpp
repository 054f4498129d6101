// A claim in a bucket: one key, which names its holder.
#include "store/claim_place.h"

namespace zarr::core {
namespace {

class ClaimKey final : public ClaimPlace {
 public:
  ClaimKey(Store& store, const std::string& folder, ClaimHolder self)
      : store_(store), key_(join_key(folder, claim_name)), self_(std::move(self)) {}

  bool enter(std::span<const std::string> folders, Test is_in_the_way, Visit displacing) override {
    const std::string text = self_.print();
    const Bytes bytes = as_bytes(text);
    bool is_stored = store_.create(key_, bytes, Guard::if_available);
    const auto replace = [&](Value* old) -> Change {
      const ClaimHolder other = ClaimHolder::parse(old != nullptr ? as_text(old->whole()) : "");
      is_stored = !is_in_the_way(other);
      if (!is_stored) return {};
      displacing(other);
      return {Change::Action::put, Pieces(&bytes, 1)};
    };
    if (!is_stored) store_.update(key_, replace, Guard::if_available);
    if (!is_stored) return false;
    store_.for_each(folders.size() - 1, [&](size_t i) {
      const std::string key = join_key(folders[i + 1], claim_name);
      const auto other = read(key);
      if (!other) return;
      displacing(*other);
      erase(key);
    });
    return true;
  }

  bool holds() override { return read(key_).value_or(ClaimHolder()).token == self_.token; }

  // If another writer comes in between, it loses its claim and so stops, which harms no data.
  void leave(bool has_yet_to_fence) override {
    if (!holds()) return;
    if (!has_yet_to_fence) return erase(key_);
    store_.put(key_, as_bytes(ClaimHolder::unfenced().print()));
  }

 private:
  std::optional<ClaimHolder> read(const std::string& key) {
    const auto value = store_.open(key);
    return value ? std::optional(ClaimHolder::parse(as_text(value->whole()))) : std::nullopt;
  }

  void erase(const std::string& key) {
    try {
      store_.erase(key);
    } catch (const Error& error) {
      // A writer need not be allowed to delete.
      if (error.kind() != Kind::denied) throw;
      store_.put(key, Bytes());
    }
  }

  Store& store_;
  const std::string key_;
  const ClaimHolder self_;
};

}  // namespace

std::unique_ptr<ClaimPlace> claim_in_key(Store& store, const std::string& folder, ClaimHolder self) {
  return std::make_unique<ClaimKey>(store, folder, std::move(self));
}

}  // namespace zarr::core
