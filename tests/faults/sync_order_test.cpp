// With fsync, a power loss at any moment must find each key old or new, and no finished call undone.
#include <sys/stat.h>

#include <set>

#include "faults/programs.h"

namespace test {
namespace {

// Follows what a power loss could still take.
class Disk {
 public:
  void see(const std::string& call, int descriptor, const char* path, const char* from) {
    const std::lock_guard lock(mutex_);
    struct stat status {};
    if (call != "remove") path != nullptr ? lstat(path, &status) : fstat(descriptor, &status);
    if (call == "write") see_write(descriptor, status.st_ino);
    if (call == "sync") {
      files_.erase(status.st_ino);
      edited_.erase(status.st_ino);
      folders_.erase(fs::read_symlink("/proc/self/fd/" + std::to_string(descriptor)));
    }
    if (from != nullptr && matters(from)) folders_.insert(fs::path(from).parent_path());
    if (path == nullptr || !matters(path)) return;
    if ((call == "rename" || call == "link") && S_ISREG(status.st_mode)) see_file_appear(path, status.st_ino);
    folders_.insert(fs::path(path).parent_path());
  }

  // The folders and files whose changes are not on the disk.
  Texts unsynced() {
    const std::lock_guard lock(mutex_);
    Texts found = existing_folders();
    for (const auto& entry : edited_) found.push_back(entry.second);
    return found;
  }

  Texts faults;
  int files_named = 0;

 private:
  static bool matters(const std::string& path) {
    const char* const passing[] = {".zarr-tmp-", ".zarr-copy", ".zarr-writer", ".zarr-turn-",
                                   ".zarr-outgoing-"};
    return std::none_of(std::begin(passing), std::end(passing),
                        [&](const char* name) { return path.find(name) != std::string::npos; });
  }

  Texts existing_folders() const {
    Texts found;
    std::copy_if(folders_.begin(), folders_.end(), std::back_inserter(found),
                 [](const std::string& folder) { return fs::exists(folder); });
    return found;
  }

  // A file that has a name is being changed in place.
  void see_write(int descriptor, ino_t inode) {
    files_.insert(inode);
    const std::string path = fs::read_symlink("/proc/self/fd/" + std::to_string(descriptor));
    if (!matters(path) || path.ends_with(" (deleted)")) return;
    if (path.ends_with("zarr.json")) see_metadata_change(path);
    edited_[inode] = path;
  }

  void see_metadata_change(const std::string& path) {
    const std::string fault = path + " may show what is not yet synced in ";
    for (const std::string& folder : existing_folders()) faults.push_back(fault + folder);
    for (const auto& entry : edited_) faults.push_back(fault + entry.second);
  }

  void see_file_appear(const fs::path& path, ino_t inode) {
    ++files_named;
    if (files_.contains(inode))
      faults.push_back(path.string() + " got its name before its bytes were synced");
    const std::string name = path.filename();
    if (name == "zarr.json" || name == ".zarray" || name == ".zmetadata") see_metadata_change(path);
  }

  std::mutex mutex_;
  std::set<ino_t> files_;
  std::map<ino_t, std::string> edited_;
  std::set<std::string> folders_;
};

class SyncOrder : public testing::TestWithParam<Program> {
 protected:
  // Returns what was amiss.
  static Texts watch(Medium medium) {
    static Disk* disk = nullptr;
    const Program& program = GetParam();
    Place place(medium);
    prepare(place, program);
    Disk own;
    disk = &own;
    watch_calls([](auto... arguments) { disk->see(arguments...); });
    Handles handles;
    const auto check = [&](zarr_status status) {
      EXPECT_EQ(status, ZARR_OK) << zarr_last_error();
      if (!program.can_repeat_a_call && handles.store != nullptr) return;  // the background is still at work
      for (const std::string& folder : own.unsynced()) own.faults.push_back("a call left unsynced " + folder);
    };
    check(place.open(program.mode, options_for(place, program), handles.store.out()));
    for (const Call call : program.calls) check(call(handles));
    check(handles.close());
    watch_calls(nullptr);
    disk = nullptr;
    EXPECT_GT(own.files_named, 0);
    return own.faults;
  }
};

TEST_P(SyncOrder, IsFileThenNameThenFolder) {
  EXPECT_THAT(watch(Medium::synced_folder), testing::IsEmpty());
  EXPECT_THAT(watch(Medium::synced_zip), testing::IsEmpty());
  EXPECT_THAT(watch(Medium::folder), testing::Contains(HasSubstr("before its bytes were synced")));
}

INSTANTIATE_TEST_SUITE_P(All, SyncOrder, testing::ValuesIn(all_programs()),
                         testing::PrintToStringParamName());

zarr_status move_array(Handles& handles) { return zarr_node_move(handles.store, "g/sharded", "new/sharded"); }

INSTANTIATE_TEST_SUITE_P(Once, SyncOrder, testing::Values(Program{"Move", {move_array}}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace test
