// Time stepping: what readers see, and what is left after a failure.
#include <future>

#include "support/datasets.h"
#include "support/map_backend.h"
#include "support/processes.h"

namespace test {
namespace {

const std::string model = R"({
  "dimensions": {"time": {"grows": true}, "x": 2},
  "coordinates": {"time": {"type": "int32", "attributes": {"units": "hours since 2000-01-01", "calendar": "noleap"}},
                  "x": {"type": "float64", "values": [10, 20]}},
  "variables": {"a": {"type": "float32", "dimensions": ["time", "x"]},
                "b": {"type": "float32", "dimensions": ["x", "time"], "chunks": [1, 3]}},
  "groups": {"sea": {"variables": {"c": {"type": "float64", "dimensions": ["time"]}}}}})";

zarr_status try_step(zarr_dataset* dataset, double time) {
  zarr_status status = zarr_dataset_begin_step(dataset, time);
  if (status == ZARR_OK) status = try_set(dataset, "a", {time, -time});
  if (status == ZARR_OK) status = try_set(dataset, "b", {time, time});
  if (status == ZARR_OK) status = try_set(dataset, "sea/c", {time});
  return status == ZARR_OK ? zarr_dataset_commit(dataset) : status;
}

void run_to(zarr_dataset* dataset, int64_t steps) {
  for (int64_t step = steps_of(dataset); step < steps; ++step)
    ok(try_step(dataset, static_cast<double>(step + 1)));
}

// Returns how many steps a reader sees, which must all be whole.
int64_t check_steps(zarr_store* store) {
  const Dataset dataset = open_dataset(store);
  Reals times(steps_of(dataset));
  std::iota(times.begin(), times.end(), 1);
  EXPECT_THAT(get(dataset, "time"), are(times));
  EXPECT_THAT(get(dataset, "a", Labels().at("x", {10})), are(times));
  EXPECT_THAT(get(dataset, "b", Labels().at("x", {20})), are(times));
  EXPECT_THAT(get(dataset, "sea/c"), are(times));
  return std::ssize(times);
}

int64_t check_consolidated(MapBackend& backend) {
  const Store store = backend.open_store("r", {{"consolidated", "true"}});
  const int64_t length = shape_of(open_array(store, "a"))[0];
  EXPECT_EQ(shape_of(open_array(store, "b"))[1], length);
  EXPECT_EQ(shape_of(open_array(store, "sea/c"))[0], length);
  EXPECT_LE(length, check_steps(backend.open_store("r")));
  return length;
}

// The format, and the sizes of the write buffer and the background.
using Setting = std::tuple<int, std::string, std::string>;

class Steps : public testing::TestWithParam<Setting> {
 protected:
  static int format() { return std::get<0>(GetParam()); }
  static Options options() {
    return {{"write_buffer_bytes", std::get<1>(GetParam()).c_str()},
            {"background_bytes", std::get<2>(GetParam()).c_str()}};
  }
  Dataset start(MapBackend& on) {
    store = on.open_store("a", options());
    return declare(store, model, format());
  }
  // Fails every change after the next `allowed`, as if the process had been killed there.
  static void die_after(MapBackend& on, int allowed) {
    on.hook = [left = std::make_shared<std::atomic<int>>(allowed)](const std::string& verb, auto&) {
      return (verb == "put" || verb == "erase") && --*left < 0 ? ZARR_IO : ZARR_OK;
    };
  }
  void revive(MapBackend& on) {
    store = Store();
    on.hook = [](auto&, auto&) { return ZARR_OK; };
  }

  MapBackend backend{{.lock = false}};
  Store store;
};
INSTANTIATE_TEST_SUITE_P(All, Steps,
                         testing::Values(Setting(2, "0", "0"), Setting(3, "1M", "0"), Setting(3, "0", "1M"),
                                         Setting(2, "1M", "1M")));

