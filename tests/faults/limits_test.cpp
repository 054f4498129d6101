// Input past a limit is refused within little memory and time, and what is merely large works.
#include <sys/resource.h>

#include <algorithm>

#include "support/api.h"
#include "support/environment.h"
#include "support/processes.h"

namespace test {
namespace {

constexpr int64_t mebi = 1 << 20;
constexpr int64_t gibi = 1 << 30;

std::string repeated(const std::string& text, size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

std::string v2_document(const std::string& shape, const std::string& chunks) {
  return R"({"zarr_format": 2, "dtype": "|u1", "order": "C", "compressor": null, "filters": null, "fill_value": 0,)"
         R"("shape": [)" +
         shape + R"(], "chunks": [)" + chunks + "]}";
}

Texts compressors() {
  const Texts built = names_of(zarr_features_codecs);
  Texts names = {"gzip",          "zstd",          "blosc",         "numcodecs.zlib",
                 "numcodecs.lz4", "numcodecs.bz2", "numcodecs.lzma"};
  std::erase_if(names,
                [&](const std::string& name) { return std::count(built.begin(), built.end(), name) == 0; });
  return names;
}

}  // namespace

class Limits : public testing::Test {
 protected:
  // In a process that has 32 MiB and 5 seconds to spare.
  testing::AssertionResult is_refused(const std::function<zarr_status()>& call, zarr_status status,
                                      const Texts& words) {
    const std::string report = scratch_ / "report";
    write_file(report, "it crashed, or ran out of time");
    const bool refused = succeeds(start_child([&] {
      const rlimit seconds{5, 5};
      setrlimit(RLIMIT_CPU, &seconds);
#ifndef __SANITIZE_ADDRESS__
      const rlim_t bytes = std::stoull(read_file("/proc/self/statm")) * sysconf(_SC_PAGESIZE) + 32 * mebi;
      const rlimit memory{bytes, bytes};
      setrlimit(RLIMIT_AS, &memory);
#endif
      const testing::AssertionResult result = fails(call(), status, words);
      write_file(report, result.message());
      return static_cast<bool>(result);
    }));
    return testing::AssertionResult(refused) << read_file(report);
  }

  zarr_status open_and_read() {
    Array array;
    const zarr_status status = zarr_array_open(open_store(path_, "r", one_thread_), "v", array.out());
    if (status != ZARR_OK) return status;
    if (value_of<zarr_dtype>(zarr_array_dtype, array) != ZARR_STRING) return try_read(array, {{0}, {1}});
    Owned<zarr_strings, zarr_strings_free> strings;
    return zarr_array_read_strings(array, nullptr, strings.out());
  }

  testing::AssertionResult reading_is_refused(zarr_status status, Texts words) {
    words.push_back(path_);
    return is_refused([&] { return open_and_read(); }, status, words);
  }

  Store empty_store() {
    fs::remove_all(path_);
    return open_store(path_, "w", one_thread_);
  }

