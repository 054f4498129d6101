// Fails each program at each of its system calls, allocations and store requests.
#include <set>
#include <thread>

#include "faults/programs.h"
#include "support/environment.h"
#include "support/random.h"

namespace test {
namespace {

struct Fault {
  const char* name;
  int kinds;
  int error;
  bool lasts;
  zarr_status status;  // ZARR_OK if the caller must not notice
  const char* cause = "";
};

std::vector<Fault> faults_of(Medium medium) {
  if (medium == Medium::custom) {
    return {{"a request fails", CALL_OF_A_STORE, EIO, false, ZARR_IO, "the cable is loose"},
            {"the store is gone", CALL_OF_A_STORE, EIO, true, ZARR_IO, "the cable is loose"}};
  }
  std::vector<Fault> faults = {
      {"a call fails", CALL_OF_THE_SYSTEM, EIO, false, ZARR_IO, "Input/output error"},
      {"the disk is gone", CALL_OF_THE_SYSTEM, EIO, true, ZARR_IO, "Input/output error"},
      {"the disk is full", CALL_NEEDS_SPACE, ENOSPC, true, ZARR_IO, "No space left"},
      {"a signal arrives", CALL_OF_THE_SYSTEM, EINTR, false, ZARR_OK}};
  if (medium == Medium::synced_folder || medium == Medium::synced_zip) return faults;
  faults.insert(faults.end(),
                {{"no descriptor is left", CALL_OPENS, EMFILE, true, ZARR_IO, "Too many open files"},
                 {"no permission", CALL_NAMES_A_PATH, EACCES, false, ZARR_DENIED, "Permission denied"},
                 {"transfers are short", CALL_TRANSFERS, 0, true, ZARR_OK},
                 {"an allocation fails", CALL_ALLOCATES, ENOMEM, false, ZARR_NO_MEMORY, "memory"},
                 {"memory is gone", CALL_ALLOCATES, ENOMEM, true, ZARR_NO_MEMORY, "memory"}});
  return faults;
}

size_t open_descriptors() {
  return std::distance(fs::directory_iterator("/proc/self/fd"), fs::directory_iterator());
}

bool is_journal(const std::string& key) { return key.find(".zarr-copy") != std::string::npos; }
bool holds_consolidated(const std::string& key, const std::string& value) {
  return key.ends_with(".zmetadata") || value.find("consolidated_metadata") != std::string::npos;
}

// One run of a program. Position 0 opens the store, and the last closes it.
class Attempt {
 public:
  Attempt(const Place& place, const Program& program)
      : place_(place), program_(program), options_(options_for(place, program)) {}

  // Up to the first failure, and on a new thread, whose buffers and contexts are yet to be made. Returns
  // the number of calls that the fault could have struck.
  int64_t go(const Fault& fault = {"none", 0, 0, false, ZARR_OK}, int64_t nth = INT64_MAX) {
    int64_t calls = 0;
    std::thread([&] {
      arm_fault(fault.kinds, nth, fault.error, fault.lasts);
      while (position_ <= program_.calls.size() + 1 && (status = call()) == ZARR_OK) ++position_;
      std::snprintf(message, sizeof message, "%s", zarr_last_error());
      if (status != ZARR_OK && (fault.lasts || !can_go_on())) give_up();
      calls = disarm_fault();
    }).join();
    return calls;
  }

  bool has_given_up() const { return has_given_up_; }

  zarr_status status = ZARR_OK;
  char message[1000] = {};

 private:
  zarr_status call() {
    if (position_ == 0) return place_.open(program_.mode, options_, handles_.store.out());
    return position_ <= program_.calls.size() ? program_.calls[position_ - 1](handles_) : handles_.close();
  }

  bool can_go_on() const { return program_.can_repeat_a_call && position_ <= program_.calls.size(); }

  void give_up() {
    handles_.close();
    position_ = 0;
    has_given_up_ = true;
  }

  const Place& place_;
  const Program& program_;
  OptionSet options_;
  Handles handles_;
  size_t position_ = 0;
  bool has_given_up_ = false;
};

// Every value that each key has at some moment of a run without faults or buffers.
std::map<std::string, std::set<std::string>> all_versions(Program program) {
  program.options.clear();
  Place place(Medium::custom);
  prepare(place, program);
  std::map<std::string, std::set<std::string>> versions;
  place.backend.hook = [&](auto&, auto&) {
    for (const auto& [key, value] : as_read(place.backend.values)) versions[key].insert(value);
    return ZARR_OK;
  };
  Attempt(place, program).go();
  place.backend.hook("", "");
  return versions;
}

class FailurePoints : public testing::TestWithParam<std::tuple<Program, Medium>> {
 protected:
  void SetUp() override {
    prepare(place_, program_);
    before_ = place_.keys();
    Attempt run(place_, program_);
    run.go();
    ASSERT_EQ(run.status, ZARR_OK) << run.message;
    after_ = place_.keys();
    ASSERT_NE(before_, after_);
  }

