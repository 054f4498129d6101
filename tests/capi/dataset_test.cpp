// Declaring datasets, and reading and writing them by label.
#include "support/datasets.h"
#include "support/map_backend.h"

namespace test {
namespace {

const std::string forecast = R"({
  "attributes": {"title": "forecast"},
  "dimensions": {"time": 3, "member": 2, "lat": {"length": 4, "chunk": 2}, "unused": {"length": 7, "chunk": 5}},
  "coordinates": {
    "time": {"type": "float64", "values": ["2000-01-31 12:00", "2000-02-28 12:00", "2000-03-01"],
             "attributes": {"units": "days since 2000-01-01", "calendar": "noleap"}},
    "member": {"type": "string", "values": ["control", "warm"]},
    "lat": {"type": "float32", "values": [60, 30, 0.1, -30]},
    "height": {"type": "float64", "values": 2}},
  "variables": {
    "t2m": {"type": "float32", "dimensions": ["time", "lat"], "values": [[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]],
            "attributes": {"coordinates": "height"}},
    "u10": {"type": "float32", "dimensions": ["time", "lat"]},
    "spread": {"type": "int32", "dimensions": ["member"], "values": [0, 5]}}})";

std::string attribute(zarr_dataset* dataset, const char* name, const char* key) {
  return text_of(zarr_attrs_get_json, zarr_array_attrs(array_of(dataset, name)), key);
}

Shape describe(zarr_dataset* dataset, const char* dimension) {
  Shape result(2);
  int32_t grows = 0;
  ok(zarr_dataset_dimension(dataset, dimension, result.data(), &result[1], &grows));
  result.push_back(grows);
  return result;
}

class BothFormats : public testing::TestWithParam<int> {
 protected:
  Dataset make(const std::string& json) { return declare(store, json, GetParam()); }
  zarr_status try_add(zarr_dataset* dataset, const std::string& json, int replace = 0) {
    return zarr_dataset_add(dataset, parse_schema(json), replace);
  }

  Store store = open_store();
};
INSTANTIATE_TEST_SUITE_P(Dataset, BothFormats, testing::Values(2, 3));

TEST_P(BothFormats, AnAxisIsADimensionWithItsLabels) {
  const Schema schema = parse_schema(R"({"variables": {"taken": {"type": "int8"}}})", GetParam());
  const float depths[] = {5, 50, 500};
  const char* const members[] = {"control", "warm"};
  ok(zarr_schema_add_axis(schema, "ocean/depth", 3, 2, ZARR_FLOAT32, depths));
  ok(zarr_schema_add_axis_strings(schema, "member", 2, 1, members));
  EXPECT_TRUE(
      fails(zarr_schema_add_axis(schema, "taken", 3, 0, ZARR_FLOAT32, depths), ZARR_EXISTS, {"taken"}));
  EXPECT_TRUE(fails(zarr_schema_add_axis(schema, "x", 2, 0, ZARR_STRING, members), ZARR_INVALID_ARGUMENT,
                    {"add_axis_strings"}));
  EXPECT_TRUE(fails(zarr_schema_add_axis(schema, "x", ZARR_GROWING, 0, ZARR_FLOAT32, depths),
                    ZARR_INVALID_ARGUMENT, {"grows"}));
  EXPECT_TRUE(fails(zarr_schema_add_axis(schema, "x", 3, 0, ZARR_FLOAT32, nullptr), ZARR_INVALID_ARGUMENT,
                    {"labels"}));
  Dataset dataset;
  ok(zarr_dataset_create(store, "", schema, dataset.out()));
  EXPECT_THAT(names_of(zarr_dataset_dimensions, dataset), ElementsAre("member"));
  EXPECT_THAT(strings_of(zarr_dataset_read_strings, dataset, "member", nullptr),
              ElementsAre("control", "warm"));
  const Dataset ocean = open_dataset(store, "ocean");
  EXPECT_THAT(describe(ocean, "depth"), ElementsAre(3, 2, 0));
  EXPECT_THAT(get(ocean, "depth"), are({5, 50, 500}));
}

