// Reading a variable at a model's time.
#include <chrono>
#include <future>

#include "support/datasets.h"
#include "support/map_backend.h"

namespace test {
namespace {

using Forcing = Owned<zarr_forcing, zarr_forcing_close>;

// One cell holds the step's number, and the other ten times that, but is missing in the second step.
Dataset forcing_data(zarr_store* store, const Reals& days, const char* calendar = "noleap",
                     const Reals& bounds = {}) {
  const Schema schema = parse_schema(
      R"({"dimensions": {"x": 2, "nv": 2}, "coordinates": {"x": {"type": "int32", "values": [5, 6]}},
    "variables": {"v": {"type": "int16", "dimensions": ["x", "time"], "attributes": {"scale_factor": 0.5, "_FillValue": -1}}}})");
  ok(zarr_schema_add_dimension(schema, "time", std::ssize(days), 1));
  ok(zarr_schema_add_time(schema, "time", "days since 2001-01-01", calendar));
  ok(zarr_schema_set_values(schema, "time", ZARR_FLOAT64, days.data(), days.size() * sizeof(double)));
  if (!bounds.empty()) {
    ok(zarr_schema_add_variable(schema, "ends", ZARR_FLOAT64, 2, pointers({"time", "nv"}).data()));
    ok(zarr_schema_set_values(schema, "ends", ZARR_FLOAT64, bounds.data(), bounds.size() * sizeof(double)));
    ok(zarr_attrs_set_string(value_of<zarr_attrs*>(zarr_schema_attrs, schema, "time"), "bounds", "ends"));
  }
  Dataset dataset;
  ok(zarr_dataset_create(store, "", schema, dataset.out()));
  Reals values(2 * days.size());
  for (size_t i = 0; i < days.size(); ++i) {
    values[i] = static_cast<double>(i);
    values[days.size() + i] = i == 1 ? NAN : 10.0 * static_cast<double>(i);
  }
  set(dataset, "v", values);
  return dataset;
}

Forcing open_forcing(zarr_dataset* dataset, const char* method, const char* cycle = nullptr,
                     const char* units = nullptr, const char* calendar = nullptr,
                     const zarr_labels* labels = nullptr) {
  Forcing forcing;
  ok(zarr_forcing_open(dataset, "v", labels, method, cycle, units, calendar, forcing.out()));
  return forcing;
}

Reals forcing_at(zarr_forcing* forcing, double time, size_t cells = 2) {
  Reals values(cells);
  ok(zarr_forcing_read(forcing, time, ZARR_FLOAT64, values.data(), cells * sizeof(double)));
  return values;
}

TEST(Forcing, IsTheNearestStepOrBetweenTwo) {
  const Dataset data = forcing_data(open_store(), {0, 4, 8, 16});
  const Forcing linear = open_forcing(data, "linear"), nearest = open_forcing(data, "nearest");
  const struct {
    double day;
    Reals linear, nearest;
  } cases[] = {{0, {0, 0}, {0, 0}},       {1, {0.25, NAN}, {0, 0}},    {8, {2, 20}, {2, 20}},
               {16, {3, 30}, {3, 30}},    {10, {2.25, 22.5}, {2, 20}}, {6, {1.5, NAN}, {2, 20}},
               {3, {0.75, NAN}, {1, NAN}}};
  for (const auto& c : cases) {
    EXPECT_THAT(forcing_at(linear, c.day), are(c.linear)) << c.day;
    EXPECT_THAT(forcing_at(nearest, c.day), are(c.nearest)) << c.day;
  }
  float pair[2];
  EXPECT_TRUE(fails(zarr_forcing_read(linear, 17, ZARR_FLOAT32, pair, sizeof pair), ZARR_OUT_OF_RANGE,
                    {"v: 2001-01-18T00:00:00 lies outside", "to 2001-01-17"}));
  EXPECT_TRUE(fails(zarr_forcing_read(linear, 1, ZARR_FLOAT32, pair, 4), ZARR_INVALID_ARGUMENT));
  float halo[] = {-1, -1, -1, -1};
  const int64_t shape = 2, stride = 8;
  ok(zarr_forcing_read_strided(linear, 12, 1, &shape, &stride, 4, ZARR_FLOAT32, halo, sizeof halo));
  EXPECT_THAT(halo, ElementsAre(-1, 2.5, -1, 25));
}

TEST(Forcing, TheFirstAndLastStepHoldWithinTheirBounds) {
  const Forcing forcing =
      open_forcing(forcing_data(open_store(), {15, 45, 75}, "360_day", {0, 30, 30, 60, 60, 90}), "linear");
  EXPECT_THAT(forcing_at(forcing, 0), are({0, 0}));
  EXPECT_THAT(forcing_at(forcing, 90), are({2, 20}));
  EXPECT_THROW(forcing_at(forcing, -1), std::runtime_error);
}

TEST(Forcing, AMeanStandsForItsBoundsWhereverItIsLabelled) {
  for (const Reals& days : {Reals{31, 59, 90}, Reals{0, 31, 59}, Reals{15.5, 45, 74.5}}) {
    const Dataset data = forcing_data(open_store(), days, "noleap", {0, 31, 31, 59, 59, 90});
    const Forcing nearest = open_forcing(data, "nearest");
    for (const auto& [day, step] : {std::pair{0.0, 0}, {30.9, 0}, {31, 1}, {58.9, 1}, {59, 2}, {90, 2}})
      EXPECT_EQ(forcing_at(nearest, day)[0], step) << days[0] << ' ' << day;
    EXPECT_EQ(forcing_at(open_forcing(data, "linear"), 59.75)[0], 1.5) << days[0];
  }
}

TEST(Forcing, WhatNetcdfLeftUnwrittenOrIsInvalidIsMissing) {
  const Dataset data = declare(open_store(), R"({"dimensions": {"time": 1, "x": 3}, "coordinates": {
      "time": {"type": "float64", "values": [0], "attributes": {"units": "days since 2000-01-01"}}},
    "variables": {"v": {"type": "float32", "dimensions": ["time", "x"], "fill_value": 0, "attributes": {"valid_min": 0}}}})");
  set(data, "v", Reals{0x1.ep122, -1, 2});
  EXPECT_THAT(forcing_at(open_forcing(data, "linear"), 0, 3), are({NAN, NAN, 2}));
}

