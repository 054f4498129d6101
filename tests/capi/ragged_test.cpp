// Ragged arrays.
#include <future>

#include "support/map_backend.h"

namespace test {
namespace {

using Ragged = Owned<zarr_ragged, zarr_ragged_close>;

Ragged create_ragged(zarr_store* store, int format = 3) {
  const char* names[] = {"masses", "counts"};
  const zarr_dtype types[] = {ZARR_FLOAT64, ZARR_INT16};
  Ragged ragged;
  ok(zarr_ragged_create(store, "r", 2, names, types, make_builder({.chunks = {4}, .format = format}),
                        ragged.out()));
  return ragged;
}

Ragged open_ragged(zarr_store* store) {
  Ragged ragged;
  ok(zarr_ragged_open(store, "r", ragged.out()));
  return ragged;
}

zarr_status try_append(zarr_ragged* ragged, const Shape& offsets, const Ints& values) {
  const zarr_dtype types[] = {ZARR_INT32, ZARR_INT32};
  const void* buffers[] = {values.data(), values.data()};
  const size_t bytes[] = {values.size() * 4, values.size() * 4};
  return zarr_ragged_append(ragged, std::ssize(offsets) - 1, offsets.data(), 2, types, buffers, bytes);
}

std::vector<Ints> read_rows(zarr_ragged* ragged, const char* field, int64_t first, int64_t rows) {
  Shape offsets(rows + 1);
  ok(zarr_ragged_offsets(ragged, field, first, rows, offsets.data()));
  Ints values(offsets.back());
  ok(zarr_ragged_read(ragged, field, first, rows, ZARR_INT32, values.data(), values.size() * 4));
  std::vector<Ints> result(rows);
  for (int64_t row = 0; row < rows; ++row)
    result[row].assign(values.begin() + offsets[row], values.begin() + offsets[row + 1]);
  return result;
}

int64_t rows_of(zarr_ragged* ragged) { return value_of<int64_t>(zarr_ragged_rows, ragged); }

TEST(Ragged, ReadsAnyRowsWithoutTheRest) {
  for (const int format : {2, 3}) {
    MapBackend backend({.lock = false});
    const Ragged writer = create_ragged(backend.open_store(), format);
    ok(try_append(writer, {0, 2, 2, 9}, counting(9)));
    ok(try_append(open_ragged(backend.open_store()), {0, 1}, {10}));
    ok(try_append(writer, {0, 0, 2}, {11, 12}));
    const Ragged reader = open_ragged(backend.open_store("r"));
    EXPECT_THAT(names_of(zarr_ragged_fields, reader), ElementsAre("masses", "counts"));
    EXPECT_EQ(value_of<zarr_dtype>(zarr_ragged_dtype, reader, "counts"), ZARR_INT16);
    backend.reset_counts();
    EXPECT_THAT(read_rows(reader, "masses", 4, 2), ElementsAre(Ints{}, Ints{11, 12}));
    EXPECT_EQ(backend.chunk_opens().size(), 2);
    EXPECT_THAT(read_rows(reader, "counts", 0, 4),
                ElementsAre(Ints{1, 2}, Ints{}, Ints{3, 4, 5, 6, 7, 8, 9}, Ints{10}));
  }
}

TEST(Ragged, OffsetsThatDoNotFitTheContentAreAnError) {
  const Store store = open_store();
  const Ragged ragged = create_ragged(store);
  EXPECT_TRUE(fails(try_append(ragged, {0, 3}, {1, 2}), ZARR_INVALID_ARGUMENT, {"end at 3", "masses"}));
  EXPECT_TRUE(fails(try_append(ragged, {0, 2, 1, 2}, {1, 2}), ZARR_INVALID_ARGUMENT, {"never fall"}));
  EXPECT_TRUE(fails(try_append(ragged, {0, 1}, {70000}), ZARR_OUT_OF_RANGE, {"int16"}));
  ok(try_append(ragged, {0, 1, 2, 3}, {1, 2, 3}));
  Shape offsets(4);
  EXPECT_TRUE(
      fails(zarr_ragged_offsets(ragged, "masses", 1, 3, offsets.data()), ZARR_INVALID_ARGUMENT, {"3 rows"}));
  EXPECT_TRUE(fails(zarr_ragged_offsets(ragged, "mases", 0, 1, offsets.data()), ZARR_NOT_FOUND, {"masses"}));
  write(open_array(store, "r/node0-offsets"), {0, 2, 1, 4});
  EXPECT_TRUE(fails(zarr_ragged_offsets(ragged, "masses", 1, 1, offsets.data()), ZARR_CORRUPT,
                    {"node0-offsets", "fall"}));
  EXPECT_TRUE(fails(zarr_ragged_offsets(ragged, "masses", 2, 1, offsets.data()), ZARR_CORRUPT,
                    {"past the 3 values"}));
  ok(zarr_attrs_set_json(zarr_ragged_attrs(ragged), "length", "4"));
  EXPECT_TRUE(fails(zarr_ragged_refresh(ragged), ZARR_CORRUPT, {"at least 5"}));
  Ragged none;
  EXPECT_TRUE(fails(zarr_ragged_open(store, "", none.out()), ZARR_WRONG_KIND, {"form"}));
}

TEST(Ragged, AnAppendThatFailsAnywhereLeavesTheRowsAsTheyWere) {
  zarr_status status = ZARR_IO;
  for (size_t allowed = 0; status != ZARR_OK; ++allowed) {
    MapBackend backend({.concurrency = 0});
    const Ragged ragged = create_ragged(backend.open_store());
    ok(try_append(ragged, {0, 3}, {1, 2, 3}));
    backend.reset_counts();
    backend.hook = [&](auto& verb, auto&) {
      return verb == "put" && backend.puts >= allowed ? ZARR_IO : ZARR_OK;
    };
    status = try_append(ragged, {0, 1, 6}, Ints(6, 9));
    backend.hook = [](auto&, auto&) { return ZARR_OK; };
    const int64_t shown = rows_of(open_ragged(backend.open_store("r", {{"consolidated", "true"}})));
    ASSERT_EQ(shown, status == ZARR_OK ? 3 : 1);
    ok(zarr_ragged_truncate(ragged, 1));
    ok(try_append(ragged, {0, 2}, {4, 5}));
    EXPECT_THAT(read_rows(open_ragged(backend.open_store("r")), "counts", 0, 2),
                ElementsAre(Ints{1, 2, 3}, Ints{4, 5}));
  }
}

TEST(Ragged, AnInterruptedCreationCanBeRepeated) {
  MapBackend backend;
  backend.hook = [](auto& verb, auto& key) {
    return verb == "put" && key == "r/node2-data/zarr.json" ? ZARR_IO : ZARR_OK;
  };
  EXPECT_ANY_THROW(create_ragged(backend.open_store()));
  backend.hook = [](auto&, auto&) { return ZARR_OK; };
  ok(try_append(create_ragged(backend.open_store()), {0, 1}, {1}));
  EXPECT_ANY_THROW(create_ragged(backend.open_store()));
  EXPECT_EQ(rows_of(open_ragged(backend.open_store())), 1);
}

TEST(Ragged, HandlesTakeTurnsInTheBackgroundToo) {
  const Store store = open_store("memory://turns", "w", {{"background_bytes", "1M"}});
  const Ragged first = create_ragged(store);
  ok(try_append(first, {0, 1}, {1}));
  ok(try_append(open_ragged(store), {0, 1}, {2}));
  ok(try_append(first, {0, 1}, {3}));
  ok(zarr_store_flush(store));
  ok(try_append(open_ragged(open_store("memory://turns")), {0, 1}, {4}));
  ok(try_append(first, {0, 1}, {5}));
  EXPECT_THAT(read_rows(first, "masses", 0, 5), ElementsAre(Ints{1}, Ints{2}, Ints{3}, Ints{4}, Ints{5}));
}

TEST(Ragged, AnAppendDoesNotWaitForOtherWritesInTheBackground) {
  MapBackend backend;
  const Store store = backend.open_store("a", {{"background_bytes", "1M"}});
  const Ragged ragged = create_ragged(store);
  const Array field = create(store, {{4}, {4}}, "field");
  ok(try_append(ragged, {0, 1}, {1}));
  ok(zarr_store_flush(store));
  std::promise<void> appended;
  backend.hook = [done = appended.get_future().share()](const std::string& verb, const std::string& key) {
    const bool is_stuck = verb == "put" && key == "field/c/0" &&
                          done.wait_for(std::chrono::minutes(1)) != std::future_status::ready;
    return is_stuck ? ZARR_IO : ZARR_OK;
  };
  write(field, counting(4));
  ok(try_append(ragged, {0, 1}, {2}));
  appended.set_value();
  ok(zarr_store_flush(store));
  EXPECT_THAT(read_rows(open_ragged(backend.open_store("r")), "masses", 0, 2), ElementsAre(Ints{1}, Ints{2}));
}

TEST(Ragged, WithTheWriteBufferRowsAreShownByAFlush) {
  for (const char* background : {"0", "1M"}) {
    MapBackend backend;
    const Store store =
        backend.open_store("a", {{"write_buffer_bytes", "1M"}, {"background_bytes", background}});
    const Ragged ragged = create_ragged(store);
    for (int32_t row = 0; row < 10; ++row) ok(try_append(ragged, {0, 1}, {row}));
    EXPECT_THAT(read_rows(ragged, "masses", 9, 1), ElementsAre(Ints{9}));
    const Ragged reader = open_ragged(backend.open_store("r"));
    EXPECT_EQ(rows_of(reader), 0);
    ok(zarr_store_flush(store));
    ok(zarr_ragged_refresh(reader));
    EXPECT_THAT(read_rows(reader, "counts", 8, 2), ElementsAre(Ints{8}, Ints{9}));
  }
}

}  // namespace
}  // namespace test