TEST_P(BothFormats, ReopeningRecoversWhatWasDeclared) {
  make(forecast);
  const Dataset dataset = open_dataset(store);
  EXPECT_THAT(names_of(zarr_dataset_dimensions, dataset), ElementsAre("lat", "member", "time", "unused"));
  EXPECT_THAT(names_of(zarr_dataset_coordinates, dataset), ElementsAre("height", "lat", "member", "time"));
  EXPECT_THAT(names_of(zarr_dataset_variables, dataset), ElementsAre("spread", "t2m", "u10"));
  EXPECT_THAT(describe(dataset, "lat"), ElementsAre(4, 2, 0));
  EXPECT_THAT(describe(dataset, "time"), ElementsAre(3, 3, 0));
  EXPECT_THAT(describe(dataset, "unused"), ElementsAre(7, 5, 0));
  EXPECT_EQ(attribute(dataset, "t2m", "coordinates"), R"("height")");
  EXPECT_THAT(attribute(dataset, "u10", nullptr), testing::Not(HasSubstr("height")));
  EXPECT_THAT(get(dataset, "time"), are({30.5, 58.5, 59}));
  EXPECT_THAT(get(dataset, "spread"), are({0, 5}));
  EXPECT_THAT(get(dataset, "u10", Labels().place("time", 0)), are({NAN, NAN, NAN, NAN}));
  EXPECT_THAT(strings_of(zarr_dataset_read_strings, dataset, "time", Labels().place("time", 1)),
              ElementsAre("2000-02-28T12:00:00"));
}

