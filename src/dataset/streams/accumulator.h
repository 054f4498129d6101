// One statistic over time, for each of some cells. Streams and resampling both compute with it.
#pragma once

#include <array>
#include <limits>
#include <span>
#include <vector>

#include "base/bytes.h"
#include "cf/cell_methods.h"

namespace zarr::core {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

// Some cells of one sample, which follow each other in memory and need not be aligned.
struct SampleRun {
  // The values that are missing, besides NaN.
  using Marks = std::array<double, 2>;
  static constexpr Marks no_marks{not_a_number, not_a_number};

  const Byte* values;
  size_t count;
  bool is_single;  // float32, or else float64
  Marks marks = no_marks;
};

// Invariant: each cell's sums depend on that cell's samples and their weights alone, in their order. So the
// bits do not depend on how the cells are cut into runs, or shared among processes.
class Accumulator {
 public:
  Accumulator(CellMethod method, size_t cells);

  // How many numbers it keeps for each cell.
  static size_t planes_of(CellMethod method) { return method == CellMethod::standard_deviation ? 4 : 2; }

  size_t cells() const { return cells_; }

  // A sample gives each cell once, in any number of runs, and then ends.
  void add(size_t first_cell, const SampleRun& run, double weight) noexcept;
  void end_sample(double weight) noexcept { weight_ += weight; }
  // A whole sample.
  void take(const SampleRun& run, double weight) noexcept;

  // NaN where no sample was valid, or less than the fraction `least_valid` of their weight.
  void finish(double least_valid, std::span<double> results) const noexcept;
  void clear() noexcept;
  // Makes every result missing until then, whatever is added.
  void make_missing() noexcept;

  // All its state, plane after plane.
  std::span<double> planes() { return planes_; }
  double weight() const { return weight_; }
  // After planes() has been filled.
  void restore(double weight);

 private:
  CellMethod method_;
  size_t cells_;
  // The weight of the missing samples; the sum or the extreme; and for a deviation the sum of squares, and
  // the first valid value, from which the others are counted so that their squares stay small.
  std::vector<double> planes_;
  double weight_ = 0;
  bool has_missing_ = false;  // Until then the first plane is not touched.
};

}  // namespace zarr::core