TEST(Forcing, AClimatologyRepeats) {
  const Dataset data = forcing_data(open_store(), {10, 100, 355});
  const Forcing yearly = open_forcing(data, "linear", "year", "hours since 1850-01-01");
  EXPECT_THAT(forcing_at(yearly, 0), are({1, 10}));
  EXPECT_THAT(forcing_at(yearly, 24 * (365 * 300 + 360)), are({1.5, 15}));
  EXPECT_THAT(forcing_at(yearly, 24 * (365 * 7 + 55)), are({0.5, NAN}));
  EXPECT_THAT(forcing_at(open_forcing(data, "nearest", "400 days"), -390), are({0, 0}));
  Forcing refused;
  EXPECT_TRUE(fails(zarr_forcing_open(data, "v", nullptr, "linear", "month", nullptr, nullptr, refused.out()),
                    ZARR_INVALID_ARGUMENT, {"more than a cycle of \"month\""}));
  EXPECT_TRUE(fails(zarr_forcing_open(data, "v", nullptr, "cubic", nullptr, nullptr, nullptr, refused.out()),
                    ZARR_INVALID_ARGUMENT, {"unknown method"}));
  EXPECT_TRUE(fails(zarr_forcing_open(data, "x", nullptr, "linear", nullptr, nullptr, nullptr, refused.out()),
                    ZARR_INVALID_ARGUMENT, {"x: none of its dimensions"}));
}

TEST(Forcing, ATimeKeepsItsDateInAnotherCalendar) {
  Reals days(365);
  std::iota(days.begin(), days.end(), 0);
  const Dataset data = forcing_data(open_store(), days);
  const auto day_for = [&](const char* calendar, double day) {
    return forcing_at(open_forcing(data, "linear", "year", "days since 2004-01-01", calendar), day)[0];
  };
  EXPECT_EQ(day_for("standard", 59.25), 58.25);  // 29 February
  EXPECT_EQ(day_for("standard", 60), 59);
  EXPECT_EQ(day_for("360_day", 59.5), 58.5);  // 30 February
  EXPECT_EQ(day_for("360_day", 359), 364);
}

TEST(Forcing, LabelsSelectAPartAndItsSteps) {
  const Forcing forcing = open_forcing(forcing_data(open_store(), {0, 4, 8, 12}), "linear", "8 days", nullptr,
                                       nullptr, Labels().at("x", {6}).from("time", 8, 12));
  Shape shape(ZARR_MAX_RANK);
  int32_t axes = 0;
  ok(zarr_forcing_shape(forcing, &axes, shape.data()));
  EXPECT_THAT(Shape(shape.begin(), shape.begin() + axes), ElementsAre(1));
  EXPECT_THAT(forcing_at(forcing, 7, 1), are({22.5}));
}

TEST(Forcing, TheNextStepIsFetchedAheadAndItsFailureWaitsUntilItIsRead) {
  MapBackend backend({.concurrency = 4});
  const Dataset data = forcing_data(backend.open_store(), {0, 4, 8, 12});
  std::promise<void> asked;
  std::once_flag once;
  backend.hook = [&](auto&, const std::string& key) {
    if (key != "v/c/0/2") return ZARR_OK;
    std::call_once(once, [&] { asked.set_value(); });
    return ZARR_IO;
  };
  const Forcing forcing = open_forcing(data, "linear");
  EXPECT_EQ(forcing_at(forcing, 1)[0], 0.25);
  ASSERT_EQ(asked.get_future().wait_for(std::chrono::minutes(1)), std::future_status::ready);
  EXPECT_EQ(forcing_at(forcing, 3)[0], 0.75);
  float pair[2];
  EXPECT_TRUE(fails(zarr_forcing_read(forcing, 5, ZARR_FLOAT32, pair, sizeof pair), ZARR_IO,
                    {"v/c/0/2", "the cable is loose"}));
}

}  // namespace
}  // namespace test