TEST_P(BothFormats, AFaultAnywhereInTheSchemaWritesNothing) {
  const std::pair<const char*, const char*> faults[] = {
      {R"("variables": {"v": {"type": "int8", "dimensions": ["z"]}})", R"(no dimension "z")"},
      {R"("variables": {"v": {"type": "int8", "dimensions": ["x", "x"]}})", "twice"},
      {R"("variables": {"x": {"type": "int8"}})", "name of a dimension"},
      {R"("variables": {"v": {"type": "int8", "dimensions": ["x"], "values": [1, 300]}})", "300"},
      {R"("variables": {"v": {"type": "int8", "dimensions": ["x"], "values": [1]}})", "x: 2"},
      {R"("variables": {"v": {"type": "int8", "dimensions": ["x", "y"], "values": [[1, 2], [3, 4], [5, 6]]}})",
       "(3, 2)"},
      {R"("variables": {"v": {"type": "int8", "dimensions": ["t"], "values": []}})", "grows"},
      {R"("variables": {"v": {"type": "int8", "keep_bits": 3}})", "only from real"},
      {R"("variables": {"v": {"type": "float32", "keep_bits": 30}})", "keepbits"},
      {R"("variables": {"v": {"type": "string", "missing_value": "-"}})", "cannot have a missing"},
      {R"("variables": {"v": {"type": "int8", "missing_value": 1, "attributes": {"_FillValue": 2}}})",
       "two missing"},
      {R"("variables": {"v": {"type": "int8", "missing_value": 1000}})", "1000"},
      {R"("variables": {"v": {"type": "int8", "attributes": {"scale_factor": 0}}})", "scale_factor"},
      {R"("variables": {"v": {"type": "int8", "attributes": {"units": "dayz since 2000-01-01"}}})", "dayz"},
      {R"("variables": {"v": {"type": "int8", "attributes": {"units": "days since 2000-01-01", "calendar": "no_leap"}}})",
       R"(mean "noleap")"},
      {R"("variables": {"v": {"type": "int8", "dimension": []}})", R"(mean "dimensions")"},
      {R"("variables": {".zarray": {"type": "int8"}})", "reserved"},
      {R"("coordinates": {"y": {"type": "int8", "values": [0.5, 1, 2]}})", "exactly"},
      {R"("coordinates": {"x": {"type": "int8"}})", "already sees"},
      {R"("coordinates": {"a b": {"type": "int8"}})", "space"},
      {R"("dimensions": {"x": 5})", "sibling groups"},
      {R"("dimensions": {"u": {"grows": true}}, "variables": {"v": {"type": "int8", "dimensions": ["t", "u"]}})",
       "two dimensions that grow"},
  };
  for (const auto& [fault, words] : faults) {
    const std::string json = R"({"dimensions": {"x": 2, "y": 3, "t": {"grows": true}},
      "coordinates": {"x": {"type": "int8", "values": [1, 2]}}, "groups": {"a": {}, "z": {)" +
                             std::string(fault) + "}}}";
    EXPECT_NE(try_declare(store, json, GetParam()), ZARR_OK) << fault;
    EXPECT_THAT(zarr_last_error(), HasSubstr(words)) << fault;
    EXPECT_THAT(names_of(zarr_store_list, store, ""), ElementsAre()) << fault;
  }
}

TEST_P(BothFormats, TheBuilderDeclaresWhatJsonDoes) {
  Schema schema;
  const char* dimensions[] = {"time", "depth"};
  const float depths[] = {5, 15};
  const int32_t missing = -99;
  zarr_attrs* attrs = nullptr;
  ok(zarr_schema_new(schema.out()));
  ok(zarr_schema_set_format(schema, GetParam()));
  ok(zarr_schema_add_dimension(schema, "time", ZARR_GROWING, 0));
  ok(zarr_schema_add_time(schema, "time", "hours since 1-1-1", nullptr));
  ok(zarr_schema_add_dimension(schema, "ocean/depth", 2, 1));
  ok(zarr_schema_add_coordinate(schema, "ocean/depth", ZARR_FLOAT64, 1, &dimensions[1]));
  ok(zarr_schema_set_values(schema, "ocean/depth", ZARR_FLOAT32, depths, sizeof depths));
  ok(zarr_schema_add_variable(schema, "ocean/salt", ZARR_INT16, 2, dimensions));
  ok(zarr_schema_set_missing_value(schema, "ocean/salt", ZARR_INT32, &missing));
  ok(zarr_schema_set_codec(schema, "ocean", "zstd"));
  ok(zarr_schema_attrs(schema, "ocean/salt", &attrs));
  ok(zarr_attrs_set_json(attrs, "scale_factor", "2"));
  EXPECT_TRUE(fails(zarr_schema_add_variable(schema, "ocean", ZARR_INT8, 0, nullptr), ZARR_EXISTS));
  EXPECT_TRUE(fails(zarr_schema_set_keep_bits(schema, "ocean/sald", 3), ZARR_NOT_FOUND, {"ocean/salt"}));
  EXPECT_TRUE(
      fails(zarr_schema_add_dimension(schema, "day", ZARR_GROWING, 0), ZARR_INVALID_ARGUMENT, {"only one"}));
  Dataset dataset;
  ok(zarr_dataset_create(store, "", schema, dataset.out()));
  EXPECT_EQ(attribute(dataset, "time", "units"), R"("hours since 0001-01-01 00:00:00")");
  EXPECT_EQ(attribute(dataset, "ocean/salt", "scale_factor"), "2.0");

  const Store other = open_store();
  declare(other, R"({"dimensions": {"time": {"grows": true}},
    "coordinates": {"time": {"type": "float64", "attributes": {"units": "hours since 1-1-1", "calendar": "standard"}}},
    "groups": {"ocean": {"codec": "zstd", "dimensions": {"depth": {"length": 2, "chunk": 1}},
      "coordinates": {"depth": {"type": "float64", "values": [5, 15]}},
      "variables": {"salt": {"type": "int16", "dimensions": ["time", "depth"], "missing_value": -99,
                             "attributes": {"scale_factor": 2}}}}}})",
          GetParam());
  ASSERT_EQ(names_of(zarr_store_list, store, ""), names_of(zarr_store_list, other, ""));
  for (const std::string& key : names_of(zarr_store_list, store, ""))
    EXPECT_EQ(bytes_of(zarr_store_get, store, key.c_str()), bytes_of(zarr_store_get, other, key.c_str()))
        << key;
}

TEST_P(BothFormats, ReplacingAVariableMustBeAskedFor) {
  const Dataset dataset = make(forecast);
  const std::string again = R"({"variables": {"t2m": {"type": "int16", "dimensions": ["unused"]},
                                              "spread": {"type": "int8", "values": 3},
                                              "new": {"type": "float64", "dimensions": ["lat"]}}})";
  EXPECT_TRUE(fails(try_add(dataset, again), ZARR_EXISTS, {"spread", "replace"}));
  EXPECT_TRUE(fails(try_get(dataset, "new", nullptr), ZARR_NOT_FOUND, {"t2m"}));
  EXPECT_EQ(get(dataset, "t2m")[11], 12);
  ok(try_add(dataset, again, 1));
  EXPECT_THAT(get(dataset, "t2m"), are(Reals(7)));
  EXPECT_THAT(get(dataset, "spread"), are({3}));
  EXPECT_THAT(shape_of(array_of(dataset, "t2m"), zarr_array_chunks), ElementsAre(5));
  EXPECT_THAT(shape_of(array_of(dataset, "new"), zarr_array_chunks), ElementsAre(2));
  EXPECT_THAT(names_of(zarr_dataset_coordinates, dataset), testing::Contains("height"));
}