TEST_P(Steps, AReaderSeesCommittedStepsOnly) {
  const Dataset writer = start(backend);
  run_to(writer, 2);
  ok(zarr_dataset_begin_steps(writer, 2, ZARR_INT32, Ints{3, 4}.data()));
  set(writer, "a", {3, -3, 4, -4});
  set(writer, "b", {3, 4, 3, 4});
  set(writer, "sea/c", {4}, Labels().named("time", {"2000-01-01 04:00"}));
  EXPECT_THAT(get(writer, "sea/c"), are({1, 2, NAN, 4}));
  set(writer, "sea/c", {3}, Labels().at("time", {3}));
  ok(zarr_attrs_set_string(zarr_array_attrs(array_of(writer, "a")), "note", "mid-step"));
  ok(zarr_store_flush(store));
  EXPECT_EQ(check_consolidated(backend), 2);
  const Dataset reader = open_dataset(backend.open_store("r"));
  const Array array = array_of(reader, "a");
  ok(zarr_dataset_commit(writer));
  ok(zarr_store_flush(store));
  EXPECT_EQ(steps_of(reader), 2);
  ok(zarr_dataset_refresh(reader));
  EXPECT_THAT(shape_of(array), ElementsAre(4, 2));
  EXPECT_EQ(check_consolidated(backend), 4);
}

TEST_P(Steps, ARunThatDiesAnywhereResumesToTheSameBytes) {
  MapBackend unbroken({.lock = false});
  run_to(start(unbroken), 4);
  store = Store();
  for (int allowed = 0;; ++allowed) {
    SCOPED_TRACE(allowed);
    MapBackend on({.list = allowed % 3 != 0, .lock = false});
    int64_t committed = 0;
    {
      const Dataset dataset = start(on);
      die_after(on, allowed);
      while (committed < 4 && try_step(dataset, static_cast<double>(committed + 1)) == ZARR_OK &&
             zarr_store_flush_chunks(store) == ZARR_OK)
        ++committed;
    }
    revive(on);
    EXPECT_GE(check_consolidated(on), committed);
    // A change of attributes must not show what the last commit did not.
    ok(zarr_attrs_erase(zarr_array_attrs(open_array(on.open_store("a", {{"sole_writer", "true"}}), "a")),
                        "absent"));
    check_consolidated(on);
    run_to(start(on), 4);
    store = Store();
    ASSERT_EQ(on.values, unbroken.values);
    if (committed == 4) break;
  }
}

TEST_P(Steps, ATruncationThatDiesAnywhereIsFinishedByTheNext) {
  MapBackend shorter({.lock = false});
  run_to(start(shorter), 2);
  store = Store();
  zarr_status status = ZARR_IO;
  for (int allowed = 0; status != ZARR_OK; ++allowed) {
    SCOPED_TRACE(allowed);
    MapBackend on({.lock = false});
    {
      const Dataset dataset = start(on);
      run_to(dataset, 7);
      ok(zarr_store_flush(store));
      die_after(on, allowed);
      status = zarr_dataset_truncate(dataset, 2);
    }
    revive(on);
    EXPECT_GE(check_consolidated(on), 2);
    ok(zarr_dataset_truncate(start(on), 2));
    store = Store();
    ASSERT_EQ(on.values, shorter.values);
  }
}

TEST_P(Steps, UncommittedValuesNeverComeBack) {
  {
    const Dataset dataset = start(backend);
    run_to(dataset, 1);
    ok(zarr_dataset_begin_steps(dataset, 4, ZARR_INT32, Ints{2, 3, 4, 5}.data()));
    for (const char* name : {"a", "b"}) set(dataset, name, {9, 9, 9, 9}, Labels().at("time", {2, 5}));
    ok(zarr_store_flush(store));
    die_after(backend, 0);
  }
  revive(backend);
  const Dataset dataset = start(backend);
  ok(zarr_dataset_begin_steps(dataset, 4, ZARR_INT32, Ints{2, 3, 4, 5}.data()));
  ok(zarr_dataset_commit(dataset));
  for (const char* name : {"a", "b"})
    EXPECT_THAT(get(dataset, name, Labels().at("x", {10})), are({1, NAN, NAN, NAN, NAN}));
}

TEST_P(Steps, ClosingWithOpenStepsSaysSoAndErasesNobodysSteps) {
  Dataset abandoned = start(backend);
  run_to(abandoned, 1);
  ok(zarr_dataset_begin_step(abandoned, 2));
  set(abandoned, "a", {9, 9});
  run_to(open_dataset(store), 3);
  EXPECT_TRUE(fails(zarr_dataset_close(abandoned.release()), ZARR_INVALID_ARGUMENT,
                    {"1 step was begun but not committed"}));
  EXPECT_EQ(check_consolidated(backend), 3);
}

