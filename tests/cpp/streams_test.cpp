// Time statistics and forcing through the C++ binding.
#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <fstream>

#include "failure.h"

namespace {

using testing::ElementsAre;

class CppStreams : public testing::Test {
 protected:
  static zarr::Schema with_grid(zarr::Schema schema = {}) {
    schema.add_dimension("time", zarr::growing);
    schema.add_dimension("x", 2);
    schema.add_time("time", "hours since 2000-01-01");
    return schema;
  }

  zarr::Store store = zarr::Store::open("memory://", "w");
};

TEST_F(CppStreams, SamplesMayHaveAnyTypeAndStrides) {
  auto schema = with_grid();
  schema.add_field("tas", zarr::DType::float32, {"x"}).attr("units", "K");
  schema.add_stream("day", "day");
  schema.add_statistic("day/tas", "tas", "mean").least_valid(0.9);
  auto run = zarr::Dataset::create(store, "", schema);
  run.advance(0, 8);
  run.sample("tas", {1, 2});
  run.advance(8);
  const std::vector<float> halo = {99, 5, 99, 4, 99};
  EXPECT_FAILS(run.sample("tas", halo), "ZARR_INVALID_ARGUMENT: .*tas");
  EXPECT_FAILS(run.sample("tas", {"a", "b"}), "ZARR_INVALID_ARGUMENT");
  run.sample("tas", zarr::Values(halo).strided({2}, {-2}, 3));
  run.advance(16);
  run.sample("tas", {7.0, std::nan("")});
  run.close();
  EXPECT_THAT(zarr::Dataset::open(store, "day").read<double>("tas"), ElementsAre(4, testing::IsNan()));
}

TEST_F(CppStreams, ARunFromAFileResumesAtACheckpointAndEnds) {
  const std::string file = testing::TempDir() + "streams_" + std::to_string(getpid()) + ".json";
  std::ofstream(file)
      << R"({"streams": {"day": {"every": "day", "statistics": {"pr": {"from": "pr", "method": "sum"}}}}})";
  auto schema = with_grid(zarr::Schema::from_file(file));
  ASSERT_EQ(std::remove(file.c_str()), 0);
  EXPECT_FAILS(zarr::Schema::from_file(file), "ZARR_NOT_FOUND");
  schema.add_field("pr", zarr::DType::float32, {"x"});

  auto run = zarr::Dataset::create(store, "", schema);
  for (const int hour : {0, 6, 12}) {
    run.advance(hour, 6);
    run.sample("pr", {1, 2});
    run.checkpoint(2);
  }
  EXPECT_THAT(run.checkpoints(), ElementsAre("2000-01-01T12:00:00", "2000-01-01T18:00:00"));
  run.close();
  run = zarr::Dataset::open_or_create(store, "", schema);
  run.advance(12);
  run.sample("pr", {10, 20});
  run.end_periods();
  EXPECT_THAT(zarr::Dataset::open(store, "day").read<int>("pr"), ElementsAre(12, 24));
}

TEST_F(CppStreams, ForcingTakesItsSettingsLabelsAndStrides) {
  auto schema = with_grid();
  schema.add_variable("sst", zarr::DType::float32, {"time", "x"});
  auto input = zarr::Dataset::create(store, "", schema);
  input.begin_steps({0, 12});
  input.write("sst", {1, 2, 13, 14});
  input.commit();

  auto sst = zarr::Forcing::open(input, "sst");
  EXPECT_THAT(sst.shape(), ElementsAre(2));
  EXPECT_THAT(sst.read<float>(3), ElementsAre(4, 5));
  std::vector<double> halo(4);
  sst.read_into(6, zarr::Buffer(halo).strided({2}, {2}, 1));
  EXPECT_THAT(halo, ElementsAre(0, 7, 0, 8));
  EXPECT_FAILS(sst.read<float>(13), "ZARR_OUT_OF_RANGE");

  sst = zarr::Forcing::open(input, "sst", {"nearest", "day", "days since 2021-01-01", "noleap"},
                            zarr::Labels().positions("x", 1, 1));
  input.close();
  EXPECT_THAT(sst.read<double>(3.4), ElementsAre(14));
  sst.close();
  EXPECT_FAILS(sst.shape(), "not open");
}

}  // namespace
