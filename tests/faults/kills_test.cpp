// Writers that are killed at random moments. Each run goes on from what the last one left.
#include <sys/mman.h>

#include <csignal>

#include "support/datasets.h"
#include "support/environment.h"
#include "support/processes.h"
#include "support/random.h"

namespace test {

class Kills : public testing::Test {
 protected:
  void TearDown() override { munmap(const_cast<int32_t*>(finished_), sizeof *finished_); }

  // Again and again a new process runs `writer`, which calls finish() after each step, and is killed.
  void kill_repeatedly(const std::function<void()>& writer, const std::function<void()>& check) {
    Random random(1);
    for (int round = 0; round < (is_stress() ? 1000 : 25); ++round) {
      const int32_t before = finished();
      const pid_t child = start_child([&] { return writer(), false; });
      // Every other run must get on, which a lock that was left behind would prevent.
      while (round % 2 == 0 && finished() == before) {
        ASSERT_EQ(waitpid(child, nullptr, WNOHANG), 0) << "the writer failed or hung in round " << round;
        usleep(200);
      }
      usleep(random.between(0, 6000));
      kill(child, SIGKILL);
      int status = 0;
      ASSERT_TRUE(waitpid(child, &status, 0) == child && WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
      check();
      ASSERT_FALSE(HasFailure()) << "in round " << round;
    }
  }

  int32_t finished() const { return *finished_; }
  void finish(int64_t step) const { *finished_ = static_cast<int32_t>(step); }

  // The parent starts no threads, since it forks.
  Store reader(const char* consolidated = "auto") const {
    return open_store(path_, "r", {{"threads", "1"}, {"consolidated", consolidated}});
  }

  // Leaves out an element at each end, so that the outer chunks are updated under a lock.
  void overwrite(const Spec& spec) {
    const int64_t length = spec.shape[0], chunk = spec.chunks[0];
    create(open_store(path_), spec);
    const auto writer = [&] {
      const Array array = open_array(open_store(path_));
      for (int32_t step = finished() + 1;; finish(step++))
        write(array, Ints(length - 2, step), {{1}, {length - 2}});
    };
    kill_repeatedly(writer, [&] {
      Ints values = read(open_array(reader()));
      EXPECT_EQ(values.front() | values.back(), 0);
      values.front() = values[1];
      values.back() = values[length - 2];
      for (auto at = values.begin(); at != values.end(); at += chunk) {
        EXPECT_THAT(*at, testing::AnyOf(finished(), finished() + 1));
        EXPECT_EQ(std::count(at, at + chunk, *at), chunk);
      }
    });
  }

  Scratch scratch_;
  const std::string path_ = scratch_ / "s.zarr";

 private:
  volatile int32_t* const finished_ = static_cast<int32_t*>(
      mmap(nullptr, sizeof(int32_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
};

TEST_F(Kills, TearNoChunk) { overwrite({.shape = {200000}, .chunks = {50000}, .codec = "none"}); }

TEST_F(Kills, TearNoShard) {
  overwrite({.shape = {120000}, .chunks = {10000}, .shards = {40000}, .codec = "none"});
}

TEST_F(Kills, LoseNoAppend) {
  create(open_store(path_), {.shape = {0}, .chunks = {500}});
  const auto writer = [&] {
    const Array array = open_array(open_store(path_));
    for (Ints more(3);; finish(more.back())) {
      std::iota(more.begin(), more.end(), shape_of(array)[0] + 1);
      ok(zarr_array_append(array, 0, 3, ZARR_INT32, more.data(), 12));
    }
  };
  kill_repeatedly(writer, [&] {
    const Ints values = read(open_array(reader()));
    EXPECT_GE(std::ssize(values), finished());
    EXPECT_TRUE(values == counting(values.size()));
  });
}

TEST_F(Kills, LoseNoCommittedStepAndShowNoHalfOfOne) {
  const std::string schema = R"({"dimensions": {"time": {"grows": true}, "x": 1},
    "coordinates": {"time": {"type": "int32", "attributes": {"units": "hours since 2000-01-01"}}},
    "variables": {"a": {"type": "float32", "dimensions": ["time", "x"], "chunks": [50, 1]},
                  "b": {"type": "float64", "dimensions": ["time", "x"], "chunks": [7, 1], "shards": [70, 1]},
                  "c": {"type": "float32", "dimensions": ["time", "x"]},
                  "d": {"type": "float32", "dimensions": ["time", "x"], "shards": [4, 1]}}})";
  declare(open_store(path_, "w", {{"threads", "1"}}), schema);
  const auto writer = [&] {
    const Dataset dataset =
        declare(open_store(path_, "a", {{"write_buffer_bytes", finished() % 2 ? "1M" : "0"}}), schema);
    for (int64_t step = steps_of(dataset) + 1;; finish(step++)) {
      ok(zarr_dataset_begin_step(dataset, static_cast<double>(step)));
      for (const char* name : {"a", "b", "c", "d"}) set(dataset, name, {static_cast<double>(step)});
      ok(zarr_dataset_commit(dataset));
    }
  };
  kill_repeatedly(writer, [&] {
    const Store store = reader("true");  // as xarray sees it
    const int64_t steps = shape_of(open_array(store, "time"))[0];
    EXPECT_GE(steps, finished());
    EXPECT_GE(steps_of(open_dataset(reader("false"))), steps);
    EXPECT_GE(steps_of(open_dataset(open_store(path_, "r+", {{"threads", "1"}}))), steps)
        << "a kill is no crash";
    for (const char* name : {"time", "a", "b", "c", "d"})
      EXPECT_TRUE(read(open_array(store, name)) == counting(steps)) << name;
  });
}

}  // namespace test