  const Options one_thread_ = {{"threads", "1"}};
  Scratch scratch_;
  const std::string path_ = scratch_ / "s.zarr";
};

TEST_F(Limits, ARankOf33) {
  EXPECT_EQ(shape_of(create(empty_store(), {.shape = Shape(32, 1)})).size(), 32);
  const std::string ones = repeated("1,", 32) + "1";
  put(empty_store(), "v/.zarray", v2_document(ones, ones));
  EXPECT_TRUE(reading_is_refused(ZARR_LIMIT, {"v/.zarray", "32"}));
}

TEST_F(Limits, JsonNestedPast128) {
  const Array array = create(empty_store(), {});
  const auto set_nested = [&](size_t depth) {
    return zarr_attrs_set_json(zarr_array_attrs(array), "a",
                               (repeated("[", depth) + repeated("]", depth)).c_str());
  };
  ok(set_nested(126));  // within the document and its attributes
  EXPECT_TRUE(is_refused([&] { return set_nested(127); }, ZARR_LIMIT, {"128"}));
  ok(open_and_read());
  write_file(path_ + "/v/zarr.json", repeated("[", 1000000));
  EXPECT_TRUE(reading_is_refused(ZARR_LIMIT, {"v/zarr.json", "128"}));
}

TEST_F(Limits, ADocumentPast128MiB) {
  create(empty_store(), {});
  fs::resize_file(path_ + "/v/zarr.json", 128 * mebi + 1);
  EXPECT_TRUE(reading_is_refused(ZARR_LIMIT, {"v/zarr.json", "128 MiB"}));
}

TEST_F(Limits, AChunkPast4GiBOrItsCodecsOwnLimit) {
  const auto create_with = [&](int64_t bytes, const char* codec) {
    Array array;
    return zarr_array_create(empty_store(), "v", make_builder({{bytes}, {bytes}, {}, codec, "uint8"}),
                             array.out());
  };
  EXPECT_TRUE(is_refused([&] { return create_with(4 * gibi + 1, "none"); }, ZARR_LIMIT, {"max_chunk_bytes"}));
  EXPECT_TRUE(is_refused([&] { return create_with(2 * gibi, "blosc"); }, ZARR_LIMIT, {"blosc"}));
  const std::string length = std::to_string(4 * gibi + 1);
  put(empty_store(), "v/.zarray", v2_document(length, length));
  EXPECT_TRUE(reading_is_refused(ZARR_LIMIT, {"max_chunk_bytes"}));
  EXPECT_THAT(read(open_array(open_store(path_, "r", {{"max_chunk_bytes", "5G"}})), {{0}, {1}}),
              ElementsAre(0));
}

TEST_F(Limits, AChunkThatInflatesPastItsSize) {
  ASSERT_GE(compressors().size(), 4);
  for (const std::string& codec : compressors()) {
    if (codec == "numcodecs.bz2" && !is_stress()) continue;  // which takes seconds to make one
    Spec spec{.shape = {12 * mebi}, .chunks = {12 * mebi}, .codec = codec.c_str(), .format = 2};
    // In a child, so that its memory is not there to be reused under the cap.
    ASSERT_TRUE(
        succeeds(start_child([&] { return write(create(empty_store(), spec), Ints(12 * mebi, 7)), true; })));
    const std::string bomb = read_file(path_ + "/v/0");
    spec.shape = spec.chunks = {mebi / 4};
    create(empty_store(), spec);
    write_file(path_ + "/v/0", bomb);
    EXPECT_TRUE(reading_is_refused(ZARR_CORRUPT, {"v/0"})) << codec;
  }
}

TEST_F(Limits, AStoredChunkFarLargerThanItCouldBe) {
  Texts codecs = compressors();
  codecs.insert(codecs.end(), {"none", "crc32c"});
  for (const std::string& codec : codecs) {
    write(create(empty_store(), {.codec = codec.c_str()}), counting(4));
    fs::resize_file(path_ + "/v/c/0", 64 * gibi);
    EXPECT_TRUE(reading_is_refused(ZARR_CORRUPT, {"v/c/0"})) << codec;
  }
}

TEST_F(Limits, LengthsThatPromiseMoreThanIsThere) {
  for (const std::vector<uint32_t>& words : {std::vector<uint32_t>{~0U, 0}, {1, ~0U}, {1, 1U << 30}}) {
    create(empty_store(), {.shape = {1}, .codec = "none", .type = "string"});
    write_file(path_ + "/v/c/0", raw(words));
    EXPECT_TRUE(reading_is_refused(ZARR_CORRUPT, {"v/c/0"}));
  }
}

TEST_F(Limits, AnArrayPast2To32ElementsWorks) {
  for (const Shape& shards : {Shape{}, Shape{4, 64}}) {
    const Array array =
        create(empty_store(), {.shape = {6 * gibi, 1000}, .chunks = {2, 32}, .shards = shards});
    const Box across = {{4 * gibi - 1, 998}, {3, 2}};
    write(array, counting(6), across);
    ok(zarr_array_append(array, 0, 1, ZARR_INT32, counting(1000).data(), 4000));
    EXPECT_EQ(read(array, across), counting(6));
    EXPECT_EQ(read(array, {{0, 998}, {2, 2}}), Ints(4));
    EXPECT_EQ(read(array, {{6 * gibi, 0}, {1, 1000}}), counting(1000));
    EXPECT_EQ(value_of<int64_t>(zarr_array_memory_bytes, array), (6 * gibi + 1) * 4000);
  }
}

TEST_F(Limits, AChunkPast2GiBWorks) {
  // The long form also passes 2^32 elements in one chunk and one call.
  const int64_t length = (is_stress() ? 4 : 2) * gibi + 8;
  const Store store = open_store(path_, "w", {{"max_chunk_bytes", "5G"}});
  for (const std::string& codec : is_stress() ? Texts{"none", "zstd", "gzip:1", "crc32c"} : Texts{"zstd"}) {
    const Array array = create(store, {{length}, {length}, {}, codec.c_str(), "uint8"});
    const Box end = {{length - 3}, {3}};
    write(array, counting(3), end);
    EXPECT_EQ(read(array, end), counting(3)) << codec;
    if (is_stress()) {
      const std::vector<uint8_t> all = read<uint8_t>(array);
      EXPECT_EQ(std::count(all.begin(), all.end(), 0), length - 3) << codec;
      EXPECT_EQ(all.back(), 3) << codec;
    }
    ok(zarr_node_delete(store, "v"));
  }
}

}  // namespace test
