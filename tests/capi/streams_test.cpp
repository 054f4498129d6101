// Time statistics: what is refused, what each period holds, and how samples may lie in memory.
#include "support/streams.h"

#include <thread>

namespace test {
namespace {

std::string one_stream(const std::string& every, const std::string& method = "mean") {
  return R"("s": {"every": ")" + every + R"(", "statistics": {"v": {"from": "t", "method": ")" + method +
         R"("}}})";
}

std::string derived(const std::string& name, const std::string& every, const std::string& source) {
  return '"' + name + R"(": {"every": ")" + every + R"(", "statistics": {"v": {"from": ")" + source +
         R"(", "method": "mean"}}})";
}

void sample_all(zarr_dataset* dataset, double hour, double value, double step = 0) {
  ok(zarr_dataset_advance(dataset, hour, step));
  ok(try_sample(dataset, Reals(6, value)));
}

Reals first_cells(zarr_store* store, const std::string& path = "s/v") {
  Reals cells;
  const Reals all = result_of(store, path);
  for (size_t i = 0; i < all.size(); i += 6) cells.push_back(all[i]);
  return cells;
}

TEST(StreamSchemas, AFaultIsRefusedBeforeAnythingIsStored) {
  const struct {
    std::string streams;
    Texts words;
  } cases[] = {
      {one_stream("fortnight"), {"\"s\"", "unknown unit \"fortnight\""}},
      {one_stream("0 days"), {"whole number"}},
      {one_stream("1.5 hours"), {"whole number"}},
      {one_stream("-1 day"), {"whole number"}},
      {one_stream("5 months"), {"does not divide a year"}},
      {one_stream("day", "median"), {"unknown method \"median\""}},
      {R"("s": {"every": "day"})", {"no statistics"}},
      {derived("s", "day", "tt"), {"\"s/v\"", "source \"tt\"", "did you mean \"t\""}},
      {derived("s", "day", "x"), {"declare it as a field"}},
      {derived("s", "day", "s/v"), {"cycle: s takes from s"}},
      {derived("a", "day", "b/v") + ',' + derived("b", "day", "c/v") + ',' + derived("c", "day", "b/v"),
       {"cycle: b takes from c takes from b"}},
      {one_stream("month") + ',' + derived("d", "day", "s/v"), {"not made of whole periods"}},
      {one_stream("5 days") + ',' + derived("d", "month", "s/v"), {"\"month\"", "\"5 days\""}},
      {one_stream("season") + ',' + derived("d", "year", "s/v"), {"not made of whole periods"}},
      {one_stream("4 steps") + ',' + derived("d", "day", "s/v"), {"not made of whole periods"}},
      {one_stream("day") + ',' + derived("s/inner", "month", "t"), {"lies in another stream"}},
      {R"("s": {"every": "day", "statistics": {"a": {"from": "t", "method": "mean"}, "b": {"from": "t", "method": "point"}}})",
       {"a stream of its own"}},
      {R"("s": {"every": "day", "statistics": {"a": {"from": "t", "method": "mean", "least_valid": 80}}})",
       {"from 0 to 1"}},
      {R"("s": {"every": "day", "statistics": {"x": {"from": "t", "method": "mean"}}})",
       {"name of a dimension"}},
  };
  for (const auto& c : cases) {
    const Store store = open_store();
    EXPECT_TRUE(fails(try_declare(store, with_streams(c.streams)), ZARR_INVALID_ARGUMENT, c.words))
        << c.streams;
    EXPECT_THAT(names_of(zarr_store_list, store, ""), testing::IsEmpty());
  }
}

TEST(StreamSchemas, TheModelsTimeMustBeThereAndHaveNoVariables) {
  const std::string rest = R"("fields": {"t": {"type": "float32"}}, "streams": {)" + one_stream("day") + "}}";
  EXPECT_TRUE(fails(try_declare(open_store(), '{' + rest), ZARR_INVALID_ARGUMENT, {"need the model's time"}));
  const std::string time = R"({"dimensions": {"time": {"grows": true}},
      "coordinates": {"time": {"type": "int32", "attributes": {"units": "days since 2000-01-01"}}},)";
  EXPECT_EQ(try_declare(open_store(), time + rest), ZARR_OK);
  EXPECT_TRUE(
      fails(try_declare(open_store(),
                        time + R"("variables": {"p": {"type": "int8", "dimensions": ["time"]}},)" + rest),
            ZARR_INVALID_ARGUMENT, {"\"p\" has the dimension \"time\""}));
}

