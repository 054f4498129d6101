// Each mistake gets its status and a message that names the cause, and changes nothing.
#include <cmath>
#include <thread>

#include "support/api.h"

namespace test {

class Errors : public testing::Test {
 protected:
  void SetUp() override {
    const Builder builder = make_builder({.shape = {4, 100}, .chunks = {2, 100}});
    const char* names[] = {"time", "x"};
    ok(zarr_builder_set_dimension_names(builder, 2, names));
    ok(zarr_array_create(store_, "v", builder, array_.out()));
    write(array_, counting(400));
    before_ = read_tree(path_);
  }

  void TearDown() override { EXPECT_EQ(read_tree(path_), before_); }

  void damage(const std::string& key, const std::string& content) {
    write_file(path_ + "/" + key, before_[key] = content);
  }

  // Both directions check the same.
  void expect_refusal(const Box& box, size_t bytes, const Texts& words, zarr_dtype type = ZARR_STORED) {
    Ints buffer(400);
    EXPECT_TRUE(fails(zarr_array_read(array_, rank(box.start), box.start.data(), box.count.data(), type,
                                      buffer.data(), bytes),
                      ZARR_INVALID_ARGUMENT, words));
    EXPECT_TRUE(fails(zarr_array_write(array_, rank(box.start), box.start.data(), box.count.data(), type,
                                       buffer.data(), bytes),
                      ZARR_INVALID_ARGUMENT, words));
  }

  zarr_status try_create(const Spec& spec, const char* path = "new/deep") {
    return zarr_array_create(store_, path, make_builder(spec), Array().out());
  }

