// Who does how much of the work, seen through a store's callbacks and MPI's profiling interface.
#include <algorithm>
#include <mutex>
#include <set>
#include <thread>

#include "support/map_backend.h"
#include "world.h"

namespace {

int messages_sent = 0;
int largest_message_bytes = 0;

}  // namespace

extern "C" {

ZARR_API int MPI_Issend(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
                        MPI_Request* request) {
  ++messages_sent;
  return PMPI_Issend(data, count, type, to, tag, comm, request);
}

ZARR_API int MPI_Isend(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
                       MPI_Request* request) {
  largest_message_bytes = std::max(largest_message_bytes, count);
  return PMPI_Isend(data, count, type, to, tag, comm, request);
}
}

namespace test {
namespace {

// An array in a store of this rank's own, which cannot lock.
struct Watched {
  explicit Watched(const Spec& spec)
      : array(create(backend.open_store("a", {{"consolidated", "false"}}), spec)) {
    backend.reset_counts();
  }

  Ints puts_of_all() {
    const auto puts = static_cast<int32_t>(backend.puts.exchange(0));
    Ints all(ranks);
    MPI_Allgather(&puts, 1, MPI_INT32_T, all.data(), 1, MPI_INT32_T, world);
    return all;
  }

  MapBackend backend{{.lock = false}};
  Array array;
};

TEST(Work, EachChunkIsPutOnceByBalancedWriters) {
  Watched watched({.shape = {118}, .chunks = {5}});
  for (int writers = ranks; writers > 0; --writers) {
    ok(zarr_mpi_set_writers(world, writers));
    ok(write_together(watched.array, share_of(counting(118)), rows_of(118)));
    const Ints puts = watched.puts_of_all();
    EXPECT_EQ(std::count(puts.begin(), puts.end(), 24 / writers), writers);
    EXPECT_EQ(std::accumulate(puts.begin(), puts.end(), 0), 24);
  }
  watched.backend.opens.erase("v/zarr.json");
  EXPECT_THAT(watched.backend.opens, testing::IsEmpty());
}

TEST(Work, OnlyTouchedChunksCountForTheBalance) {
  Watched watched({.shape = {5000}, .chunks = {5}});
  const Part part = part_of({{0}, {me == 0 ? 55 : 0}});
  ok(zarr_mpi_part_add_box(part, Shape{4995}.data(), Shape{me == 0 ? 5 : 0}.data()));
  ok(zarr_mpi_array_write_part(world, watched.array, part, ZARR_INT32, counting(60).data(),
                               me == 0 ? 240 : 0));
  EXPECT_EQ(watched.puts_of_all(), Ints(ranks, 12 / ranks));
}

TEST(Work, RanksShareTheCores) {
  std::mutex mutex;
  std::set<std::thread::id> threads;
  Watched watched({.shape = {960}, .chunks = {5}});
  watched.backend.hook = [&](auto&, auto&) {
    std::this_thread::sleep_for(std::chrono::microseconds(200));  // so that any other thread gets a turn
    const std::lock_guard lock(mutex);
    threads.insert(std::this_thread::get_id());
    return ZARR_OK;
  };
  ok(write_together(watched.array, share_of(counting(960)), rows_of(960)));
  EXPECT_LE(threads.size(), std::max(std::thread::hardware_concurrency() / ranks, 1U));
}

TEST(Work, OnePlanServesEveryStepInSmallMessages) {
  ok(zarr_mpi_set_exchange_bytes(world, 4096));
  Watched watched({.shape = {7, 3000}, .chunks = {3, 100}});
  const Box rows = rows_of(3000);
  largest_message_bytes = 0;
  for (int64_t step = 0; step < 7; ++step) {
    messages_sent = 0;
    ok(write_together(watched.array, share_of(counting(3000)), {{step, rows.start[0]}, {1, rows.count[0]}}));
    EXPECT_EQ(messages_sent > 0, step == 0 && rows.count[0] > 0);
  }
  EXPECT_LE(largest_message_bytes, 64);
}

TEST(Work, OneRanksFailingStoreFailsEveryRank) {
  ok(zarr_mpi_set_exchange_bytes(world, 64));
  Watched watched({.shape = {240}, .chunks = {5}});
  watched.backend.hook = [](auto& verb, auto&) {
    return verb == "put" && me == last_rank() ? ZARR_IO : ZARR_OK;
  };
  EXPECT_TRUE(fails(write_together(watched.array, share_of(counting(240)), rows_of(240)), ZARR_IO,
                    {"map: v/c/", "the cable is loose"}));
}

TEST(Work, OneRankGrowsAnArrayWithoutALock) {
  Watched watched({});
  ok(zarr_mpi_array_resize(world, watched.array, 1, Shape{9}.data()));
  EXPECT_THAT(shape_of(watched.array), ElementsAre(9));
  EXPECT_EQ(watched.backend.puts, me == 0 ? 1 : 0);
}

}  // namespace
}  // namespace test
