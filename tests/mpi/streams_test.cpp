// Time statistics of fields that are spread over ranks.
#include "support/streams.h"

#include "world.h"

namespace test {
namespace {

struct SharedRun {
  explicit SharedRun(MPI_Comm group) : comm(group) {
    ok(zarr_mpi_store_open(comm, shared_path().c_str(), "a", nullptr, store.out()));
    const Schema schema = me == 0 ? parse_schema(with_streams(all_kinds_of_streams)) : Schema();
    ok(zarr_mpi_dataset_open_or_create(comm, store, "", schema, out.out()));
  }

  // `cells` count through the field in C order.
  zarr_status sample_points(const Shape& cells, int hour) const {
    Shape coordinates;
    Reals values;
    for (const int64_t cell : cells) {
      coordinates.insert(coordinates.end(), {cell / 3, cell % 3});
      values.push_back(weather_at(hour)[cell]);
    }
    Part part;
    ok(zarr_mpi_part_new(2, part.out()));
    ok(zarr_mpi_part_add_points(part, cells.size(), coordinates.data()));
    return zarr_mpi_dataset_sample(comm, out, "t",
                                   cells.empty() ? nullptr : static_cast<zarr_mpi_part*>(part), ZARR_FLOAT64,
                                   values.data(), 8 * values.size());
  }

  void run(const Shape& cells, int first, int end) const {
    for (int hour = first; hour < end; hour += 6) {
      ok(zarr_mpi_dataset_advance(comm, out, hour, 0));
      ok(sample_points(cells, hour));
    }
  }

  zarr_status close() {
    const zarr_status status = zarr_mpi_dataset_close(comm, out.release());
    const std::string message = zarr_last_error();
    ok(zarr_mpi_store_close(comm, store.release()));
    return zarr_set_last_error(status, message.c_str());
  }

  MPI_Comm comm;
  Store store;
  Dataset out;
};

TEST(Streams, ARunResumesOnOtherRanksWithOtherPartsAndEndsAsASerialOne) {
  SharedRun first(world);
  first.run(share_of(Shape{5, 3, 1, 0, 2, 4}), 0, 42);
  ok(zarr_mpi_dataset_checkpoint(world, first.out, 0));
  first.run(share_of(Shape{5, 3, 1, 0, 2, 4}), 42, 60);
  ok(first.close());
  if (me == 0) run_hours(declare(open_store(shared_path()), with_streams(all_kinds_of_streams)), 42, 90);
  meet();

  SharedRun last(world);
  // Each column is a block of its own, which lies in the whole field as in one with halos.
  Part columns;
  ok(zarr_mpi_part_new(2, columns.out()));
  for (int64_t x = me; x < 3; x += ranks) {
    ok(zarr_mpi_part_add_box(columns, Shape{0, x}.data(), Shape{2, 1}.data()));
    ok(zarr_mpi_part_set_memory_strides(columns, 2, Shape{24, 8}.data(), 8 * x));
  }
  for (int hour = 90; hour < 150; hour += 6) {
    ok(zarr_mpi_dataset_advance(world, last.out, hour, 0));
    ok(zarr_mpi_dataset_sample(world, last.out, "t", columns, ZARR_FLOAT64, weather_at(hour).data(),
                               me < 3 ? 48 : 0));
    ok(zarr_mpi_dataset_sample(world, last.out, "idle", nullptr, ZARR_FLOAT64, nullptr, 0));
  }
  ok(last.close());
  EXPECT_EQ(all_results(open_store(shared_path(), "r")), unbroken_results(150));
}

TEST(Streams, RanksWaitForNobodyWithinAPeriod) {
  SharedRun run(world);
  const Shape cells = share_of(Shape{0, 1, 2, 3, 4, 5});
  const auto sample_hours = [&](int first, int end) {
    for (int hour = first; hour < end; ++hour) {
      ok(zarr_mpi_dataset_advance(world, run.out, hour, 0));
      ok(run.sample_points(cells, hour));
    }
  };
  sample_hours(0, 2);
  // The ranks take turns, so a call that waited for the others would never end.
  for (int turn = 0; turn < ranks; ++turn) {
    if (turn == me) sample_hours(2, 7);
    meet();
  }
  ok(zarr_mpi_dataset_end_periods(world, run.out));
  ok(run.close());
  EXPECT_THAT(result_of(open_store(shared_path(), "r"), "day/time_bnds"), are({0, 7}));
}

TEST(Streams, CellsThatNoRankHeldAreMissing) {
  SharedRun first(world);
  first.run(share_of(Shape{0, 2, 3}), 0, 12);
  ok(first.close());
  SharedRun second(world);
  second.run(share_of(Shape{0, 3, 5}), 12, 24);
  ok(second.close());
  std::vector<bool> are_missing;
  for (const double value : result_of(open_store(shared_path(), "r"), "day/max"))
    are_missing.push_back(std::isnan(value));
  EXPECT_THAT(are_missing, ElementsAre(false, true, true, false, true, true));
}

TEST(Streams, ASampleThatOneRankSkipsFailsAllAndStoresNothing) {
  SharedRun run(world);
  const Shape cells = share_of(Shape{0, 1, 2, 3, 4, 5});
  run.run(cells, 0, 6);
  EXPECT_TRUE(fails(zarr_dataset_advance(run.out, 6, 0), ZARR_INVALID_ARGUMENT, {"use the collective call"}));
  ok(zarr_mpi_dataset_advance(world, run.out, 6, 0));
  if (me != last_rank()) ok(run.sample_points(cells, 6));
  if (me == last_rank()) {
    EXPECT_TRUE(fails(run.sample_points({0}, 6), ZARR_INVALID_ARGUMENT, {"other cells"}));
    ok(zarr_mpi_raise(world, ZARR_IO, "the model's own"));
    EXPECT_TRUE(fails(run.sample_points(cells, 6), ZARR_IO, {"the model's own"}));
  }
  EXPECT_TRUE(fails(zarr_mpi_dataset_advance(world, run.out, 12, 0), ZARR_INVALID_ARGUMENT,
                    {"\"t\" was not sampled at 2000-01-01T06:00:00"}));
  EXPECT_EQ(run.close(), ranks > 1 ? ZARR_INVALID_ARGUMENT : ZARR_OK);
  EXPECT_THAT(result_of(open_store(shared_path(), "r"), "noon/time"), are({0}));
}

}  // namespace
}  // namespace test
