#include <cmath>

#include "support/api.h"

namespace test {

class Attrs : public testing::TestWithParam<int> {
 protected:
  std::string json(const char* key = nullptr) {
    return text_of(zarr_attrs_get_json, zarr_array_attrs(open_array(store_)), key);
  }

  Store store_ = open_store();
  Array array_ = create(store_, {.format = GetParam()});
  zarr_attrs* attrs_ = zarr_array_attrs(array_);
};

TEST_P(Attrs, TypedSettersWriteWhatPythonWould) {
  const double two = 2;
  const float range[] = {0.1F, NAN};
  const uint64_t highest = UINT64_MAX;
  const uint8_t yes = 1;
  const char* flags[] = {"land", "\"sea\"\n"};
  ok(zarr_attrs_set_string(attrs_, "units", "\xc2\xb0K"));
  ok(zarr_attrs_set_number(attrs_, "scale", ZARR_FLOAT64, &two));
  ok(zarr_attrs_set_numbers(attrs_, "range", 2, ZARR_FLOAT32, range));
  ok(zarr_attrs_set_number(attrs_, "highest", ZARR_UINT64, &highest));
  ok(zarr_attrs_set_number(attrs_, "yes", ZARR_BOOL, &yes));
  ok(zarr_attrs_set_strings(attrs_, "flags", 2, flags));
  EXPECT_EQ(
      json(),
      R"({"units":"\u00b0K","scale":2.0,"range":[0.10000000149011612,NaN],"highest":18446744073709551615,"yes":true,"flags":["land","\"sea\"\n"]})");
}

TEST_P(Attrs, TypedGettersConvertOrSayWhyNot) {
  ok(zarr_attrs_set_json(
      attrs_, nullptr,
      R"({"n": [300], "v": [1, 2.5], "s": "text", "big": 18446744073709551615, "nan": "NaN", "o": {}})"));
  EXPECT_EQ(value_of<double>(zarr_attrs_get_number, attrs_, "n", ZARR_FLOAT64), 300);
  EXPECT_EQ(value_of<uint64_t>(zarr_attrs_get_number, attrs_, "big", ZARR_UINT64), UINT64_MAX);
  EXPECT_TRUE(std::isnan(value_of<float>(zarr_attrs_get_number, attrs_, "nan", ZARR_FLOAT32)));
  EXPECT_THAT(names_of(zarr_attrs_get_strings, attrs_, "s"), ElementsAre("text"));
  float values[2];
  ok(zarr_attrs_get_numbers(attrs_, "v", 2, ZARR_FLOAT32, values));
  EXPECT_THAT(values, ElementsAre(1, 2.5));
  EXPECT_TRUE(fails(zarr_attrs_get_numbers(attrs_, "v", 1, ZARR_FLOAT32, values), ZARR_INVALID_ARGUMENT,
                    {"2 values"}));
  EXPECT_TRUE(fails(zarr_attrs_get_number(attrs_, "n", ZARR_INT8, values), ZARR_OUT_OF_RANGE,
                    {R"(v: attribute "n")", "300"}));
  EXPECT_TRUE(fails(zarr_attrs_get_number(attrs_, "s", ZARR_INT8, values), ZARR_WRONG_KIND));
  EXPECT_TRUE(fails(zarr_attrs_get_number(attrs_, "bog", ZARR_INT8, values), ZARR_NOT_FOUND, {"\"big\""}));
  for (const auto& [key, type, length] : {std::tuple("n", ZARR_INT64, 1),
                                          {"v", ZARR_FLOAT64, 2},
                                          {"s", ZARR_STRING, 1},
                                          {"big", ZARR_UINT64, 1},
                                          {"o", ZARR_STORED, 1}}) {
    zarr_dtype found = -1;
    EXPECT_EQ(value_of<size_t>(zarr_attrs_describe, attrs_, key, &found), length);
    EXPECT_EQ(found, type);
  }
}

TEST_P(Attrs, AreMergedAndErasedByKey) {
  ok(zarr_attrs_merge_json(attrs_, R"({"a": 1, "b": 2})"));
  ok(zarr_attrs_merge_json(zarr_array_attrs(open_array(store_)), R"({"b": 3, "c": 4})"));
  ok(zarr_attrs_erase(attrs_, "a"));
  ok(zarr_attrs_erase(attrs_, "never"));
  EXPECT_TRUE(fails(zarr_attrs_set_json(attrs_, nullptr, "[1]"), ZARR_INVALID_ARGUMENT, {"object"}));
  EXPECT_TRUE(fails(zarr_attrs_set_string(attrs_, "latin", "\xb0K"), ZARR_INVALID_ARGUMENT, {"UTF-8"}));
  EXPECT_EQ(json(), R"({"b":3,"c":4})");
  EXPECT_THAT(names_of(zarr_attrs_keys, attrs_), ElementsAre("b", "c"));
}

TEST_P(Attrs, UnknownFieldsAndDimensionNamesSurviveUpdates) {
  const char* key = GetParam() == 2 ? "v/.zarray" : "v/zarr.json";
  const std::string named = GetParam() == 2 ? "" : R"("dimension_names": ["x"], )";
  put(store_, key,
      R"({"extra": {"must_understand": false, "n": 2.0}, )" + named +
          bytes_of(zarr_store_get, store_, key).substr(1));
  if (GetParam() == 2) put(store_, "v/.zattrs", R"({"_ARRAY_DIMENSIONS": ["x"]})");
  ok(zarr_attrs_set_json(attrs_, nullptr, R"({"a": 1})"));
  resize(array_, {9});
  EXPECT_THAT(bytes_of(zarr_store_get, store_, key), HasSubstr(R"("n": 2.0)"));
  EXPECT_THAT(names_of(zarr_array_dimension_names, open_array(store_)), ElementsAre("x"));
}

INSTANTIATE_TEST_SUITE_P(Format, Attrs, testing::Values(2, 3));

}  // namespace test
