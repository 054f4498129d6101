// Datasets that ranks step through together.
#include "world.h"

namespace test {
namespace {

const char* const ocean = R"({
  "dimensions": {"time": {"grows": true}, "x": {"length": 20, "chunk": 6}},
  "coordinates": {"time": {"type": "float64", "attributes": {"units": "days since 2001-01-01"}},
                  "depth": {"type": "float64", "dimensions": ["x"]}},
  "variables": {
    "t": {"type": "int16", "dimensions": ["time", "x"],
          "attributes": {"scale_factor": 0.5, "add_offset": 100.0, "_FillValue": -999}},
    "slow": {"type": "float64", "dimensions": ["x", "time"], "chunks": [7, 3]}},
  "groups": {"ice": {"variables": {"area": {"type": "float32", "dimensions": ["time", "x"]}}}}})";

Dataset declare_together(zarr_store* store, int format = 0) {
  Dataset dataset;
  const Schema schema = me == 0 ? parse_schema(ocean, format) : Schema();
  ok(zarr_mpi_dataset_open_or_create(world, store, "", schema, dataset.out()));
  return dataset;
}

Reals field_at(int step) {
  Reals values(20);
  for (int x = 0; x < 20; ++x) values[x] = x == 3 + step ? NAN : 100 + x + 0.5 * step;
  return values;
}

zarr_status write_share(zarr_dataset* dataset, const char* name, const Reals& all) {
  const Reals values = share_of(all);
  return zarr_mpi_dataset_write(world, dataset, name, part_of(rows_of(20)), ZARR_FLOAT64, values.data(),
                                8 * values.size());
}

TEST(Steps, TheStoreIsThatOfASerialRun) {
  for (const int format : {2, 3}) {
    // Several threads would put the steps of one commit into their shard in any order.
    Store store = open_together({{"write_buffer_bytes", "1M"}, {"threads", "1"}});
    Dataset dataset = declare_together(store, format);
    Dataset serial = me == 0
                         ? declare(open_store(shared_path("serial"), "w", {{"threads", "1"}}), ocean, format)
                         : Dataset();
    for (zarr_dataset* each : {static_cast<zarr_dataset*>(dataset), static_cast<zarr_dataset*>(serial)}) {
      if (each == nullptr) continue;
      ok(zarr_attrs_set_string(zarr_dataset_attrs(each), "title", me == 0 ? "the root's" : "not stored"));
      ok(zarr_attrs_set_string(zarr_array_attrs(array_of(each, "t")), "units", me == 0 ? "K" : "not stored"));
    }
    for (int step = 0; step < 4; ++step) {
      ok(zarr_mpi_dataset_begin_step(world, dataset, step));
      if (me == 0) ok(zarr_dataset_begin_step(serial, step));
      for (const char* name : {"t", "slow", "ice/area"}) {
        ok(write_share(dataset, name, field_at(step)));
        if (me == 0) ok(zarr_dataset_write(serial, name, nullptr, ZARR_FLOAT64, field_at(step).data(), 160));
      }
      if (step == 0) {
        EXPECT_THAT(names_of(zarr_array_stored_chunks, open_array(open_store(shared_path(), "r"), "slow")),
                    testing::IsEmpty());
        continue;
      }
      ok(zarr_mpi_dataset_commit(world, dataset));
      if (me == 0) ok(zarr_dataset_commit(serial));
      EXPECT_EQ(value_of<int64_t>(zarr_dataset_steps, dataset), step + 1);
    }
    ok(zarr_dataset_close(serial.release()));
    ok(zarr_mpi_dataset_close(world, dataset.release()));
    ok(zarr_mpi_store_close(world, store.release()));
    auto together = read_tree(shared_path()), alone = read_tree(shared_path("serial"));
    // The log holds the time of day.
    EXPECT_EQ(together.erase("time/.zarr-steps") + alone.erase("time/.zarr-steps"), 2);
    EXPECT_EQ(together, alone);
  }
}

TEST(Steps, SeveralStepsAreWrittenAndReadAtOnce) {
  const Store store = open_together();
  Dataset dataset = declare_together(store);
  ok(zarr_mpi_dataset_begin_steps_strings(world, dataset, 2, pointers({"2001-01-02", "2001-01-03"}).data()));
  Reals both = share_of(field_at(0));
  for (const double value : share_of(field_at(1))) both.push_back(value);
  Shape points(rows_of(20).count[0]);
  std::iota(points.begin(), points.end(), rows_of(20).start[0]);
  const Part listed = part_of({{0}, {0}});
  ok(zarr_mpi_part_add_points(listed, points.size(), points.data()));
  ok(zarr_mpi_dataset_write(world, dataset, "slow", listed, ZARR_FLOAT64, both.data(), 8 * both.size()));
  ok(zarr_mpi_dataset_write(world, dataset, "t", part_of(rows_of(20)), ZARR_FLOAT64, both.data(),
                            8 * both.size()));
  ok(zarr_mpi_dataset_commit(world, dataset));

  ok(zarr_mpi_dataset_open(world, store, "", dataset.out()));
  EXPECT_THAT(names_of(zarr_dataset_variables, dataset), ElementsAre("slow", "t"));
  for (const char* name : {"slow", "t"}) {
    Reals found(both.size());
    ok(zarr_mpi_dataset_read(world, dataset, name, part_of(rows_of(20)), ZARR_FLOAT64, found.data(),
                             8 * found.size()));
    EXPECT_THAT(found, testing::Pointwise(testing::NanSensitiveDoubleEq(), both));
  }
  Reals stored(3);
  const Part last = part_of({{1, 3}, {1, 3}});
  ok(zarr_mpi_part_set_raw(last, 1));
  ok(zarr_mpi_dataset_read(world, dataset, "t", last, ZARR_FLOAT64, stored.data(), 24));
  EXPECT_THAT(stored, ElementsAre(7, -999, 11));
}