TEST(StreamSchemas, AFileDeclaresTheStreamsAndTheModelTheRest) {
  const Scratch scratch;
  write_file(scratch / "output.json",
             "\xef\xbb\xbf{\"streams\": {" + one_stream("2 steps", "sum") + "}}\r\n");
  Schema schema;
  EXPECT_TRUE(fails(zarr_schema_from_file((scratch / "none.json").c_str(), schema.out()), ZARR_NOT_FOUND,
                    {"none.json"}));
  ok(zarr_schema_from_file((scratch / "output.json").c_str(), schema.out()));
  ok(zarr_schema_add_time(schema, "time", "hours since 2000-01-01", nullptr));
  ok(zarr_schema_add_field(schema, "t", ZARR_INT32, 0, nullptr));
  ok(zarr_schema_add_stream(schema, "more", "4 steps"));
  ok(zarr_schema_add_statistic(schema, "more/v", "s/v", "max"));
  EXPECT_TRUE(fails(zarr_schema_set_least_valid(schema, "t", 1), ZARR_INVALID_ARGUMENT, {"no statistic"}));
  const Store store = open_store();
  Dataset out;
  ok(zarr_dataset_create(store, "run", schema, out.out()));
  EXPECT_TRUE(fails(zarr_dataset_add(out, schema, 0), ZARR_INVALID_ARGUMENT, {"whole schema"}));
  int hour = 0;
  for (const int32_t value : {1, 5, 2, 3}) {
    ok(zarr_dataset_advance(out, hour++, 0));
    ok(zarr_dataset_sample(out, "t", ZARR_STORED, &value, sizeof value));
  }
  ok(zarr_dataset_close(out.release()));
  EXPECT_THAT(result_of(store, "run/s/v"), are({6, 5}));
  EXPECT_THAT(result_of(store, "run/more/v"), are({6}));
  EXPECT_TRUE(fails(zarr_dataset_advance(open_dataset(store, "run"), 4, 0), ZARR_INVALID_ARGUMENT,
                    {"with a schema"}));
}

TEST(Streams, WithoutAnyTheModelRunsAsItIs) {
  const Store store = open_store();
  Dataset out = declare(store, with_streams(""));
  run_hours(out, 0, 48);
  ok(zarr_dataset_checkpoint(out, 0));
  ok(zarr_dataset_close(out.release()));
  EXPECT_THAT(names_of(zarr_group_walk, open_group(store)), ElementsAre("x"));
}

TEST(Streams, PeriodsFollowTheCalendar) {
  const struct {
    const char* every;
    const char* calendar;
    double first_day;
    Reals bounds;  // in days
  } cases[] = {{"month", "standard", 0, {0, 31, 31, 60}},
               {"month", "noleap", 0, {0, 31, 31, 59}},
               {"month", "360_day", 0, {0, 30, 30, 60}},
               {"month", "julian", 20, {20, 31, 31, 60}},
               {"season", "all_leap", 0, {0, 60, 60, 152}},
               {"3 months", "noleap", 0, {0, 90, 90, 181}},
               {"2 seasons", "360_day", -30, {-30, 150, 150, 330}},
               {"year", "proleptic_gregorian", 0, {0, 366, 366, 731}},
               {"2 years", "360_day", 360, {360, 720, 720, 1440}},
               {"5 days", "noleap", 3, {3, 8, 8, 13}},
               {"48h", "noleap", 1, {1, 3, 3, 5}},
               {"3 steps", "noleap", 1, {1, 4, 4, 7}}};
  for (const auto& c : cases) {
    SCOPED_TRACE(testing::Message() << c.every << ' ' << c.calendar);
    const Store store = open_store();
    Dataset out = declare(store, with_streams(one_stream(c.every), c.calendar));
    for (int day = static_cast<int>(c.first_day); day < c.bounds.back() + 1; ++day)
      sample_all(out, 24.0 * day, day);
    ok(zarr_dataset_close(out.release()));
    Reals hours = c.bounds;
    for (double& hour : hours) hour *= 24;
    EXPECT_THAT(result_of(store, "s/time_bnds"), are(hours));
    EXPECT_THAT(result_of(store, "s/time"), are({(hours[0] + hours[1]) / 2, (hours[2] + hours[3]) / 2}));
    EXPECT_THAT(first_cells(store),
                are({(c.bounds[0] + c.bounds[1] - 1) / 2, (c.bounds[2] + c.bounds[3] - 1) / 2}));
  }
}

