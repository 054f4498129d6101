// Datasets, ragged arrays and CF time through the C++ binding.
#include <cmath>

#include "failure.h"

namespace {

using zarr::Dataset;
using zarr::DType;
using zarr::Labels;
using zarr::Ragged;
using zarr::Schema;
using zarr::Shape;
using zarr::Store;
using Ints = std::vector<int>;
using Reals = std::vector<double>;
using Strings = std::vector<std::string>;

class CppDataset : public testing::Test {
 protected:
  static Schema declared() {
    Schema schema;
    schema.attrs().set("title", "run");
    schema.add_dimension("time", zarr::growing);
    schema.add_dimension("lat", 3);
    schema.add_time("time", "days since 2000-01-01", "noleap");
    schema.add_coordinate("lat", DType::float32, {"lat"}).values({60, 0, -60});
    schema.add_variable("t", DType::float32, {"time", "lat"}).attr("units", "K");
    schema.add_variable("p", DType::int16, {"time", "lat"}).missing_value(-1).attr("scale_factor", 0.5);
    return schema;
  }

  // Three steps, on 31 January, 1 February and 1 March.
  Dataset run() {
    auto out = Dataset::create(store, "", declared());
    out.begin_step(30);
    out.write({"t", "p"}, {1., 2., 3., 0.5, 1., std::nan("")});
    out.begin_steps({"2000-02-01", "2000-03-01"});
    out.write("t", {11, 12, 13, 21, 22, 23});
    out.commit();
    return out;
  }