TEST_P(Steps, HandlesMayTakeTurns) {
  const Dataset first = start(backend);
  const Dataset second = open_dataset(store);
  const Store other = backend.open_store("a", options());
  const Dataset third = open_dataset(other);
  int time = 0;
  for (const Dataset* dataset : {&first, &second, &first, &third, &first}) {
    if (dataset == &third) ok(zarr_store_flush(store));
    ok(try_step(*dataset, ++time));
    ok(zarr_store_flush(other));
  }
  ok(zarr_store_flush(store));
  EXPECT_EQ(check_consolidated(backend), 5);
}

TEST_P(Steps, AVariableThatAnotherHandleAddsIsSteppedToo) {
  const Dataset dataset = start(backend);
  run_to(dataset, 1);
  ok(zarr_store_flush(store));
  declare(backend.open_store(), R"({"variables": {"late": {"type": "float32", "dimensions": ["time"]}}})", 0,
          "ice");
  run_to(dataset, 3);
  ok(zarr_store_flush(store));
  EXPECT_EQ(check_consolidated(backend), 3);
  EXPECT_THAT(get(open_dataset(store), "ice/late"), are({NAN, NAN, NAN}));
}

TEST_P(Steps, AVariableCanBeAddedInTheMiddleOfAStep) {
  const Dataset dataset = start(backend);
  run_to(dataset, 2);
  ok(zarr_dataset_begin_step(dataset, 3));
  ok(zarr_dataset_add(
      dataset, parse_schema(R"({"variables": {"late": {"type": "float32", "dimensions": ["time"]}}})"), 0));
  EXPECT_THAT(shape_of(open_array(store, "late")), ElementsAre(2));
  set(dataset, "late", {7});
  ok(zarr_dataset_commit(dataset));
  EXPECT_THAT(get(open_dataset(store), "late"), are({NAN, NAN, 7}));
}

TEST_P(Steps, TheCostOfAStepDoesNotGrow) {
  const Dataset dataset = start(backend);
  const auto requests_up_to = [&](int64_t steps) {
    run_to(dataset, steps - 3);
    ok(zarr_store_flush(store));
    std::atomic<int> requests{0};
    backend.hook = [&](auto&, auto&) { return ++requests, ZARR_OK; };
    for (int64_t step = steps - 2; step <= steps; ++step) {
      run_to(dataset, step);
      ok(zarr_store_flush(store));  // or the count would depend on how far the background has got
    }
    backend.hook = [](auto&, auto&) { return ZARR_OK; };
    return requests.load();
  };
  const int early = requests_up_to(6);
  EXPECT_EQ(requests_up_to(60), early);
}

TEST(Stepping, WrongStepsAreRefusedAndChangeNothing) {
  const Store store = open_store();
  const Dataset d = declare(store, model);
  EXPECT_TRUE(fails(try_set(d, "a", {}), ZARR_INVALID_ARGUMENT, {"no step is open"}));
  run_to(d, 2);
  const auto begin_at = [&](const char* date) { return zarr_dataset_begin_steps_strings(d, 1, &date); };
  EXPECT_TRUE(
      fails(zarr_dataset_begin_step(d, 2.5), ZARR_OUT_OF_RANGE, {"time", "2000-01-01T02:30:00", "exactly"}));
  EXPECT_TRUE(fails(zarr_dataset_begin_step(d, 3e9), ZARR_OUT_OF_RANGE));
  EXPECT_TRUE(fails(begin_at("2000-01-01 03:00:01"), ZARR_OUT_OF_RANGE, {"finer units"}));
  EXPECT_TRUE(fails(zarr_dataset_begin_step(d, 2), ZARR_INVALID_ARGUMENT, {"already", "truncate"}));
  EXPECT_TRUE(fails(zarr_dataset_begin_step(d, 0), ZARR_INVALID_ARGUMENT, {"before the last"}));
  EXPECT_TRUE(fails(zarr_dataset_begin_step(d, NAN), ZARR_INVALID_ARGUMENT));
  EXPECT_TRUE(
      fails(zarr_dataset_begin_steps(d, 1, ZARR_STORED, nullptr), ZARR_INVALID_ARGUMENT, {"needs a label"}));
  EXPECT_TRUE(fails(zarr_dataset_truncate(d, 3), ZARR_INVALID_ARGUMENT, {"2 are committed"}));
  EXPECT_TRUE(fails(try_set(d, "x", {10, 21}), ZARR_INVALID_ARGUMENT, {"differ"}));
  EXPECT_TRUE(fails(try_set(d, "time", {5}, Labels().place("time", 0)), ZARR_INVALID_ARGUMENT, {"begun"}));
  EXPECT_TRUE(
      fails(zarr_array_resize(array_of(d, "a"), 2, Shape{1, 2}.data()), ZARR_INVALID_ARGUMENT, {"dataset"}));
  EXPECT_TRUE(fails(zarr_dataset_begin_step(open_dataset(store, "sea"), 3), ZARR_INVALID_ARGUMENT,
                    {"belongs to the root"}));
  set(d, "x", {10, 20});
  EXPECT_EQ(check_steps(store), 2);
  EXPECT_THAT(get(open_dataset(store, "sea"), "c", Labels().at("time", {2})), are({2}));
}