TEST(Streams, APeriodIsCommittedWhenTheModelAdvancesPastIt) {
  const Store store = open_store();
  const Dataset out = declare(store, with_streams(one_stream("day")));
  run_hours(out, 0, 24);
  EXPECT_EQ(steps_of(open_dataset(store, "s")), 0);
  ok(zarr_dataset_advance(out, 24, 0));
  EXPECT_EQ(steps_of(open_dataset(store, "s")), 1);
}

TEST(Streams, APartlySampledPeriodHasItsTrueBounds) {
  const struct {
    double first;
    double step;
    Reals bounds;
  } cases[] = {{3, 0, {0, 24, 24, 39}},  // in the middle of each step
               {3, 6, {3, 24, 24, 39}},
               {6, 0, {6, 24, 24, 42}}};
  for (const auto& c : cases) {
    const Store store = open_store();
    const Dataset out = declare(store, with_streams(one_stream("day")));
    for (int step = 0; step < 6; ++step) sample_all(out, c.first + 6 * step, 1, c.step);
    ok(zarr_dataset_end_periods(out));
    EXPECT_THAT(result_of(store, "s/time_bnds"), are(c.bounds));
    EXPECT_TRUE(fails(zarr_dataset_advance(out, c.first + 36, 0), ZARR_INVALID_ARGUMENT, {"ended"}));
  }
}

TEST(Streams, TheLeastValidFractionIsOfTheWholePeriod) {
  const Store store = open_store();
  const Dataset out = declare(store, with_streams(all_kinds_of_streams));
  for (int hour = 12; hour < 54; hour += 6) sample_all(out, hour, 1);
  ok(zarr_dataset_end_periods(out));
  EXPECT_THAT(first_cells(store, "day/mean"), are({1, 1, NAN}));
  EXPECT_THAT(first_cells(store, "day/max"), are({1, 1, 1}));
}

TEST(Streams, OneSampleWithoutALengthEndsNoPeriod) {
  const Dataset out = declare(open_store(), with_streams(one_stream("day")));
  sample_all(out, 0, 1);
  EXPECT_TRUE(fails(zarr_dataset_end_periods(out), ZARR_INVALID_ARGUMENT, {"not known yet"}));
}

TEST(Streams, NoResultIsTakenForMissingAndNoMissingValueForASample) {
  const struct {
    std::string field, statistic;
    Reals samples;
    double result;
  } cases[] = {{R"("type": "float32", "missing_value": 0)", R"("method": "sum")", {1, 0, -1}, 0},
               {R"("type": "float32", "missing_value": 0)", R"("method": "mean")", {1, 0, -1}, 0},
               {R"("type": "float32")", R"("method": "max", "type": "int16")", {NAN, NAN, NAN}, NAN},
               {R"("type": "int16", "missing_value": -32768, "attributes": {"scale_factor": 0.5})",
                R"("method": "mean")",
                {1, -32768, 2},
                1.5},
               {R"("type": "uint8", "missing_value": 0, "attributes": {"add_offset": -9})",
                R"("method": "mean")",
                {1, 0, 5},
                2}};
  for (const auto& c : cases) {
    const Store store = open_store();
    Dataset out = declare(
        store,
        R"({"coordinates": {"time": {"type": "float64", "attributes": {"units": "days since 2000-01-01"}}},
      "fields": {"t": {)" +
            c.field + R"(}}, "streams": {"s": {"every": "3 days", "statistics": {"v": {"from": "t", )" +
            c.statistic + "}}}}}");
    for (int day = 0; day < 3; ++day) {
      ok(zarr_dataset_advance(out, day, 0));
      ok(try_sample(out, {c.samples[day]}));
    }
    ok(zarr_dataset_close(out.release()));
    EXPECT_THAT(result_of(store, "s/v"), are({c.result})) << c.field << ' ' << c.statistic;
  }
}

TEST(Streams, EachHasTheTermsOfItsVerticalCoordinate) {
  const Store store = open_store();
  declare(store, R"({"dimensions": {"bnds": 4, "lev": 2}, "coordinates": {
      "time": {"type": "float64", "attributes": {"units": "days since 2000-01-01"}},
      "lev": {"type": "float64", "values": [1, 2], "attributes": {"formula_terms": "a: hyam"}}},
    "variables": {"hyam": {"type": "float64", "dimensions": ["lev"], "values": [3, 4]}},
    "fields": {"t": {"type": "float32", "dimensions": ["lev"]}}, "streams": {)" +
                     one_stream("day") + "}}");
  EXPECT_THAT(names_of(zarr_group_walk, open_group(store, "s")),
              ElementsAre("hyam", "lev", "time", "time_bnds", "v"));
  EXPECT_THAT(names_of(zarr_dataset_variable_dimensions, open_dataset(store, "s"), "time_bnds"),
              ElementsAre("time", "bnds2"));
}

