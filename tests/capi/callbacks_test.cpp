// Custom codecs, custom stores and progress reports.
#include <chrono>
#include <set>
#include <thread>

#include "support/map_backend.h"

namespace test {
namespace {

struct Witness {
  void note() {
    const std::lock_guard lock(mutex);
    threads.insert(std::this_thread::get_id());
  }
  bool only_this_thread() const { return threads == std::set{std::this_thread::get_id()}; }
  static void destroy(void* user) { ++static_cast<Witness*>(user)->destroyed; }

  std::mutex mutex;
  std::set<std::thread::id> threads;
  std::string configuration;
  std::vector<std::pair<int64_t, int64_t>> reports;
  int64_t cancel_from = INT64_MAX;
  int destroyed = 0;
};

zarr_status reverse_bytes(void* user, const char* configuration, size_t, const void* input, size_t bytes,
                          zarr_call* call) {
  static_cast<Witness*>(user)->note();
  static_cast<Witness*>(user)->configuration = configuration;
  for (size_t i = bytes; i-- > 0;) zarr_call_append(call, static_cast<const char*>(input) + i, 1);
  return ZARR_OK;
}

zarr_status report(void* user, int64_t done, int64_t total, zarr_call*) {
  auto& witness = *static_cast<Witness*>(user);
  witness.note();
  witness.reports.emplace_back(done, total);
  return done >= witness.cancel_from ? ZARR_CANCELLED : ZARR_OK;
}

}  // namespace

TEST(CustomCodec, ServesBothFormatsOnTheCallersThread) {
  for (const int format : {2, 3}) {
    Witness witness;
    ok(zarr_codec_register("example.reverse", reverse_bytes, reverse_bytes, 0, &witness, Witness::destroy));
    {
      const Store store = open_store("memory://", "w", {{"threads", "4"}});
      const Array array =
          create(store, {.shape = {200}, .chunks = {1}, .codec = "example.reverse:key=5", .format = format});
      ok(zarr_codec_unregister("example.reverse"));
      write(array, counting(200));
      EXPECT_EQ(read(array), counting(200));
      EXPECT_EQ(bytes_of(zarr_array_read_encoded_by_key, array, "0"), raw<int32_t>({1 << 24}));
      EXPECT_TRUE(fails(try_read(open_array(store)), ZARR_UNSUPPORTED, {"example.reverse"}));
      ok(zarr_array_write_encoded_by_key(array, "0", "too long", 8));
      EXPECT_TRUE(fails(try_read(array), ZARR_CORRUPT, {"more than its size"}));
      EXPECT_EQ(witness.destroyed, 0);
    }
    EXPECT_EQ(witness.destroyed, 1);
    EXPECT_EQ(witness.configuration, R"({"key":5})");
    EXPECT_TRUE(witness.only_this_thread());
  }
}

TEST(CustomCodec, CannotTakeABuiltInName) {
  Witness witness;
  EXPECT_TRUE(
      fails(zarr_codec_register("zstd", nullptr, reverse_bytes, 1, &witness, Witness::destroy), ZARR_EXISTS));
  EXPECT_EQ(witness.destroyed, 1);
}

TEST(CustomStore, OnlyNotFoundIsTheFillValue) {
  MapBackend backend({.ranges = false});
  const Array array = create(backend.open_store(), {.fill = 7});
  EXPECT_EQ(read(array), Ints(4, 7));
  backend.hook = [](auto&, auto&) { return ZARR_DENIED; };
  EXPECT_TRUE(fails(try_read(array), ZARR_DENIED, {"map: v/c/0: the cable is loose"}));
  backend.hook = MapBackend().hook;
}

TEST(CustomStore, WithoutLocksAPartialWriteNeedsASoleWriter) {
  MapBackend backend({.lock = false});
  const Array array = create(backend.open_store(), {.chunks = {3}});
  write(array, counting(4));
  EXPECT_TRUE(fails(try_write(array, {9}, {{0}, {1}}), ZARR_UNSUPPORTED, {"sole_writer"}));
  const int64_t three = 3;
  EXPECT_TRUE(fails(zarr_array_resize(array, 1, &three), ZARR_UNSUPPORTED, {"sole_writer"}));
  write(open_array(backend.open_store("r+", {{"sole_writer", "true"}})), {9}, {{0}, {1}});
  EXPECT_THAT(read(array), ElementsAre(9, 2, 3, 4));
}

TEST(CustomStore, StaysOnTheCallersThreadUnlessItSaysOtherwise) {
  Witness witness;
  MapBackend backend({.concurrency = 0});
  backend.hook = [&](auto&, auto&) { return witness.note(), ZARR_OK; };
  const Array array =
      create(backend.open_store("w", {{"threads", "4"}}), {.shape = {2000}, .chunks = {2}, .shards = {20}});
  write(array, counting(2000));
  EXPECT_EQ(read(array), counting(2000));
  EXPECT_TRUE(witness.only_this_thread());
}

TEST(CustomStore, ASlowOneHasManyRequestsInFlightOnOneThread) {
  std::atomic<int> waiting{0};
  MapBackend backend({.concurrency = 16});
  const Array array = create(backend.open_store("w", {{"threads", "1"}}), {.shape = {16}, .chunks = {1}});
  write(array, counting(16));
  backend.hook = [&](auto&, auto&) {
    ++waiting;
    for (int waited = 0; waiting < 16 && waited < 60000; ++waited)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    return waiting >= 16 ? ZARR_OK : ZARR_IO;
  };
  EXPECT_EQ(read(array), counting(16));
}

TEST(CustomStore, AFailedFlushIsReportedByCloseAndTriedAgain) {
  MapBackend backend;
  Store store = backend.open_store();
  Array array = create(store, {});
  ok(zarr_node_consolidate(store, ""));
  resize(array, {77});
  backend.hook = [](const std::string& verb, auto&) { return verb == "put" ? ZARR_IO : ZARR_OK; };
  EXPECT_TRUE(fails(zarr_store_close(store.release()), ZARR_IO, {"map: zarr.json"}));
  backend.hook = MapBackend().hook;
  ok(zarr_array_close(array.release()));
  EXPECT_THAT(backend.values["zarr.json"], HasSubstr("77"));
}

TEST(Progress, RisesOnTheCallersThreadAndCanCancel) {
  for (const char* threads : {"1", "4"}) {
    Witness witness;
    const Array array =
        create(open_store("memory://", "w", {{"threads", threads}}), {.shape = {500}, .chunks = {1}});
    Selection selection;
    ok(zarr_selection_new(1, selection.out()));
    ok(zarr_selection_set_progress(selection, report, &witness, Witness::destroy));
    Ints values(500);
    ok(zarr_array_read_selection(array, selection, ZARR_STORED, values.data(), 2000));
    EXPECT_TRUE(std::is_sorted(witness.reports.begin(), witness.reports.end()));
    EXPECT_EQ(witness.reports.back(), (std::pair<int64_t, int64_t>(500, 500)));

    const bool alone = std::string(threads) == "1";
    witness.cancel_from = alone ? 10 : 0;
    EXPECT_TRUE(fails(zarr_array_write_selection(array, selection, ZARR_STORED, counting(500).data(), 2000),
                      ZARR_CANCELLED, {"cancelled"}));
    EXPECT_EQ(names_of(zarr_array_stored_chunks, array).size(), witness.cancel_from);
    EXPECT_TRUE(witness.only_this_thread());
    zarr_selection_free(selection.release());
    EXPECT_EQ(witness.destroyed, 1);
  }
}

}  // namespace test
