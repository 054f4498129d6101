// The builder and its getters, fill values, strings, and changes of shape.
#include <cmath>

#include "support/api.h"
#include "support/map_backend.h"

namespace test {

TEST(Builder, HasGoodDefaults) {
  const Array array = create(open_store(), {.shape = {365, 180, 360}, .type = "float32"});
  EXPECT_EQ(value_of<int32_t>(zarr_array_format, array), 3);
  EXPECT_THAT(shape_of(array, zarr_array_chunks), ElementsAre(16, 180, 360));
  EXPECT_THAT(shape_of(array, zarr_array_shards), ElementsAre(0, 0, 0));
  EXPECT_EQ(text_of(zarr_array_codec, array),
            "blosc:cname=zstd,clevel=1,shuffle=shuffle,typesize=4,blocksize=262144");
  EXPECT_TRUE(std::isnan(read<float>(array, {{0, 0, 0}, {1, 1, 1}})[0]));
  EXPECT_EQ(value_of<int64_t>(zarr_array_memory_bytes, array), 365 * 180 * 360 * 4);
}

TEST(Builder, ChoosesChunksThatSuitTheShape) {
  const struct {
    Spec spec;
    Shape chunks, shards;
  } cases[] = {
      {{.shape = {10, 3000, 3000}}, {1, 334, 3000}, {0, 0, 0}},
      {{.shape = {0, 180, 360}}, {1, 180, 360}, {0, 0, 0}},
      {{.shape = {0}}, {16384}, {0}},
      {{.shape = {9, 7}, .chunks = {-1, 2}, .shards = {9, -1}}, {9, 2}, {9, 8}},
      {{.shape = {9000, 1000}, .shards = {3001, 1000}}, {1, 1000}, {3001, 1000}},
      {{.shape = {0, 5}, .shards = {100, -1}}, {100, 5}, {100, 5}},
  };
  for (const auto& c : cases) {
    const Array array = create(open_store(), c.spec);
    EXPECT_EQ(shape_of(array, zarr_array_chunks), c.chunks);
    EXPECT_EQ(shape_of(array, zarr_array_shards), c.shards);
  }
}

TEST(Builder, TakesBackWhatTheGettersGive) {
  for (const int format : {2, 3}) {
    for (const char* type : {"bool", "bfloat16", "complex64", "datetime64[s]", "timedelta64[10ms]", "string",
                             "bytes", "S3", "U3", "V3", R"([["a","<i2"],["b",[["c","<f8"]]]])"}) {
      const Array array = create(
          open_store(),
          {.shape = {2, 3}, .codec = "transpose:order=F+zlib:4+crc32c", .type = type, .format = format});
      EXPECT_EQ(text_of(zarr_array_data_type, array), type);
      const std::string codec = text_of(zarr_array_codec, array);
      EXPECT_EQ(codec, "transpose:order=[1,0]+zlib:level=4+crc32c");
      const Array twin =
          create(open_store(), {.shape = {2, 3}, .codec = codec.c_str(), .type = type, .format = format});
      EXPECT_EQ(text_of(zarr_array_metadata_json, twin), text_of(zarr_array_metadata_json, array));
    }
  }
}

TEST(Builder, NamesDimensionsAndSpellsKeys) {
  for (const auto& [format, style] :
       {std::pair(3, "c/0/0"), {3, "c.0.0"}, {3, "0.0"}, {3, "0/0"}, {2, "0.0"}, {2, "0/0"}}) {
    const Store store = open_store();
    const Builder builder = make_builder({.shape = {1, 1}, .codec = "bytes:endian=big", .format = format});
    const char* names[] = {"y", "x"};
    ok(zarr_builder_set_dimension_names(builder, 2, names));
    ok(zarr_builder_set_key_style(builder, style));
    Array array;
    ok(zarr_array_create(store, "", builder, array.out()));
    write(array, {0x01020304});
    EXPECT_EQ(bytes_of(zarr_store_get, store, style), "\1\2\3\4");
    EXPECT_THAT(names_of(zarr_array_dimension_names, array), ElementsAre("y", "x"));
  }
}

TEST(Array, DescribesTheFieldsOfAStruct) {
  const Array array =
      create(open_store(), {.type = R"([["id","<i2"],["at",[["x",">f8"],["y","<f4",[3]]]]])", .format = 2});
  EXPECT_THAT(names_of(zarr_array_field_names, array), ElementsAre("id", "at.x", "at.y"));
  zarr_dtype type = 0;
  size_t offset = 0, bytes = 0, values = 0;
  ok(zarr_array_field(array, 2, &type, &offset, &bytes, &values));
  EXPECT_EQ(std::tuple(type, offset, bytes, values), std::tuple(ZARR_FLOAT32, 10, 4, 3));
  EXPECT_EQ(value_of<size_t>(zarr_array_element_bytes, array), 22);
}

TEST(FillValue, OnlyChunksThatMatchItBitForBitAreLeftOut) {
  for (const Shape& shards : {Shape{}, Shape{2}}) {
    const Array array =
        create(open_store(), {.shape = {6}, .chunks = {2}, .shards = shards, .type = "float32", .fill = 0});
    write<float>(array, {0, 0, 0, -0.0F, 1, 0});
    EXPECT_THAT(names_of(zarr_array_stored_chunks, array), ElementsAre("c/1", "c/2"));
    EXPECT_TRUE(std::signbit(read<float>(array)[3]));
    write<float>(array, {0}, {{4}, {1}});
    EXPECT_THAT(names_of(zarr_array_stored_chunks, array), ElementsAre("c/1"));
  }
}

TEST(FillValue, ItsChunksAreStoredOnRequestOrIfItIsNull) {
  const Array asked = create(open_store("memory://", "w", {{"store_fill_chunks", "true"}}), {});
  const Array null = create(open_store(), {.format = 2});
  EXPECT_FALSE(value_of<int32_t>(zarr_array_has_fill_value, null));
  for (zarr_array* array : {+asked, +null}) {
    write(array, Ints(4));
    EXPECT_EQ(names_of(zarr_array_stored_chunks, array).size(), 1);
  }
}

TEST(FillValue, AnAbsentInnerChunkIsAnErrorOnRequest) {
  const Array array =
      create(open_store("memory://", "w", {{"missing_chunks", "error"}}), {.chunks = {2}, .shards = {4}});
  write(array, {1}, {{0}, {1}});
  EXPECT_THAT(read(array, {{0}, {2}}), ElementsAre(1, 0));
  EXPECT_TRUE(fails(try_read(array), ZARR_NOT_FOUND, {"v/c/0: inner chunk (1)"}));
}

TEST(FillValue, IsNotReadFromAnArrayThatIsGone) {
  const Scratch scratch;
  const Array array = create(open_store(scratch / "s"), {});
  fs::remove_all(scratch / "s");
  EXPECT_TRUE(fails(try_read(array), ZARR_NOT_FOUND, {"no longer exists"}));
  EXPECT_TRUE(fails(try_write(array, counting(4)), ZARR_NOT_FOUND, {"no longer exists"}));
}

TEST(FillValue, OneThatAFilterCannotStoreSpoilsNoValues) {
  for (const char* codec : {"fixedscaleoffset:offset=1000,scale=2,astype=|u1", "delta"}) {
    const Builder builder =
        make_builder({.shape = {2, 3}, .chunks = {2, 2}, .codec = codec, .type = "float64"});
    Array array;
    ok(zarr_array_create(open_store(), "v", builder, array.out()));
    EXPECT_EQ(read(array), Ints(6));  // the default is not NaN here
    const double nan = NAN;
    ok(zarr_builder_set_fill_value(builder, ZARR_STORED, &nan, sizeof nan));
    ok(zarr_array_create(open_store(), "v", builder, array.out()));
    EXPECT_TRUE(fails(try_write(array, {1001}, {{1, 1}, {1, 1}}), ZARR_OUT_OF_RANGE, {"nan"})) << codec;
    const Ints values{1001, 1002, 1003, 1004, 1005, 1006};
    write(array, values);
    EXPECT_TRUE(fails(zarr_array_resize(array, 2, Shape{2, 4}.data()), ZARR_OUT_OF_RANGE, {"nan"})) << codec;
    EXPECT_EQ(read(array), values);
    ok(zarr_array_append(array, 1, 1, ZARR_INT32, values.data(), 8));
    EXPECT_THAT(read(array), ElementsAre(1001, 1002, 1003, 1001, 1004, 1005, 1006, 1002));
  }
}

TEST(BitRound, KeepsTheFillValueAndWhatIsNotFinite) {
  const Builder builder = make_builder({.shape = {6}, .codec = "bitround:2", .type = "float32"});
  const float fill = 1e20F;
  ok(zarr_builder_set_fill_value(builder, ZARR_STORED, &fill, sizeof fill));
  Array array;
  ok(zarr_array_create(open_store(), "v", builder, array.out()));
  const float all_ones = std::bit_cast<float>(0x7fffffff);
  write<float>(array, {1.125F, 1.375F, fill, INFINITY, 3.4e38F, all_ones});
  EXPECT_EQ(raw(read<float>(array)), raw<float>({1, 1.5F, fill, INFINITY, 3.4e38F, all_ones}));
}

TEST(Strings, AreCheckedBeforeAnyIsWritten) {
  const struct {
    const char* type;
    const char* bad;
    zarr_status status;
    const char* words;
  } cases[] = {
      {"U2", "abc", ZARR_OUT_OF_RANGE, "\"abc\" is too long"},
      {"S3", "\xc3\xa9\xc3\xa9", ZARR_OUT_OF_RANGE, "too long"},
      {"U2", "\xff", ZARR_INVALID_ARGUMENT, "UTF-8"},
      {"string", "\xed\xa0\x80", ZARR_INVALID_ARGUMENT, "UTF-8"},
  };
  for (const auto& c : cases) {
    const Array array = create(open_store(), {.shape = {2}, .chunks = {1}, .type = c.type});
    EXPECT_TRUE(fails(try_write_strings(array, {"a", c.bad}), c.status, {c.words}));
    EXPECT_TRUE(
        fails(try_write_strings(array, {"a"}), ZARR_INVALID_ARGUMENT, {"1 strings were given for 2"}));
    const int64_t falling[] = {0, 2, 1};
    EXPECT_TRUE(fails(zarr_array_write_strings(array, nullptr, 2, falling, "ab"), ZARR_INVALID_ARGUMENT,
                      {"offsets"}));
    EXPECT_THAT(names_of(zarr_array_stored_chunks, array), ElementsAre());
    EXPECT_THAT(strings_of(zarr_array_fill_string, array), ElementsAre(""));
  }
}

TEST(Strings, AndNumbersDoNotMix) {
  EXPECT_TRUE(fails(try_read(create(open_store(), {.type = "string"})), ZARR_INVALID_ARGUMENT,
                    {"functions for strings"}));
  EXPECT_TRUE(fails(try_write_strings(create(open_store(), {.shape = {1}}), {"a"}), ZARR_INVALID_ARGUMENT,
                    {"not strings"}));
}

TEST(Array, RewritingMendsADamagedEdgeChunk) {
  for (const Shape& shards : {Shape{}, Shape{6}}) {
    const Array array = create(open_store(), {.shape = {2}, .chunks = {3}, .shards = shards});
    ok(zarr_array_write_encoded_by_key(array, "0", "junk", 4));
    write(array, counting(2));
    EXPECT_EQ(read(array), counting(2));
  }
}

TEST(Resize, GrowingChangesOnlyTheDocument) {
  MapBackend backend;
  const Array array = create(backend.open_store(), {.shape = {99}, .chunks = {2}});
  write(array, counting(99));
  backend.hook = [](const std::string& verb, const std::string& key) {
    return key == "v/zarr.json" || (verb != "put" && verb != "erase") ? ZARR_OK : ZARR_IO;
  };
  resize(array, {int64_t{1} << 50});
  backend.hook = MapBackend().hook;
  EXPECT_THAT(read(array, {{98}, {2}}), ElementsAre(99, 0));
  write(array, {5}, {{int64_t{1} << 49}, {1}});
  resize(array, {3});  // by listing, not by trying 2^49 keys
  EXPECT_THAT(names_of(zarr_array_stored_chunks, array), ElementsAre("c/0", "c/1"));
  EXPECT_EQ(backend.values.size(), 4);
}

TEST(Resize, AFailedShrinkOrAppendLeavesNothingForGrowthToUncover) {
  for (const char* failing : {"v/c/1", "v/c/2", "v/zarr.json"}) {
    MapBackend backend;
    const Array array = create(backend.open_store(), {.shape = {8}, .chunks = {2}});
    write(array, counting(8));
    const auto fail_once = [&] {
      backend.hook = [&, failed = std::make_shared<std::atomic<bool>>()](const std::string& verb,
                                                                         const std::string& key) {
        return verb != "open" && key == failing && !failed->exchange(true) ? ZARR_IO : ZARR_OK;
      };
    };
    const int64_t three = 3;
    fail_once();
    EXPECT_TRUE(fails(zarr_array_resize(array, 1, &three), ZARR_IO, {failing}));
    resize(array, {3});
    fail_once();
    EXPECT_TRUE(
        fails(zarr_array_append(array, 0, 5, ZARR_INT32, counting(5).data(), 20), ZARR_IO, {failing}));
    EXPECT_THAT(shape_of(array), ElementsAre(3));
    resize(array, {8});
    EXPECT_THAT(read(array), ElementsAre(1, 2, 3, 0, 0, 0, 0, 0)) << failing;
  }
}

}  // namespace test