  Store store = Store::open("memory://", "w");
};

TEST_F(CppDataset, DescribesItself) {
  run().close();
  const auto in = Dataset::open(store);
  EXPECT_EQ(in.dimensions(), (Strings{"lat", "time"}));
  EXPECT_EQ(in.coordinates(), (Strings{"lat", "time"}));
  EXPECT_EQ(in.variables(), (Strings{"p", "t"}));
  EXPECT_EQ(in.dimensions_of("t"), (Strings{"time", "lat"}));
  const auto time = in.dimension("time");
  EXPECT_EQ((Shape{time.length, time.chunk, time.grows, in.dimension("lat").grows}), (Shape{3, 1, 1, 0}));
  EXPECT_EQ(in.dtype("p"), DType::float64);
  EXPECT_EQ(in.array("t").attrs().get<std::string>("units"), "K");
  EXPECT_EQ(in.attrs().get<std::string>("title"), "run");
  EXPECT_EQ(in.shape({"t", "p"}), (Shape{2, 3, 3}));
  EXPECT_EQ(in.read<double>("time"), (Reals{30, 31, 59}));
}

TEST_F(CppDataset, SelectsByLabel) {
  const auto in = run();
  const struct {
    const char* about;
    Labels labels;
    Ints expected;
  } cases[] = {
      {"a literal zero", Labels().at("lat", 0), {2, 12, 22}},
      {"a list and a date", Labels().at("lat", {-60, 60}).at("time", "2000-03-01"), {23, 21}},
      {"a range", Labels().between("lat", 0, 90).at("time", {30}), {2, 1}},
      {"a month", Labels().between("time", "2000-02", "2000-02"), {11, 12, 13}},
      {"an open end", Labels().between("time", "2000-02", std::nullopt).at("lat", 60), {11, 21}},
      {"the nearest", Labels().nearest("lat", -50.0), {3, 13, 23}},
      {"positions", Labels().positions("time", 2, 2, -2).positions("lat", 0, 1), {21, 1}},
  };
  for (const auto& c : cases) EXPECT_EQ(in.read<int>("t", c.labels), c.expected) << c.about;
  EXPECT_EQ(in.positions("lat", Labels().at("lat", {-60, 0})), (Shape{2, 1}));
  EXPECT_EQ(in.read<std::string>("time", Labels().at("time", 59)), Strings{"2000-03-01T00:00:00"});
  EXPECT_FAILS(in.read<int>("t", Labels().nearest("lat", 50, 1)), "NOT_FOUND");
  EXPECT_FAILS(in.read<int>("wind"), "NOT_FOUND.*wind");
  EXPECT_FAILS(in.read<int>(Strings()), "no variable");
}

TEST_F(CppDataset, ACopyOfLabelsChangesAlone) {
  const auto in = run();
  const auto first = Labels().at("time", 30);
  Labels copy;
  copy = first;
  EXPECT_EQ(in.read<int>("t", copy.at("lat", 0)), Ints{2});
  EXPECT_EQ(in.read<int>("t", first), (Ints{1, 2, 3}));
}

TEST_F(CppDataset, UnpacksUnlessRaw) {
  const auto in = run();
  const auto both = in.read_block<double>({"p", "t"}, Labels().at("time", 30));
  EXPECT_EQ(both.shape(), (Shape{2, 1, 3}));
  EXPECT_EQ((Reals{both[0], both[3]}), (Reals{0.5, 1}));
  EXPECT_TRUE(std::isnan(both[2]));
  EXPECT_EQ(in.read<int>("p", Labels().at("time", 30).raw()), (Ints{1, 2, -1}));
}

TEST_F(CppDataset, HalosStayBehind) {
  auto out = run();
  Reals field = {-1, 31, 32, 33, -1};
  out.begin_step(60.5);
  out.write("t", zarr::Values(field).strided({3}, {1}, 1));
  EXPECT_FAILS(out.write("t", zarr::Values(field).strided({2, 2}, {2, 1})), "INVALID_ARGUMENT");
  out.commit();
  out.read_into("t", Labels().at("time", 60.5), zarr::Buffer(field).strided({3}, {-2}, 4));
  EXPECT_EQ(field, (Reals{33, 31, 32, 33, 31}));
}

TEST_F(CppDataset, ResumesTruncatesAndAppends) {
  run().close();
  auto out = Dataset::open_or_create(store, "", declared());
  EXPECT_EQ(out.steps(), 3);
  out.truncate(1);
  auto more = Dataset::create(Store::open("memory://", "w"), "", declared());
  more.begin_step("2000-06-01");
  more.write("t", {7, 8, 9});
  more.commit();
  out.append(more);
  EXPECT_EQ(out.read<int>("t"), (Ints{1, 2, 3, 7, 8, 9}));
  EXPECT_FAILS(out.begin_steps(3), "takes a list");
  EXPECT_FAILS(out.begin_step({200, 201}), "takes one");
  out.begin_step(200);
  EXPECT_FAILS(out.close(), "INVALID_ARGUMENT");
  EXPECT_EQ(Dataset::open(store).steps(), 2);
}

TEST_F(CppDataset, AddsAndReplacesVariables) {
  auto out = run();
  auto reader = Dataset::open(store);
  Schema more;
  more.add_variable("zone", DType::string, {"lat"}).values({"north", "middle", "south"}, {3});
  out.add(more);
  out.write("zone", Labels().at("lat", 0), "equator");
  reader.refresh();
  EXPECT_EQ(reader.read<std::string>("zone"), (Strings{"north", "equator", "south"}));
  EXPECT_FAILS(out.add(more), "EXISTS");
  out.add_or_replace(more);
  EXPECT_EQ(out.read<std::string>("zone").at(1), "middle");
}

TEST_F(CppDataset, ASchemaSetsTheStorage) {
  auto schema = Schema::from_json(R"({"dimensions": {"x": 4}})");
  schema.set_format(3);
  schema.add_dimension("step", zarr::growing, 2, 4);
  schema.add_group("sea").codec("zstd:3");
  schema.add_variable("sea/a", DType::float32, {"step", "x"}).keep_bits(1);
  schema.add_variable("b", DType::stored, {"x"}).data_type("int8").chunks({1}).shards({2}).fill_value(0);
  auto out = Dataset::create(store, "", schema);
  out.set_growing("step");
  out.begin_unlabelled_steps();
  out.write("sea/a", {1.1, 1.4, 2.1, 0.});
  out.commit();
  EXPECT_EQ(out.read<double>("sea/a"), (Reals{1, 1.5, 2, 0}));
  EXPECT_EQ(out.array("sea/a").shards(), (Shape{4, 4}));
  EXPECT_THAT(out.array("sea/a").codec(), testing::HasSubstr("zstd"));
  EXPECT_EQ(out.array("b").shards(), Shape{2});
  EXPECT_EQ(out.array("b").dtype(), DType::int8);
  EXPECT_FAILS(out.begin_unlabelled_steps(-1), "-1 steps");
  EXPECT_FAILS(schema.node("absent").codec("none"), "NOT_FOUND");
}

TEST(CppRagged, RowsHaveNamedFields) {
  const auto store = Store::open("memory://", "w");
  auto out = Ragged::create(store, "r", {{"mass", DType::float64}, {"count", DType::uint32}}, {4, 8, "none"});
  out.append_row({Reals{12, 16}, Ints{7, 1}});
  out.append_rows({0, 0, 1}, {{14.0}, {3}});
  out.attrs().set("instrument", "A");
  EXPECT_FAILS(out.append_row({{1.0, 2.0}, {3}}), "INVALID_ARGUMENT");
  EXPECT_FAILS(out.append_row({"text", "text"}), "INVALID_ARGUMENT");
  EXPECT_FAILS(out.append_rows({}, {}), "offsets");

  auto in = Ragged::open(store, "r");
  EXPECT_EQ(in.fields().at(1).name, "count");
  EXPECT_EQ(in.fields().at(1).dtype, DType::uint32);
  EXPECT_EQ(in.read<int>("count").offsets, (Shape{0, 2, 2, 3}));
  EXPECT_EQ(in.read<int>("count", 1, 2).values, Ints{3});
  EXPECT_EQ(in.read_row<double>("mass", 0), (Reals{12, 16}));
  EXPECT_EQ(in.read_row<double>("mass", 1), Reals());
  EXPECT_FAILS(in.read<int>("count", 0, 1LL << 60), "of 3 rows");
  EXPECT_FAILS(in.read_row<int>("count", 3), "INVALID_ARGUMENT");
  const auto member = zarr::Array::open(store, "r/" + zarr::Group::open(store, "r").list().back());
  EXPECT_EQ(member.shards(), Shape{8});
  out.truncate(1);
  in.refresh();
  EXPECT_EQ(in.rows(), 1);
}

TEST(CppRagged, OneFieldNeedsNoName) {
  auto out = Ragged::create(Store::open("memory://", "w"), "", DType::boolean);
  out.append_row({std::vector<bool>{true, false}});
  out.append_row({Ints()});
  EXPECT_EQ(out.read<bool>().values, (std::vector<bool>{true, false}));
  EXPECT_EQ(out.rows(), 2);
}

TEST(CppTime, ConvertsDatesInTheirCalendar) {
  const zarr::CFTime time("days since 2000-01-01", "360_day");
  EXPECT_EQ(time.to_time({2000, 2, 30, 12}), 59.5);
  EXPECT_EQ(time.to_time("2001-01-01"), 360);
  EXPECT_EQ(time.to_date(59.5), (zarr::Date{2000, 2, 30, 12}));
  EXPECT_EQ(time.to_text(60), "2000-03-01T00:00:00");
  EXPECT_FAILS(zarr::CFTime("days since 2000-01-01").to_time("2000-02-30"), "INVALID_ARGUMENT");
}

}  // namespace

