#include <fcntl.h>
#include <sys/stat.h>

#include <csignal>

#include "base/platform.h"
#include "store/open.h"
#include "support/core.h"
#include "support/files.h"
#include "support/processes.h"

namespace test {

class Directory : public testing::Test {
 protected:
  Scratch scratch_;
  std::shared_ptr<Store> store_ = open_store(scratch_ / "s", Mode::create_new, {.fsync = true});
};

TEST_F(Directory, OnlyAnAbsentFileIsAnAbsentKey) {
  fs::create_symlink("not-fetched", scratch_ / "s/link");
  fs::create_directory(scratch_ / "s/folder");
  ASSERT_EQ(mkfifo((scratch_ / "s/pipe").c_str(), 0600), 0);
  EXPECT_TRUE(throws(Kind::io, "symbolic link", [&] { store_->open("link"); }));
  EXPECT_TRUE(throws(Kind::io, "symbolic link", [&] { store_->open("link/0/0"); }));
  EXPECT_TRUE(throws(Kind::io, "should be a folder", [&] { store_->open("pipe/0"); }));
  EXPECT_TRUE(throws(Kind::io, "found a folder", [&] { store_->open("folder"); }));
  EXPECT_TRUE(throws(Kind::io, "pipe", [&] { store_->open("pipe"); }));
}

#if defined(__linux__) && !defined(ZARR_POSIX_ONLY)
TEST_F(Directory, TheLocksOfLustreCountOnlyUnderTheOptionFlock) {
  const std::string mounts = scratch_ / "mounts";
  write_file(mounts,
             "/dev/sda1 / ext4 rw,flock 0 0\n"
             "mds:/a /work lustre rw,flock,lazystatfs 0 0\n"
             "mds:/b /work/node\\040only lustre rw,localflock 0 0\n"
             "mds:/c /workshop lustre rw,noflock 0 0\n");
  EXPECT_TRUE(is_on_lustre_with_flock("/work/run.zarr", mounts.c_str()));
  for (const char* path : {"/work/node only/run.zarr", "/workshop/run.zarr", "/home/run.zarr"})
    EXPECT_FALSE(is_on_lustre_with_flock(path, mounts.c_str())) << path;
}
#endif

TEST_F(Directory, ReadsThroughLinksButNeverDeletesThroughThem) {
  write_file(scratch_ / "outside/deep/precious", "kept");
  write_file(scratch_ / "s/zarr.json", "{}");
  for (const char* name : {"s/one", "s/two"})
    fs::create_directory_symlink(scratch_ / "outside", scratch_ / name);
  EXPECT_EQ(text_at(*store_, "one/deep/precious"), "kept");
  EXPECT_TRUE(throws(Kind::denied, "symbolic link", [&] { store_->erase_folder("one/deep"); }));
  store_->erase_folder("one");
  open_store(scratch_ / "s", Mode::replace, {});
  EXPECT_TRUE(fs::is_empty(scratch_ / "s"));
  EXPECT_EQ(read_file(scratch_ / "outside/deep/precious"), "kept");
}

TEST_F(Directory, AWalkDoesNotGoRoundALoopOfLinks) {
  store_->put("a/k", as_bytes("1"));
  fs::create_directory_symlink("..", scratch_ / "s/a/up");
  int keys = 0;
  store_->walk("", false, [&](const std::string&, int64_t) { ++keys; });
  EXPECT_EQ(keys, 1);
}

TEST_F(Directory, AFailedPutLeavesNoTemporaryFile) {
  store_->put("a/k", as_bytes("1"));
  EXPECT_TRUE(throws(Kind::io, "cannot replace", [&] { store_->put("a", as_bytes("2")); }));
  EXPECT_EQ(read_tree(scratch_ / "s").size(), 1);
}

TEST_F(Directory, ANewFileHasItsSizeAndHonoursTheUmaskWithAndWithoutFsync) {
  const std::string large((1 << 20) + 1, 'a');
  for (const bool fsync : {false, true}) {
    const std::string root = scratch_ / concat("umask", +fsync);
    const auto store = open_store(root, Mode::create_new, {.fsync = fsync});
    const mode_t before = umask(027);
    store->put("deep/down/k", as_bytes(large));
    umask(before);
    EXPECT_EQ(fs::status(root + "/deep/down/k").permissions(), static_cast<fs::perms>(0640));
    EXPECT_EQ(read_file(root + "/deep/down/k"), large);
    EXPECT_EQ(read_tree(root).size(), 1);
  }
}

TEST_F(Directory, NoReplacedFileStaysOpenAfterTheStoreIsClosed) {
  const auto open_files = [] { return std::distance(fs::directory_iterator("/dev/fd"), {}); };
  const auto before = open_files();
  std::string text(1 << 20, 'a');
  const Bytes bytes = as_bytes(text);
  auto store = open_store(scratch_ / "large", Mode::create_new, {.threads = 2});
  for (int i = 0; i < 20; ++i) {
    text[i] = 'b';
    i % 2 == 0 ? store->put("k", bytes) : store->update("k", [&](Value*) -> Change {
      return {Change::Action::put, {&bytes, 1}};
    });
    ASSERT_TRUE(text_at(*store, "k") == text);
  }
  store.reset();
  EXPECT_EQ(open_files(), before);
}

#ifdef F_SETLEASE
TEST_F(Directory, WaitsForALease) {
  store_->put("k", as_bytes("leased"));
  int is_leased[2];
  ASSERT_EQ(pipe(is_leased), 0);
  const pid_t server = start_child([&] {
    static_cast<void>(std::signal(SIGIO, SIG_IGN));
    const int file = open((scratch_ / "s/k").c_str(), O_RDWR);
    const bool has_lease = fcntl(file, F_SETLEASE, F_WRLCK) == 0;
    if (write(is_leased[1], "", 1) != 1) return false;
    while (has_lease && fcntl(file, F_GETLEASE) == F_WRLCK) usleep(1000);
    return true;
  });
  char signal = 0;
  ASSERT_EQ(read(is_leased[0], &signal, 1), 1);
  EXPECT_EQ(text_at(*store_, "k"), "leased");
  EXPECT_TRUE(succeeds(server));
  for (const int end : is_leased) close(end);
}
#endif

TEST_F(Directory, OpensByFileUrl) {
  write_file(scratch_ / "a b%/k", "1");
  for (const char* start : {"file://", "file://localhost"})
    EXPECT_EQ(text_at(*open_store(start + scratch_ / "a%20b%25/", Mode::read, {}), "k"), "1");
}

TEST_F(Directory, AnUnknownSchemeIsNamedWithoutItsSecrets) {
  EXPECT_TRUE(throws(Kind::unsupported, R"(gopher://host/s: there is no store for "gopher")",
                     [] { open_store("gopher://me:secret@host/s?token=secret", Mode::read, {}); }));
}

}  // namespace test
