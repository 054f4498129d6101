// Collective writes and reads of arrays, against the serial API and a model in memory.
#include <algorithm>

#include "support/random.h"
#include "world.h"

namespace test {
namespace {

// One rank's elements, as a part and as each element's place in the array and in the buffer.
struct Holding {
  Part part;
  std::vector<std::pair<size_t, size_t>> places = {};
  size_t buffer_count = 0;
};

void add_random_block(Random& random, const Shape& shape, bool has_halos, Holding& holding) {
  const int32_t axes = rank(shape);
  const bool is_points = axes > 0 && random.one_in(4);
  std::vector<Shape> lists(axes);
  Shape counts;
  if (is_points) {
    Shape coordinates;
    counts = {random.between(0, 40)};
    for (int64_t i = 0; i < counts[0] * axes; ++i)
      lists[i % axes].push_back(coordinates.emplace_back(random.between(0, shape[i % axes] - 1)));
    ok(zarr_mpi_part_add_points(holding.part, counts[0], coordinates.data()));
  } else {
    Shape start;
    for (const int64_t length : shape) {
      start.push_back(random.one_in(2) ? 0 : random.between(0, length - 1));
      counts.push_back(random.one_in(2) ? length - start.back() : random.between(0, length - start.back()));
    }
    ok(zarr_mpi_part_add_box(holding.part, start.data(), counts.data()));
    for (int32_t axis = 0; axis < axes; ++axis) {
      const bool is_listed = random.one_in(4);
      for (int64_t i = 0; i < counts[axis]; ++i)
        lists[axis].push_back(is_listed ? random.between(0, shape[axis] - 1) : start[axis] + i);
      if (is_listed)
        ok(zarr_mpi_part_set_indices(holding.part, axis, lists[axis].size(), lists[axis].data()));
    }
  }

  Shape strides(counts.size());
  auto first = static_cast<int64_t>(holding.buffer_count);
  int64_t size = 1;
  const bool is_transposed = has_halos && random.one_in(3);
  for (size_t i = 0; i < counts.size(); ++i) {
    const size_t axis = is_transposed ? i : counts.size() - 1 - i;
    const bool is_reversed = has_halos && random.one_in(4);
    strides[axis] = is_reversed ? -size : size;
    if (has_halos) first += is_reversed ? size * counts[axis] : size;
    size *= counts[axis] + (has_halos ? 2 : 0);
  }
  holding.buffer_count += size;
  for (size_t number = 0; number < count(counts); ++number) {
    Shape index(counts.size());
    int64_t in_buffer = first;
    for (size_t axis = counts.size(), rest = number; axis-- > 0; rest /= counts[axis])
      in_buffer += (index[axis] = static_cast<int64_t>(rest) % counts[axis]) * strides[axis];
    size_t in_array = 0;
    for (int32_t axis = 0; axis < axes; ++axis)
      in_array = in_array * shape[axis] + lists[axis][index[is_points ? 0 : axis]];
    holding.places.emplace_back(in_array, in_buffer);
  }
  for (int64_t& stride : strides) stride *= sizeof(int32_t);
  if (has_halos) ok(zarr_mpi_part_set_memory_strides(holding.part, rank(strides), strides.data(), 4 * first));
}

// Every rank makes them all.
std::vector<Holding> random_holdings(Random& random, const Shape& shape) {
  std::vector<Holding> holdings(ranks);
  for (Holding& holding : holdings) {
    ok(zarr_mpi_part_new(rank(shape), holding.part.out()));
    const bool has_halos = random.one_in(2);
    for (int64_t blocks = random.between(0, 3); blocks > 0; --blocks)
      add_random_block(random, shape, has_halos, holding);
  }
  return holdings;
}

Array random_array(Random& random, zarr_store* store) {
  Spec spec{.shape = {},
            .codec = random.pick({"none", "zstd", "blosc"}),
            .type = random.pick({"int32", "int16", "float64"}),
            .fill = -1};
  const bool is_sharded = random.one_in(3);
  for (int64_t axes = random.between(is_sharded ? 1 : 0, 3); axes > 0; --axes) {
    spec.shape.push_back(random.between(1, 13));
    spec.chunks.push_back(random.between(2, 7));
    if (is_sharded) spec.shards.push_back(spec.chunks.back() * random.between(1, 3));
  }
  const bool is_rectilinear = !is_sharded && !spec.shape.empty() && random.one_in(4);
  spec.format = is_sharded || is_rectilinear || random.one_in(2) ? 3 : 2;
  const Builder builder = make_builder(spec);
  if (is_rectilinear) ok(zarr_builder_set_chunk_lengths(builder, 0, 4, Shape{2, 5, 1, 6}.data()));
  Array array;
  ok(zarr_mpi_array_create(world, store, "v", builder, array.out()));
  return array;
}

TEST(Collective, AnyPartsAreWrittenAndReadAsInAModel) {
  for (int seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Random random(seed);
    ok(zarr_mpi_set_writers(world, static_cast<int32_t>(random.between(0, 3))));
    ok(zarr_mpi_set_exchange_bytes(world, random.pick({600, 4000, 1 << 20})));
    const Store store = open_together({{"write_buffer_bytes", random.pick({"0", "1M"})},
                                       {"cache_bytes", random.pick({"0", "1M"})},
                                       {"background_bytes", random.pick({"0", "0", "1M"})}});
    Array array = random_array(random, store);
    const Shape shape = shape_of(array);
    Ints model(count(shape), -1);
    std::vector<Holding> holdings;
    for (int pass = 0; pass < 3; ++pass) {
      if (pass == 0 || random.one_in(2)) holdings = random_holdings(random, shape);
      for (const Holding& holding : holdings) {
        for (const auto& place : holding.places)
          model[place.first] = static_cast<int32_t>(place.first) + 5000 * pass;
      }
      Ints buffer(holdings[me].buffer_count, 77777);  // which int16 could not hold
      for (const auto& [in_array, in_buffer] : holdings[me].places) buffer[in_buffer] = model[in_array];
      ok(zarr_mpi_array_write_part(world, array, holdings[me].part, ZARR_INT32, buffer.data(),
                                   4 * buffer.size()));

      const Holding wanted = std::move(random_holdings(random, shape)[me]);
      Ints expected(wanted.buffer_count, 77777);
      buffer = expected;
      for (const auto& [in_array, in_buffer] : wanted.places) expected[in_buffer] = model[in_array];
      ok(zarr_mpi_array_read_part(world, array, wanted.part, ZARR_INT32, buffer.data(), 4 * buffer.size()));
      EXPECT_EQ(buffer, expected);
    }
    ok(zarr_mpi_array_close(world, array.release()));
    EXPECT_EQ(read(open_array(open_store(shared_path(), "r"))), model);
  }
}

TEST(Collective, HandlesThatWereOpenedAloneStoreTheSerialBytes) {
  const Spec spec{.shape = {101}, .chunks = {4}, .shards = {16}};
  if (me == 0) {
    write(create(open_store(shared_path("serial")), spec), counting(101));
    create(open_store(shared_path()), spec);
  }
  meet();
  const Array array = open_array(open_store(shared_path(), "r+"));
  ok(write_together(array, share_of(counting(101)), rows_of(101)));
  EXPECT_EQ(read_tree(shared_path()), read_tree(shared_path("serial")));
}

TEST(Collective, ARankMayGiveNoBoxAtAll) {
  const Array array = create_together(open_together(), {});
  ok(zarr_mpi_array_write(world, array, 1, nullptr, nullptr, ZARR_INT32, nullptr, 0));
  ok(zarr_mpi_array_write(world, array, 1, nullptr, Shape{0}.data(), ZARR_INT32, nullptr, 0));
  ok(me == last_rank() ? write_together(array, {7, 8}, {{1}, {2}})
                       : zarr_mpi_array_write_part(world, array, nullptr, ZARR_STORED, nullptr, 0));
  EXPECT_THAT(read(array), ElementsAre(0, 7, 8, 0));
}

TEST(Collective, NoRankReadsOldValuesFromItsCache) {
  for (const char* buffer_bytes : {"0", "1M"}) {
    const Array array =
        create_together(open_together({{"cache_bytes", "1M"}, {"write_buffer_bytes", buffer_bytes}}),
                        {.shape = {8}, .chunks = {4}});
    EXPECT_EQ(read(array), Ints(8, 0));
    ok(write_together(array, share_of(Ints(8, 1)), rows_of(8)));
    EXPECT_EQ(read(array), Ints(8, 1));
    ok(write_together(array, {2}, {{0}, {1}}));
    read(array);
    ok(zarr_mpi_array_flush(world, array));
    EXPECT_THAT(read(array), ElementsAre(2, 1, 1, 1, 1, 1, 1, 1));
  }
}

TEST(Collective, WhatARankWroteAloneComesFirst) {
  const Array array =
      create_together(open_together({{"write_buffer_bytes", "1M"}}), {.shape = {8}, .chunks = {8}});
  if (me == last_rank()) write(array, Ints{5}, {{3}, {1}});
  Ints values;
  ok(read_together(array, values, {{3}, {1}}));
  EXPECT_THAT(values, ElementsAre(5));
  if (me == last_rank()) write(array, Ints{6}, {{3}, {1}});
  ok(write_together(array, share_of(counting(8)), rows_of(8)));
  ok(zarr_mpi_array_flush(world, array));
  EXPECT_EQ(read(array), counting(8));
}

TEST(Collective, ChunksOfManyStepsWaitInTheWriteBuffer) {
  const Array array =
      create_together(open_together({{"write_buffer_bytes", "1M"}}), {.shape = {6, 20}, .chunks = {3, 7}});
  const Array seen = open_array(open_store(shared_path(), "r"));
  const Box rows = rows_of(20);
  for (int64_t step = 0; step < 4; ++step) {
    ok(write_together(array, share_of(counting(20)), {{step, rows.start[0]}, {1, rows.count[0]}}));
    EXPECT_EQ(names_of(zarr_array_stored_chunks, seen).size(), step < 2 ? 0 : 3);
    meet();
  }
  ok(zarr_mpi_array_flush(world, array));
  EXPECT_EQ(read(seen, {{3, 0}, {1, 20}}), counting(20));
}

TEST(Collective, GapsKeepTheirValuesThoughAbsentChunksAreErrors) {
  const Array array =
      create_together(open_together({{"missing_chunks", "error"}}), {.shape = {9}, .chunks = {9}, .fill = 5});
  const Part part = part_of({{0}, {0}});
  if (me == 0) ok(zarr_mpi_part_set_indices(part, 0, 3, Shape{7, 1, 7}.data()));
  ok(zarr_mpi_array_write_part(world, array, part, ZARR_INT32, Ints{1, 2, 3}.data(), me == 0 ? 12 : 0));
  EXPECT_THAT(read(array), ElementsAre(5, 2, 5, 5, 5, 5, 5, 3, 5));
}

TEST(Collective, AFewElementsOfAVastArrayAreCheap) {
  const int64_t length = int64_t{1} << 50;
  const Array array = create_together(open_together(), {.shape = {length}, .chunks = {3}});
  const Box box{{me % 2 == 0 ? me : length - 1 - me}, {1}};
  ok(write_together(array, {me + 1}, box));
  EXPECT_THAT(read(array, box), ElementsAre(me + 1));
}

TEST(Collective, EveryRankFollowsAResize) {
  for (const int format : {2, 3}) {
    const Store store = open_together();
    Array array = create_together(store, {.shape = {0}, .chunks = {4}, .format = format});
    if (me == 0) ok(zarr_attrs_set_string(zarr_array_attrs(array), "units", "K"));
    ok(zarr_mpi_array_open(world, store, "v", array.out()));
    ok(zarr_mpi_array_resize(world, array, 1, Shape{30}.data()));
    ok(write_together(array, share_of(counting(30)), rows_of(30)));
    EXPECT_EQ(read(array), counting(30));
    EXPECT_EQ(text_of(zarr_attrs_get_string, zarr_array_attrs(array), "units"), "K");
    meet();
  }
}

TEST(Huge, OnePieceMayPassTwoGibibytes) {
  const int64_t length = (int64_t{1} << 31) + 4099;
  const Array array = create_together(
      open_together(), {.shape = {length}, .chunks = {length}, .codec = "zstd:1", .type = "uint8"});
  const int64_t own = me == last_rank() ? length : 0;
  const std::unique_ptr<uint8_t, decltype(&free)> values(static_cast<uint8_t*>(calloc(own + 1, 1)), free);
  for (int64_t i = 0; i < own; i += 1 << 24) values.get()[own - 1 - i] = static_cast<uint8_t>(1 + (i >> 24));
  ok(zarr_mpi_array_write(world, array, 1, Shape{0}.data(), &own, ZARR_UINT8, values.get(), own));
  Shape marks;
  for (int64_t i = 0; i < length; i += 1 << 24) marks.insert(marks.end(), {length - 1 - i, length - 2 - i});
  Ints found(marks.size());
  Selection selection;
  ok(zarr_selection_new(1, selection.out()));
  ok(zarr_selection_set_indices(selection, 0, marks.size(), marks.data()));
  if (me != 0) return;
  ok(zarr_array_read_selection(array, selection, ZARR_INT32, found.data(), 4 * found.size()));
  for (size_t i = 0; i < found.size(); ++i) EXPECT_EQ(found[i], i % 2 == 0 ? 1 + i / 2 : 0);
}

}  // namespace
}  // namespace test
