// The write buffer.
#include <thread>

#include "support/map_backend.h"

namespace test {
namespace {

const Options buffered{{"write_buffer_bytes", "1M"}};

void write_step(zarr_array* array, int64_t step, int64_t width) {
  write(array, Ints(width, static_cast<int32_t>(step + 1)), {{step, 0}, {1, width}});
}

TEST(WriteBuffer, AHundredStepsCostOneWriteOfTheirChunkOrShard) {
  for (const Shape& chunks : {Shape{100, 8}, Shape{10, 4}}) {
    MapBackend backend;
    const Array array = create(backend.open_store("a", buffered),
                               {{100, 7}, chunks, chunks[0] < 100 ? Shape{100, 8} : Shape()});
    backend.reset_counts();
    for (int64_t step = 0; step < 100; ++step) {
      EXPECT_EQ(backend.puts, 0);
      write_step(array, step, 7);
      EXPECT_THAT(read(array, {{step, 6}, {1, 1}}), ElementsAre(step + 1));
    }
    EXPECT_EQ(backend.puts, 1);
    EXPECT_THAT(read(open_array(backend.open_store("r")), {{98, 3}, {2, 1}}), ElementsAre(99, 100));
  }
}

TEST(WriteBuffer, StoresTheOldestChunkWhenItIsFull) {
  MapBackend backend;
  const Array array =
      create(backend.open_store("a", {{"write_buffer_bytes", "100K"}}), {{4, 10000}, {1, 10000}});
  for (int64_t row = 0; row < 4; ++row) write_step(array, row, 1);
  EXPECT_THAT(read(open_array(backend.open_store("r")), {{0, 0}, {4, 1}}), ElementsAre(1, 2, 0, 0));
}

TEST(WriteBuffer, KeepsWhatAnotherWriterPutIntoItsGaps) {
  const Store store = open_store("memory://gaps", "w", buffered);
  Array array = create(store, {{6}, {6}});
  write(array, {1}, {{1}, {1}});
  write(array, {4}, {{4}, {1}});
  const Array other = open_array(open_store("memory://gaps"));
  write(other, {7, 8}, {{2}, {2}});
  EXPECT_THAT(read(array), ElementsAre(0, 1, 7, 8, 4, 0));
  write(other, {9}, {{3}, {1}});
  ok(zarr_array_close(array.release()));
  EXPECT_THAT(read(other), ElementsAre(0, 1, 7, 9, 4, 0));
}

TEST(WriteBuffer, KeepsAChunkThatCannotBeStoredForTheNextTry) {
  MapBackend backend;
  const Store store = backend.open_store("a", buffered);
  const Array array = create(store, {{2, 2}, {1, 2}});
  write(array, {1, 2}, {{0, 0}, {2, 1}});
  backend.hook = [](auto& verb, auto& key) { return verb == "put" && key == "v/c/0/0" ? ZARR_IO : ZARR_OK; };
  EXPECT_TRUE(fails(zarr_store_flush(store), ZARR_IO, {"v/c/0/0"}));
  EXPECT_TRUE(backend.values.contains("v/c/1/0"));
  backend.hook = [](auto&, auto&) { return ZARR_OK; };
  ok(zarr_store_flush(store));
  EXPECT_THAT(read(open_array(backend.open_store("r"))), ElementsAre(1, 0, 2, 0));
}

TEST(WriteBuffer, FollowsItsArrayWhenThatIsMovedDeletedOrWrittenByKey) {
  const Store store = open_store("memory://", "w", buffered);
  const Array moved = create(store, {{2}, {2}, {}, "none"}, "a");
  const Array deleted = create(store, {{2}, {2}}, "b");
  write(moved, {1}, {{0}, {1}});
  write(deleted, {1}, {{0}, {1}});
  ok(zarr_node_move(store, "a", "c"));
  ok(zarr_node_delete(store, "b"));
  EXPECT_THAT(names_of(zarr_store_list, store, ""), ElementsAre("c/c/0", "c/zarr.json", "zarr.json"));
  const Array array = open_array(store, "c");
  write(array, {2}, {{1}, {1}});
  EXPECT_EQ(bytes_of(zarr_array_read_encoded_by_key, array, "0"), raw(Ints{1, 2}));
  write(array, {3}, {{1}, {1}});
  put(store, "c/c/0", raw(Ints{5, 6}));
  EXPECT_THAT(read(array), ElementsAre(5, 6));
}

TEST(WriteBuffer, ThreadsThatEvictEachOthersChunksLoseNothing) {
  for (const char* background : {"0", "20K"}) {
    const Store store =
        open_store("memory://", "w", {{"write_buffer_bytes", "5K"}, {"background_bytes", background}});
    const Array array = create(store, {{40, 4}, {4, 4}, {}, "none"});
    std::vector<std::thread> threads(4);
    for (int64_t column = 0; column < 4; ++column) {
      threads[column] = std::thread([&, column] {
        for (int64_t turn = 0; turn < 40; ++turn) {
          const int64_t row = (turn * 7 + column * 11) % 40;
          write(array, {static_cast<int32_t>(row * 4 + column + 1)}, {{row, column}, {1, 1}});
        }
      });
    }
    for (std::thread& thread : threads) thread.join();
    ok(zarr_store_flush(store));
    EXPECT_EQ(read(array), counting(160));
  }
}

}  // namespace
}  // namespace test