TEST(Steps, AStepWhoseWriteFailedIsNotCommitted) {
  const Dataset dataset = declare_together(open_together());
  EXPECT_TRUE(fails(write_share(dataset, "t", field_at(0)), ZARR_INVALID_ARGUMENT, {"no step is open"}));
  ok(zarr_mpi_dataset_begin_step(world, dataset, 0));
  if (me == 0) fs::create_directories(shared_path("/t/c.0.3/in-the-way"));
  const zarr_status status = write_share(dataset, "t", field_at(0));
  EXPECT_NE(status, ZARR_OK);
  EXPECT_THAT(zarr_last_error(), HasSubstr("t/c.0.3"));
  EXPECT_TRUE(fails(zarr_mpi_dataset_commit(world, dataset), status, {"not committed", "t/c.0.3"}));
  EXPECT_EQ(value_of<int64_t>(zarr_dataset_steps, open_dataset(open_store(shared_path(), "r"))), 0);

  if (me == 0) fs::remove_all(shared_path("/t/c.0.3"));
  ok(write_share(dataset, "t", field_at(0)));
  if (ranks > 1) {
    EXPECT_NE(write_share(dataset, me == 0 ? "misnamed" : "t", field_at(0)), ZARR_OK);
    EXPECT_TRUE(fails(zarr_mpi_dataset_commit(world, dataset), ZARR_NOT_FOUND, {"not committed"}));
    ok(write_share(dataset, "t", field_at(0)));
  }
  ok(zarr_mpi_dataset_commit(world, dataset));
  ok(zarr_mpi_dataset_begin_step(world, dataset, 1));
  EXPECT_TRUE(fails(write_share(dataset, "t", Reals(20, 1e9)), ZARR_OUT_OF_RANGE, {"scale_factor"}));
  EXPECT_TRUE(fails(zarr_mpi_dataset_begin_step(world, dataset, 2), ZARR_OUT_OF_RANGE, {"a write failed"}));
  ok(zarr_mpi_dataset_truncate(world, dataset, 1));
  ok(zarr_mpi_dataset_begin_step(world, dataset, 1));
  ok(zarr_mpi_dataset_commit(world, dataset));
  EXPECT_EQ(value_of<int64_t>(zarr_dataset_steps, dataset), 2);
}

TEST(Steps, TheSerialRulesHold) {
  Dataset dataset = declare_together(open_together());
  ok(write_share(dataset, "depth", Reals(20, 5)));
  ok(zarr_mpi_dataset_begin_step(world, dataset, 4));
  ok(zarr_mpi_dataset_commit(world, dataset));
  ok(write_share(dataset, "depth", Reals(20, 5)));
  EXPECT_TRUE(fails(write_share(dataset, "depth", Reals(20, 6)), ZARR_INVALID_ARGUMENT, {"values differ"}));
  EXPECT_TRUE(fails(write_share(dataset, "slew", Reals(20)), ZARR_NOT_FOUND, {"slow"}));
  EXPECT_TRUE(fails(zarr_mpi_dataset_begin_step(world, dataset, 3), ZARR_INVALID_ARGUMENT));
  if (ranks > 1) {
    EXPECT_TRUE(fails(zarr_mpi_dataset_begin_step(world, dataset, 5 + me), ZARR_INVALID_ARGUMENT,
                      {"different steps"}));
    const Store store = open_together({}, "r+");
    Dataset other;
    ok(zarr_mpi_dataset_open(world, store, "ice", other.out()));
    EXPECT_TRUE(fails(zarr_mpi_dataset_commit(world, me == 0 ? dataset : other), ZARR_INVALID_ARGUMENT,
                      {"different datasets"}));
  }
  if (me > 0) {
    EXPECT_TRUE(fails(zarr_dataset_commit(dataset), ZARR_INVALID_ARGUMENT, {"collective"}));
  }
  ok(zarr_mpi_dataset_add(
      world, dataset,
      parse_schema(R"({"variables": {"u": {"type": "float32", "dimensions": ["time", "x"]}}})"), 0));
  ok(zarr_mpi_dataset_begin_step(world, dataset, 5));
  ok(write_share(dataset, "u", field_at(0)));
  EXPECT_TRUE(
      fails(zarr_mpi_dataset_close(world, dataset.release()), ZARR_INVALID_ARGUMENT, {"not committed"}));
}

TEST(Steps, HandlesThatWereOpenedAloneCanStep) {
  declare_together(open_together());
  meet();
  const Dataset dataset = open_dataset(open_store(shared_path(), "r+"));
  ok(zarr_mpi_dataset_begin_step(world, dataset, 0));
  ok(write_share(dataset, "t", Reals(20, 101)));
  ok(zarr_mpi_dataset_commit(world, dataset));
  EXPECT_EQ(read(open_array(open_store(shared_path(), "r"), "t")), Ints(20, 2));
}

}  // namespace
}  // namespace test
