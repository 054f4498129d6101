// One rank's failure is every rank's, and the ranks can go on afterwards.
#include "world.h"

namespace test {
namespace {

const Spec forty{.shape = {40}, .chunks = {6}, .type = "int16"};

TEST(Errors, OneRanksBadArgumentWritesNothing) {
  const Array array = create_together(open_together(), forty);
  const struct {
    Ints values;
    Box box;
    zarr_status status;
    const char* words;
  } cases[] = {
      {{1, 2}, {{39}, {2}}, ZARR_INVALID_ARGUMENT, "v: start 39 + count 2 is out of the bounds of axis 0"},
      {{1}, {{INT64_MAX}, {1}}, ZARR_INVALID_ARGUMENT, "out of the bounds"},
      {{}, {{0}, {-1}}, ZARR_INVALID_ARGUMENT, "count -1 is negative"},
      {{1}, {{0, 0}, {1, 1}}, ZARR_INVALID_ARGUMENT, "the rank is 1, but 2"},
      {{1, 2, 3}, {{0}, {2}}, ZARR_INVALID_ARGUMENT, "size is 12 bytes"},
      {{1, 70000}, {{38}, {2}}, ZARR_OUT_OF_RANGE, "70000"},
  };
  for (const auto& c : cases) {
    const zarr_status status = me == last_rank() ? write_together(array, c.values, c.box)
                                                 : write_together(array, Ints(6, 1), {{6 * me}, {6}});
    EXPECT_TRUE(
        fails(status, c.status, {c.words, ranks > 1 ? "(on rank " + std::to_string(last_rank()) : ""}));
  }
  EXPECT_TRUE(fails(write_together(me == 0 ? nullptr : static_cast<zarr_array*>(array), {1}, {{0}, {1}}),
                    ZARR_INVALID_ARGUMENT, {"array is NULL"}));
  const Part part = part_of({{0}, {3}});
  ok(zarr_mpi_part_set_memory_strides(part, 1, Shape{me == 0 ? 8 : 4}.data(), 0));
  EXPECT_TRUE(fails(zarr_mpi_array_write_part(world, array, part, ZARR_INT32, Ints(3).data(), 12),
                    ZARR_INVALID_ARGUMENT, {"leaves the buffer"}));
  EXPECT_THAT(names_of(zarr_array_stored_chunks, array), testing::IsEmpty());
  meet();
  ok(write_together(array, share_of(counting(40)), rows_of(40)));
  EXPECT_EQ(read(array), counting(40));
}

TEST(Errors, AbsurdCountsAreRefused) {
  const Store store = open_together();
  const Array array = create_together(store, forty);
  const Part part = part_of({{0}, {1}});
  ok(zarr_mpi_part_set_memory_strides(part, 1, Shape{4}.data(), 0));
  Shape numbers{0};
  const char* texts[] = {"a"};
  for (const size_t count : {SIZE_MAX, size_t{1} << 61}) {
    for (const zarr_status status :
         {zarr_mpi_part_add_points(part, count, numbers.data()),
          zarr_mpi_part_set_indices(part, 0, count, numbers.data()),
          zarr_mpi_set_exchange_bytes(world, count),
          zarr_mpi_array_write_part(world, array, part, ZARR_INT32, numbers.data(), count),
          zarr_mpi_array_read_part(world, array, part, ZARR_INT32, numbers.data(), count),
          zarr_mpi_dataset_begin_steps(world, nullptr, count, ZARR_INT64, numbers.data()),
          zarr_mpi_dataset_begin_steps_strings(world, nullptr, count, texts)})
      EXPECT_EQ(status, ZARR_INVALID_ARGUMENT);
  }
}

TEST(Errors, RanksThatDisagreeAreTold) {
  if (ranks == 1) return;
  const Store store = open_together();
  Array array = create_together(store, forty);
  const Array other = create_together(store, forty, "w");
  const bool is_odd = me == last_rank();
  const auto refused = [](zarr_status status, const char* words) {
    return fails(status, ZARR_INVALID_ARGUMENT, {words});
  };
  Ints values{1};
  EXPECT_TRUE(
      refused(write_together(is_odd ? other : array, values, {{me}, {1}}), "different stores or arrays"));
  EXPECT_TRUE(
      refused(is_odd ? read_together(array, values, {{0}, {1}}) : write_together(array, values, {{0}, {1}}),
              "different calls"));
  EXPECT_TRUE(refused(is_odd ? zarr_mpi_array_flush(world, array) : write_together(array, values, {{0}, {1}}),
                      "different calls"));
  EXPECT_TRUE(refused(zarr_mpi_set_writers(world, me), "different numbers"));
  EXPECT_TRUE(refused(zarr_mpi_array_resize(world, array, 1, Shape{50 + me}.data()), "different arguments"));
  if (is_odd) ok(zarr_array_assume_length(array, 0, 41));
  EXPECT_TRUE(refused(write_together(array, values, {{0}, {1}}), "different shapes"));
  EXPECT_TRUE(refused(zarr_mpi_array_open(world, store, is_odd ? "v" : "w", array.out()), "different paths"));
}

TEST(Errors, AStoreThatRanksCannotShareIsRefused) {
  const zarr_status expected = ranks == 1 ? ZARR_OK : ZARR_UNSUPPORTED;
  for (const std::string& url : {std::string("memory://"), shared_path(std::to_string(me) + ".zip")})
    EXPECT_EQ(write_together(create(open_store(url), {}), {1}, {{0}, {1}}), expected);
  Store store;
  EXPECT_EQ(zarr_mpi_store_open(world, shared_path(".zip").c_str(), "w", nullptr, store.out()), expected);
}

TEST(Errors, TheRootsFailureToOpenIsEveryRanks) {
  Store store;
  EXPECT_TRUE(
      fails(zarr_mpi_store_open(world, shared_path().c_str(), "r", nullptr, store.out()), ZARR_NOT_FOUND));
  store = open_together();
  Array array = create_together(store, forty, "wind");
  EXPECT_TRUE(fails(zarr_mpi_array_open(world, store, "wund", array.out()), ZARR_NOT_FOUND, {"wind"}));
  EXPECT_EQ(static_cast<zarr_array*>(array), nullptr);
  EXPECT_TRUE(fails(zarr_mpi_array_flush(MPI_COMM_NULL, array), ZARR_INVALID_ARGUMENT, {"MPI_COMM_NULL"}));
  ok(zarr_mpi_raise(world, me == last_rank() ? ZARR_IO : ZARR_OK, "the model blew up"));
  EXPECT_TRUE(fails(zarr_mpi_array_open(world, store, "wind", array.out()), ZARR_IO, {"blew up"}));
}

TEST(Errors, RaisingWaitsForNoOtherRank) {
  if (me == last_rank()) ok(zarr_mpi_raise(world, ZARR_IO, nullptr));
  MPI_Barrier(world);
  EXPECT_TRUE(fails(zarr_mpi_set_writers(world, 1), ZARR_IO, {"the caller failed"}));
}

TEST(Errors, ADamagedChunkFailsTheReadOnEveryRank) {
  ok(zarr_mpi_set_exchange_bytes(world, 16));
  const Store store = open_together();
  const Array array = create_together(store, forty);
  ok(write_together(array, share_of(counting(40)), rows_of(40)));
  if (me == 0) put(store, "v/c/5", "damaged");
  Ints values;
  EXPECT_TRUE(fails(read_together(array, values, {{0}, {40}}), ZARR_CORRUPT, {"v/c/5"}));
}

}  // namespace
}  // namespace test
