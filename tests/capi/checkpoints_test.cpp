// Time statistics across restarts and failures.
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

TEST(Checkpoints, AnyRequestThatFailsCanBeTriedAgain) {
  const auto wanted = unbroken_results(36);
  for (int nth = 0, requests = 1; nth < requests; nth += 53) {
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