TEST(Stepping, Float32RefusesATimeThatItWouldShift) {
  const Dataset d = declare(open_store(), R"({"dimensions": {"time": {"grows": true}},
    "coordinates": {"time": {"type": "float32", "attributes": {"units": "days since 1850-01-01"}}}})");
  EXPECT_TRUE(fails(zarr_dataset_begin_step(d, 55000 + 1.0 / 24), ZARR_OUT_OF_RANGE, {"float64"}));
  ok(zarr_dataset_begin_step(d, 55000.5));
  ok(zarr_dataset_commit(d));
}

TEST(Stepping, ACommitNeedsTheBoundsOfItsTimes) {
  const Dataset d = declare(open_store(), R"({"dimensions": {"time": {"grows": true}, "nv": 2},
    "coordinates": {"time": {"type": "float64", "attributes": {"units": "days since 2000-01-01", "bounds": "bnds"}}},
    "variables": {"bnds": {"type": "float64", "dimensions": ["time", "nv"]}}})");
  ok(zarr_dataset_begin_step(d, 0.5));
  ok(zarr_dataset_begin_step(d, 1.5));
  set(d, "bnds", {1, 2});
  EXPECT_TRUE(fails(zarr_dataset_commit(d), ZARR_INVALID_ARGUMENT, {"bnds", "step 0"}));
  ok(zarr_dataset_write_strings(d, "bnds", Labels().place("time", 0), 2,
                                pointers({"2000-01-01", "2000-01-02"}).data()));
  ok(zarr_dataset_commit(d));
  EXPECT_THAT(get(d, "bnds"), are({0, 1, 1, 2}));
}

TEST(Stepping, TimesThatCftimeWouldMisreadMustBeWritten) {
  const Dataset d = declare(open_store(), model);
  const std::string valid = R"({"variables": {"valid": {"type": "float64", "dimensions": ["time"],
    "attributes": {"units": "days since 2000-01-01", "calendar": "noleap"}}}})";
  ok(zarr_dataset_add(d, parse_schema(valid), 0));
  EXPECT_TRUE(fails(try_step(d, 1), ZARR_INVALID_ARGUMENT, {"valid", "not written"}));
  set(d, "valid", {0});
  ok(zarr_dataset_commit(d));
  EXPECT_TRUE(fails(zarr_dataset_add(d, parse_schema(valid), 1), ZARR_INVALID_ARGUMENT, {"needs values"}));
}

TEST(Stepping, AShortArrayFromElsewhereNeverCutsTheOthers) {
  const Store store = open_store();
  run_to(declare(store, model), 3);
  resize(open_array(store, "sea/c"), {1});
  const Dataset d = open_dataset(store);
  EXPECT_TRUE(fails(zarr_dataset_begin_step(d, 4), ZARR_CORRUPT, {"3 steps", R"("c" has 1)"}));
  EXPECT_TRUE(fails(try_declare(store, model, 0, zarr_dataset_open_or_create), ZARR_CORRUPT));
  ok(zarr_node_consolidate(store, ""));
  EXPECT_TRUE(fails(zarr_dataset_begin_step(d, 4), ZARR_CORRUPT));
  EXPECT_THAT(read<float>(open_array(store, "a")), ElementsAre(1, -1, 2, -2, 3, -3));
  ok(zarr_dataset_truncate(d, 1));
  run_to(d, 2);
  EXPECT_EQ(check_steps(store), 2);
}

// Fails one commit where it stores `key`.
Dataset fail_second_commit(MapBackend& backend, const char* key) {
  Dataset dataset = declare(backend.open_store(), model);
  run_to(dataset, 1);
  backend.hook = [key](auto& verb, auto& name) { return verb == "put" && name == key ? ZARR_IO : ZARR_OK; };
  EXPECT_TRUE(fails(try_step(dataset, 2), ZARR_IO, {key}));
  backend.hook = [](auto&, auto&) { return ZARR_OK; };
  return dataset;
}