TEST(CppLabels, LargeIntegersAndDurationsSelectExactly) {
  using namespace std::chrono_literals;
  using Positions = std::vector<std::int64_t>;
  constexpr std::int64_t big = 1'700'000'000'000'000'000;
  zarr::Schema schema;
  schema.add_dimension("id", 3);
  schema.add_coordinate("id", zarr::DType::int64, {"id"}).values({big, big + 1, big + 2});
  schema.add_dimension("lead", zarr::growing);
  schema.add_coordinate("lead", zarr::DType::int32, {"lead"}).attr("units", "minutes");
  auto run = zarr::Dataset::create(zarr::Store::open("memory://", "w"), "", schema);
  run.begin_step(-1h);
  run.begin_steps(std::vector{90min, 360min, 720min});
  run.commit();
  EXPECT_EQ(run.positions("id", zarr::Labels().between("id", big + 1, std::nullopt)), (Positions{1, 2}));
  EXPECT_EQ(run.positions("lead", zarr::Labels().at("lead", 1.5h)), Positions{1});
  EXPECT_EQ(run.positions("lead", zarr::Labels().between("lead", std::chrono::hours::max(), 5401s)),
            (Positions{3, 2}));
  EXPECT_EQ(run.positions("lead", zarr::Labels().nearest("lead", 7h, 60min)), Positions{2});
  run.truncate_after(6h);
  EXPECT_TRUE(run.read<std::chrono::seconds>("lead") == (std::vector{-3600s, 5400s, 21600s}));
  EXPECT_EQ(run.read<std::chrono::duration<double>>("lead")[1].count(), 5400);
  EXPECT_THROW(run.read<std::chrono::hours>("lead"), zarr::Error);
  EXPECT_THROW((run.read<std::chrono::duration<std::int16_t, std::milli>>("lead")), zarr::Error);
}