TEST(Streams, UnevenStepsCountByTheirLength) {
  const Store store = open_store();
  Dataset out = declare(store, with_streams(all_kinds_of_streams));
  sample_all(out, 0, 1, 4);
  sample_all(out, 4, 7);
  sample_all(out, 8, NAN, 6);
  sample_all(out, 14, 4, 10);
  ok(zarr_dataset_close(out.release()));
  EXPECT_THAT(first_cells(store, "day/mean"), are({4}));
  EXPECT_THAT(first_cells(store, "day/std"), are({2}));
  EXPECT_THAT(first_cells(store, "day/sum"), are({12}));
  EXPECT_THAT(first_cells(store, "noon/t"), are({1, 4}));
  EXPECT_THAT(result_of(store, "noon/time"), are({0, 14}));
}

TEST(Streams, MonthsCountByTheirLengthInAYear) {
  const Store store = open_store();
  Dataset out = declare(store, with_streams(one_stream("month") + ',' + derived("year", "year", "s/v")));
  for (int day = 0; day < 365; ++day) sample_all(out, 24.0 * day, day < 31 ? 365 : 0);
  ok(zarr_dataset_close(out.release()));
  EXPECT_THAT(first_cells(store, "year/v"), are({31}));
}

TEST(Streams, MissingValuesAreSkippedCellByCell) {
  const Store store = open_store();
  Dataset out = declare(store, with_streams(all_kinds_of_streams));
  const Reals samples[] = {{1, NAN, -999, 1, -999, INFINITY},
                           {2, 2, NAN, NAN, NAN, 1},
                           {3, 4, -999, NAN, NAN, 1},
                           {6, NAN, 5, NAN, -999, 1}};
  for (int step = 0; step < 4; ++step) {
    ok(zarr_dataset_advance(out, 6 * step, 0));
    ok(try_sample(out, samples[step]));
  }
  ok(zarr_dataset_close(out.release()));
  EXPECT_THAT(result_of(store, "day/mean"), are({3, 3, NAN, NAN, NAN, INFINITY}));
  EXPECT_THAT(result_of(store, "day/min"), are({1, 2, 5, 1, NAN, 1}));
  EXPECT_THAT(result_of(store, "day/max"), are({6, 4, 5, 1, NAN, INFINITY}));
  EXPECT_THAT(result_of(store, "day/sum"), are({12, 6, 5, 1, NAN, INFINITY}));
  EXPECT_THAT(result_of(store, "day/std"), are({std::sqrt(3.5), 1, 0, 0, NAN, NAN}));
  EXPECT_THAT(first_cells(store, "noon/t"), are({1, 3}));
}

TEST(Streams, ADeviationIsExactFarFromZero) {
  const Store store = open_store();
  Dataset out = declare(store, with_streams(one_stream("4 steps", "std")));
  for (int step = 0; step < 4; ++step) sample_all(out, step, 1e12 + step % 2);
  ok(zarr_dataset_close(out.release()));
  EXPECT_THAT(first_cells(store), are({0.5}));
}

TEST(Streams, TimesThatAModelAddsUpStillMeetThePeriods) {
  const Store store = open_store();
  Dataset out = declare(store, with_streams(one_stream("day", "sum")));
  double hour = 24 * 365 * 900;
  for (int step = 0; step < 100 * 72; ++step, hour += 1.0 / 3) sample_all(out, hour, 1);
  ok(zarr_dataset_close(out.release()));
  EXPECT_THAT(first_cells(store), are(Reals(100, 72)));
}

