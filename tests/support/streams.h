// A small model with streams, for tests.
#pragma once

#include "support/datasets.h"

namespace test {

// `streams` are the members of that JSON object. The field "t" has 2 x 3 cells, and time is in hours.
inline std::string with_streams(const std::string& streams, const std::string& calendar = "noleap") {
  return R"({"dimensions": {"y": 2, "x": 3},
    "coordinates": {"time": {"type": "float64", "attributes": {"units": "hours since 2000-01-01", "calendar": ")" +
         calendar + R"("}}, "x": {"type": "float64", "values": [10, 20, 30]}},
    "fields": {"t": {"type": "float64", "dimensions": ["y", "x"], "missing_value": -999},
               "idle": {"type": "float32", "dimensions": ["x"]}},
    "streams": {)" +
         streams + "}}";
}

inline const std::string all_kinds_of_streams = R"(
  "day": {"every": "day", "statistics": {
    "mean": {"from": "t", "method": "mean", "least_valid": 0.5}, "max": {"from": "t", "method": "maximum"},
    "min": {"from": "t", "method": "minimum"}, "sum": {"from": "t", "method": "sum"},
    "std": {"from": "t", "method": "standard_deviation"}}},
  "pentad": {"every": "5 days", "statistics": {"max": {"from": "day/max", "method": "mean"}}},
  "steps": {"every": "7 steps", "statistics": {"mean": {"from": "t", "method": "mean"}}},
  "noon": {"every": "12 hours", "statistics": {"t": {"from": "t", "method": "point"}}})";
inline const Texts all_kinds_of_results{"day/mean",   "day/max",         "day/min",    "day/sum",
                                        "day/std",    "day/time_bnds",   "pentad/max", "pentad/time",
                                        "steps/mean", "steps/time_bnds", "noon/t",     "noon/time"};

// Its sums round, and some of its cells are missing.
inline Reals weather_at(double hour) {
  Reals values(6);
  for (int cell = 0; cell < 6; ++cell) values[cell] = 280 + 7 * std::sin(0.37 * hour + cell);
  if (std::sin(hour) > 0) values[1] = NAN;
  if (std::cos(hour) > 0.5) values[4] = -999;
  return values;
}

inline zarr_status try_sample(zarr_dataset* dataset, const Reals& values, const char* name = "t") {
  return zarr_dataset_sample(dataset, name, ZARR_FLOAT64, values.data(), values.size() * sizeof(double));
}

// Steps of 6 hours, from `first` up to `end`.
inline void run_hours(zarr_dataset* dataset, int first, int end) {
  for (int hour = first; hour < end; hour += 6) {
    ok(zarr_dataset_advance(dataset, hour, 0));
    ok(try_sample(dataset, weather_at(hour)));
  }
}

inline Reals result_of(zarr_store* store, const std::string& path) {
  const size_t slash = path.rfind('/');
  return get(open_dataset(store, path.substr(0, slash).c_str()), path.substr(slash + 1).c_str());
}

// Their bits, so that no rounding hides.
inline std::map<std::string, std::string> all_results(zarr_store* store) {
  std::map<std::string, std::string> results;
  for (const std::string& path : all_kinds_of_results) {
    const Reals values = result_of(store, path);
    results[path].assign(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double));
  }
  return results;
}

inline std::map<std::string, std::string> unbroken_results(int hours) {
  const Store store = open_store();
  run_hours(declare(store, with_streams(all_kinds_of_streams)), 0, hours);
  return all_results(store);
}

}  // namespace test
