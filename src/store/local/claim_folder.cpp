// A claim in a folder: ARRAY/.zarr-writer/TOKEN/, with a locked file that names the holder. The holder
// writes new files there and renames them into place, so removing the folder fences it off.
// A turn lasts for one update, so it is kept with less: TOKEN is itself that file, and is not locked.
#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/platform.h"
#include "base/threads/process_wide.h"
#include "store/claim_place.h"
#include "store/local/file.h"
#include "store/local/folder.h"
#include "store/local/system_call.h"

namespace zarr::core {
namespace {

constexpr std::string_view holder_file = "holder";

constinit ProcessWide<std::set<int>> held_descriptors;
std::atomic<bool> closes_in_child{false};

// A file that a forked child closes at once. It would share the lock, and keep it after its parent's death.
class HeldFile {
 public:
  HeldFile() = default;
  HeldFile(const HeldFile&) = delete;
  HeldFile& operator=(const HeldFile&) = delete;
  ~HeldFile() { release(); }

  File& hold(File file) {
    const auto close_all = [] {
      held_descriptors.use([](std::set<int>& all) {
        for (const int descriptor : all) ::close(descriptor);
        all.clear();
      });
    };
    if (!closes_in_child.exchange(true)) pthread_atfork(nullptr, nullptr, close_all);
    File& held = file_.get();
    held_descriptors.use([&](std::set<int>& all) { all.insert(file.descriptor()); });
    return held = std::move(file);
  }

  File release() {
    File* const held = file_.find();
    if (held == nullptr || held->descriptor() < 0) return File();
    held_descriptors.use([&](std::set<int>& all) { all.erase(held->descriptor()); });
    return std::exchange(*held, File());
  }

 private:
  PerProcess<File> file_;
};

class ClaimFolder final : public ClaimPlace {
 public:
  ClaimFolder(std::string root, const std::string& folder, std::string_view name, ClaimHolder self)
      : root_(std::move(root)),
        name_(name),
        is_turn_(name != claim_name),
        claims_(claims_of(folder)),
        own_(join_key(claims_, self.token)),
        holder_path_(holder_path(own_)),
        self_(std::move(self)) {}

  // Each newcomer stores its claim and then looks, so of two at least one sees the other.
  bool enter(std::span<const std::string> folders, Test is_in_the_way, Visit displacing) override {
    const auto is_free = [&](const Others& others) {
      return std::none_of(others.begin(), others.end(),
                          [&](const auto& other) { return is_in_the_way(other.second); });
    };
    if (!is_free(find_others(folders))) return false;
    if (store_own()) {
      const Others others = find_others(folders);
      if (is_free(others)) {
        for (const auto& [path, other] : others) {
          displacing(other);
          remove_other(path);
        }
        if (holds()) return true;
      }
    }
    leave(false);
    return false;
  }

  // Opening, unlike stat, makes NFS ask its server.
  bool holds() override {
    const File file(by_name(::open, holder_path_.c_str(), O_RDONLY | O_CLOEXEC));
    if (file.descriptor() < 0 && !means_absent(errno) && errno != ESTALE)
      fail_system(errno, "open the writer's claim");
    return file.descriptor() >= 0;
  }

  void leave(bool has_yet_to_fence) override {
    locked_.release();  // On NFS a file that is still open would keep its folder from going.
    if (has_yet_to_fence) {
      if (const auto file = File::open(holder_path_, true)) describe(*file, ClaimHolder::unfenced());
      return;
    }
    remove_file(holder_path_);
    if (!is_turn_ && by_name(rmdir, own_.c_str()) != 0 && !means_absent(errno)) remove_folder(own_);
    by_name(rmdir, claims_.c_str());
  }

  std::string staging_folder() const override { return own_; }

  std::vector<ClaimHolder> find_holders(const std::string& folder) const {
    std::vector<ClaimHolder> holders;
    for (const auto& other : find_others({&folder, 1})) holders.push_back(other.second);
    return holders;
  }

 private:
  using Others = std::vector<std::pair<std::string, ClaimHolder>>;  // with the paths of their folders

  std::string claims_of(const std::string& folder) const {
    return join_key(folder.empty() ? root_ : join_key(root_, folder), name_);
  }

