// Nothing leads out of a store, and new files suit the folder that they are in.
#include <sys/stat.h>

#include "support/map_backend.h"
#include "support/processes.h"

namespace test {

class Confinement : public testing::Test {
 protected:
  void SetUp() override {
    write(create(open_store(outside_), {.chunks = {2}}), counting(4));
    untouched_ = read_tree(outside_);
  }

  void TearDown() override {
    EXPECT_EQ(read_tree(outside_), untouched_);
    for (const auto& entry : fs::directory_iterator(scratch_.path()))
      EXPECT_THAT(entry.path().string(), testing::AnyOf(path_, outside_));
  }

  static zarr_status copy_all(zarr_store* source, const std::string& url, const char* path = "") {
    Owned<zarr_copy, zarr_copy_free> copy;
    ok(zarr_copy_new(source, "", copy.out()));
    ok(zarr_copy_set(copy, "if_exists", "replace"));
    const zarr_status status = zarr_copy_set_target_url(copy, url.c_str(), nullptr, path);
    return status == ZARR_OK ? zarr_copy_run(copy) : status;
  }

  Store store_with_links() {
    fs::remove_all(path_);
    Store store = open_store(path_);
    create(store, {}, "g/own");
    fs::create_directory_symlink(outside_, path_ + "/linked");
    fs::create_directory_symlink(outside_ + "/v", path_ + "/g/linked");
    fs::create_directory_symlink(outside_ + "/v/c", path_ + "/g/own/c");
    fs::create_symlink(outside_ + "/v/zarr.json", path_ + "/g/file");
    return store;
  }

  Scratch scratch_;
  const std::string path_ = scratch_ / "s.zarr";
  const std::string outside_ = scratch_ / "outside";
  std::map<std::string, std::string> untouched_;
};

TEST_F(Confinement, NoPathOrKeyLeadsOut) {
  const Store store = open_store(path_);
  create(store, {});
  for (const char* path : {"../outside/v", "v/../../outside/v", "..", "/../outside/new"}) {
    Array array;
    for (const zarr_status status :
         {zarr_array_open(store, path, array.out()),
          zarr_array_create(store, path, make_builder({}), array.out()), zarr_node_delete(store, path),
          zarr_node_move(store, "v", path), zarr_node_move(store, path, "w"),
          zarr_store_put(store, path, "x", 1), zarr_store_erase(store, path), copy_all(store, path_, path)})
      EXPECT_EQ(status, ZARR_INVALID_ARGUMENT) << path;
  }
  EXPECT_EQ(zarr_store_erase(store, (outside_ + "/v/c/0").c_str()), ZARR_INVALID_ARGUMENT);
}

TEST_F(Confinement, NoListedKeyOrConsolidatedNameLeadsACopyOut) {
  for (const std::string name : {"../outside/v", "g/../../new", "./.."}) {
    MapBackend source;
    write(create(source.open_store(), {.format = 2}), counting(4));
    const std::string document = source.values.at("v/.zarray");
    source.values[name + "/.zarray"] = document;
    source.values[name + "/0"] = source.values.at("v/0");
    std::ostringstream all;
    all << R"({"zarr_consolidated_format": 1, "metadata": {".zgroup": {"zarr_format": 2}, ")" << name
        << R"(/.zarray": )" << document << R"(, "v/.zarray": )" << document << "}}";
    source.values[".zmetadata"] = all.str();
    for (const char* consolidated : {"false", "true"}) {
      // It may refuse the store, or leave out the name.
      if (copy_all(source.open_store("r", {{"consolidated", consolidated}}), path_) != ZARR_OK) continue;
      EXPECT_EQ(read(open_array(open_store(path_))), counting(4));
    }
  }
}

TEST_F(Confinement, ReplacingAndDeletingRemoveLinksAndFollowNone) {
  store_with_links();
  open_store(path_, "w");
  EXPECT_TRUE(fs::is_empty(path_));
  const Store source = open_store();
  create(source, {}, "other");
  for (const char* node : {"", "g", "g/own", "g/linked", "linked"}) {
    ok(zarr_node_delete(store_with_links(), node));
    store_with_links();
    EXPECT_THAT(copy_all(source, path_, node), testing::AnyOf(ZARR_OK, ZARR_DENIED)) << zarr_last_error();
  }
  EXPECT_TRUE(fails(zarr_node_delete(store_with_links(), "linked/v"), ZARR_DENIED, {"symbolic link"}));
}

TEST_F(Confinement, NewFilesHonourTheUmaskAndTheGroupOfTheirFolder) {
  gid_t group = geteuid() == 0 ? 4242 : getegid();
  std::vector<gid_t> groups(getgroups(0, nullptr));
  getgroups(static_cast<int>(groups.size()), groups.data());
  for (const gid_t other : groups) group = other != getegid() ? other : group;
  fs::create_directory(path_);
  ASSERT_TRUE(chown(path_.c_str(), geteuid(), group) == 0 && chmod(path_.c_str(), 02770) == 0);
  const mode_t before = umask(007);
  for (const char* sync : {"false", "true"}) {
    for (const char* extension : {".zarr", ".zip"}) {
      const Array array =
          create(open_store(path_ + '/' + sync + extension, "w", {{"fsync", sync}}), {.chunks = {2}});
      write(array, counting(4));
      write(array, {9}, {{0}, {1}});
    }
  }
  ok(copy_all(open_store(outside_, "r"), path_ + "/copy.zarr"));
  umask(before);
  EXPECT_EQ(read_tree(path_).size(), 3 * 4 + 2);
  for (const auto& entry : fs::recursive_directory_iterator(path_)) {
    struct stat status {};
    ASSERT_EQ(stat(entry.path().c_str(), &status), 0);
    EXPECT_EQ(status.st_gid, group) << entry.path();
    EXPECT_EQ(status.st_mode & 07777, entry.is_directory() ? 02770 : 0660) << entry.path();
  }
}

}  // namespace test