TEST(Stepping, AFailedCommitCanBeTriedAgainEvenAfterAddingAVariable) {
  for (const char* key : {"time/zarr.json", "zarr.json"}) {
    MapBackend backend;
    const Dataset dataset = fail_second_commit(backend, key);
    ok(zarr_dataset_add(
        dataset, parse_schema(R"({"variables": {"late": {"type": "int8", "dimensions": ["time"]}}})"), 0));
    ok(zarr_dataset_commit(dataset));
    EXPECT_EQ(check_consolidated(backend), 2);
  }
}

TEST(Stepping, NeitherConsolidatingNorASubgroupShowsHalfACommit) {
  MapBackend backend({.concurrency = 0});
  fail_second_commit(backend, "sea/c/zarr.json");
  ok(zarr_node_consolidate(backend.open_store(), ""));
  EXPECT_EQ(check_consolidated(backend), 1);
  MapBackend other;
  fail_second_commit(other, "zarr.json");
  resize(open_array(other.open_store(), "a"), {1, 2});
  EXPECT_EQ(steps_of(open_dataset(other.open_store("r"), "sea")), 1);
}

TEST(Stepping, ACommitWithoutStepsShowsThoseOfAKilledWriter) {
  MapBackend backend;
  fail_second_commit(backend, "zarr.json");
  EXPECT_EQ(check_consolidated(backend), 1);
  ok(zarr_dataset_commit(open_dataset(backend.open_store())));
  EXPECT_EQ(check_consolidated(backend), 2);
}

TEST(Stepping, OnlyTheHandleThatStepsWritesWithoutLocks) {
  MapBackend backend({.lock = false});
  run_to(declare(backend.open_store(), model), 1);
  EXPECT_TRUE(fails(try_set(declare(backend.open_store(), model), "b", {5, 5}, Labels().place("time", 0)),
                    ZARR_UNSUPPORTED, {"locks"}));
}

TEST(Stepping, ADatasetNeedsNoLocksButLeavesThemToTheRestOfTheStore) {
  MapBackend backend({.lock = false});
  const Array other = create(backend.open_store("a", {{"sole_writer", "true"}}), {{4}, {2}}, "runs/first2");
  const Store store = backend.open_store();
  run_to(declare(store, model, 0, "runs/first"), 2);
  ok(zarr_attrs_set_json(zarr_array_attrs(open_array(store, "runs/first/sea/c")), "units", R"("m")"));
  Group root;
  ok(zarr_group_open(store, "", root.out()));
  ok(zarr_attrs_set_json(zarr_group_attrs(root), "title", R"("runs")"));

  const Array unrelated = open_array(store, "runs/first2");
  const int64_t longer = 6;
  EXPECT_TRUE(fails(zarr_attrs_set_json(zarr_array_attrs(unrelated), "units", R"("m")"), ZARR_UNSUPPORTED,
                    {"runs/first2", "sole_writer"}));
  EXPECT_TRUE(fails(zarr_array_resize(unrelated, 1, &longer), ZARR_UNSUPPORTED, {"sole_writer"}));
}

TEST(Stepping, AChangeElsewhereThatNeedsLocksFailsTheFlushButNoCommit) {
  MapBackend backend({.lock = false});
  {
    const Store alone = backend.open_store("a", {{"sole_writer", "true"}});
    create(alone, {{4}, {2}}, "old/x");
    ok(zarr_node_consolidate(alone, "old"));
  }
  const Store store = backend.open_store();
  const Dataset dataset = declare(store, model, 0, "run");
  EXPECT_TRUE(fails(zarr_node_delete(store, "old/x"), ZARR_UNSUPPORTED, {"old/zarr.json", "not made"}));
  EXPECT_TRUE(backend.values.contains("old/x/zarr.json"));
  run_to(dataset, 2);
  EXPECT_EQ(steps_of(open_dataset(backend.open_store("r", {{"consolidated", "true"}}), "run")), 2);
  EXPECT_TRUE(fails(zarr_store_flush(store), ZARR_UNSUPPORTED, {"old/zarr.json", "sole_writer"}));
}