  std::string holder_path(const std::string& entry) const {
    return is_turn_ ? entry : join_key(entry, holder_file);
  }

  Others find_others(std::span<const std::string> folders) const {
    Others others;
    for (const std::string& folder : folders) {
      const std::string claims = claims_of(folder);
      for (const Entry& entry : list_folder(claims, false)) {
        if (entry.name == self_.token) continue;
        const std::string path = join_key(claims, entry.name);
        others.emplace_back(path, until_not_replaced([&] { return read_holder(holder_path(path)); }));
      }
    }
    return others;
  }

  ClaimHolder read_holder(const std::string& path) const {
    const auto file = File::open(path);
    if (!file) return {};
    std::string text(std::min<uint64_t>(file->info().bytes, 4096), '\0');
    file->read(0, {reinterpret_cast<Byte*>(text.data()), text.size()});
    ClaimHolder holder = ClaimHolder::parse(text);
    if (is_turn_) return holder;
    holder.is_locked = file->is_locked_by_another();
    holder.is_lock_trusted = is_on_local_disk(path.c_str());
    return holder;
  }

  static void describe(const File& file, const ClaimHolder& holder) {
    std::string text = holder.print();
    text.resize(std::max<size_t>(text.size(), file.info().bytes), ' ');
    file.write(0, std::array{as_bytes(text)});
  }

  // False if another writer, coming or going, has removed a folder meanwhile.
  bool store_own() {
    if (by_name(mkdir, claims_.c_str(), 0777) != 0 && errno != EEXIST) {
      if (means_absent(errno)) throw Error(Kind::not_found, "the array no longer exists");
      fail_system(errno, "store the writer's claim");
    }
    File created =
        is_turn_ || by_name(mkdir, own_.c_str(), 0777) == 0 ? File::create_exclusively(holder_path_) : File();
    if (created.descriptor() < 0) {
      const int code = errno;
      if ((code == ENOENT || code == ESTALE) && file_info(std::string(parent_of(claims_))) &&
          ++lost_races_ < 10000)
        return false;
      fail_system(code, "store the writer's claim");
    }
    try {
      describe(created, self_);
      // On NFS a lock, like a close, sends the text to the server.
      if (is_turn_) {
        created.close();
      } else if (!locked_.hold(std::move(created)).lock()) {
        locked_.release().close();
      }
    } catch (const Replaced&) {
      return false;
    }
    return true;
  }

  void remove_other(const std::string& path) const {
    if (is_turn_) return static_cast<void>(remove_file(path));
    try {
      remove_folder(path);
    } catch (const Error&) {
      // Its name is what counts, and NFS keeps files that are open.
      if (file_info(path)) throw;
    }
    if (const std::string claims(parent_of(path)); claims != claims_) by_name(rmdir, claims.c_str());
  }

  const std::string root_;
  const std::string name_;
  const bool is_turn_;
  const std::string claims_;
  const std::string own_;
  const std::string holder_path_;
  const ClaimHolder self_;
  HeldFile locked_;
  int lost_races_ = 0;
};

}  // namespace

std::vector<ClaimHolder> find_locked_claims(Store& store, const std::string& folder) {
  auto holders = ClaimFolder(store.location(""), folder, claim_name, {}).find_holders(folder);
  std::erase_if(holders, [](const ClaimHolder& holder) { return !holder.is_locked; });
  return holders;
}

std::vector<ClaimHolder> find_turn_holders(const std::string& path) {
  return ClaimFolder(parent_of(path).empty() ? "/" : std::string(parent_of(path)), "", name_of(path), {})
      .find_holders("");
}

std::unique_ptr<ClaimPlace> claim_in_folder(Store& store, const std::string& folder, ClaimHolder self) {
  return std::make_unique<ClaimFolder>(store.location(""), folder, claim_name, std::move(self));
}

std::unique_ptr<ClaimPlace> claim_for_turn(const std::string& path, ClaimHolder self) {
  return std::make_unique<ClaimFolder>(parent_of(path).empty() ? "/" : std::string(parent_of(path)), "",
                                       name_of(path), std::move(self));
}

}  // namespace zarr::core