  Scratch scratch_;
  std::string path_ = scratch_ / "run.zarr";
  Store store_ = open_store(path_);
  Array array_;
  std::map<std::string, std::string> before_;
};

TEST_F(Errors, AWrongRank) {
  expect_refusal({{0}, {1}}, 4, {"run.zarr: v: rank 1 was given, but the array has rank 2"});
}

TEST_F(Errors, ARegionOutOfBounds) {
  expect_refusal({{4, 0}, {1, 1}}, 4,
                 {"run.zarr: v: start 4 + count 1", R"(past the end of axis "time" (length 4))"});
  expect_refusal({{0, -1}, {1, 1}}, 4, {"start -1 is negative", "\"x\""});
  expect_refusal({{0, 0}, {-1, 1}}, 4, {"count -1 is negative"});
  expect_refusal({{1, 0}, {INT64_MAX, 1}}, 4, {"past the end"});
}

TEST_F(Errors, ABufferOfTheWrongSize) {
  expect_refusal({{0, 0}, {1, 2}}, 7, {"buffer's size is 7 bytes", "needs 8"});
  expect_refusal({{0, 0}, {1, 2}}, 16, {"buffer's size is 16 bytes", "needs 8"});
}

TEST_F(Errors, AWrongMemoryType) {
  expect_refusal({{0, 0}, {1, 1}}, 4, {"99 is not a zarr_dtype"}, 99);
  expect_refusal({{0, 0}, {1, 1}}, 4, {"cannot convert", "string"}, ZARR_STRING);
}

TEST_F(Errors, ANullArgument) {
  const int64_t one[] = {1, 1};
  int32_t value = 0;
  const auto names = [](zarr_status status, const std::string& name) {
    return fails(status, ZARR_INVALID_ARGUMENT, {"argument " + name + " is NULL"});
  };
  EXPECT_TRUE(names(zarr_array_read(nullptr, 2, one, one, ZARR_STORED, &value, 4), "array"));
  EXPECT_TRUE(names(zarr_array_read(array_, 2, nullptr, one, ZARR_STORED, &value, 4), "start"));
  EXPECT_TRUE(names(zarr_array_write(array_, 2, one, nullptr, ZARR_STORED, &value, 4), "count"));
  EXPECT_TRUE(names(zarr_array_write(array_, 2, one, one, ZARR_STORED, nullptr, 4), "buffer"));
  EXPECT_TRUE(names(zarr_array_open(nullptr, "v", Array().out()), "store"));
  EXPECT_TRUE(names(zarr_array_open(store_, nullptr, Array().out()), "path"));
  EXPECT_TRUE(names(zarr_array_create(store_, "w", make_builder({}), nullptr), "out"));
  EXPECT_TRUE(names(zarr_array_create_json(store_, "w", nullptr, Array().out()), "metadata"));
  EXPECT_TRUE(names(zarr_store_open(nullptr, "w", nullptr, Store().out()), "url"));
  EXPECT_TRUE(names(zarr_store_open(path_.c_str(), nullptr, nullptr, Store().out()), "mode"));
  EXPECT_TRUE(names(zarr_store_open(path_.c_str(), "w", nullptr, nullptr), "out"));
  EXPECT_TRUE(names(zarr_attrs_set_string(zarr_array_attrs(nullptr), "a", "b"), "attrs"));
  EXPECT_EQ(zarr_array_close(nullptr), ZARR_OK);
  EXPECT_EQ(zarr_store_close(nullptr), ZARR_OK);
}

TEST_F(Errors, AWriteInModeR) {
  store_ = open_store(path_, "r");
  array_ = open_array(store_);
  const Shape shape{1, 1};
  for (const zarr_status status :
       {try_write(array_, counting(400)), try_create({}), zarr_array_resize(array_, 2, shape.data()),
        zarr_attrs_set_string(zarr_array_attrs(array_), "a", "b"), zarr_node_delete(store_, "v"),
        zarr_node_move(store_, "v", "w"), zarr_node_consolidate(store_, ""),
        zarr_store_put(store_, "k", "", 0)}) {
    EXPECT_TRUE(fails(status, ZARR_READ_ONLY, {"run.zarr", "read-only"}));
  }
}

TEST_F(Errors, AMissingStore) {
  for (const std::string& url :
       {scratch_ / "absent.zarr", scratch_ / "absent.zip", std::string("memory://absent")}) {
    for (const char* mode : {"r", "r+"}) {
      zarr_store* store = store_;
      EXPECT_TRUE(
          fails(zarr_store_open(url.c_str(), mode, nullptr, &store), ZARR_NOT_FOUND, {url, "no such store"}));
      EXPECT_EQ(store, nullptr);
    }
    EXPECT_FALSE(fs::exists(url));
  }
  EXPECT_TRUE(fails(zarr_store_open(path_.c_str(), "rw", nullptr, Store().out()), ZARR_INVALID_ARGUMENT,
                    {"mode \"rw\""}));
}

TEST_F(Errors, ATruncatedChunk) {
  damage("v/c/1/0", before_["v/c/1/0"].substr(0, 40));
  const Texts words{"run.zarr: v/c/1/0: blosc: the header promises", "40 are stored"};
  EXPECT_TRUE(fails(try_read(array_), ZARR_CORRUPT, words));
  EXPECT_TRUE(fails(try_write(array_, {1}, {{3, 0}, {1, 1}}), ZARR_CORRUPT, words));
  EXPECT_EQ(read(array_, {{0, 0}, {2, 100}}), counting(200));
}

TEST_F(Errors, BrokenJson) {
  damage("v/zarr.json", "{\n\"zarr_format\": 3,\n");
  EXPECT_TRUE(fails(zarr_array_open(store_, "v", Array().out()), ZARR_CORRUPT,
                    {"run.zarr: v/zarr.json: not valid JSON: line 3"}));
  EXPECT_TRUE(fails(zarr_attrs_set_string(zarr_array_attrs(array_), "a", "b"), ZARR_CORRUPT, {"JSON"}));
  EXPECT_TRUE(fails(zarr_array_create_json(store_, "w", "{\"shape\": [", Array().out()),
                    ZARR_INVALID_ARGUMENT, {"not valid JSON"}));
}

TEST_F(Errors, AValueThatDoesNotFitWritesNothing) {
  for (const double misfit : {3e9, static_cast<double>(NAN)}) {
    std::vector<double> values(400, 5);
    values.back() = misfit;
    EXPECT_TRUE(fails(try_write(array_, values), ZARR_OUT_OF_RANGE,
                      {"run.zarr: v: the value", "does not fit int32"}));
  }
  const int64_t start[] = {0, 0};
  const int64_t count[] = {2, 100};
  int8_t small[200];
  EXPECT_TRUE(fails(zarr_array_read(array_, 2, start, count, ZARR_INT8, small, sizeof small),
                    ZARR_OUT_OF_RANGE, {"128 does not fit int8"}));
}

TEST_F(Errors, AnArrayThatCannotBeIsNotBegun) {
  EXPECT_TRUE(fails(try_create({.codec = "zsdt"}), ZARR_UNSUPPORTED, {"zsdt"}));
  EXPECT_TRUE(
      fails(try_create({.codec = "zstd:levl=3"}), ZARR_INVALID_ARGUMENT, {R"(did you mean "level")"}));
  EXPECT_TRUE(fails(try_create({.codec = "gzip:12"}), ZARR_INVALID_ARGUMENT, {"level is 12"}));
  EXPECT_TRUE(fails(try_create({.codec = "zstd+shuffle"}), ZARR_INVALID_ARGUMENT, {"elementsize"}));
  EXPECT_TRUE(fails(try_create({.codec = "zstd+delta"}), ZARR_INVALID_ARGUMENT, {"must come before"}));
  EXPECT_TRUE(fails(try_create({.chunks = {3}, .shards = {4}}), ZARR_INVALID_ARGUMENT, {"not a multiple"}));
  EXPECT_TRUE(fails(try_create({.shards = {4}, .format = 2}), ZARR_INVALID_ARGUMENT, {"needs format 3"}));
  EXPECT_TRUE(fails(try_create({.format = 2}), ZARR_INVALID_ARGUMENT, {"group of format 3"}));
  EXPECT_TRUE(fails(try_create({.type = "uint8", .fill = -1}), ZARR_OUT_OF_RANGE, {"fill value"}));
  EXPECT_TRUE(fails(try_create({.chunks = {600000000}}), ZARR_LIMIT, {"blosc", "2 GiB"}));
  EXPECT_TRUE(fails(try_create({.chunks = {2000000000}, .codec = "zstd"}), ZARR_LIMIT, {"max_chunk_bytes"}));
  EXPECT_TRUE(fails(try_create({}, "v"), ZARR_EXISTS, {"already exists"}));
  EXPECT_TRUE(fails(try_create({}, "v/below"), ZARR_WRONG_KIND, {"\"v\" is an array"}));
  for (const char* path : {"../out", "a/../../out", "a/zarr.json", "__a/b", "...", "\xff"})
    EXPECT_TRUE(fails(try_create({}, path), ZARR_INVALID_ARGUMENT)) << path;
  EXPECT_TRUE(fails(zarr_store_put(store_, "../out", "", 0), ZARR_INVALID_ARGUMENT));
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch_.path()), {}), 1);
}