TEST(Stepping, NewStepsDoNotMakeAnotherHandleReadItsLabelsAgain) {
  MapBackend backend;
  const Store store = backend.open_store();
  const Dataset writer = declare(store, model);
  run_to(writer, 1);
  const Dataset reader = open_dataset(store);
  EXPECT_THAT(get(reader, "a", Labels().at("time", {1})), are({1, -1}));
  run_to(writer, 2);
  ASSERT_TRUE(backend.values.contains("time/c/0"));
  backend.reset_counts();
  EXPECT_THAT(get(reader, "a", Labels().at("time", {1})), are({1, -1}));
  EXPECT_FALSE(backend.opens.contains("time/c/0"));
}

TEST(Stepping, AnAppendThatAnotherWriterOvertakesSaysSoAndKeepsThatLength) {
  MapBackend backend;
  const Store store = backend.open_store("a", {{"threads", "1"}});
  const Array array = create(store, {{2}, {2}}, "a");
  std::string longer = backend.values.at("a/zarr.json");
  longer.replace(longer.find('2', longer.find("\"shape\"")), 1, "6");
  backend.hook = [&](const std::string& verb, const std::string& key) {
    if (verb == "put" && key == "a/c/1") backend.values["a/zarr.json"] = longer;
    return ZARR_OK;
  };
  const int32_t values[] = {7, 8};
  EXPECT_TRUE(fails(zarr_array_append(array, 0, 2, ZARR_INT32, values, sizeof values), ZARR_EXISTS,
                    {"6 steps, not 2", "another writer"}));
  EXPECT_EQ(backend.values.at("a/zarr.json"), longer);
  EXPECT_TRUE(backend.values.contains("a/c/1")) << "the chunk may be the other writer's";
}

TEST(Stepping, ASubgroupFromElsewhereKeepsADimensionOfItsOwn) {
  const Store store = open_store();
  for (const auto& [path, length] : {std::pair("v", 3), {"sub/w", 2}}) {
    const Builder builder = make_builder({{length}});
    ok(zarr_builder_set_dimension_names(builder, 1, pointers({"time"}).data()));
    Array array;
    ok(zarr_array_create(store, path, builder, array.out()));
  }
  for (int64_t steps = 3; steps < 5; ++steps) {
    const Dataset dataset = open_dataset(store);
    EXPECT_EQ(steps_of(dataset), steps);
    ok(zarr_dataset_begin_steps(dataset, 1, ZARR_STORED, nullptr));
    ok(zarr_dataset_commit(dataset));
  }
  EXPECT_THAT(shape_of(open_array(store, "sub/w")), ElementsAre(2));
}

TEST(Stepping, ADimensionMayGrowWithoutLabelsOrByStrings) {
  const Store store = open_store();
  declare(store, R"({"groups": {
    "plain": {"dimensions": {"n": {"grows": true, "shard": 4}}, "variables": {"v": {"type": "int8", "dimensions": ["n"]}}},
    "named": {"dimensions": {"n": {"grows": true}}, "coordinates": {"n": {"type": "string"}}}}})");
  const Dataset plain = open_dataset(store, "plain");
  ok(zarr_dataset_begin_steps(plain, 2, ZARR_STORED, nullptr));
  set(plain, "v", {1, 2});
  ok(zarr_dataset_commit(plain));
  const Dataset named = open_dataset(store, "named");
  ok(zarr_dataset_begin_steps_strings(named, 2, pointers({"z", "a"}).data()));
  ok(zarr_dataset_commit(named));
  EXPECT_TRUE(
      fails(try_set(open_dataset(store), "plain/v", {3, 4}), ZARR_INVALID_ARGUMENT, {"steps belong to"}));
  EXPECT_THAT(get(open_dataset(store), "plain/v"), are({1, 2}));
  EXPECT_THAT(strings_of(zarr_dataset_read_strings, open_dataset(store, "named"), "n", nullptr),
              ElementsAre("z", "a"));
}