  // Returns whether the program saw a failure.
  bool strike(const Fault& fault, int64_t nth) {
    place_.restore();
    const size_t descriptors = open_descriptors();
    Attempt run(place_, program_);
    run.go(fault, nth);
    const bool failed = run.status != ZARR_OK;
    if (failed) {
      SCOPED_TRACE(run.message);
      EXPECT_STREQ(zarr_status_name(run.status), zarr_status_name(fault.status));
      EXPECT_THAT(run.message, HasSubstr(fault.cause));
      EXPECT_THAT(run.message, HasSubstr(fault.status == ZARR_NO_MEMORY ? "" : place_.name()));
      check_old_or_new();
      run.go();
      EXPECT_EQ(run.status, ZARR_OK) << "when tried again: " << run.message;
      // What was yet to be shown there went with the handles.
      if (run.has_given_up() && holds_root_copy()) ok(zarr_node_consolidate(place_.open("r+"), ""));
    }
    check_finished(fault.lasts || program_.erases_folders);
    EXPECT_EQ(open_descriptors(), descriptors);
    return failed;
  }

  bool holds_root_copy() const { return program_.mode != std::string("w"); }

  void check_old_or_new() {
    const Keys now = place_.keys();
    for (const auto& [key, value] : now) {
      if (is_journal(key) || holds_consolidated(key, value)) continue;
      EXPECT_TRUE(versions_[key].contains(value)) << key << " is neither old nor new: " << value;
    }
    if (!holds_root_copy()) return;
    for (const auto& [key, value] : before_)
      EXPECT_TRUE(now.contains(key) || !after_.contains(key)) << key << " is gone";
    EXPECT_THAT(names_of(zarr_group_walk, open_group(place_.open("r", {{"consolidated", "true"}}))),
                testing::Contains("g/sharded"));
  }

  void check_finished(bool may_leave_litter) {
    Keys now = place_.keys();
    if (may_leave_litter) std::erase_if(now, [](const auto& entry) { return is_journal(entry.first); });
    // A variable that a second try adds to a dataset counts as a revision.
    const std::string revision = ",\"revision\":1";
    for (const auto& [key, value] : now) {
      std::string found = value, wanted = after_.contains(key) ? after_.at(key) : "no such key";
      if (key.ends_with("zarr.json")) {
        for (std::string* text : {&found, &wanted})
          std::erase_if(*text, [](char c) { return c == ' ' || c == '\n'; });
        for (size_t at = 0; (at = found.find(revision)) != std::string::npos;)
          found.erase(at, revision.size());
      }
      EXPECT_EQ(found, wanted) << key;
    }
    EXPECT_EQ(now.size(), after_.size());
    if (may_leave_litter) return;
    EXPECT_THAT(place_.litter(), testing::IsEmpty());
  }

  const Program program_ = std::get<Program>(GetParam());
  Place place_{std::get<Medium>(GetParam())};
  std::map<std::string, std::set<std::string>> versions_ = all_versions(program_);
  Keys before_;
  Keys after_;
};

TEST_P(FailurePoints, GiveAnErrorAndLeaveEachKeyOldOrNewForARetry) {
  Random random(1);
  int64_t points = 0, failures = 0;
  for (const Fault& fault : faults_of(std::get<Medium>(GetParam()))) {
    place_.restore();
    const int64_t calls = Attempt(place_, program_).go(fault);
    ASSERT_GT(calls, 0) << fault.name;
    const int64_t stride = is_stress() ? 1 : 1 + calls / 6;
    for (int64_t nth = random.between(0, stride - 1); nth < calls; nth += stride, ++points) {
      SCOPED_TRACE(std::string(fault.name) + " at call " + std::to_string(nth));
      failures += strike(fault, nth) ? 1 : 0;
      if (HasFailure()) return;
    }
  }
  EXPECT_GT(failures, 0);
  std::printf("\n%lld failure points\n", static_cast<long long>(points));
}

std::string name_point(const testing::TestParamInfo<FailurePoints::ParamType>& info) {
  constexpr const char* media[] = {"Folder", "SyncedFolder", "Zip", "SyncedZip", "CustomStore"};
  return std::get<Program>(info.param).name + "In" + media[static_cast<int>(std::get<Medium>(info.param))];
}

// To a zip archive the programs are much alike.
std::vector<Program> zip_programs() {
  std::vector<Program> programs = all_programs();
  std::erase_if(programs,
                [](const Program& program) { return program.name != "Write" && program.name != "Replace"; });
  return programs;
}

INSTANTIATE_TEST_SUITE_P(All, FailurePoints,
                         testing::Combine(testing::ValuesIn(all_programs()),
                                          testing::Values(Medium::folder, Medium::synced_folder,
                                                          Medium::custom)),
                         name_point);
INSTANTIATE_TEST_SUITE_P(Archives, FailurePoints,
                         testing::Combine(testing::ValuesIn(zip_programs()),
                                          testing::Values(Medium::zip, Medium::synced_zip)),
                         name_point);

}  // namespace
}  // namespace test