TEST_F(Errors, ASelectionThatLeavesTheArrayOrTheBuffer) {
  Selection selection;
  Ints buffer(400);
  const auto refuses = [&](const char* words) {
    return fails(zarr_array_read_selection(array_, selection, ZARR_STORED, buffer.data(), 1600),
                 ZARR_INVALID_ARGUMENT, {words});
  };
  ok(zarr_selection_new(2, selection.out()));
  for (const auto& [strides, words] : {std::pair(Shape{404, 4}, "leaves the buffer"),
                                       {{-400, 4}, "leaves the buffer"},
                                       {{396, 4}, "overlap"},
                                       {{4}, "rank 2"}}) {
    ok(zarr_selection_set_memory_strides(selection, rank(strides), strides.data(), 0));
    EXPECT_TRUE(refuses(words));
  }
  ok(zarr_selection_set_range(selection, 0, 1, 3, -1));
  EXPECT_TRUE(refuses("before the start"));
  const int64_t indices[] = {0, 100};
  ok(zarr_selection_set_indices(selection, 0, 2, indices));
  EXPECT_TRUE(refuses(R"(index 100 is out of the bounds of axis "time")"));
  ok(zarr_selection_set_points(selection, 1, indices));
  EXPECT_TRUE(refuses(R"(index 100 is out of the bounds of axis "x")"));
  EXPECT_TRUE(fails(zarr_selection_set_range(selection, 0, 0, 1, 0), ZARR_INVALID_ARGUMENT, {"step"}));
  EXPECT_TRUE(fails(zarr_selection_set_range(selection, 2, 0, 1, 1), ZARR_INVALID_ARGUMENT, {"no axis 2"}));
}

TEST_F(Errors, TheLastErrorBelongsToItsThreadAndOutlivesSuccess) {
  ASSERT_NE(zarr_array_open(store_, "mine", Array().out()), ZARR_OK);
  std::thread([&] { EXPECT_NE(zarr_array_open(store_, "theirs", Array().out()), ZARR_OK); }).join();
  read(array_);
  EXPECT_THAT(zarr_last_error(), HasSubstr("mine"));
}

TEST(Options, AreCheckedAndTakeTheirDefaultsFromTheEnvironment) {
  EXPECT_TRUE(fails(zarr_options_set(make_options({}), "thread", "2"), ZARR_INVALID_ARGUMENT,
                    {R"(unknown option "thread"; did you mean "threads"?)"}));
  EXPECT_TRUE(fails(zarr_options_set(make_options({}), "cache_bytes", "-1"), ZARR_INVALID_ARGUMENT,
                    {"cache_bytes", "a size"}));
  setenv("ZARR_OPTIONS", "threads=2, missing_chunks=error", 1);
  EXPECT_TRUE(fails(try_read(create(open_store(), {})), ZARR_NOT_FOUND, {"v/c/0", "missing_chunks"}));
  EXPECT_EQ(try_read(create(open_store("memory://", "w", {{"missing_chunks", "fill"}}), {})), ZARR_OK);
  setenv("ZARR_OPTIONS", "fsnyc=true", 1);
  EXPECT_TRUE(fails(zarr_store_open("memory://", "w", nullptr, Store().out()), ZARR_INVALID_ARGUMENT,
                    {"ZARR_OPTIONS", "\"fsync\""}));
  setenv("ZARR_OPTIONS", "threads=2,account_key:SECRET", 1);
  EXPECT_TRUE(
      fails(zarr_store_open("memory://", "w", nullptr, Store().out()), ZARR_INVALID_ARGUMENT, {"item 2"}));
  EXPECT_THAT(zarr_last_error(), testing::Not(HasSubstr("SECRET")));
  unsetenv("ZARR_OPTIONS");
}

}  // namespace test
