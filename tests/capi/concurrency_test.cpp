// What handles see of the changes of other threads and processes.
#include <atomic>
#include <thread>

#include "support/api.h"
#include "support/processes.h"

namespace test {

class Concurrency : public testing::Test {
 protected:
  bool in_other_process(const std::function<void(zarr_array*)>& change) {
    return succeeds(start_child([&] { return change(open_array(open_store(path_))), true; }));
  }

  Scratch scratch_;
  std::string path_ = scratch_ / "s.zarr";
};

TEST_F(Concurrency, ThreadsThatAppendEachGetTheirOwnPlace) {
  const Array array = create(open_store(path_), {.shape = {0}, .chunks = {7}});
  const auto append_from = [&](int32_t first) {
    for (int32_t value = first; value <= 60; value += 2)
      ok(zarr_array_append(array, 0, 1, ZARR_INT32, &value, 4));
  };
  std::thread other(append_from, 2);
  append_from(1);
  other.join();
  EXPECT_THAT(read(array), testing::UnorderedElementsAreArray(counting(60)));
}

TEST_F(Concurrency, AHandleFollowsAWriterOnRefresh) {
  write(create(open_store(path_), {.shape = {3}, .chunks = {8}}), counting(3));
  const Array reader = open_array(open_store(path_, "r", {{"cache_bytes", "1M"}}));
  EXPECT_EQ(read(reader), counting(3));
  ASSERT_TRUE(in_other_process([](zarr_array* array) {
    ok(zarr_array_append(array, 0, 2, ZARR_INT32, Ints{4, 5}.data(), 8));
  }));
  EXPECT_EQ(read(reader), counting(3));
  ok(zarr_array_refresh(reader));
  EXPECT_EQ(read(reader), counting(5));
}

TEST_F(Concurrency, AHandleWithAnOldShapeKeepsWhatWasAppended) {
  const Array stale = create(open_store(path_), {.shape = {3}, .chunks = {8}});
  ASSERT_TRUE(in_other_process([](zarr_array* array) {
    ok(zarr_array_append(array, 0, 2, ZARR_INT32, Ints{4, 5}.data(), 8));
  }));
  write(stale, counting(3));
  EXPECT_EQ(read(open_array(open_store(path_))), counting(5));
}

TEST_F(Concurrency, AWriteUpToTheEndKeepsWhatAnAppendHasNotYetShown) {
  for (const Shape& shards : {Shape{}, Shape{16}}) {
    const Store store = open_store(path_, "w");
    const Array array = create(store, {.shape = {3}, .chunks = {8}, .shards = shards});
    const std::string before = bytes_of(zarr_store_get, store, "v/zarr.json");
    ok(zarr_array_append(array, 0, 2, ZARR_INT32, Ints{4, 5}.data(), 8));
    const std::string after = bytes_of(zarr_store_get, store, "v/zarr.json");
    put(store, "v/zarr.json", before);  // as between an append's two steps
    write(array, counting(3));
    put(store, "v/zarr.json", after);
    EXPECT_EQ(read(array), counting(5));
  }
}

TEST_F(Concurrency, ANewShapeIsNotFilledFromAChunkCachedUnderTheOld) {
  const Store store = open_store(path_, "w", {{"cache_bytes", "1M"}});
  write(create(store, {.shape = {3}, .chunks = {8}}), counting(3));
  EXPECT_EQ(read(open_array(store)), counting(3));
  ASSERT_TRUE(in_other_process([](zarr_array* array) {
    ok(zarr_array_append(array, 0, 2, ZARR_INT32, Ints{4, 5}.data(), 8));
  }));
  EXPECT_EQ(read(open_array(store)), counting(5));
}

TEST_F(Concurrency, TheCacheSeesWritesThroughAnyHandleOfTheProcess) {
  const Array writer = create(open_store(path_), {.chunks = {2}, .shards = {4}});
  const Array reader = open_array(open_store(path_ + "/v", "r", {{"cache_bytes", "1M"}}), "");
  EXPECT_EQ(read(reader), Ints(4));
  for (const int32_t value : {1, 2}) {
    write(writer, Ints(4, value));
    EXPECT_EQ(read(reader), Ints(4, value));
  }
}

TEST_F(Concurrency, ACachedShardIndexIsNotAppliedToAReplacedShard) {
  write(create(open_store(path_), {.shape = {3}, .chunks = {1}, .shards = {3}, .codec = "none"}), {0, 2, 3});
  std::this_thread::sleep_for(std::chrono::milliseconds(100));  // only the index of a settled file is kept
  const Array reader = open_array(open_store(path_, "r", {{"cache_bytes", "1M"}}));
  EXPECT_THAT(read(reader, {{1}, {1}}), ElementsAre(2));
  ASSERT_TRUE(in_other_process([](zarr_array* array) { write(array, {7, 0, 9}); }));
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  EXPECT_THAT(read(reader, {{0}, {1}}), ElementsAre(7));
}

TEST_F(Concurrency, WorkersForkedDuringHeavyUseReadThroughTheCache) {
  for (const std::string& url : {path_, std::string("memory://")}) {
    const Array array = create(open_store(url, "w", {{"cache_bytes", "8K"}, {"threads", "3"}}),
                               {.shape = {4000}, .chunks = {100}});
    write(array, counting(4000));
    std::atomic<bool> stop{false};
#ifdef __SANITIZE_ADDRESS__
    stop = true;  // the sanitizer's own allocator can stay locked in a child that is forked during its use
#endif

    const std::jthread busy([&] {
      for (int i = 0; !stop; i = (i + 37) % 3000) write(array, read(array, {{i}, {500}}), {{i}, {500}});
    });
    for (int worker = 0; worker < 30; ++worker) {
      EXPECT_TRUE(succeeds(start_child([&] {
        write(array, {1}, {{0}, {1}});
        return read(array, {{0}, {1000}}) == counting(1000);
      })));
    }
    stop = true;
  }
}

}  // namespace test
