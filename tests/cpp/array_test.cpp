// Stores, groups, attributes and arrays through the C++ binding.
#include <array>
#include <complex>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <thread>
#include <type_traits>

#include "failure.h"

namespace {

using testing::Contains;
using testing::HasSubstr;
using zarr::Array;
using zarr::ArrayBuilder;
using zarr::DType;
using zarr::Selection;
using zarr::Shape;
using zarr::Store;
using Ints = std::vector<int>;
using Strings = std::vector<std::string>;

static_assert(zarr::dtype_of<long long> == DType::int64 && zarr::dtype_of<std::int64_t> == DType::int64);
static_assert(zarr::dtype_of<const unsigned short> == DType::uint16 &&
              zarr::dtype_of<signed char> == DType::int8);
static_assert(zarr::dtype_of<std::complex<float>> == DType::complex64 &&
              zarr::dtype_of<unsigned> == DType::uint32);
static_assert(std::is_nothrow_move_constructible_v<Array> && !std::is_copy_constructible_v<Array>);
static_assert(std::is_nothrow_move_assignable_v<Store> && !std::is_copy_constructible_v<zarr::Schema>);
static_assert(!std::is_convertible_v<const Ints&, zarr::Buffer> &&
              !std::is_convertible_v<std::vector<bool>&, zarr::Buffer>);
static_assert(!std::is_convertible_v<Ints, zarr::Buffer> && std::is_convertible_v<Ints&, zarr::Buffer>);
static_assert(std::is_same_v<decltype(zarr::Block<int>().shape()), Shape>);
static_assert(!std::is_convertible_v<std::vector<char>, zarr::Values> &&
              !std::is_convertible_v<float*, zarr::Values>);
static_assert(!std::is_convertible_v<double, zarr::Index> &&
              !std::is_convertible_v<std::vector<double>, zarr::Indices>);

class Cpp : public testing::Test {
 protected:
  // Element (i, j) is 10 i + j.
  Array table(const char* path = "table") {
    auto array = Array::create(store, path, ArrayBuilder(DType::int32, {3, 4}).chunks({2, 2}).codec("none"));
    array.write({0, 1, 2, 3, 10, 11, 12, 13, 20, 21, 22, 23});
    return array;
  }

