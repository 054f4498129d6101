#include "base/threads/parallel.h"

#include <sched.h>

#include <chrono>
#include <thread>

#include "base/platform.h"
#include "support/core.h"
#include "support/processes.h"

namespace test {
namespace {

// Whether `count` threads came to stand here at once.
bool meet(std::atomic<int>& arrived, int count) {
  ++arrived;
  for (int waited = 0; arrived < count && waited < 60000; ++waited)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return arrived >= count;
}

bool runs_side_by_side(int threads) {
  std::atomic<int> arrived{0};
  std::atomic<int> met{0};
  Team(threads).for_each(threads, [&](size_t) { met += meet(arrived, threads) ? 1 : 0; });
  return met == threads;
}

}  // namespace

TEST(Team, RunsEveryNestedIndexOnce) {
  std::vector<std::atomic<int>> runs(40 * 50);
  Team team(4);
  team.for_each(40,
                [&](size_t outer) { team.for_each(50, [&](size_t inner) { ++runs[outer * 50 + inner]; }); });
  for (const auto& count : runs) ASSERT_EQ(count, 1);
}

TEST(Team, IdleThreadsHelpAnInnerLoop) {
  std::atomic<int> arrived{0};
  Team team(3);
  team.for_each(2, [&](size_t outer) {
    if (outer == 1) team.for_each(3, [&](size_t) { EXPECT_TRUE(meet(arrived, 3)); });
  });
}

TEST(Team, SharesSmallTasksOnceTheyProveSlow) {
  std::atomic<int> arrived{0};
  std::vector<std::atomic<int>> runs(3);
  Team(2).for_each(runs.size(), 100, [&](size_t index) {
    ++runs[index];
    if (index == 0) return std::this_thread::sleep_for(std::chrono::milliseconds(1));
    EXPECT_TRUE(meet(arrived, 2));
  });
  for (const auto& count : runs) EXPECT_EQ(count, 1);
}

TEST(Team, RethrowsAFailureAndStops) {
  std::atomic<size_t> started{0};
  EXPECT_TRUE(throws(Kind::io, "failed", [&] {
    Team(3).for_each(1000, [&](size_t) {
      ++started;
      throw Error(Kind::io, "failed");
    });
  }));
  EXPECT_LE(started, 3);
}

TEST(Team, ManyWaitWhileOneComputes) {
  std::atomic<int> arrived{0};
  std::atomic<int> computing{0};
  Team(1, 8).for_each(8, [&](size_t) {
    {
      const Waiting waiting;
      EXPECT_TRUE(meet(arrived, 8));
    }
    EXPECT_EQ(++computing, 1);
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    --computing;
  });
}

TEST(Team, StartsNewThreadsInAForkedChild) {
  ASSERT_TRUE(runs_side_by_side(3));
  EXPECT_TRUE(succeeds(start_child([] { return runs_side_by_side(3); })));
}

#if defined(__linux__) && !defined(ZARR_POSIX_ONLY)
TEST(Team, CountsOnlyTheCoresOfTheAffinityMask) {
  EXPECT_TRUE(succeeds(start_child([] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    return sched_setaffinity(0, sizeof one, &one) == 0 && available_cores() == 1;
  })));
}
#endif

}  // namespace test