TEST(Stepping, AppendingADatasetConvertsTimesAndChecksCoordinates) {
  const Store store = open_store();
  const Dataset target = declare(store, model);
  run_to(target, 2);
  const auto source_with = [](const std::string& from, const std::string& to, double time) {
    std::string json = model;
    Dataset source = declare(open_store(), json.replace(json.find(from), from.size(), to));
    ok(zarr_dataset_begin_step(source, time));
    set(source, "a", {3, -3});
    set(source, "b", {3, 3});
    set(source, "sea/c", {3});
    ok(zarr_dataset_commit(source));
    return source;
  };
  EXPECT_TRUE(fails(zarr_dataset_append(target, source_with("[10, 20]", "[10, 21]", 3)),
                    ZARR_INVALID_ARGUMENT, {R"("x" has other values)"}));
  EXPECT_TRUE(fails(zarr_dataset_append(target, source_with("noleap", "360_day", 3)), ZARR_INVALID_ARGUMENT,
                    {"calendar"}));
  EXPECT_TRUE(fails(zarr_dataset_append(target, source_with("hours", "minutes", 181)), ZARR_OUT_OF_RANGE));
  EXPECT_TRUE(
      fails(zarr_dataset_append(
                target, source_with(R"("a":)", R"("d": {"type": "int8", "dimensions": ["time"]}, "a":)", 3)),
            ZARR_INVALID_ARGUMENT, {R"(only the source has the variable "d")"}));
  ok(zarr_dataset_append(target, source_with("hours", "minutes", 180)));
  EXPECT_EQ(check_steps(store), 3);
}

TEST(Stepping, TheBackgroundLetsTheCallerGoOnAndReportsItsFailureLater) {
  MapBackend backend;
  Store store = backend.open_store("a", {{"background_bytes", "1M"}});
  Dataset dataset = declare(store, model);
  run_to(dataset, 1);
  ok(zarr_store_flush(store));
  std::promise<void> release;
  backend.hook = [released = release.get_future().share()](const std::string& verb, const std::string& key) {
    if (verb == "put") released.wait();
    return verb == "put" && key == "a/c/2/0" ? ZARR_IO : ZARR_OK;
  };
  run_to(dataset, 4);  // while nothing can be stored
  release.set_value();
  EXPECT_TRUE(fails(zarr_store_flush(store), ZARR_IO, {"a/c/2/0", "cable", "background"}));
  EXPECT_TRUE(fails(zarr_dataset_begin_step(dataset, 5), ZARR_IO, {"a/c/2/0"}));
  EXPECT_TRUE(fails(zarr_dataset_close(dataset.release()), ZARR_IO, {"a/c/2/0"}));
  EXPECT_TRUE(fails(zarr_store_close(store.release()), ZARR_IO, {"a/c/2/0"}));
  EXPECT_EQ(check_consolidated(backend), 2);
}

TEST(Stepping, ABacklogIsWrittenSideBySideAndCommittedOnce) {
  MapBackend backend;
  const Store store = backend.open_store("a", {{"background_bytes", "1M"}, {"threads", "3"}});
  const Dataset dataset = declare(store, R"({"dimensions": {"time": {"grows": true}},
      "variables": {"a": {"type": "float32", "dimensions": ["time"], "chunks": [1]}}})");
  const auto step = [&](double value) {
    ok(zarr_dataset_begin_steps(dataset, 1, ZARR_FLOAT64, nullptr));
    for (const double written : {-1.0, value}) set(dataset, "a", {written});
    ok(zarr_dataset_commit(dataset));
  };
  step(0);
  ok(zarr_store_flush(store));
  std::promise<void> release, stall;
  const std::future<void> stalled = stall.get_future();
  std::once_flag stalling;
  std::atomic<int> commits{0}, waiting{0};
  backend.hook = [&, released = release.get_future().share()](const std::string& verb,
                                                              const std::string& key) {
    if (verb != "put") return ZARR_OK;
    std::call_once(stalling, [&] { stall.set_value(); });
    released.wait();
    if (key == "a/zarr.json") ++commits;
    // These two get on only together.
    if (key == "a/c/10" || key == "a/c/20") ++waiting;
    for (int patience = 30000; (key == "a/c/10" || key == "a/c/20") && waiting < 2; usleep(1000)) {
      if (--patience == 0) return ZARR_IO;
    }
    return ZARR_OK;
  };
  Reals values = {0, 1};
  step(1);
  stalled.wait();
  while (values.size() <= 20) step(values.emplace_back(values.size()));
  release.set_value();
  ok(zarr_store_flush(store));
  EXPECT_LE(commits, 2);
  EXPECT_THAT(get(open_dataset(backend.open_store("r")), "a"), are(values));
}

