// What growing an array costs, and what it finds in stores of each kind.
#include "support/api.h"
#include "support/map_backend.h"

namespace test {
namespace {

TEST(Growth, ItsCostDoesNotFollowWhatIsKept) {
  for (const int32_t concurrency : {1, 8}) {
    MapBackend backend({.concurrency = concurrency});
    const Array array = create(backend.open_store(), {.shape = {999, 4}, .chunks = {2, 2}});
    write(array, counting(999 * 4));
    std::atomic<int> chunk_requests{0};
    backend.hook = [&](const std::string& verb, const std::string& key) {
      EXPECT_NE(verb, "list");
      if (key.starts_with("v/c/")) ++chunk_requests;
      return ZARR_OK;
    };
    for (const int64_t length : {1000, 1001}) {
      backend.reset_counts();
      ok(zarr_array_resize(array, 2, Shape{length, 4}.data()));
      EXPECT_EQ(chunk_requests.exchange(0), 2);
      EXPECT_EQ(backend.puts, 1);
    }
    backend.hook = MapBackend().hook;
  }
}

TEST(Growth, LeftoversAreFoundHoweverFarItGoes) {
  for (const bool can_list : {true, false}) {
    for (const int64_t length : {int64_t{9}, int64_t{1} << 50}) {
      MapBackend backend({.list = can_list});
      write(create(backend.open_store(), {.shape = {3}, .chunks = {2}}), counting(3));
      const std::string metadata = backend.values["v/zarr.json"];
      ok(zarr_array_append(open_array(backend.open_store()), 0, 6, ZARR_INT32, counting(6).data(), 24));
      backend.values["v/zarr.json"] = metadata;
      const Array array = open_array(backend.open_store());
      ok(zarr_array_resize(array, 1, &length));
      EXPECT_EQ(read(array, {{0}, {9}}), (Ints{1, 2, 3, 0, 0, 0, 0, 0, 0}));
    }
  }
}

}  // namespace
}  // namespace test
