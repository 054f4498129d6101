#include "dataset/streams/accumulator.h"

#include <cmath>

#include "base/vectorise.h"

namespace zarr::core {
namespace {

// So many cells stay in the nearest cache between the search for missing ones and the update.
constexpr size_t cells_at_once = 512;

template <class Real, bool HasMarks>
struct SampleCells {
  Real operator[](size_t i) const { return load<Real>(values + i * sizeof(Real)); }
  bool is_valid(Real value) const {
    const bool is_number = !std::isnan(value);
    return HasMarks ? (int{is_number} & int{value != mark} & int{value != other_mark}) != 0 : is_number;
  }

  const Byte* values;
  Real mark;
  Real other_mark;
};

// Calls update(i, value, is_valid) for each cell, and adds `weight` to `missed` where the value is missing.
// Returns whether any was.
template <class Cells, class Update>
[[gnu::always_inline]] inline bool update_cells(const Cells cells, size_t count, double weight,
                                                double* __restrict missed, const Update& update) {
  bool has_missing = false;
  for (size_t first = 0; first < count; first += cells_at_once) {
    const size_t end = std::min(count, first + cells_at_once);
    int all_valid = -1;
    for (size_t i = first; i < end; ++i) all_valid &= cells.is_valid(cells[i]) ? -1 : 0;
    if (all_valid != 0) {
      ZARR_INDEPENDENT_ITERATIONS
      for (size_t i = first; i < end; ++i) update(i, cells[i], true);
      continue;
    }
    has_missing = true;
    ZARR_INDEPENDENT_ITERATIONS
    for (size_t i = first; i < end; ++i) update(i, cells[i], cells.is_valid(cells[i]));
    ZARR_INDEPENDENT_ITERATIONS
    for (size_t i = first; i < end; ++i) missed[i] += cells.is_valid(cells[i]) ? 0 : weight;
  }
  return has_missing;
}

// `planes` points at the first cell, and `stride` leads to the next plane.
template <class Real, bool HasMarks>
ZARR_VECTORISED bool accumulate(CellMethod method, const SampleRun& run, double weight, double* planes,
                                size_t stride) {
  const SampleCells<Real, HasMarks> cells{run.values, static_cast<Real>(run.marks[0]),
                                          static_cast<Real>(run.marks[1])};
  double* const kept = planes + stride;
  const auto each = [&](const auto& update) __attribute__((always_inline)) {
    return update_cells(cells, run.count, weight, planes, update);
  };
  if (method == CellMethod::sum || (method == CellMethod::mean && weight == 1))
    return each([=](size_t i, Real value, bool is_valid) { kept[i] += is_valid ? value : Real{0}; });
  if (method == CellMethod::mean)
    return each(
        [=](size_t i, Real value, bool is_valid) { kept[i] += weight * (is_valid ? value : Real{0}); });
  if (method == CellMethod::point) return each([=](size_t i, Real value, bool) { kept[i] = value; });
  constexpr Real infinity = std::numeric_limits<Real>::infinity();
  if (method == CellMethod::minimum)
    return each([=](size_t i, Real value, bool is_valid) {
      kept[i] = std::min<double>(double{kept[i]}, is_valid ? value : infinity);
    });
  if (method == CellMethod::maximum)
    return each([=](size_t i, Real value, bool is_valid) {
      kept[i] = std::max<double>(double{kept[i]}, is_valid ? value : -infinity);
    });
  double* const squares = kept + stride;
  double* const origins = squares + stride;
  return each([=](size_t i, Real value, bool is_valid) {
    const double number = is_valid ? value : std::numeric_limits<Real>::quiet_NaN();
    const double origin = std::isnan(origins[i]) ? number : origins[i];
    const double distance = std::isnan(number) ? 0 : number - origin;
    origins[i] = origin;
    kept[i] += weight * distance;
    squares[i] += weight * distance * distance;
  });
}

}  // namespace

Accumulator::Accumulator(CellMethod method, size_t cells)
    : method_(method), cells_(cells), planes_(planes_of(method) * cells) {
  clear();
}

void Accumulator::add(size_t first_cell, const SampleRun& run, double weight) noexcept {
  if (method_ == CellMethod::point && weight_ > 0) return;
  const bool has_marks = !std::isnan(run.marks[0]) || !std::isnan(run.marks[1]);
  double* const planes = planes_.data() + first_cell;
  if (run.is_single) {
    has_missing_ |= has_marks ? accumulate<float, true>(method_, run, weight, planes, cells_)
                              : accumulate<float, false>(method_, run, weight, planes, cells_);
  } else {
    has_missing_ |= has_marks ? accumulate<double, true>(method_, run, weight, planes, cells_)
                              : accumulate<double, false>(method_, run, weight, planes, cells_);
  }
}

void Accumulator::take(const SampleRun& run, double weight) noexcept {
  add(0, run, weight);
  end_sample(weight);
}

void Accumulator::finish(double least_valid, std::span<double> results) const noexcept {
  const double* const missed = planes_.data();
  const double* const kept = missed + cells_;
  // Three of ten are 0.3, however the two were rounded.
  const double least_weight = least_valid * weight_ * (1 - 1e-12);
  for (size_t i = 0; i < cells_; ++i) {
    const double valid = weight_ - missed[i];
    double result = kept[i];
    if (method_ == CellMethod::mean) result /= valid;
    if (method_ == CellMethod::standard_deviation)
      result = std::sqrt(std::max((kept[cells_ + i] - result * result / valid) / valid, 0.0));
    const bool is_valid = method_ == CellMethod::point
                              ? missed[i] == 0
                              : std::isgreater(valid, 0.0) && std::isgreaterequal(valid, least_weight);
    results[i] = is_valid && !std::isnan(result) ? result : not_a_number;
  }
}

void Accumulator::clear() noexcept {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const auto fill = [&](size_t plane, double value) {
    std::fill_n(planes_.data() + plane * cells_, cells_, value);
  };
  if (has_missing_) fill(0, 0);
  fill(1, method_ == CellMethod::minimum ? infinity : method_ == CellMethod::maximum ? -infinity : 0);
  if (method_ == CellMethod::standard_deviation) {
    fill(2, 0);
    fill(3, not_a_number);
  }
  weight_ = 0;
  has_missing_ = false;
}

void Accumulator::make_missing() noexcept {
  std::fill_n(planes_.data(), cells_, not_a_number);
  has_missing_ = true;
}

void Accumulator::restore(double weight) {
  weight_ = weight;
  has_missing_ = true;
}

}  // namespace zarr::core