TEST(Stepping, ABacklogStillNoticesAnotherWriter) {
  MapBackend backend;
  const Store store = backend.open_store("a", {{"background_bytes", "1M"}, {"threads", "1"}});
  const Dataset dataset = declare(store, model);
  run_to(dataset, 1);
  ok(zarr_store_flush(store));
  const std::string after_one_step = backend.values.at("a/zarr.json");
  // The background stops in the commit of step 2, so that the next is queued behind it, and in step 3.
  std::promise<void> reached[2], released[2];
  const std::future<void> has_reached[] = {reached[0].get_future(), reached[1].get_future()};
  const std::future<void> is_released[] = {released[0].get_future(), released[1].get_future()};
  backend.hook = [&](const std::string& verb, const std::string& key) {
    const int gate = verb != "put" ? -1 : key == "zarr.json" ? 0 : key == "a/c/2/0" ? 1 : -1;
    if (gate < 0 || has_reached[gate].wait_for(std::chrono::seconds(0)) == std::future_status::ready)
      return ZARR_OK;
    reached[gate].set_value();
    is_released[gate].wait();
    return ZARR_OK;
  };
  run_to(dataset, 2);
  has_reached[0].wait();
  run_to(dataset, 3);
  released[0].set_value();
  has_reached[1].wait();
  backend.values["a/zarr.json"] = after_one_step;  // as another writer's truncation leaves it
  released[1].set_value();
  EXPECT_TRUE(fails(zarr_store_flush(store), ZARR_EXISTS, {"1 steps, not 2", "another writer"}));
}

TEST(Stepping, OtherProcessesWriteIntoAnOpenStepWithoutTouchingMetadata) {
  MapBackend backend;
  const Dataset leader = declare(backend.open_store(), model, 2);
  const Array original = array_of(leader, "b");
  const std::string metadata = text_of(zarr_array_metadata_json, original);
  const std::string attrs = text_of(zarr_attrs_get_json, zarr_array_attrs(original), nullptr);
  ok(zarr_dataset_begin_step(leader, 1));

  Texts touched;
  backend.hook = [&](auto&, const std::string& key) { return touched.push_back(key), ZARR_OK; };
  const Store store = backend.open_store("r+", {{"write_buffer_bytes", "1M"}, {"threads", "1"}});
  Array array;
  Group group;
  ok(zarr_group_open_metadata(store, "", 2, R"({"k": 1})", group.out()));
  ok(zarr_array_open_metadata(store, "b", metadata.c_str(), attrs.c_str(), array.out()));
  EXPECT_THAT(names_of(zarr_attrs_keys, zarr_group_attrs(group)), ElementsAre("k"));
  EXPECT_THAT(names_of(zarr_array_dimension_names, array), ElementsAre("x", "time"));
  ok(zarr_array_assume_length(array, 1, 1));
  write<float>(array, {5, 6});
  EXPECT_THAT(touched, ElementsAre());
  ok(zarr_array_flush(array));
  EXPECT_THAT(touched, ElementsAre("b/0.0", "b/0.0", "b/1.0", "b/1.0"));
  backend.hook = [](auto&, auto&) { return ZARR_OK; };
  ok(zarr_dataset_commit(leader));
  EXPECT_THAT(get(open_dataset(store), "b"), are({5, 6}));
}

TEST(Stepping, AForkedChildLeavesItsParentsStepAlone) {
  const Scratch scratch;
  const Store store = open_store(scratch / "s.zarr", "w", {{"write_buffer_bytes", "1M"}});
  Dataset dataset = declare(store, model);
  ok(zarr_dataset_begin_step(dataset, 1));
  set(dataset, "a", {1, -1});
  set(dataset, "b", {1, 1});
  const auto before = read_tree(scratch.path());
  EXPECT_TRUE(succeeds(start_child(
      [&] { return zarr_dataset_close(dataset) == ZARR_OK && zarr_store_flush(store) == ZARR_OK; })));
  EXPECT_EQ(read_tree(scratch.path()), before);
  set(dataset, "sea/c", {1});
  ok(zarr_dataset_commit(dataset));
  EXPECT_EQ(check_steps(store), 1);
}

TEST(Stepping, ResumingRemovesAKilledWritersTemporaryFiles) {
  const Scratch scratch;
  const Store store = open_store(scratch.path(), "w");
  run_to(declare(store, model), 1);
  for (const char* folder : {"", "a/", "a/c/1/"})
    write_file(scratch / (std::string(folder) + ".zarr-tmp-1-2"), "half");
  run_to(open_dataset(store), 2);
  for (const auto& file : read_tree(scratch.path())) EXPECT_THAT(file.first, testing::Not(HasSubstr("tmp")));
}

}  // namespace
}  // namespace test
