// The library works within whatever its host has set up, and leaves that as it was.
#include <cfenv>
#include <cmath>

#include "support/api.h"
#include "support/processes.h"

namespace test {

TEST(Guest, TripsNoFloatingPointTrap) {
  EXPECT_TRUE(succeeds(start_child([] {
    const Array array =
        create(open_store("memory://", "w", {{"threads", "3"}}),
               {.shape = {64}, .chunks = {1}, .codec = "quantize:digits=2", .type = "float32"});
    const std::vector<double> nans(64, std::numeric_limits<double>::signaling_NaN());
    const int traps = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;
    feenableexcept(traps);
    const int enabled = fegetexcept();
    std::fesetround(FE_UPWARD);
    Ints integers;
    return try_write(array, nans) == ZARR_OK && try_read(array, integers) == ZARR_OUT_OF_RANGE &&
           try_write(array, std::vector<double>(64, 1e300)) == ZARR_OUT_OF_RANGE &&
           fegetexcept() == enabled && std::fegetround() == FE_UPWARD && std::fetestexcept(traps) == 0;
  })));
}

TEST(Guest, KeepsItsPlaceWhenTheHostChangesFolder) {
  const Scratch scratch;
  EXPECT_TRUE(succeeds(start_child([&] {
    fs::current_path(scratch.path());
    const Array array = create(open_store("deep/s.zarr"), {});
    fs::current_path("deep");
    write(array, counting(4));
    return true;
  })));
  EXPECT_EQ(read(open_array(open_store(scratch / "deep/s.zarr", "r"))), counting(4));
}

TEST(Guest, PreparingMemoryChangesNoByte) {
  std::string memory(7 << 20, 'x');
  zarr_memory_prepare(nullptr, memory.size());
  for (const size_t bytes : {size_t{0}, size_t{5}, memory.size() - 1}) zarr_memory_prepare(&memory[1], bytes);
  EXPECT_EQ(memory.find_first_not_of('x'), std::string::npos);
}

}  // namespace test