  Store store = Store::open("memory://", "w");
};

TEST_F(Cpp, TellsWhatTheBuildHas) {
  EXPECT_EQ(zarr::version(), zarr_version());
  EXPECT_THAT(zarr::available_codecs(), Contains("zstd"));
  EXPECT_THAT(zarr::available_stores(), Contains("zip"));
}

TEST_F(Cpp, OptionsTakeTextIntegersAndBools) {
  auto eager =
      Store::open("memory://", "w", {{"threads", 1}, {"cache_bytes", "1M"}, {"store_fill_chunks", true}});
  auto array = Array::create(eager, "", ArrayBuilder(DType::int8, {1}));
  array.write({0});
  EXPECT_EQ(array.stored_chunks(), Strings{"c/0"});
  EXPECT_FAILS(Store::open("memory://", "w", {{"thread", 0}}), "INVALID_ARGUMENT.*did you mean \"threads\"");
  EXPECT_FAILS(Store::open("memory://", "w", zarr::Options().set("fsync", std::string("often"))), "fsync");
}

TEST_F(Cpp, CloseReportsWhatADestructorCannot) {
  std::string folder = testing::TempDir() + "zarr-cpp-XXXXXX";
  ASSERT_NE(mkdtemp(folder.data()), nullptr);
  const auto archive = std::filesystem::path(folder) / "a.zip";
  Array::create(Store::open(archive, "w"), "", ArrayBuilder(DType::int8, {2})).write({1, 2});
  EXPECT_EQ(Array::open(Store::open(archive)).read<int>(), (Ints{1, 2}));
  EXPECT_FAILS(Array::open(Store::open(archive)).write({3, 4}), "READ_ONLY");

  auto doomed = Store::open(archive, "r+");
  doomed.put_key("note", "text");
  std::filesystem::remove_all(folder);
  std::ofstream(folder) << "a file where the archive's folder was";
  EXPECT_THROW(doomed.close(), zarr::Error);
  EXPECT_FALSE(doomed.is_open());
  EXPECT_NO_THROW(doomed.close());
  std::filesystem::remove_all(folder);
}

TEST_F(Cpp, WhatIsClosedOrMovedFromThrows) {
  std::vector<Array> arrays(2);
  EXPECT_FAILS(arrays[0].shape(), "INVALID_ARGUMENT.*not open");
  arrays[0] = table();
  auto attrs = arrays[0].attrs();
  auto chunk = arrays[0].chunk({0, 0});
  arrays[1] = std::move(arrays[0]);
  EXPECT_FAILS(arrays[0].read<int>(), "not open");
  store.close();
  EXPECT_FAILS(Array::open(store, "table"), "not open");
  EXPECT_EQ(attrs.set("n", 1).get<int>("n"), 1);
  arrays[1].close();
  EXPECT_FAILS(attrs.keys(), "not open");
  EXPECT_FAILS(chunk.read<int>(), "not open");
}

TEST_F(Cpp, AViewOutlivesItsArray) {
  const auto chunk = table().chunk({0, 1});
  EXPECT_EQ(chunk.read<int>(), (Ints{2, 3, 12, 13}));
}

TEST_F(Cpp, ValuesKeepATemporary) {
  auto array = table();
  const auto reversed = zarr::Values(array.read<int>({1, 0}, {1, 4})).strided({4}, {-1}, 3);
  const zarr::Values block = array.read_block<int>({2, 0}, {1, 4});
  const Ints usurper(4, -1);  // which would take the freed memory
  array.write({0, 0}, {1, 4}, reversed);
  array.write({1, 0}, {1, 4}, block);
  EXPECT_EQ(array.read<int>({0, 0}, {2, 4}), (Ints{13, 12, 11, 10, 20, 21, 22, 23}));
}

TEST_F(Cpp, HandlesPassToAndFromC) {
  table();
  zarr_array* handle = nullptr;
  zarr::check(zarr_array_open(store.c_handle(), "table", &handle));
  EXPECT_EQ(Array::adopt(handle).size(), 12U);
  EXPECT_FAILS(zarr::check(zarr_array_open(store.c_handle(), "tabel", &handle)), "NOT_FOUND.*tabel");
}

TEST_F(Cpp, RawKeysHoldAnyBytes) {
  const std::string bytes("a\0b", 3);
  store.put_key("x/full", bytes);
  store.put_key("x/empty", {});
  EXPECT_EQ(store.get_key("x/full"), bytes);
  EXPECT_EQ(store.get_key("x/empty"), "");
  store.erase_key("x/full");
  EXPECT_EQ(store.list_keys("x"), Strings{"x/empty"});
  EXPECT_FAILS(store.get_key("x/full"), "NOT_FOUND");
  EXPECT_FAILS(store.get_key(bytes), "INVALID_ARGUMENT.*NUL");
}

TEST_F(Cpp, NodesAreListedMovedAndDeleted) {
  auto root = zarr::Group::create(store, "", 2);
  table("a/table");
  zarr::Group::open_or_create(store, "b");
  store.move_node("a/table", "b/moved");
  store.delete_node("a");
  store.consolidate();
  store.flush();
  root.refresh();
  EXPECT_EQ(root.list(), Strings{"b"});
  EXPECT_EQ(root.walk(), (Strings{"b", "b/moved"}));
  EXPECT_EQ(zarr::Group::open(store, "b").format(), 2);
  EXPECT_EQ(store.node_kind("a"), zarr::NodeKind::absent);
  EXPECT_EQ(store.node_kind("b/moved"), zarr::NodeKind::array);
  EXPECT_THAT(store.get_key(".zmetadata"), HasSubstr("b/moved/.zarray"));
  EXPECT_FAILS(Array::open(store, "b"), "WRONG_KIND");
}

TEST_F(Cpp, AttributesKeepTheirKind) {
  auto attrs = zarr::Group::create(store).attrs();
  attrs.set("zero", 0).set("real", 2.0).set("flag", true).set("text", "K").set("one", {0});
  attrs.set("names", {"a", "b"}).set("bits", std::vector<bool>{true, false}).set("none", Ints());
  const struct {
    const char *key, *json;
  } cases[] = {
      {"zero", "0"},
      {"real", "2.0"},
      {"flag", "true"},
      {"text", "\"K\""},
      {"one", "[0]"},
      {"names", "[\"a\",\"b\"]"},
      {"bits", "[true,false]"},
      {"none", "[]"},
  };
  for (const auto& c : cases) {
    std::string json = attrs.get_json(c.key);
    json.erase(std::remove_if(json.begin(), json.end(), [](char x) { return x == ' ' || x == '\n'; }),
               json.end());
    EXPECT_EQ(json, c.json) << c.key;
  }
  EXPECT_EQ(attrs.get<float>("real"), 2);
  EXPECT_TRUE(attrs.get<bool>("flag"));
  EXPECT_EQ(attrs.get<std::string>("text"), "K");
  EXPECT_EQ(attrs.get<Strings>("names"), (Strings{"a", "b"}));
  EXPECT_EQ(attrs.get<std::vector<bool>>("bits"), (std::vector<bool>{true, false}));
  EXPECT_EQ(attrs.get<Ints>("none"), Ints());
  EXPECT_EQ(attrs.describe("names").dtype, DType::string);
  EXPECT_FAILS(attrs.get<int>("text"), "WRONG_KIND");
  EXPECT_FAILS(attrs.set("n", 300).get<std::uint8_t>("n"), "OUT_OF_RANGE");
  EXPECT_FAILS(attrs.set("text", static_cast<const char*>(nullptr)), "null pointer");

  attrs.replace_json(R"({"a": 1, "b": 2})");
  attrs.merge_json(R"({"c": 3})");
  attrs.set_json("d", R"({"deep": null})").erase("a");
  EXPECT_EQ(attrs.keys(), (Strings{"b", "c", "d"}));
  EXPECT_TRUE(attrs.contains("b") && !attrs.contains("a"));
  EXPECT_THAT(attrs.to_json(), HasSubstr("deep"));
}

TEST_F(Cpp, AnArrayIsAsItWasBuilt) {
  const auto builder = ArrayBuilder(DType::float32, {8, 6})
                           .chunks({2, -1})
                           .shards({4, 6})
                           .codec("zstd:3")
                           .fill_value(0)
                           .dimension_names({"y", "x"})
                           .key_style("c.0.0")
                           .attrs_json(R"({"n": 1})");
  auto array = Array::create(store, "a", builder);
  EXPECT_EQ(array.shape(), (Shape{8, 6}));
  EXPECT_EQ(array.chunks(), (Shape{2, 6}));
  EXPECT_EQ(array.shards(), (Shape{4, 6}));
  EXPECT_EQ(array.dtype(), DType::float32);
  EXPECT_EQ(array.data_type(), "float32");
  EXPECT_THAT(array.codec(), HasSubstr("zstd"));
  EXPECT_EQ(array.fill_value<double>(), 0);
  EXPECT_EQ(array.dimension_names(), (Strings{"y", "x"}));
  EXPECT_EQ(array.chunk({1, 0}).key(), "c.1.0");
  EXPECT_EQ(array.attrs().get<int>("n"), 1);
  EXPECT_EQ(array.memory_bytes(), 8 * 6 * 4);
  EXPECT_FAILS(Array::create(store, "a", builder), "EXISTS");
  EXPECT_EQ(Array::open_or_create(store, "a", builder).format(), 3);
  EXPECT_EQ(Array::create_json(store, "b", array.metadata_json()).shards(), array.shards());

  const auto old = Array::create(Store::open("memory://", "w"), "",
                                 ArrayBuilder("datetime64[s]", {1}).format(2).no_fill_value());
  EXPECT_FALSE(old.has_fill_value() || old.shards());
  EXPECT_EQ(old.dtype(), DType::datetime64);
  const auto months = Array::create(store, "c", ArrayBuilder(DType::int8, {59}).chunk_lengths(0, {31, 28}));
  EXPECT_EQ(months.chunk({1}).shape(), Shape{28});
  EXPECT_EQ(months.chunks(), Shape{zarr::irregular});
}

TEST_F(Cpp, ABoxTakesIntegersOfAnyType) {
  const auto array = table();
  const std::size_t two = 2;
  EXPECT_EQ(array.read<int>({0, 0}, {1, two}), (Ints{0, 1}));
  EXPECT_EQ(array.read<int>(std::array<unsigned, 2>{1, 2}, std::vector<std::size_t>{2, 1}), (Ints{12, 22}));
  EXPECT_EQ(array.read<int>({0, 0}, {0, 0}), Ints());
  auto scalar = Array::create(store, "scalar", ArrayBuilder(DType::float64, {}));
  scalar.write(2.5);
  EXPECT_EQ(scalar.read<double>({}, {}), std::vector<double>{2.5});
  auto line = Array::create(store, "line", ArrayBuilder(DType::int8, {0}));
  line.write({0}, {0}, Ints());
  line.append(0, 1, {7});
  EXPECT_EQ(line.read<int>({0}, {1}), Ints{7});
}

TEST_F(Cpp, AWrongBoxIsRefusedBeforeMemoryIsAllocated) {
  auto array = table();
  EXPECT_FAILS(array.read<int>({0, 0}, {1, 1LL << 50}), "INVALID_ARGUMENT.*axis 1");
  EXPECT_FAILS(array.read<int>({0, 0}, {-1, 1}), "INVALID_ARGUMENT.*count -1");
  EXPECT_FAILS(array.read<int>({3, 0}, {1, 1}), "INVALID_ARGUMENT.*table");
  EXPECT_FAILS(array.read<int>({0}, {1}), "1 axes, but the array has 2");
  EXPECT_FAILS(array.write({0, 0}, {1}, {1}), "differ in rank");
  EXPECT_FAILS(array.read<int>({0, 0}, {1, SIZE_MAX}), "too large");
  array.resize({1LL << 31, 1LL << 31});
  EXPECT_FAILS(array.read_block<double>(), "LIMIT");
}

TEST_F(Cpp, NumbersConvertOrFail) {
  auto array = table();
  EXPECT_EQ(array.read<long long>({2, 3}, {1, 1}), std::vector<long long>{23});
  EXPECT_EQ(array.read<unsigned long>({2, 3}, {1, 1}), std::vector<unsigned long>{23});
  EXPECT_EQ(array.read<std::complex<double>>({2, 3}, {1, 1}).at(0), std::complex<double>(23, 0));
  EXPECT_FAILS(array.write({0, 0}, {1, 1}, {1e10}), "OUT_OF_RANGE");
  EXPECT_FAILS(array.write({0, 0}, {1, 1}, std::complex<float>(1, 1)), "OUT_OF_RANGE");
  EXPECT_FAILS(array.write({0, 0}, {1, 2}, {1}), "INVALID_ARGUMENT");
  EXPECT_FAILS(array.read<std::string>(), "INVALID_ARGUMENT");
  std::uint16_t half = 0;
  array.read_into({0, 1}, {1, 1}, {DType::float16, &half, sizeof half});
  EXPECT_EQ(half, 0x3c00);

  auto mask = Array::create(store, "mask", ArrayBuilder(DType::boolean, {3}));
  mask.write(std::vector<bool>{true, false, true});
  EXPECT_EQ(mask.read<bool>(), (std::vector<bool>{true, false, true}));
  EXPECT_EQ(mask.read<int>(), (Ints{1, 0, 1}));
}

TEST_F(Cpp, ReadsIntoAnyContiguousMemory) {
  auto array = table();
  float plain[3][4] = {};
  array.read_into(plain);
  EXPECT_EQ(plain[2][1], 21);
  std::vector<std::array<short, 2>> pairs(3);
  array.read_into({0, 2}, {3, 2}, pairs);
  EXPECT_EQ(pairs[1][1], 13);
  array.read_into({1, 0}, {1, 2}, {&plain[0][0], 2});
  array.write({2, 0}, {1, 4}, plain[0]);
  EXPECT_EQ(array.read<int>({2, 0}, {1, 4}), (Ints{10, 11, 2, 3}));
  EXPECT_FAILS(array.read_into(pairs), "INVALID_ARGUMENT");
  EXPECT_FAILS(array.read_into({&plain[0][0], -12}), "-12 elements");

  const auto block = array.read_block<double>({0, 1}, {2, 2});
  EXPECT_EQ(block.shape(), (Shape{2, 2}));
  EXPECT_EQ(Ints(block.begin(), block.end()), (Ints{1, 2, 11, 12}));
  array.write({0, 0}, {1, 4}, block);
  EXPECT_EQ(array.read_block<int>()[3], 12);
}

TEST_F(Cpp, SelectsStepsListsAndPoints) {
  auto array = table();
  EXPECT_EQ(array.read<int>(Selection().range(1, 3, 2, -2)), (Ints{3, 1, 13, 11, 23, 21}));
  EXPECT_EQ(array.read<int>(Selection().indices(0, {2, 0, 2, 2}).indices(1, {0})), (Ints{20, 0, 20, 20}));
  EXPECT_EQ(array.read<int>(Selection().indices(0, {})), Ints());
  EXPECT_EQ(array.read<int>(Selection::points({})), Ints());
  const auto corners = Selection::points({{0, 0}, {2, 3}});
  array.write(corners, {-1, -2});
  EXPECT_EQ(array.read<int>({2, 3}, {1, 1}), Ints{-2});
  EXPECT_EQ(array.read_block<int>(corners).shape(), Shape{2});
  EXPECT_FAILS(array.read<int>(Selection().range(2, 0, 1)), "no axis 2");
  EXPECT_FAILS(array.write(Selection::points({{0, 0, 0}}), {1}), "3 axes");
  EXPECT_FAILS(Selection::points({{0}, {0, 0}}), "differ in rank");
  EXPECT_FAILS(Selection::points({{0}}).range(0, 0, 1), "points");
}

TEST_F(Cpp, StridesDescribeHalosAndTransposes) {
  auto array = table();
  Ints halo(8, -1);
  array.read_into({1, 0}, {2, 2}, zarr::Buffer(halo).strided({2, 2}, {4, 1}, 1));
  EXPECT_EQ(halo, (Ints{-1, 10, 11, -1, -1, 20, 21, -1}));
  array.write({0, 0}, {2, 2}, zarr::Values(halo).strided({2, 2}, {1, 4}, 1));
  EXPECT_EQ(array.read<int>({0, 0}, {2, 2}), (Ints{10, 20, 11, 21}));
  array.write({2, 0}, {1, 4}, zarr::Values(7.0).strided({4}, {0}));
  array.append(0, 1, zarr::Buffer(halo).strided({4}, {-1}, 5));
  EXPECT_EQ(array.read<int>({2, 0}, {2, 4}), (Ints{7, 7, 7, 7, 20, -1, -1, 11}));
  EXPECT_FAILS(array.read_into({0, 0}, {2, 3}, zarr::Buffer(halo).strided({3, 2}, {2, 1})),
               "shape \\(3, 2\\)");
  EXPECT_FAILS(array.read_into({0, 0}, {2, 2}, zarr::Buffer(halo).strided({2, 2}, {7, 1})),
               "INVALID_ARGUMENT");
  EXPECT_FAILS(array.write({0, 0}, {1, 2}, zarr::Values(halo).strided({2}, {1LL << 62})), "more than memory");
  EXPECT_FAILS(array.append(2, 1, zarr::Values(halo).strided({4}, {1})), "no axis 2");
  EXPECT_FAILS(array.chunk({0, 0}).write(zarr::Values(halo).strided({4}, {2})), "strided");
}

TEST_F(Cpp, ProgressCancelsWithItsOwnException) {
  auto array = table();
  Shape last;
  array.read<int>(Selection().progress([&](std::int64_t done, std::int64_t total) { last = {done, total}; }));
  EXPECT_EQ(last, (Shape{4, 4}));
  struct Enough {};
  const auto impatient = Selection().progress([](std::int64_t, std::int64_t) { throw Enough(); });
  EXPECT_THROW(array.read<int>(impatient), Enough);
  EXPECT_THROW(array.write(impatient, Ints(12, 1)), Enough);
}

TEST_F(Cpp, ThreadsShareAnArrayAndASelection) {
  const auto array = table();
  const auto column = Selection().indices(1, {3});
  Ints theirs;
  std::thread other([&] { theirs = array.read<int>(column); });
  const Ints ours = array.read<int>(column);
  other.join();
  EXPECT_EQ(ours, (Ints{3, 13, 23}));
  EXPECT_EQ(theirs, ours);
}

TEST_F(Cpp, StringsAreReadAndWrittenLikeNumbers) {
  auto array = Array::create(store, "s", ArrayBuilder(DType::string, {3}).chunks({2}).fill_value("?"));
  array.write({0}, {2}, {"", "Zürich"});
  array.append(0, 1, std::string("a\0b", 3));
  array.write({0}, {0}, Strings());
  EXPECT_EQ(array.read<std::string>(), (Strings{"", "Zürich", "?", std::string("a\0b", 3)}));
  EXPECT_EQ(array.fill_value<std::string>(), "?");
  array.chunk({1}).write(std::array<std::string_view, 2>{"x", "y"});
  EXPECT_EQ(array.chunk({1}).read<std::string>(), (Strings{"x", "y"}));
  const zarr::ChunkCodec codec(array.metadata_json());
  EXPECT_EQ(codec.decode_strings(array.chunk({0}).read_encoded()), (Strings{"", "Zürich"}));
  array.chunk({0}).write_encoded(codec.encode({"p", "q"}));
  EXPECT_EQ(array.read<std::string>(Selection().indices(0, {3, 0})), (Strings{"y", "p"}));
  EXPECT_FAILS(array.write({"too", "few"}), "INVALID_ARGUMENT");
  const auto binary = Array::create(store, "b", ArrayBuilder(DType::bytes, {1}).fill_value("\xff"));
  EXPECT_EQ(binary.read<std::string>(), Strings{"\xff"});
}

TEST_F(Cpp, StructsMoveAsStored) {
  auto array = Array::create(store, "", ArrayBuilder(R"([["id", "<i2"], ["n", "<i2"]])", {2}));
  const auto fields = array.fields();
  ASSERT_EQ(fields.size(), 2U);
  EXPECT_EQ(std::tie(fields[1].name, fields[1].dtype, fields[1].offset_bytes),
            std::make_tuple("n", DType::int16, 2U));
  std::array<std::int16_t, 4> records = {1, 2, 3, 4};
  const zarr::Buffer memory(DType::stored, records.data(), sizeof records);
  array.write(memory.strided({2}, {-1}, 1));
  array.read_into(memory);
  EXPECT_EQ(records, (std::array<std::int16_t, 4>{3, 4, 1, 2}));
}

TEST_F(Cpp, ChunksGoByIndexOrKey) {
  auto array = table();
  auto edge = array.chunk_by_key("1.1");
  EXPECT_EQ(edge.index(), (Shape{1, 1}));
  EXPECT_EQ(edge.start(), (Shape{2, 2}));
  EXPECT_EQ(edge.read<int>(), (Ints{22, 23, 0, 0}));
  EXPECT_EQ(edge.read_encoded(), std::string("\x16\0\0\0\x17\0\0\0\0\0\0\0\0\0\0\0", 16));
  const zarr::ChunkCodec codec(array.metadata_json());
  edge.write_encoded(codec.encode({5, 6, 0, 0}));
  array.chunk({0, 0}).write({0, 0, 0, 0});
  Ints decoded(4);
  codec.decode_into(store.get_key("table/c/1/1"), decoded);
  EXPECT_EQ(decoded, (Ints{5, 6, 0, 0}));
  EXPECT_EQ(array.stored_chunks(), (Strings{"c/0/1", "c/1/0", "c/1/1"}));
  EXPECT_EQ(
      (Shape{array.storage().chunks, array.storage().bytes, array.stored_elements(), array.chunk_count()}),
      (Shape{3, 48, 8, 4}));
  EXPECT_EQ(array.grid_shape(), (Shape{2, 2}));
  EXPECT_FAILS(array.chunk({0, 0}).read_encoded(), "NOT_FOUND");
  EXPECT_FAILS(array.chunk({2, 0}), "INVALID_ARGUMENT");
  EXPECT_FAILS(codec.decode_into("short", decoded), "CORRUPT");
}

TEST_F(Cpp, AWriterNeedsNoStoredMetadata) {
  auto other = Store::open("memory://parts", "w", {{"write_buffer_bytes", "1M"}});
  const auto reader = Store::open("memory://parts");
  auto part = Array::open_metadata(other, "t", table().metadata_json());
  part.assume_length(0, 6);
  part.write({4, 0}, {1, 1}, {1});
  EXPECT_EQ(reader.list_keys(), Strings());
  part.flush();
  EXPECT_EQ(reader.list_keys(), Strings{"t/c/2/0"});
  part.write({4, 2}, {1, 1}, {1});
  other.flush_chunks();
  EXPECT_EQ(reader.list_keys(), (Strings{"t/c/2/0", "t/c/2/1"}));
  part.assume_length(0, std::nullopt);
  EXPECT_FAILS(part.refresh(), "NOT_FOUND");
  EXPECT_EQ(zarr::Group::open_metadata(other, "g", 2, R"({"n": 2})").attrs().get<int>("n"), 2);
}

}  // namespace
