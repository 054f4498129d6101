// The contract of inspections and reports. What the jobs find is tested through zarrctl.
#include <atomic>
#include <thread>

#include "support/api.h"

namespace test {
namespace {

using Inspection = Owned<zarr_inspection, zarr_inspection_free>;
using Report = Owned<zarr_report, zarr_report_free>;
using InspectionJob = std::function<zarr_status(const zarr_inspection*, zarr_report**)>;

Inspection inspect(zarr_store* store, const char* path = "", const Options& settings = {}) {
  Inspection inspection;
  ok(zarr_inspection_new(store, path, inspection.out()));
  for (const auto& [key, value] : settings) ok(zarr_inspection_set(inspection, key, value));
  return inspection;
}

Report report_of(const InspectionJob& job, const zarr_inspection* inspection) {
  Report report;
  ok(job(inspection, report.out()));
  return report;
}

std::vector<InspectionJob> all_jobs(zarr_store* other) {
  const auto diff = [other](const zarr_inspection* inspection, zarr_report** out) {
    return zarr_inspection_diff(inspection, other, "", out);
  };
  return {zarr_inspection_verify, diff, zarr_inspection_stats, zarr_inspection_tune};
}

TEST(Inspection, AReportOutlivesItsStoreAndGivesFieldsByType) {
  Report report;
  {
    const Store store = open_store();
    write(create(store, {.shape = {2}, .type = "uint64"}), std::vector<uint64_t>{1, UINT64_MAX});
    report = report_of(zarr_inspection_stats, inspect(store));
  }
  ASSERT_EQ(zarr_report_count(report), 1U);
  EXPECT_THAT(names_of(zarr_report_fields, report, 0),
              ElementsAre("path", "type", "count", "missing", "minimum", "maximum", "mean"));
  EXPECT_STREQ(zarr_report_text(report, 0, "maximum"), "18446744073709551615");
  EXPECT_EQ(value_of<int64_t>(zarr_report_integer, report, 0, "minimum"), 1);
  EXPECT_EQ(value_of<double>(zarr_report_real, report, 0, "count"), 2);
  EXPECT_EQ(value_of<double>(zarr_report_real, report, 0, "mean"), 0x1p63);

  int64_t number = 0;
  EXPECT_TRUE(fails(zarr_report_integer(report, 0, "maximum", &number), ZARR_OUT_OF_RANGE));
  EXPECT_TRUE(fails(zarr_report_integer(report, 0, "path", &number), ZARR_WRONG_KIND));
  EXPECT_TRUE(fails(zarr_report_integer(report, 1, "count", &number), ZARR_NOT_FOUND));
  EXPECT_TRUE(fails(zarr_report_integer(nullptr, 0, "count", &number), ZARR_INVALID_ARGUMENT));
  EXPECT_EQ(zarr_report_text(report, 0, "median"), nullptr);
  EXPECT_EQ(zarr_report_text(report, 0, nullptr), nullptr);
  EXPECT_EQ(zarr_report_count(nullptr), 0U);
}

TEST(Inspection, WrongCallsAreRefused) {
  const Scratch folder;
  create(open_store(folder.path()), {});
  const Store store = open_store(folder.path(), "r");
  EXPECT_TRUE(fails(zarr_inspection_set(inspect(store), "atl", "1"), ZARR_INVALID_ARGUMENT, {"atol"}));
  Report report;
  EXPECT_TRUE(
      fails(zarr_inspection_verify(inspect(store, "", {{"clean", "true"}}), report.out()), ZARR_READ_ONLY));
  for (const InspectionJob& job : all_jobs(store)) {
    EXPECT_TRUE(fails(job(inspect(store, "w"), report.out()), ZARR_NOT_FOUND, {"w: no such"}));
    EXPECT_TRUE(fails(job(nullptr, report.out()), ZARR_INVALID_ARGUMENT));
  }
}

struct InspectionWatcher {
  static zarr_status note(void* user, int64_t done, int64_t total, zarr_call*) {
    auto& watcher = *static_cast<InspectionWatcher*>(user);
    EXPECT_EQ(std::this_thread::get_id(), watcher.caller);
    EXPECT_GE(done, watcher.done);
    EXPECT_LE(done, total);
    watcher.done = done;
    watcher.total = total;
    return watcher.answer;
  }

  zarr_status answer = ZARR_OK;
  int64_t done = 0;
  int64_t total = 0;
  std::thread::id caller = std::this_thread::get_id();
};

TEST(Inspection, EachJobReportsProgressAndStopsWithTheCallbacksStatus) {
  const Store store = open_store("memory://", "a", {{"threads", "4"}});
  write(create(store, {.shape = {4000}, .chunks = {100}, .shards = {400}}), counting(4000));
  for (const InspectionJob& job : all_jobs(store)) {
    for (const zarr_status answer : {ZARR_OK, ZARR_CANCELLED, ZARR_IO}) {
      InspectionWatcher watcher{answer};
      const Inspection inspection = inspect(store);
      ok(zarr_inspection_set_progress(inspection, InspectionWatcher::note, &watcher, nullptr));
      Report report;
      EXPECT_EQ(job(inspection, report.out()), answer);
      EXPECT_EQ(watcher.done == watcher.total && watcher.total >= 16000, answer == ZARR_OK);
    }
  }
}

TEST(Inspection, AJobReportsBeforeItsWork) {
  const Store store = open_store();
  for (const InspectionJob& job : all_jobs(store)) {
    InspectionWatcher watcher{ZARR_CANCELLED};
    const Inspection inspection = inspect(store, "absent");
    ok(zarr_inspection_set_progress(inspection, InspectionWatcher::note, &watcher, nullptr));
    Report report;
    EXPECT_EQ(job(inspection, report.out()), ZARR_CANCELLED);
  }
}

TEST(Inspection, SeesWritesThatAreStillBuffered) {
  const Store store = open_store("memory://", "a", {{"write_buffer_bytes", "1M"}});
  const Array array = create(store, {});
  write(array, Ints{8}, {{1}, {1}});
  EXPECT_STREQ(zarr_report_text(report_of(zarr_inspection_stats, inspect(store)), 0, "mean"), "2");
}

TEST(Inspection, CleaningCostsARunningWriterNothing) {
  const Scratch folder;
  const Store store = open_store(folder.path());
  constexpr int64_t length = 300;
  const Array array = create(store, {.shape = {length}, .chunks = {1}});
  std::atomic<bool> is_writing{true};
  std::thread writer([&] {
    for (int64_t i = 0; i < length; ++i)
      EXPECT_EQ(try_write(array, Ints{static_cast<int32_t>(i + 1)}, {{i}, {1}}), ZARR_OK);
    is_writing = false;
  });
  const Inspection inspection = inspect(store, "", {{"clean", "true"}});
  while (is_writing) {
    Report report;
    EXPECT_EQ(zarr_inspection_verify(inspection, report.out()), ZARR_OK);
    for (size_t row = 0; row < zarr_report_count(report); ++row)
      EXPECT_STRNE(zarr_report_text(report, row, "severity"), "error");
  }
  writer.join();
  EXPECT_EQ(read(array), counting(length));
}

}  // namespace
}  // namespace test
