#include "support/api.h"

namespace test {

class Chunks : public testing::Test {
 protected:
  void SetUp() override { write(array_, counting(9)); }

  Store store_ = open_store();
  Array array_ = create(store_, {.shape = {3, 3}, .chunks = {2, 2}, .codec = "none", .fill = -1});
  const Shape edge_{1, 0};
};

TEST_F(Chunks, IndicesAndKeysConvert) {
  EXPECT_EQ(text_of(zarr_array_chunk_key, array_, 2, edge_.data()), "c/1/0");
  Shape index(2);
  for (const char* key : {"c/1/0", "c.1.0", "1.0", "1/0"}) {
    ok(zarr_array_chunk_index(array_, key, 2, index.data()));
    EXPECT_EQ(index, edge_);
  }
  EXPECT_TRUE(
      fails(zarr_array_chunk_index(array_, "1", 2, index.data()), ZARR_INVALID_ARGUMENT, {"\"c/0/0\""}));
  EXPECT_TRUE(fails(zarr_array_chunk_index(array_, "2.0", 2, index.data()), ZARR_INVALID_ARGUMENT,
                    {"grid of (2, 2)"}));
  Shape shape(2);
  ok(zarr_array_chunk_box(array_, 2, edge_.data(), index.data(), shape.data()));
  EXPECT_EQ(std::pair(index, shape), std::pair(Shape{2, 0}, Shape{2, 2}));
}

TEST_F(Chunks, AreReadInTheirFullShapeDecodedOrAsStored) {
  std::vector<double> values(4);
  ok(zarr_array_read_chunk_by_key(array_, "1.0", ZARR_FLOAT64, values.data(), 32));
  EXPECT_THAT(values, ElementsAre(7, 8, -1, -1));
  EXPECT_EQ(bytes_of(zarr_array_read_encoded, array_, 2, edge_.data()), raw<int32_t>({7, 8, -1, -1}));
}

TEST_F(Chunks, WhatIsWrittenPastTheEdgeNeverShows) {
  ok(zarr_array_write_chunk_by_key(array_, "c/1/0", ZARR_STORED, counting(4).data(), 16));
  resize(array_, {4, 2});
  EXPECT_THAT(read(array_, {{2, 0}, {2, 2}}), ElementsAre(1, 2, -1, -1));
}

TEST_F(Chunks, AreCountedInAllAndAsStored) {
  ok(zarr_store_erase(store_, "v/c/1/0"));
  put(store_, "v/c/5/5", "beyond the grid");
  int64_t chunks = 0;
  EXPECT_EQ(value_of<int64_t>(zarr_array_storage, array_, &chunks), 48);
  EXPECT_EQ(chunks, 3);
  EXPECT_EQ(value_of<int64_t>(zarr_array_chunk_count, array_), 4);
  EXPECT_THAT(shape_of(array_, zarr_array_grid_shape), ElementsAre(2, 2));
  size_t size = 0;
  EXPECT_TRUE(fails(zarr_array_read_encoded(array_, 2, edge_.data(), Owned<void, zarr_free>().out(), &size),
                    ZARR_NOT_FOUND, {"v/c/1/0"}));
}

TEST_F(Chunks, OnlyThoseStoredInAShardCountAsStoredElements) {
  EXPECT_EQ(value_of<int64_t>(zarr_array_stored_elements, array_), 9);
  const Array sparse = create(store_, {.shape = {5, 8}, .chunks = {2, 4}, .shards = {8, 8}}, "sparse");
  write(sparse, {1, 1}, {{3, 0}, {2, 1}});
  EXPECT_EQ(value_of<int64_t>(zarr_array_stored_elements, sparse), 8 + 4);
}

TEST_F(Chunks, AreCodedWithoutAStore) {
  const std::string metadata =
      text_of(zarr_array_metadata_json,
              create(store_, {.shape = {2}, .codec = "bytes:endian=big", .type = "int16"}, "big"));
  EXPECT_EQ(
      bytes_of(zarr_chunk_encode, metadata.c_str(), 0, nullptr, ZARR_INT32, Ints{0x0102, 0x0304}.data(), 8),
      "\1\2\3\4");
  Ints values(2);
  ok(zarr_chunk_decode(metadata.c_str(), 0, nullptr, "\0\5\0\6", 4, ZARR_INT32, values.data(), 8));
  EXPECT_THAT(values, ElementsAre(5, 6));
  EXPECT_TRUE(
      fails(zarr_chunk_decode(metadata.c_str(), 0, nullptr, "\0\5\0", 3, ZARR_INT32, values.data(), 8),
            ZARR_CORRUPT, {"size"}));
}

TEST_F(Chunks, OfStringsAreCodedAsTheSpecificationSays) {
  const Array array = create(store_, {.shape = {2}, .codec = "none", .type = "string"}, "names");
  const std::string metadata = text_of(zarr_array_metadata_json, array);
  const std::string stored = raw<uint32_t>({2, 2}) + "ab" + raw<uint32_t>({0});
  const Packed packed({"ab", ""});
  const int64_t first = 0;
  EXPECT_EQ(bytes_of(zarr_chunk_encode_strings, metadata.c_str(), 1, &first, 2, packed.offsets.data(),
                     packed.data.data()),
            stored);
  EXPECT_THAT(
      strings_of(zarr_chunk_decode_strings, metadata.c_str(), 1, &first, stored.data(), stored.size()),
      ElementsAre("ab", ""));
  ok(zarr_array_write_chunk_strings(array, 1, &first, 2, packed.offsets.data(), packed.data.data()));
  EXPECT_THAT(strings_of(zarr_array_read_chunk_strings, array, 1, &first), ElementsAre("ab", ""));
  for (size_t size = 0; size < stored.size(); ++size) {
    ok(zarr_array_write_encoded(array, 1, &first, stored.data(), size));
    EXPECT_TRUE(fails(zarr_array_read_strings(array, nullptr, Owned<zarr_strings, zarr_strings_free>().out()),
                      ZARR_CORRUPT, {"ends inside"}));
  }
}

}  // namespace test
