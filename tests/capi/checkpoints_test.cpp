// Time statistics across restarts and failures.
#include <atomic>

#include "support/map_backend.h"
#include "support/streams.h"

namespace test {
namespace {

constexpr int hours_of_run = 7 * 24;

Dataset open_run(zarr_store* store, const std::string& streams = all_kinds_of_streams, int format = 0) {
  return declare(store, with_streams(streams), format);
}

// With a checkpoint after every 18 hours.
void run_with_checkpoints(zarr_dataset* out, int first, int end, int32_t keep = 0) {
  for (int hour = first; hour < end; hour += 18) {
    run_hours(out, hour, std::min(hour + 18, end));
    ok(zarr_dataset_checkpoint(out, keep));
  }
}

TEST(Checkpoints, ARunResumesFromAnyOfThemWithTheSameBits) {
  const auto wanted = unbroken_results(hours_of_run);
  const Scratch scratch;
  for (const auto& [url, format] : {std::pair{scratch / "2", 2}, {scratch / "3", 3}}) {
    run_with_checkpoints(open_run(open_store(url), all_kinds_of_streams, format), 0, hours_of_run);
    for (const int hour : {144, 126, 18}) {
      const Store store = open_store(url, "a", {{"background_bytes", hour == 126 ? "1M" : "0"}});
      run_with_checkpoints(open_run(store, all_kinds_of_streams, format), hour, hours_of_run);
      EXPECT_EQ(all_results(store), wanted) << hour;
    }
  }
}

TEST(Checkpoints, AClosedRunGoesOnWithoutOne) {
  const Scratch scratch;
  for (const std::string& url : {scratch / "folder", scratch / "archive.zip"}) {
    for (int hour = 0; hour < hours_of_run; hour += 84) run_hours(open_run(open_store(url)), hour, hour + 84);
    EXPECT_EQ(all_results(open_store(url, "r")), unbroken_results(hours_of_run));
  }
}

TEST(Checkpoints, OneMayComeBeforeTheSamplesOfAStep) {
  const Store store = open_store();
  Dataset out = open_run(store);
  run_hours(out, 0, 30);
  ok(zarr_dataset_advance(out, 30, 0));
  ok(zarr_dataset_checkpoint(out, 0));
  run_hours(out, 30, 60);
  ok(zarr_dataset_end_periods(out));
  ok(zarr_dataset_close(out.release()));
  EXPECT_THAT(result_of(store, "pentad/time_bnds"), are({0, 60}));
  run_hours(open_run(store), 30, hours_of_run);
  EXPECT_EQ(all_results(store), unbroken_results(hours_of_run));
}

TEST(Checkpoints, OnlyTheLatestStayIfAsked) {
  const Store store = open_store();
  const Dataset out = open_run(store);
  run_hours(out, 0, 6);
  EXPECT_TRUE(fails(zarr_dataset_checkpoint(out, 0), ZARR_INVALID_ARGUMENT, {"not known yet"}));
  EXPECT_TRUE(fails(zarr_dataset_checkpoint(out, 1), ZARR_INVALID_ARGUMENT, {"at least 2"}));
  run_with_checkpoints(out, 6, 78, 2);
  EXPECT_THAT(names_of(zarr_dataset_checkpoints, out),
              ElementsAre("2000-01-03T12:00:00", "2000-01-04T06:00:00"));
}

TEST(Checkpoints, AWrongTimeIsRefusedAndChangesNothing) {
  MapBackend backend;
  const Store store = backend.open_store();
  run_with_checkpoints(open_run(store), 0, 72);
  const auto before = backend.values;
  for (const int hour : {24, 78})
    EXPECT_TRUE(fails(
        zarr_dataset_advance(open_run(store), hour, 0), ZARR_INVALID_ARGUMENT,
        {"no checkpoint lets the run go on at 2000-01-0", "2000-01-03T06:00:00 or 2000-01-04T00:00:00"}));
  for (const int hour : {0, -6})
    EXPECT_TRUE(fails(zarr_dataset_advance(open_run(store), hour, 0), ZARR_INVALID_ARGUMENT,
                      {"would repeat samples", "mode \"w\""}));
  EXPECT_EQ(backend.values, before);

  ok(zarr_store_truncate_after(store, "2000-01-01"));
  run_hours(open_run(store), 0, 48);
  EXPECT_EQ(all_results(store), unbroken_results(48));
}

TEST(Checkpoints, OneThatHasLostAChunkOrItsStepsIsNotUsed) {
  MapBackend backend;
  run_with_checkpoints(open_run(backend.open_store()), 0, 54);
  const auto is_of_sums = [](const auto& entry) {
    return entry.first.find("/sums/max/c.1") != std::string::npos;
  };
  backend.values.erase(std::find_if(backend.values.begin(), backend.values.end(), is_of_sums));
  const Store store = backend.open_store();
  ok(zarr_dataset_truncate(open_dataset(store, "day"), 1));
  EXPECT_THAT(names_of(zarr_dataset_checkpoints, open_run(store)), ElementsAre("2000-01-02T12:00:00"));
  for (const int hour : {18, 54})
    EXPECT_EQ(zarr_dataset_advance(open_run(store), hour, 0), ZARR_INVALID_ARGUMENT);
}

TEST(Checkpoints, StreamsAndStatisticsMayJoinAndLeaveAtARestart) {
  const auto day = [](const std::string& every, const std::string& statistics) {
    return R"("day": {"every": ")" + every + R"(", "statistics": {)" + statistics + "}}";
  };
  const std::string sum = R"("sum": {"from": "t", "method": "sum"})",
                    top = R"("top": {"from": "t", "method": "max"})";
  const Store store = open_store();
  run_hours(open_run(store, day("day", sum)), 0, 36);
  EXPECT_TRUE(fails(zarr_dataset_advance(open_run(store, day("month", sum)), 36, 0), ZARR_EXISTS,
                    {"its period is \"day\""}));
  const std::string other_source = day("day", R"("sum": {"from": "six/sum", "method": "sum"})") +
                                   R"(, "six": {"every": "6h", "statistics": {)" + sum + "}}";
  EXPECT_TRUE(fails(zarr_dataset_advance(open_run(store, other_source), 36, 0), ZARR_EXISTS,
                    {"so far it is the \"sum\" of \"t\""}));
  run_hours(
      open_run(store, day("24 hours", top) + R"(, "late": {"every": "day", "statistics": {)" + sum + "}}"),
      36, 72);
  const auto is_missing = [&](const char* path, size_t step) {
    return std::isnan(result_of(store, path).at(6 * step));
  };
  EXPECT_TRUE(!is_missing("day/sum", 0) && is_missing("day/sum", 1) && is_missing("day/sum", 2));
  EXPECT_TRUE(is_missing("day/top", 0) && is_missing("day/top", 1) && !is_missing("day/top", 2));
  EXPECT_THAT(result_of(store, "late/time_bnds"), are({36, 48, 48, 72}));
}

std::string stream_of(const std::string& name, const std::string& every, const std::string& from = "t") {
  return '"' + name + R"(": {"every": ")" + every + R"(", "statistics": {"v": {"from": ")" + from +
         R"(", "method": "sum"}}})";
}

TEST(Checkpoints, AStreamThatJoinsCountsItsPeriodsFromTheStartOfTheRun) {
  const std::string old = stream_of("days", "2 days") + ',' + stream_of("steps", "3 steps");
  const std::string all = old + ',' + stream_of("more_days", "4 days", "days/v") + ',' +
                          stream_of("more_steps", "6 steps", "steps/v");
  const Store unbroken = open_store(), store = open_store();
  run_hours(open_run(unbroken, all), 0, 192);
  run_hours(open_run(store, old), 0, 24);
  run_hours(open_run(store, all), 24, 192);
  EXPECT_THAT(result_of(store, "more_days/time_bnds"), are({24, 96, 96, 192}));
  EXPECT_THAT(result_of(store, "more_steps/time"), are({30, 54, 90, 126, 162}));
  // The first periods of their sources hold samples from before their own bounds.
  for (const char* path : {"more_days/v", "more_steps/v"}) {
    Reals wanted = result_of(unbroken, path);
    std::fill_n(wanted.begin(), 6, NAN);
    EXPECT_THAT(result_of(store, path), are(wanted)) << path;
  }
}

TEST(Checkpoints, AStreamThatWasLeftOutCannotComeBack) {
  const std::string one = stream_of("one", "day"), both = one + ',' + stream_of("other", "day");
  const Store store = open_store();
  run_with_checkpoints(open_run(store, both), 0, 36);
  run_with_checkpoints(open_run(store, one), 18, 54);
  for (const int hour : {36, 54})
    EXPECT_TRUE(fails(zarr_dataset_advance(open_run(store, both), hour, 0), ZARR_INVALID_ARGUMENT,
                      {"other: ", "left out"}));
}

TEST(Checkpoints, AStatisticThatWasLeftOutComesBackOnlyAsItWas) {
  const auto with = [](const std::string& more) {
    return R"("day": {"every": "day", "statistics": {"v": {"from": "t", "method": "sum"})" + more +
           R"(}}, "six": {"every": "6h", "statistics": {"v": {"from": "t", "method": "max"}}})";
  };
  const std::string top = R"(, "top": {"from": "t", "method": "max"})";
  const Store store = open_store();
  run_hours(open_run(store, with(top)), 0, 30);
  run_hours(open_run(store, with("")), 30, 36);
  EXPECT_TRUE(fails(
      zarr_dataset_advance(open_run(store, with(R"(, "top": {"from": "six/v", "method": "max"})")), 36, 0),
      ZARR_EXISTS, {"so far it is"}));
  run_hours(open_run(store, with(top)), 36, 72);
  const Reals tops = result_of(store, "day/top");
  EXPECT_TRUE(!std::isnan(tops.at(0)) && std::isnan(tops.at(6)) && !std::isnan(tops.at(12)));
}

TEST(Checkpoints, AKilledRunStartsOverOnlyUntilItHasPassedItsFirst) {
  for (const int last_hour : {18, 30}) {
    MapBackend running, killed;
    const Dataset out = open_run(running.open_store(), stream_of("day", "12 hours"));
    run_with_checkpoints(out, 0, 18);
    run_hours(out, 18, last_hour);
    killed.values = running.values;
    EXPECT_EQ(zarr_dataset_advance(open_run(killed.open_store(), stream_of("day", "12 hours")), 0, 0),
              last_hour == 18 ? ZARR_OK : ZARR_INVALID_ARGUMENT);
  }
}

TEST(Checkpoints, ADisplacedRunNeverCutsBackTheNewerOne) {
  const Scratch scratch;
  MapBackend backend;
  for (const Store& store : {open_store(), open_store(scratch / "folder"), backend.open_store()}) {
    Dataset older = open_run(store);
    run_with_checkpoints(older, 0, 18);
    Dataset newer = open_run(store);
    if (zarr_dataset_advance(newer, 18, 0) == ZARR_EXISTS) continue;
    run_hours(newer, 18, 72);
    ok(zarr_dataset_close(newer.release()));
    run_hours(older, 18, 24);
    for (int attempt = 0; attempt < 3; ++attempt) EXPECT_EQ(zarr_dataset_advance(older, 24, 0), ZARR_EXISTS);
    EXPECT_EQ(zarr_dataset_close(older.release()), ZARR_EXISTS);
    EXPECT_EQ(all_results(store), unbroken_results(72));
  }
}

TEST(Checkpoints, AStoreThatIsAllOrNothingTakesNone) {
  const Scratch scratch;
  const Dataset out = open_run(open_store(scratch / "run", "w", {{"all_or_nothing", "true"}}));
  run_hours(out, 0, 18);
  EXPECT_TRUE(fails(zarr_dataset_checkpoint(out, 0), ZARR_INVALID_ARGUMENT, {"all_or_nothing"}));
}

TEST(Checkpoints, AnyRequestThatFailsCanBeTriedAgain) {
  const auto wanted = unbroken_results(36);
  std::atomic<int> requests = 1;
  for (int nth = 0; nth < requests; nth += 53) {
    MapBackend backend;
    const Store store = backend.open_store();
    Dataset out = open_run(store);
    requests = 0;
    backend.hook = [&](auto&, auto&) { return requests++ == nth ? ZARR_IO : ZARR_OK; };
    for (int hour = 0; hour < 36; hour += 6) {
      if (zarr_dataset_advance(out, hour, 6) != ZARR_OK) ok(zarr_dataset_advance(out, hour, 6));
      ok(try_sample(out, weather_at(hour)));
      if (hour == 24 && zarr_dataset_checkpoint(out, 0) != ZARR_OK) ok(zarr_dataset_checkpoint(out, 0));
    }
    backend.hook = [](auto&, auto&) { return ZARR_OK; };
    ok(zarr_dataset_close(out.release()));
    ASSERT_EQ(all_results(store), wanted) << nth;
    run_hours(open_run(store), 30, 36);
    ASSERT_EQ(all_results(store), wanted) << nth;
  }
}

}  // namespace
}  // namespace test