TEST_P(BothFormats, ResumingRefusesAnotherSchema) {
  make(forecast);
  const std::tuple<const char*, const char*, const char*> changes[] = {
      {"0.1, -30", "0, -30", "lat: the variable that is there differs from the schema in its values"},
      {R"("warm")", R"("cold")", "values"},
      {"noleap", "365_day", nullptr},
      {"noleap", "julian", "calendar"},
      {R"("length": 7)", R"("length": 8)", "length 7"},
      {"int32", "int64", "type"},
      {R"(["member"], "values": [0, 5])", R"(["lat"])", "dimensions"}};
  for (const auto& [from, to, words] : changes) {
    std::string json = forecast;
    json.replace(json.find(from), strlen(from), to);
    const zarr_status status = try_declare(store, json, 0, zarr_dataset_open_or_create);
    EXPECT_TRUE(words != nullptr ? fails(status, ZARR_EXISTS, {words}) : fails(status, ZARR_OK)) << to;
  }
  EXPECT_TRUE(fails(try_declare(store, forecast), ZARR_EXISTS));
}

TEST_P(BothFormats, ACreationThatFailsAnywhereIsFinishedByTheNext) {
  MapBackend whole;
  declare(whole.open_store(), forecast, GetParam());
  for (size_t allowed = 0; allowed < whole.puts; ++allowed) {
    MapBackend backend({.lock = false, .concurrency = 0});
    backend.hook = [&](const std::string& verb, auto&) {
      return verb == "put" && backend.puts >= allowed ? ZARR_IO : ZARR_OK;
    };
    EXPECT_TRUE(fails(try_declare(backend.open_store(), forecast, GetParam()), ZARR_IO)) << allowed;
    backend.hook = [](auto&, auto&) { return ZARR_OK; };
    declare(backend.open_store(), forecast, GetParam());
    EXPECT_EQ(backend.values, whole.values) << allowed;
  }
}

TEST_P(BothFormats, LabelsComeInTheOrderAskedFor) {
  const Dataset d = make(forecast);
  EXPECT_THAT(get(d, "t2m", Labels().at("lat", {-30, 60, 0.1, 60}).at("time", {58.5})), are({8, 5, 7, 5}));
  EXPECT_THAT(
      get(d, "t2m", Labels().from("lat", 0.1, 45).named("time", {"2000-03", "2000-01-31T13:00+01:00"})),
      are({11, 10, 3, 2}));
  EXPECT_THAT(get(d, "lat", Labels().from("lat", INFINITY, 30)), are({60, 30}));
  EXPECT_THAT(get(d, "lat", Labels().from("lat", 1, 2)), are({}));
  EXPECT_THAT(get(d, "time", Labels().during("time", "2000-01", "2000-02")), are({30.5, 58.5}));
  EXPECT_THAT(get(d, "time", Labels().during("time", "2000-03-01", "2000-02-28")), are({59, 58.5}));
  EXPECT_THAT(get(d, "time", Labels().during("time", "2000-02", nullptr)), are({58.5, 59}));
  EXPECT_THAT(get(d, "time", Labels().during("time", "2000-02", "2000")), are({58.5, 59}));
  EXPECT_THAT(get(d, "spread", Labels().named("member", {"warm", "control"}).at("lat", {99})), are({5, 0}));
  EXPECT_THAT(get(d, "spread", Labels().during("member", "warm", "control")), are({5, 0}));
  EXPECT_THAT(get(d, "lat", Labels().at("lat", {45, 44, -99}).near("lat")), are({60, 30, -30}));
  EXPECT_THAT(get(d, "time", Labels().named("time", {"2000-02-28"}).near("time", 0.5)), are({58.5}));
  Shape positions(2);
  ok(zarr_dataset_positions(d, "lat", Labels().from("lat", 0, 30), 2, positions.data()));
  EXPECT_THAT(positions, ElementsAre(2, 1));
}

