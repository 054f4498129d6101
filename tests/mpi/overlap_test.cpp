// Where ranks overlap in a write, the lowest one's values are kept.
#include "support/random.h"
#include "world.h"

namespace test {
namespace {

TEST(Overlap, TheLowestRankWinsInBoxesAndLists) {
  Store store = open_together();
  for (uint32_t seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Random random(seed);
    // The long ones take several messages.
    const int64_t length = seed % 8 == 7 ? 600000 : 40;
    Array array = create_together(store, {.shape = {length}, .chunks = {length / (1 + seed % 5)}},
                                  std::to_string(seed).c_str());
    Ints expected(length);
    Part part;
    Ints own;
    ok(zarr_mpi_part_new(1, part.out()));
    for (int holder = last_rank(); holder >= 0; --holder) {
      for (int block = 0; block < 3; ++block) {
        const int64_t start = random.between(0, length - 1);
        const int64_t count = random.between(0, length - start);
        const bool is_list = length == 40 && random.between(0, 1) == 1;
        Shape places(count);
        for (int64_t i = 0; i < count; ++i) {
          places[i] = is_list ? random.between(0, length - 1) : start + i;
          expected[places[i]] = static_cast<int32_t>(1 + holder + 10 * block + 100 * i);
          if (holder == me) own.push_back(expected[places[i]]);
        }
        if (holder != me) continue;
        ok(is_list ? zarr_mpi_part_add_points(part, count, places.data())
                   : zarr_mpi_part_add_box(part, &start, &count));
      }
    }
    ok(zarr_mpi_array_write_part(world, array, part, ZARR_INT32, own.data(), 4 * own.size()));
    Ints values;
    ok(read_together(array, values, {{0}, {length}}));
    EXPECT_TRUE(values == expected);
  }
}

TEST(Overlap, AMeanThatOnlyTheRootHasIsStored) {
  const char* const schema = R"({"dimensions": {"time": {"grows": true}}, "variables": {
      "mean": {"type": "float64", "dimensions": ["time"]}, "total": {"type": "float64", "dimensions": []}}})";
  Store store = open_together();
  Dataset dataset;
  ok(zarr_mpi_dataset_create(world, store, "", parse_schema(schema, 0), dataset.out()));
  const Part scalar = part_of({{}, {}});
  for (int step = 0; step < 3; ++step) {
    const double mean = me == 0 ? 287.5 + step : 0;
    ok(zarr_mpi_dataset_begin_steps(world, dataset, 1, ZARR_FLOAT64, nullptr));
    for (const char* name : {"mean", "total"})
      ok(zarr_mpi_dataset_write(world, dataset, name, scalar, ZARR_FLOAT64, &mean, 8));
    ok(zarr_mpi_dataset_commit(world, dataset));
  }
  const Store reader = open_store(shared_path(), "r");
  EXPECT_THAT(read<double>(open_array(reader, "mean")), testing::ElementsAre(287.5, 288.5, 289.5));
  EXPECT_THAT(read<double>(open_array(reader, "total")), testing::ElementsAre(289.5));
  meet();
}

}  // namespace
}  // namespace test
