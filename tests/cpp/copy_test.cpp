// Copying and rechunking through the C++ binding.
#include <numeric>

#include "failure.h"

namespace {

class CppCopy : public testing::Test {
 protected:
  CppCopy() {
    std::iota(values.begin(), values.end(), 0);
    const auto builder =
        zarr::ArrayBuilder(zarr::DType::int32, {3, 4}).chunks({1, 4}).dimension_names({"time", "x"});
    zarr::Array::create(source, "t", builder).write(values);
    zarr::Array::create(source, "other", builder);
  }

  std::vector<int> values = std::vector<int>(12);
  zarr::Store source = zarr::Store::open("memory://maps", "w");
  zarr::Store target = zarr::Store::open("memory://series", "w");
};

TEST_F(CppCopy, NamesChooseTheAxesBetweenUrls) {
  zarr::Copy copy("memory://maps");
  copy.to("memory://series", "run", {{"threads", 1}}).variable("t").format(2).codec("zlib:1");
  copy.chunks("time", -1).chunks("x", 2).region("time", -2, zarr::to_end).max_memory(64 << 20);
  EXPECT_NE(copy.plan(), "");
  EXPECT_THAT(target.list_keys(), testing::IsEmpty());
  copy.run();
  EXPECT_THAT(copy.notes(), testing::IsEmpty());

  const auto t = zarr::Array::open(target, "run/t");
  EXPECT_THAT(t.chunks(), testing::ElementsAre(2, 2));
  EXPECT_EQ(t.format(), 2);
  EXPECT_THAT(t.codec(), testing::HasSubstr("zlib"));
  EXPECT_THAT(t.read<int>(), testing::ElementsAre(4, 5, 6, 7, 8, 9, 10, 11));
  EXPECT_EQ(target.node_kind("run/other"), zarr::NodeKind::absent);
}

TEST_F(CppCopy, PositionsChooseTheAxesBetweenStores) {
  zarr::Copy(source, "t").to(target, "part").chunks({1, 2}).shards({-1, 2}).region({1, 1}, {2, 2}).run();
  const auto part = zarr::Array::open(target, "part");
  EXPECT_THAT(part.chunks(), testing::ElementsAre(1, 2));
  EXPECT_EQ(part.shards(), (zarr::Shape{2, 2}));
  EXPECT_THAT(part.read<int>(), testing::ElementsAre(5, 6, 9, 10));

  zarr::Copy again(source, "t");
  EXPECT_FAILS(again.to(target, "part").run(), "ZARR_EXISTS");
  again.if_exists(zarr::IfExists::replace).metadata_only().run();
  EXPECT_EQ(zarr::Array::open(target, "part").read<int>(), std::vector<int>(12));
}

TEST_F(CppCopy, AnExceptionCancelsAndTheCopyIsResumed) {
  zarr::Copy copy(source, "t");
  copy.to(target).shards("time", 3);
  EXPECT_THROW(copy.run([](auto, auto) { throw std::domain_error("enough"); }), std::domain_error);
  EXPECT_EQ(target.node_kind(""), zarr::NodeKind::absent);

  int64_t left = -1;
  copy.resume().run([&](auto done, auto total) { left = total - done; });
  EXPECT_EQ(left, 0);
  EXPECT_EQ(zarr::Array::open(target, "").read<int>(), values);

  left = -1;
  copy.to(target).if_exists(zarr::IfExists::replace).run();
  EXPECT_EQ(left, -1) << "a callback serves one run";
}

TEST_F(CppCopy, MistakesAreRefused) {
  zarr::Copy copy(source);
  EXPECT_FAILS(copy.max_memory("much"), "ZARR_INVALID_ARGUMENT.*max_memory");
  EXPECT_FAILS(copy.region({0, 0}, {1}), "differ in rank");
  EXPECT_FAILS(copy.region("time", 2, -1), "negative");
  EXPECT_FAILS(copy.to(target).chunks("depth", 1).run(), "ZARR_INVALID_ARGUMENT.*depth.*time");
}

}  // namespace
