// Reads and writes ask the store for no more than they need.
#include "support/map_backend.h"
#include "support/random.h"

namespace test {

class LeastWork : public testing::Test {
 protected:
  Array filled(Spec spec, const Options& options = {}) {
    spec.shape = {64, 128, 128};
    store_ = backend_.open_store("w", options);
    Array array = create(store_, spec);
    values_.resize(count(spec.shape));
    Random random(1);
    for (int32_t& value : values_) value = static_cast<int32_t>(random.between(1, 1 << 20));
    write(array, values_);
    ok(zarr_array_storage(array, nullptr, &stored_bytes_));
    backend_.reset_counts();
    return array;
  }

  MapBackend backend_;
  Store store_;
  Ints values_;
  int64_t stored_bytes_ = 0;
};

TEST_F(LeastWork, OneMapFetchesASmallShareOfItsChunk) {
  for (const int format : {2, 3}) {
    for (const char* codec :
         {"none", "bytes:endian=big", "blosc", "blosc:cname=lz4,clevel=1", "bitround:30+blosc"}) {
      const Array array = filled({.chunks = {64, 128, 128}, .codec = codec, .format = format});
      EXPECT_EQ(read(array, {{9, 0, 0}, {1, 128, 128}}), Ints(&values_[9 * 16384], &values_[10 * 16384]));
      EXPECT_LT(backend_.bytes_read, stored_bytes_ / 12) << codec;
    }
  }
}

TEST_F(LeastWork, ASeriesFromRawDataFetchesOnlyItsElements) {
  const Array array = filled({.chunks = {64, 128, 128}, .codec = "none"});
  EXPECT_EQ(read<double>(array, {{0, 5, 5}, {64, 1, 1}})[63], values_[63 * 16384 + 5 * 128 + 5]);
  EXPECT_EQ(backend_.bytes_read, 64 * 4);
}

TEST_F(LeastWork, AnInnerChunkTakesTheIndexAndOneRange) {
  const Array array = filled({.chunks = {16, 32, 32}, .shards = {64, 128, 128}, .codec = "zstd"});
  EXPECT_EQ(read(array, {{16, 32, 32}, {16, 32, 32}})[0], values_[16 * 16384 + 32 * 128 + 32]);
  EXPECT_EQ(backend_.reads, 2);
  EXPECT_LT(backend_.bytes_read, stored_bytes_ / 50);
}

TEST_F(LeastWork, SmallInnerChunksAreFetchedTogether) {
  const Array array = filled({.chunks = {1, 8, 32}, .shards = {64, 128, 128}, .codec = "none"});
  EXPECT_EQ(read(array), values_);
  EXPECT_LT(backend_.reads, 4096 / 50);
}

TEST_F(LeastWork, EachChunkIsOpenedOnceForAnySelection) {
  const Array array = filled({.chunks = {16, 64, 64}});
  Selection selection;
  ok(zarr_selection_new(3, selection.out()));
  const Shape indices{63, 0, 17, 0, 62, 16};
  ok(zarr_selection_set_indices(selection, 0, indices.size(), indices.data()));
  ok(zarr_selection_set_indices(selection, 1, indices.size(), indices.data()));
  Ints buffer(6 * 6 * 128);
  ok(zarr_array_read_selection(array, selection, ZARR_STORED, buffer.data(), 4 * buffer.size()));
  EXPECT_THAT(backend_.chunk_opens(),
              testing::AllOf(testing::SizeIs(6), testing::Each(testing::Pair(testing::_, 1))));
  backend_.reset_counts();
  const Shape points{0, 0, 0, 63, 0, 0, 1, 1, 1, 62, 1, 1};
  ok(zarr_selection_set_points(selection, 4, points.data()));
  ok(zarr_array_read_selection(array, selection, ZARR_STORED, buffer.data(), 16));
  EXPECT_THAT(backend_.chunk_opens(),
              testing::AllOf(testing::SizeIs(2), testing::Each(testing::Pair(testing::_, 1))));
}

TEST_F(LeastWork, WholeChunksAreWrittenWithoutReadingOrLocking) {
  const Array array = filled({.chunks = {8, 32, 32}, .shards = {32, 64, 64}});
  write(array, values_);
  EXPECT_EQ(backend_.puts, 8);
  EXPECT_EQ(backend_.lock_calls, 0);
  EXPECT_THAT(backend_.opens, ElementsAre(testing::Key("v/zarr.json")));
}

TEST_F(LeastWork, UpdatingAShardCopiesItsOtherInnerChunksAsTheyAre) {
  const Array array = filled({.chunks = {32, 128, 128}, .shards = {64, 128, 128}, .codec = "zstd"});
  backend_.values["v/c/0/0/0"].replace(0, 4, "junk");  // which could not be decoded
  write(array, {7}, {{63, 0, 0}, {1, 1, 1}});
  EXPECT_TRUE(backend_.values["v/c/0/0/0"].starts_with("junk"));
  EXPECT_THAT(read(array, {{63, 0, 0}, {1, 1, 2}}), ElementsAre(7, values_[63 * 16384 + 1]));
}

TEST_F(LeastWork, TheCacheServesRepeatedReadsAndStaysWithinItsSize) {
  const Array array = filled({.chunks = {1, 128, 128}, .shards = {8, 128, 128}}, {{"cache_bytes", "200K"}});
  const auto opens_for = [&](int64_t step) {
    backend_.reset_counts();
    EXPECT_EQ(read(array, {{step, 0, 3}, {1, 1, 1}})[0], values_[step * 16384 + 3]);
    return backend_.chunk_opens().size();
  };
  for (const int64_t step : {0, 1, 2}) EXPECT_EQ(opens_for(step), 1);
  for (const int64_t step : {1, 2, 0}) EXPECT_EQ(opens_for(step), 0);
  EXPECT_EQ(opens_for(3), 1);  // a fourth chunk of 64K pushes out the least recently used
  EXPECT_EQ(opens_for(0), 0);
  EXPECT_EQ(opens_for(1), 1);
}

}  // namespace test