TEST_P(BothFormats, ALabelThatIsNotThereIsNamed) {
  const Dataset d = make(forecast);
  EXPECT_TRUE(fails(try_get(d, "t2m", Labels().at("lat", {31})), ZARR_NOT_FOUND,
                    {"lat", "label 31", "nearest is 30"}));
  EXPECT_TRUE(
      fails(try_get(d, "t2m", Labels().at("lat", {32}).near("lat", 1)), ZARR_NOT_FOUND, {"32 within 1"}));
  EXPECT_TRUE(
      fails(try_get(d, "t2m", Labels().named("time", {"2000-02-28"})), ZARR_NOT_FOUND, {"2000-02-28T12"}));
  EXPECT_TRUE(
      fails(try_get(d, "t2m", Labels().named("time", {"2000-02-29"})), ZARR_INVALID_ARGUMENT, {"noleap"}));
  EXPECT_TRUE(
      fails(try_get(d, "spread", Labels().named("member", {"warn"})), ZARR_NOT_FOUND, {R"(mean "warm")"}));
  EXPECT_TRUE(fails(try_get(d, "spread", Labels().at("member", {1})), ZARR_INVALID_ARGUMENT, {"strings"}));
  EXPECT_TRUE(fails(try_get(d, "t2m", Labels().during("lat", "a", "b")), ZARR_INVALID_ARGUMENT, {"numbers"}));
  EXPECT_TRUE(
      fails(try_get(d, "t2m", Labels().at("lat", {NAN}).near("lat")), ZARR_INVALID_ARGUMENT, {"NaN"}));
  EXPECT_TRUE(fails(try_get(d, "t2m", Labels().at("late", {0})), ZARR_NOT_FOUND, {R"(mean "lat")"}));
  set(d, "lat", {1, 1, 2, 3});
  EXPECT_TRUE(fails(try_get(d, "t2m", Labels().at("lat", {1})), ZARR_INVALID_ARGUMENT, {"2 times"}));
}

TEST_P(BothFormats, SeveralVariablesMoveInOneCall) {
  const Dataset d = make(forecast);
  set(d, nullptr, {21, 22, 31, 32},
      Labels().named("variable", {"u10", "t2m"}).at("time", {59, 30.5}).at("lat", {30}));
  EXPECT_THAT(get(d, "u10", Labels().at("lat", {30})), are({22, NAN, 21}));
  EXPECT_THAT(get(d, nullptr, Labels().named("variable", {"t2m", "u10"}).at("lat", {30})),
              are({32, 6, 31, 22, NAN, 21}));
  EXPECT_TRUE(fails(try_get(d, nullptr, Labels().named("variable", {"t2m", "lat"})), ZARR_INVALID_ARGUMENT,
                    {"dimensions"}));
  EXPECT_TRUE(fails(try_set(d, nullptr, {0, 1e300},
                            Labels().named("variable", {"t2m", "u10"}).place("time", 0).place("lat", 0)),
                    ZARR_OUT_OF_RANGE));
  EXPECT_EQ(get(d, "t2m")[0], 1);
}

TEST_P(BothFormats, AMemoryLayoutSkipsHalosAndCatchesATranspose) {
  const Dataset d = make(forecast);
  Reals field(5 * 6);
  std::iota(field.begin(), field.end(), 0);
  const Labels labels;
  ok(zarr_labels_set_memory_layout(labels, 3, Shape{3, 1, 4}.data(), Shape{48, 0, 8}.data(), 56));
  set(d, "u10", field, labels);
  EXPECT_THAT(get(d, "u10"), are({7, 8, 9, 10, 13, 14, 15, 16, 19, 20, 21, 22}));
  ok(zarr_labels_set_memory_layout(labels, 2, Shape{4, 3}.data(), Shape{24, 8}.data(), 0));
  EXPECT_TRUE(fails(try_set(d, "u10", field, labels), ZARR_INVALID_ARGUMENT, {"(4, 3)", "time: 3, lat: 4"}));
}

