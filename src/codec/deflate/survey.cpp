#include "codec/deflate/survey.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/vectorise.h"
#include "codec/deflate/blocks.h"

namespace zarr::core::deflating {
namespace {

// It takes short stretches, since single bytes at even steps might all be the same byte of an element.
std::array<uint16_t, 256> count_sample_outside_runs(Bytes bytes) {
  constexpr size_t stretch = 16;
  constexpr size_t stretches = least_surveyed_bytes / stretch;
  std::array<uint16_t, 256> counts{};
  for (size_t i = 0; i < stretches; ++i) {
    const Byte* at = &bytes[i * (bytes.size() - stretch - 1) / (stretches - 1)];
    for (size_t k = 1; k <= stretch; ++k) counts[at[k]] += static_cast<uint16_t>(at[k] != at[k - 1]);
  }
  return counts;
}

// Marks with a zero one in 256 positions, by the three bytes there. So if a marked position repeats an
// earlier one, that is marked too. No run is.
ZARR_VECTORISED void mark_positions(const Byte* __restrict at, size_t count, Byte* __restrict marks) {
  for (size_t i = 0; i < count; ++i) marks[i] = 5 * at[i] + 9 * at[i + 1] + 4 * at[i + 2] + 1;
}

// Tells how many of the marked positions have their three bytes in the window before them too.
double find_repeat_share(Bytes bytes, double run_share) {
  std::array<uint32_t, 2048> latest{};
  std::array<Byte, 4096> marks;
  size_t marked = 0;
  size_t repeated = 0;
  for (size_t start = 0; start + 4 < bytes.size(); start += marks.size()) {
    const size_t count = std::min(marks.size(), bytes.size() - 4 - start);
    mark_positions(&bytes[start], count, marks.data());
    const std::string_view text = as_text({marks.data(), count});
    for (size_t i = text.find('\0'); i < count; i = text.find('\0', i + 1)) {
      const size_t position = start + i;
      const uint32_t three = load<uint32_t>(&bytes[position]) << 8;
      const size_t earlier = std::exchange(latest[three * 0x9e3779b1 >> 21], position);
      ++marked;
      repeated += static_cast<size_t>(position - earlier - 1 < window_bytes &&
                                      load<uint32_t>(&bytes[earlier]) << 8 == three);
    }
  }
  // If marks are lacking, much of the stripe consists of a few triples, of which none happens to be marked.
  const double expected = (1 - run_share) * static_cast<double>(bytes.size()) / 256;
  if (marked == 0 || static_cast<double>(marked) < expected - 4 * std::sqrt(expected)) return 1;
  return static_cast<double>(repeated) / static_cast<double>(marked);
}

}  // namespace

Survey::Survey(Bytes bytes) {
  double total = 0;
  double weighted = 0;
  for (const uint16_t count : count_sample_outside_runs(bytes)) {
    total += count;
    if (count > 1) weighted += count * std::log2(static_cast<double>(count));
  }
  run_share = 1 - total / least_surveyed_bytes;
  if (total > 0) entropy = std::log2(total) - weighted / total;
  if (entropy > 5.1) repeat_share = find_repeat_share(bytes, run_share);
}

}  // namespace zarr::core::deflating
