// A model samples at every step, so that must cost no allocation and no system call.
#include "faults/injector.h"
#include "support/streams.h"

namespace test {
namespace {

TEST(Samples, AllocateNothingAndCallNoSystem) {
  const Scratch scratch;
  const Dataset out = declare(open_store(scratch / "run"), with_streams(all_kinds_of_streams));
  const float halo[10] = {};
  const int64_t shape[] = {2, 3}, strides[] = {20, 4};
  ok(zarr_dataset_advance(out, 0, 1));
  arm_fault(CALL_ALLOCATES | CALL_OF_THE_SYSTEM, INT64_MAX, 0, 0);
  const zarr_status whole = zarr_dataset_sample(out, "t", ZARR_FLOAT32, halo, 6 * sizeof(float));
  EXPECT_EQ(disarm_fault(), 0);
  ok(zarr_dataset_advance(out, 1, 1));
  arm_fault(CALL_ALLOCATES | CALL_OF_THE_SYSTEM, INT64_MAX, 0, 0);
  const zarr_status statuses[] = {
      whole, zarr_dataset_sample_strided(out, "t", 2, shape, strides, 4, ZARR_FLOAT32, halo, sizeof halo),
      zarr_dataset_advance(out, 2, 1)};
  EXPECT_EQ(disarm_fault(), 0);
  EXPECT_THAT(statuses, testing::Each(ZARR_OK));
}

}  // namespace
}  // namespace test