TEST_P(BothFormats, RealsArePackedAndMasked) {
  const Dataset d = make(R"({"dimensions": {"x": 4}, "variables": {
    "packed": {"type": "int16", "dimensions": ["x"], "missing_value": -32768, "attributes": {"scale_factor": 0.5, "add_offset": 100}},
    "count": {"type": "int32", "dimensions": ["x"], "fill_value": 0},
    "ocean": {"type": "float32", "dimensions": ["x"], "keep_bits": 2, "attributes": {"missing_value": 1e20}}}})");
  set(d, "packed", {100, 100.3, NAN, 97.9});
  EXPECT_THAT(get(d, "packed", Labels().raw()), are({0, 1, -32768, -4}));
  EXPECT_THAT(get(d, "packed"), are({100, 100.5, NAN, 98}));
  EXPECT_EQ(value_of<zarr_dtype>(zarr_dataset_dtype, d, "packed"), ZARR_FLOAT64);
  EXPECT_TRUE(fails(try_set(d, "packed", {0, 0, 0, 1e6}), ZARR_OUT_OF_RANGE, {"scale_factor 0.5"}));
  EXPECT_TRUE(fails(try_set(d, "packed", {0, 0, 0, -16284}), ZARR_OUT_OF_RANGE, {"missing value"}));
  EXPECT_EQ(get(d, "packed")[0], 100);
  const int32_t whole = 103;
  ok(zarr_dataset_write(d, "packed", Labels().place("x", 0), ZARR_INT32, &whole, sizeof whole));
  EXPECT_EQ(get(d, "packed", Labels().raw())[0], 6);

  EXPECT_THAT(get(d, "count"), are({0, 0, 0, 0}));
  EXPECT_TRUE(fails(try_set(d, "count", {0, 0, 0, NAN}), ZARR_OUT_OF_RANGE));

  set(d, "ocean", {1.3, NAN, 1e20, 0});
  EXPECT_THAT(get(d, "ocean", Labels().raw()), are({1.25, 1e20F, 1e20F, 0}));
  EXPECT_THAT(get(d, "ocean"), are({1.25, NAN, NAN, 0}));
}

TEST(Dataset, OnlyFormat3CanHaveAFillValueBesideTheMissingOne) {
  const std::string json = R"({"dimensions": {"x": 3}, "variables": {
    "v": {"type": "float32", "dimensions": ["x"], "keep_bits": 2, "fill_value": -1, "missing_value": 1e20}}})";
  const Store store = open_store();
  EXPECT_TRUE(fails(try_declare(store, json, 2), ZARR_INVALID_ARGUMENT, {"format 3"}));
  const Dataset d = declare(store, json, 3);
  set(d, "v", {NAN, 9.9e19}, Labels().place("x", 0, 2));
  EXPECT_THAT(get(d, "v"), are({NAN, 0x1.4p66, -1}));
  EXPECT_EQ(
      value_of<float>(zarr_attrs_get_number, zarr_array_attrs(array_of(d, "v")), "_FillValue", ZARR_FLOAT32),
      1e20F);
  EXPECT_THAT(bytes_of(zarr_store_get, store, "v/zarr.json"), HasSubstr("AAAAgB2vFUQ="));
}

TEST_P(BothFormats, LaterAttributesStayReadableToXarray) {
  const Dataset d = make(forecast);
  const Array array = array_of(d, "t2m");
  zarr_attrs* attrs = zarr_array_attrs(array);
  ok(zarr_attrs_merge_json(attrs, R"({"add_offset": 10, "coordinates": ["a", "b"]})"));
  EXPECT_EQ(attribute(d, "t2m", "add_offset"), "10.0");
  EXPECT_EQ(attribute(d, "t2m", "coordinates"), R"("a b")");
  EXPECT_TRUE(fails(zarr_attrs_set_json(attrs, "_FillValue", R"("none")"), ZARR_INVALID_ARGUMENT,
                    {"t2m", "_FillValue"}));
  EXPECT_EQ(get(d, "t2m")[0], 11);
  ok(zarr_attrs_set_json(zarr_array_attrs(open_array(store, "t2m")), "add_offset", "20.0"));
  EXPECT_EQ(get(d, "t2m")[0], 21);
  ok(zarr_attrs_set_json(zarr_dataset_attrs(d), nullptr, "{}"));
  EXPECT_THAT(describe(open_dataset(store), "unused"), ElementsAre(7, 5, 0));
}

