// What waits in the background is stored when the process exits without a close.
#include <thread>

#include "support/datasets.h"
#include "support/map_backend.h"
#include "support/processes.h"

namespace {
bool has_lost_threads = false;
}

// A forked child lacks its parent's other threads, so LeakSanitizer would take what they hold for leaks.
extern "C" [[gnu::visibility("default")]] int __lsan_is_turned_off() { return has_lost_threads ? 1 : 0; }

namespace test {
namespace {

const char* const exiting_run = R"({"dimensions": {"time": {"grows": true}, "x": 20000}, "variables": {
    "v": {"type": "int32", "dimensions": ["time", "x"], "codec": "gzip:9"}}})";

// It is never closed.
zarr_dataset* start_exiting_run(const Store& store) {
  static zarr_dataset* dataset = nullptr;
  ok(zarr_dataset_create(store, "", parse_schema(exiting_run, 0), &dataset));
  return dataset;
}

void commit_in_background(zarr_dataset* dataset, int steps) {
  const Ints values = counting(20000);
  for (int step = 0; step < steps; ++step) {
    ok(zarr_dataset_begin_steps(dataset, 1, ZARR_FLOAT64, nullptr));
    ok(zarr_dataset_write(dataset, "v", nullptr, ZARR_INT32, values.data(), 4 * values.size()));
    ok(zarr_dataset_commit(dataset));
  }
}

void expect_stored_steps(const std::string& path, int64_t steps) {
  const Array array = open_array(open_store(path, "r", {{"threads", "1"}}), "v");
  ASSERT_EQ(shape_of(array), (Shape{steps, 20000}));
  EXPECT_EQ(read(array, {{steps - 1, 0}, {1, 20000}}), counting(20000));
}

TEST(Exit, CommittedStepsAreStored) {
  for (const char* buffer : {"0", "8M"}) {
    const Scratch scratch;
    EXPECT_TRUE(succeeds(start_child([&]() -> bool {
      const Store store =
          open_store(scratch / "s", "w", {{"background_bytes", "64M"}, {"write_buffer_bytes", buffer}});
      commit_in_background(start_exiting_run(store), 20);
      std::exit(0);
    })));
    expect_stored_steps(scratch / "s", 20);
  }
}

TEST(Exit, SoAreThoseThatAnExitHandlerCommits) {
  const Scratch scratch;
  EXPECT_TRUE(succeeds(start_child([&]() -> bool {
    const Store store = open_store(scratch / "s", "w", {{"background_bytes", "64M"}});
    static zarr_dataset* const dataset = start_exiting_run(store);
    std::atexit([] { commit_in_background(dataset, 10); });
    commit_in_background(dataset, 10);
    std::exit(0);
  })));
  expect_stored_steps(scratch / "s", 20);
}

TEST(Exit, AForkedChildDoesNotWaitForItsParentsTasks) {
  MapBackend backend({.concurrency = 2});
  const Array array = create(backend.open_store("a", {{"background_bytes", "1M"}}), {});
  std::atomic<bool> may_go_on{false}, is_held{false};
  backend.hook = [&](const std::string& verb, const std::string&) {
    if (verb != "put") return ZARR_OK;
    for (is_held = true; !may_go_on;) std::this_thread::yield();
    return ZARR_OK;
  };
  write(array, counting(4));
  // AddressSanitizer's allocator hangs a child that is forked while another thread is inside it.
  while (!is_held) std::this_thread::yield();
  EXPECT_TRUE(succeeds(start_child([]() -> bool {
    alarm(30);
    has_lost_threads = true;
    std::exit(0);
  })));
  may_go_on = true;
  EXPECT_EQ(read(array), counting(4));
  backend.hook = MapBackend().hook;
}

TEST(Exit, ACallbackInTheBackgroundMayCallIt) {
  EXPECT_TRUE(succeeds(start_child([] {
    alarm(30);
    MapBackend backend({.concurrency = 2});
    const Array array = create(backend.open_store("a", {{"background_bytes", "1M"}}), {});
    backend.hook = [](const std::string& verb, const std::string&) {
      if (verb == "put") std::exit(0);
      return ZARR_OK;
    };
    write(array, counting(4));
    zarr_array_flush(array);
    return false;
  })));
}

}  // namespace
}  // namespace test