TEST(Streams, ARepeatedOrSkippedSampleIsAnErrorThatNamesTheTime) {
  const Store store = open_store();
  Dataset out = declare(store, with_streams(all_kinds_of_streams));
  const auto refuses = [](zarr_status status, const Texts& words) {
    return fails(status, ZARR_INVALID_ARGUMENT, words);
  };
  EXPECT_TRUE(refuses(try_sample(out, weather_at(0)), {"has not begun"}));
  EXPECT_TRUE(refuses(zarr_dataset_advance(out, NAN, 0), {"the time cannot be"}));
  EXPECT_TRUE(refuses(zarr_dataset_advance(out, 0, -1), {"the step cannot be"}));
  EXPECT_TRUE(refuses(zarr_dataset_advance(out, 0, 24), {"noon", "passes over a whole period"}));
  run_hours(out, 0, 12);
  EXPECT_TRUE(refuses(try_sample(out, weather_at(6)), {"\"t\" is sampled twice at 2000-01-01T06:00:00"}));
  EXPECT_TRUE(refuses(zarr_dataset_advance(out, 6, 0), {"2000-01-01T06:00:00 is repeated"}));
  EXPECT_TRUE(refuses(zarr_dataset_advance(out, 18, 0), {"begins at 2000-01-01T12:00:00", "skipped"}));
  EXPECT_TRUE(refuses(zarr_dataset_advance(out, 9, 0), {"not at 2000-01-01T09:00:00", "twice"}));
  ok(zarr_dataset_advance(out, 12, 0));
  EXPECT_TRUE(refuses(zarr_dataset_advance(out, 18, 0), {"\"t\" was not sampled at 2000-01-01T12:00:00"}));
  EXPECT_TRUE(refuses(try_sample(out, Reals(5)), {"t: the buffer's size"}));
  EXPECT_TRUE(fails(try_sample(out, Reals(6), "u"), ZARR_NOT_FOUND, {"no field \"u\""}));
  ok(try_sample(out, {}, "idle"));
  EXPECT_THAT(names_of(zarr_dataset_variable_dimensions, out, "t"), ElementsAre("y", "x"));
  run_hours(out, 12, 48);
  ok(zarr_dataset_close(out.release()));
  EXPECT_EQ(all_results(store), unbroken_results(48));
}

TEST(Streams, HalosAndTypesAreAsInAWrite) {
  const Store store = open_store();
  Dataset out = declare(store, with_streams(one_stream("step")));
  const auto sample = [&](int hour, const Shape& shape, const Shape& strides, int64_t offset,
                          const auto& values) {
    ok(zarr_dataset_advance(out, hour, 0));
    return zarr_dataset_sample_strided(out, "t", rank(shape), shape.data(), strides.data(), offset,
                                       dtype_of<std::decay_t<decltype(values[0])>>, values.data(),
                                       values.size() * sizeof values[0]);
  };
  const std::vector<float> halo{0, 1, 2, 3, 0, 0, 4, 5, -999, 0};
  EXPECT_TRUE(fails(sample(0, {3, 2}, {8, 4}, 0, halo), ZARR_INVALID_ARGUMENT, {"y: 2, x: 3"}));
  EXPECT_TRUE(fails(sample(0, {2, 3}, {20, 4}, 12, halo), ZARR_INVALID_ARGUMENT, {"leaves the buffer"}));
  ok(sample(0, {2, 3}, {20, 4}, 4, halo));
  ok(sample(1, {2, 1, 3}, {4, 0, 8}, 0, Ints{1, 4, 2, 5, 3, -999}));
  ok(sample(2, {6}, {-8}, 40, Reals{-999, 5, 4, 3, 2, 1}));
  ok(zarr_dataset_close(out.release()));
  EXPECT_THAT(result_of(store, "s/v"), are({1, 2, 3, 4, 5, NAN, 1, 2, 3, 4, 5, NAN, 1, 2, 3, 4, 5, NAN}));
}

TEST(Streams, ThreadsSampleDifferentFieldsAtOnce) {
  const Store store = open_store();
  Dataset out = declare(store, with_streams(one_stream("day") + ',' + derived("other", "day", "idle")));
  for (int hour = 0; hour < 24; ++hour) {
    ok(zarr_dataset_advance(out, hour, 0));
    const std::jthread other([&] { EXPECT_EQ(try_sample(out, Reals(3, -hour), "idle"), ZARR_OK); });
    ok(try_sample(out, Reals(6, hour)));
  }
  ok(zarr_dataset_close(out.release()));
  EXPECT_THAT(first_cells(store), are({11.5}));
  EXPECT_THAT(result_of(store, "other/v"), are(Reals(3, -11.5)));
}

}  // namespace
}  // namespace test