TEST_P(BothFormats, AMissingValueKeepsEveryDigit) {
  const Dataset d = make(R"({"dimensions": {"x": 2}, "variables": {
    "v": {"type": "int64", "dimensions": ["x"], "values": [9007199254740992, 9007199254740993]}}})");
  const Array array = array_of(d, "v");
  const int64_t missing = 9007199254740993;
  ok(zarr_attrs_set_number(zarr_array_attrs(array), "_FillValue", ZARR_INT64, &missing));
  EXPECT_EQ(value_of<int64_t>(zarr_attrs_get_number, zarr_array_attrs(array), "_FillValue", ZARR_INT64),
            missing);
  EXPECT_THAT(get(d, "v"), are({0x1p53, NAN}));
}

TEST_P(BothFormats, ArraysThatDisagreeOnALengthAreNamed) {
  make(forecast);
  resize(open_array(store, "u10"), {3, 5});
  Dataset dataset;
  EXPECT_TRUE(fails(zarr_dataset_open(store, "", dataset.out()), ZARR_CORRUPT,
                    {R"("lat" has the length 4)", R"(5 in "u10")"}));
}

TEST(Dataset, NanosecondLabelsAreToldApart) {
  const Dataset d = declare(open_store(), R"({"dimensions": {"t": 2}, "coordinates": {
    "t": {"type": "datetime64[ns]", "values": [1700000000000000001, 1700000000000000002]}}})");
  EXPECT_THAT(
      strings_of(zarr_dataset_read_strings, d, "t", Labels().named("t", {"2023-11-14T22:13:20.000000002"})),
      ElementsAre("2023-11-14T22:13:20.000000002"));
}

// The numbers are cftime's.
TEST(Time, DatesConvertInEveryCalendar) {
  const std::tuple<const char*, const char*, const char*, double> cases[] = {
      {"days since 1850-01-01", "standard", "2000-03-01T12:00:00", 54846.5},
      {"days since 1850-01-01", "noleap", "2000-03-01T00:00:00", 54809},
      {"days since 1850-01-01", "all_leap", "2000-03-01T00:00:00", 54960},
      {"days since 1850-01-01", "360_day", "2000-02-30T00:00:00", 54059},
      {"days since 1850-01-01", "julian", "1900-02-29T00:00:00", 18321},
      {"days since 1582-10-04", "gregorian", "1582-10-15T00:00:00", 1},
      {"days since 1582-10-04", "proleptic_gregorian", "1582-10-15T00:00:00", 11},
      {"days since 0001-01-01", "julian", "-0001-12-31T00:00:00", -1},
      {"days since 0001-01-01", "noleap", "0000-12-31T00:00:00", -1},
      {"months since 2000-01-01", "360_day", "2001-02-16T00:00:00", 13.5},
      {"Hour since 2000-1-1 6:00 -6:00", nullptr, "2000-01-01T13:00:00", 1},
      {"seconds since 1970-01-01T00:00:00Z", "", "1969-12-31T23:59:59.750000", -0.25}};
  for (const auto& [units, calendar, date, time] : cases) {
    EXPECT_EQ(value_of<double>(zarr_time_from_date, units, calendar, date), time) << date;
    EXPECT_EQ(text_of(zarr_time_to_date, units, calendar, time), date);
    int32_t parts[ZARR_DATE_PARTS];
    ok(zarr_time_to_parts(units, calendar, time, parts));
    EXPECT_EQ(value_of<double>(zarr_time_from_parts, units, calendar, parts), time) << date;
  }
}

TEST(Time, WhatIsNoDateIsRefused) {
  double time = 0;
  Owned<char, zarr_free> date;
  for (const char* text : {"1582-10-10", "0000-01-01", "1900-02-29", "2000-13-01", "2000-01-01 24:00", "",
                           "May", "2000-01-01x", "2000-"})
    EXPECT_TRUE(
        fails(zarr_time_from_date("days since 2000-01-01", nullptr, text, &time), ZARR_INVALID_ARGUMENT))
        << text;
  EXPECT_TRUE(
      fails(zarr_time_from_date("days since 0001-01-01", nullptr, "2000-01-01 00:00:00.000001", &time),
            ZARR_OUT_OF_RANGE, {"exactly"}));
  for (const double far : {double{NAN}, -double{INFINITY}, 9.97e36, 1e12})
    EXPECT_TRUE(
        fails(zarr_time_to_date("days since 2000-01-01", nullptr, far, date.out()), ZARR_OUT_OF_RANGE))
        << far;
}

}  // namespace
}  // namespace test
