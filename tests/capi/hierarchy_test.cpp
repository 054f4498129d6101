// Groups, the tree of nodes, and consolidated metadata.
#include "support/api.h"
#include "support/map_backend.h"

namespace test {

using testing::Not;

class Hierarchy : public testing::TestWithParam<int> {
 protected:
  void SetUp() override {
    for (const char* path : {"atm/surface/t", "atm/wind", "ocean"})
      write(create(store_, {.format = GetParam()}, path), counting(4));
  }

  Texts nodes(zarr_store* store) { return names_of(zarr_group_walk, open_group(store)); }
  zarr_kind kind(const char* path) { return value_of<zarr_kind>(zarr_node_kind, store_, path); }
  Store by_consolidated() { return open_store(path_, "r", {{"consolidated", "true"}}); }
  std::string consolidated_file(const std::string& group = "") {
    return path_ + "/" + group + (GetParam() == 2 ? ".zmetadata" : "zarr.json");
  }

  Scratch scratch_;
  std::string path_ = scratch_ / "run.zarr";
  Store store_ = open_store(path_, "w-");
};

TEST_P(Hierarchy, ParentsAreCreatedInTheFormatOfTheirMember) {
  EXPECT_THAT(nodes(store_), ElementsAre("atm", "atm/surface", "atm/surface/t", "atm/wind", "ocean"));
  EXPECT_THAT(names_of(zarr_group_list, open_group(store_, "/atm//")), ElementsAre("surface", "wind"));
  EXPECT_EQ(value_of<int32_t>(zarr_group_format, open_group(store_, "atm/surface")), GetParam());
  EXPECT_EQ(value_of<int32_t>(zarr_array_format, create(store_, {}, "new/v")), GetParam());
  EXPECT_THAT((Ints{kind("atm"), kind("ocean"), kind("ocean/c"), kind("land")}),
              ElementsAre(ZARR_KIND_GROUP, ZARR_KIND_ARRAY, ZARR_KIND_ABSENT, ZARR_KIND_ABSENT));
}

TEST_P(Hierarchy, OpenOrCreateKeepsWhatIsThere) {
  Array array;
  ok(zarr_array_open_or_create(store_, "ocean", make_builder({.shape = {0}}), array.out()));
  EXPECT_EQ(read(array), counting(4));
  EXPECT_TRUE(
      fails(zarr_array_open_or_create(store_, "ocean", make_builder({.type = "float32"}), array.out()),
            ZARR_EXISTS, {"int32 (4)", "float32"}));
  EXPECT_TRUE(
      fails(zarr_array_open_or_create(store_, "atm", make_builder({}), array.out()), ZARR_WRONG_KIND));
  EXPECT_EQ(zarr_group_open_or_create(store_, "atm", 0, Group().out()), ZARR_OK);
  EXPECT_TRUE(fails(zarr_group_open_or_create(store_, "ocean", 0, Group().out()), ZARR_WRONG_KIND));
  EXPECT_TRUE(fails(zarr_group_create(store_, "atm", 0, Group().out()), ZARR_EXISTS));
}

TEST_P(Hierarchy, ADeletedArrayLeavesNoChunksAndStopsItsHandles) {
  const Array old = open_array(store_, "atm/wind");
  ok(zarr_node_delete(store_, "atm"));
  EXPECT_THAT(nodes(store_), ElementsAre("ocean"));
  const int64_t first = 0;
  EXPECT_TRUE(
      fails(zarr_array_write_chunk(old, 1, &first, ZARR_STORED, counting(4).data(), 16), ZARR_NOT_FOUND));
  EXPECT_TRUE(fails(zarr_node_delete(store_, "atm"), ZARR_NOT_FOUND));
  EXPECT_EQ(read(create(store_, {}, "atm/wind")), Ints(4));
  ok(zarr_node_delete(store_, ""));
  EXPECT_TRUE(fs::is_empty(path_));
}

TEST_P(Hierarchy, ANewArrayDoesNotAdoptChunksThatWereLeftBehind) {
  fs::remove(path_ + (GetParam() == 2 ? "/ocean/.zarray" : "/ocean/zarr.json"));
  EXPECT_TRUE(fails(zarr_array_create(store_, "ocean", make_builder({}), Array().out()), ZARR_EXISTS,
                    {"without metadata"}));
  ok(zarr_node_delete(store_, "ocean"));
  EXPECT_EQ(read(create(store_, {}, "ocean")), Ints(4));
}

TEST_P(Hierarchy, XarraysNameForAnUnnamedArrayIsAllowed) {
  create(store_, {}, "__xarray_dataarray_variable__");
  EXPECT_EQ(kind("__xarray_dataarray_variable__"), ZARR_KIND_ARRAY);
}

TEST_P(Hierarchy, AMoveTakesAllBelowAndReplacesNothing) {
  EXPECT_TRUE(fails(zarr_node_move(store_, "atm", "ocean"), ZARR_EXISTS));
  EXPECT_TRUE(fails(zarr_node_move(store_, "atm", "atm/in"), ZARR_INVALID_ARGUMENT));
  EXPECT_TRUE(fails(zarr_node_move(store_, "atm", "ocean/in"), ZARR_WRONG_KIND));
  EXPECT_TRUE(fails(zarr_node_move(store_, "land", "sea"), ZARR_NOT_FOUND));
  ok(zarr_node_move(store_, "atm/surface", "old/surface"));
  EXPECT_THAT(nodes(store_), ElementsAre("atm", "atm/wind", "ocean", "old", "old/surface", "old/surface/t"));
  EXPECT_EQ(read(open_array(store_, "old/surface/t")), counting(4));
}

TEST(ManyArrays, OpenAllOrNoneAndKeepTheirStoreAlive) {
  const Scratch scratch;
  Store store = open_store(scratch / "s.zip", "w", {{"threads", "3"}});
  create(store, {.shape = {2}}, "a");
  create(store, {.shape = {3}}, "g/b");
  const char* const paths[] = {"g/b", "g", "/a", "absent"};
  zarr_array* arrays[4];
  EXPECT_TRUE(fails(zarr_array_open_many(store, 4, paths, arrays), ZARR_NOT_FOUND, {"absent"}));
  EXPECT_THAT(arrays, testing::Each(nullptr));
  ok(zarr_array_open_many(store, 0, nullptr, nullptr));
  ok(zarr_array_open_many(store, 3, paths, arrays));
  ok(zarr_store_close(store.release()));
  EXPECT_EQ(arrays[1], nullptr);
  EXPECT_EQ(shape_of(arrays[0]), Shape{3});
  write(arrays[2], counting(2));
  for (zarr_array* array : arrays) ok(zarr_array_close(array));
  EXPECT_EQ(read(open_array(open_store(scratch / "s.zip", "r"), "a")), counting(2));
}

TEST_P(Hierarchy, StrayFilesAreIgnored) {
  const Texts before = nodes(store_);
  for (const char* name : {".DS_Store", "notes/todo.txt", "ocean/.DS_Store", "ocean/0 copy", "ocean/c/00",
                           "__MACOSX/x/zarr.json"})
    write_file(path_ + "/" + name, "x");
  EXPECT_EQ(nodes(store_), before);
  EXPECT_EQ(names_of(zarr_array_stored_chunks, open_array(store_, "ocean")).size(), 1);
}

TEST_P(Hierarchy, OpeningTheWrongPlaceSaysWhatIsThere) {
  const auto as_array = [](zarr_store* store, const char* path) {
    return zarr_array_open(store, path, Array().out());
  };
  EXPECT_TRUE(
      fails(zarr_group_open(store_, "ocean", Group().out()), ZARR_WRONG_KIND, {"is an array, not a group"}));
  EXPECT_TRUE(fails(as_array(store_, "atm"), ZARR_WRONG_KIND, {"is a group", "surface, wind"}));
  EXPECT_TRUE(fails(as_array(store_, "atm/wnd"), ZARR_NOT_FOUND, {"did you mean \"wind\""}));
  EXPECT_TRUE(fails(as_array(store_, "ocean/c"), ZARR_NOT_FOUND, {"\"ocean\" is an array"}));
  EXPECT_TRUE(fails(as_array(open_store(scratch_.path(), "r"), "ocean"), ZARR_NOT_FOUND,
                    {"\"run.zarr\" in this folder is a Zarr group"}));
  fs::create_directories(path_ + "/ocean/c");
  EXPECT_TRUE(fails(as_array(open_store(path_ + "/ocean/c", "r"), ""), ZARR_NOT_FOUND,
                    {"inside the Zarr store", "run.zarr\""}));
  const std::string document = path_ + (GetParam() == 2 ? "/.zgroup" : "/zarr.json");
  EXPECT_TRUE(fails(zarr_store_open(document.c_str(), "r", nullptr, Store().out()), ZARR_WRONG_KIND,
                    {"open the folder"}));
}

TEST_P(Hierarchy, EveryConsolidatedCopyIsKeptFresh) {
  ok(zarr_node_consolidate(store_, "atm"));
  ok(zarr_node_consolidate(store_, ""));
  Array wind = open_array(store_, "atm/wind");
  ok(zarr_node_delete(store_, "ocean"));
  ok(zarr_node_move(store_, "atm/surface", "atm/low"));
  ok(zarr_attrs_set_string(zarr_group_attrs(open_group(store_)), "title", "run"));
  ok(zarr_store_close(store_.release()));
  EXPECT_THAT(nodes(by_consolidated()), ElementsAre("atm", "atm/low", "atm/low/t", "atm/wind"));
  EXPECT_EQ(text_of(zarr_attrs_get_string, zarr_group_attrs(open_group(by_consolidated())), "title"), "run");

  resize(wind, {9});
  EXPECT_THAT(shape_of(open_array(by_consolidated(), "atm/wind")), ElementsAre(4));
  ok(zarr_array_close(wind.release()));  // the last handle flushes again
  EXPECT_THAT(shape_of(open_array(by_consolidated(), "atm/wind")), ElementsAre(9));
  EXPECT_THAT(shape_of(open_array(open_store(path_ + "/atm", "r", {{"consolidated", "true"}}), "wind")),
              ElementsAre(9));
}

TEST_P(Hierarchy, ConsolidatedMetadataNeverLeadsAShrunkArray) {
  ok(zarr_node_consolidate(store_, ""));
  resize(open_array(store_, "ocean"), {1});
  EXPECT_THAT(shape_of(open_array(by_consolidated(), "ocean")), ElementsAre(1));
}

TEST_P(Hierarchy, NothingIsConsolidatedUnasked) {
  ok(zarr_store_flush(store_));
  EXPECT_TRUE(fails(zarr_group_open(by_consolidated(), "", Group().out()), ZARR_NOT_FOUND,
                    {"no consolidated metadata"}));
}

TEST_P(Hierarchy, InAFolderTheNodesOwnDocumentsWin) {
  ok(zarr_node_consolidate(store_, ""));
  const std::string stale = read_file(consolidated_file());
  create(store_, {}, "later");
  resize(open_array(store_, "ocean"), {6});
  ok(zarr_store_close(store_.release()));
  write_file(consolidated_file(), stale);
  EXPECT_THAT(nodes(open_store(path_, "r")), testing::Contains("later"));
  EXPECT_THAT(shape_of(open_array(open_store(path_, "r"), "ocean")), ElementsAre(6));
}

TEST_P(Hierarchy, AStoreThatCannotListUsesConsolidatedMetadata) {
  MapBackend backend({.list = false});
  backend.values = read_tree(path_);
  EXPECT_TRUE(
      fails(zarr_group_list(open_group(backend.open_store("r")), Owned<zarr_names, zarr_names_free>().out()),
            ZARR_UNSUPPORTED, {"cannot list"}));
  ok(zarr_node_consolidate(store_, ""));
  backend.values = read_tree(path_);
  backend.reset_counts();
  const Store store = backend.open_store("r");
  EXPECT_EQ(nodes(store), nodes(store_));
  open_array(store, "atm/surface/t");
  EXPECT_THAT(backend.opens, Not(testing::Contains(testing::Key(HasSubstr("/")))));
}

INSTANTIATE_TEST_SUITE_P(Format, Hierarchy, testing::Values(2, 3));

}  // namespace test
