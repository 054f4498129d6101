// verify, diff, stats and tune through the C++ binding.
#include "failure.h"

namespace {

class CppInspection : public testing::Test {
 protected:
  CppInspection() {
    const auto builder = zarr::ArrayBuilder(zarr::DType::float64, {4}).chunks({2}).dimension_names({"x"});
    zarr::Array::create(store, "a", builder).write({1.0, -2.0, 3.0, 8.0});
    zarr::Array::create(store, "b", builder).write({1.0, -2.0, 3.0, 8.5});
  }

  zarr::Store store = zarr::Store::open("memory://", "w");
};

TEST_F(CppInspection, VerifyNamesADamagedKey) {
  store.put_key("a/c/1", "torn");
  const auto report = zarr::Inspection(store, "a").verify();
  std::vector<std::optional<std::string>> damaged;
  for (size_t row = 0; row < report.size(); ++row) {
    if (report.text(row, "kind") == "damaged") damaged.push_back(report.text(row, "key"));
  }
  EXPECT_THAT(damaged, testing::ElementsAre("a/c/1"));
}

TEST_F(CppInspection, DiffTakesATolerance) {
  zarr::Inspection inspection(store, "a");
  EXPECT_EQ(inspection.diff(store, "b").real(0, "largest"), 0.5);
  EXPECT_EQ(inspection.set("atol", 0.5).set("metadata", false).diff(store, "b").text(0, "kind"), "equal");
  EXPECT_FAILS(inspection.set("atoll", 1), "ZARR_INVALID_ARGUMENT.*atol");
}

TEST_F(CppInspection, ARowHasTheFieldsThatApply) {
  const auto report = zarr::Inspection(store, "a").stats();
  EXPECT_THAT(report.fields(0), testing::IsSupersetOf({"count", "mean"}));
  EXPECT_EQ(report.integer(0, "count"), 4);
  EXPECT_EQ(report.real(0, "mean"), 2.5);
  EXPECT_EQ(report.text(0, "units"), std::nullopt);
  EXPECT_FAILS(report.real(1, "mean"), "ZARR_NOT_FOUND");
}

TEST_F(CppInspection, AnExceptionCancels) {
  zarr::Inspection inspection(store);
  EXPECT_THROW(inspection.tune([](auto, auto) { throw std::domain_error("enough"); }), std::domain_error);
  EXPECT_FALSE(inspection.set("codec", "zlib:1").tune().empty());
}

}  // namespace
