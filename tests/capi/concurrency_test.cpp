// Several threads and processes on one store.
#include <atomic>
#include <csignal>
#include <thread>

#include "support/api.h"
#include "support/processes.h"
#include "support/random.h"

namespace test {

class Concurrency : public testing::Test {
 protected:
  // Runs body(0) ... body(3) in two threads of each of two processes.
  void in_threads_and_processes(const std::function<void(int)>& body) {
    const auto in_threads = [&](int first) {
      const std::jthread other(body, first + 1);
      body(first);
      return true;
    };
    const pid_t children[] = {start_child([&] { return in_threads(0); }),
                              start_child([&] { return in_threads(2); })};
    for (const pid_t child : children) EXPECT_TRUE(succeeds(child));
  }

  bool in_other_process(const std::function<void(zarr_array*)>& change) {
    return succeeds(start_child([&] { return change(open_array(open_store(path_))), true; }));
  }

  Scratch scratch_;
  std::string path_ = scratch_ / "s.zarr";
};

TEST_F(Concurrency, DisjointWritesToOneChunkOrShardLoseNothing) {
  for (const Shape& shards : {Shape{}, Shape{100}}) {
    const Array array = create(open_store(path_, "w"), {.shape = {200}, .chunks = {50}, .shards = shards});
    in_threads_and_processes([&](int writer) {
      for (int i = writer; i < 200; i += 4) write(array, {i + 1}, {{i}, {1}});
    });
    EXPECT_EQ(read(array), counting(200));
    EXPECT_EQ(read_tree(path_).size(),
              2 + names_of(zarr_array_stored_chunks, array).size());  // no lock or temporary file
  }
}

TEST_F(Concurrency, ManyCreateTheSameNodesAndSetDifferentAttributes) {
  for (const int format : {2, 3}) {
    open_store(path_, "w");
    in_threads_and_processes([&](int writer) {
      const Store store = open_store(path_);
      for (int i = 0; i < 20; ++i) {
        Array array;
        ok(zarr_array_open_or_create(store, ("a/b/" + std::to_string(i)).c_str(),
                                     make_builder({.format = format}), array.out()));
        ok(zarr_attrs_set_string(zarr_array_attrs(array), std::to_string(writer).c_str(), "here"));
      }
    });
    for (int i = 0; i < 20; ++i) {
      EXPECT_THAT(names_of(zarr_attrs_keys, zarr_array_attrs(open_array(
                                                open_store(path_), ("a/b/" + std::to_string(i)).c_str()))),
                  testing::UnorderedElementsAre("0", "1", "2", "3"));
    }
  }
}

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

TEST_F(Concurrency, AKilledWriterTearsNoChunkAndLeavesNoLock) {
  const Array array = create(open_store(path_), {.shape = {100001}, .codec = "none"});
  Random random(1);
  for (int round = 0; round < 20; ++round) {
    const pid_t child = start_child([&] {
      for (int32_t value = 1;; ++value) write(array, Ints(100000, value), {{0}, {100000}});
      return true;
    });
    usleep(random.between(0, 10000));
    kill(child, SIGKILL);
    ASSERT_FALSE(succeeds(child));
    write(array, {round}, {{100000}, {1}});
    const Ints values = read(array, {{0}, {100000}});
    ASSERT_TRUE(values == Ints(100000, values[0]));
  }
}

}  // namespace test
