#include "inspect/summary.h"

#include "base/elements/numeric.h"
#include "base/vectorise.h"

namespace zarr::core {
namespace {

constexpr size_t summary_batch = 1024;
constexpr size_t summary_lanes = 16;

// Knuth's two-sum: adds to `lost` exactly what rounding takes from `sum`.
template <class Real>
void add_exactly(Real& sum, Real& lost, Real term) {
  const Real next = sum + term;
  const Real taken = next - sum;
  lost += (sum - (next - taken)) + (term - taken);
  sum = next;
}

struct RealLanes {
  double least[summary_lanes];
  double most[summary_lanes];
  double sum[summary_lanes] = {};
  double lost[summary_lanes] = {};
  double present[summary_lanes] = {};
};

// `count` is a multiple of the lanes, and NaN is skipped.
ZARR_VECTORISED void add_to_lanes(const double* __restrict values, size_t count,
                                  RealLanes& __restrict lanes) {
  for (size_t i = 0; i < count; i += summary_lanes) {
#pragma GCC unroll 1
    for (size_t lane = 0; lane < summary_lanes; ++lane) {
      const double value = values[i + lane];
      const uint64_t is_number = value == value ? UINT64_MAX : 0;
      lanes.least[lane] = value < lanes.least[lane] ? value : lanes.least[lane];
      lanes.most[lane] = value > lanes.most[lane] ? value : lanes.most[lane];
      lanes.present[lane] += std::bit_cast<double>(std::bit_cast<uint64_t>(1.0) & is_number);
      add_exactly(lanes.sum[lane], lanes.lost[lane],
                  std::bit_cast<double>(std::bit_cast<uint64_t>(value) & is_number));
    }
  }
}

}  // namespace

template <class Stored>
void NumberSummary::add_numbers(Bytes elements, const Packing& packing, long double times) {
  const size_t count = elements.size() / sizeof(Stored);
  const auto value_at = [&](size_t i) { return widen(load<Stored>(&elements[i * sizeof(Stored)])); };
  using Widened = decltype(value_at(0));
  std::vector<Widened> masked;
  masked.reserve(packing.missing.size());
  for (const std::string& element : packing.missing) masked.push_back(widen(load<Stored>(element.data())));
  long double present = 0;

  if constexpr (is_complex<Stored>) {
    for (size_t i = 0; i < count; ++i) {
      const Stored value = value_at(i);
      const auto masks = [&](Stored other) {
        return value.real == other.real && value.imaginary == other.imaginary;
      };
      if (masks(value) && std::none_of(masked.begin(), masked.end(), masks)) ++present;
    }
  } else if constexpr (std::is_integral_v<Widened> && sizeof(Widened) == 8) {  // too wide for a double
    Widened least = std::numeric_limits<Widened>::max();
    Widened most = std::numeric_limits<Widened>::min();
    Wide sum = 0;
    size_t numbers = 0;
    for (size_t i = 0; i < count; ++i) {
      const Widened value = value_at(i);
      if (std::find(masked.begin(), masked.end(), value) != masked.end()) continue;
      least = std::min(least, value);
      most = std::max(most, value);
      sum += value;
      ++numbers;
    }
    present = static_cast<long double>(numbers);
    if (numbers > 0) add_to_range(Number::of_whole(least), Number::of_whole(most));
    add_to_sum(times * static_cast<long double>(sum - sum % (Wide{1} << 48)));
    add_to_sum(times * static_cast<long double>(sum % (Wide{1} << 48)));
  } else {
    constexpr double nan = std::numeric_limits<double>::quiet_NaN();
    RealLanes lanes;
    std::fill_n(lanes.least, summary_lanes, HUGE_VAL);
    std::fill_n(lanes.most, summary_lanes, -HUGE_VAL);
    double values[summary_batch];
    const auto visit_batches = [&](const auto& visit) {
      for (size_t done = 0; done < count; done += summary_batch) {
        const size_t now = std::min(summary_batch, count - done);
        const size_t padded = divide_up(now, summary_lanes) * summary_lanes;
        for (size_t i = 0; i < now; ++i) values[i] = value_at(done + i);
        std::fill(values + now, values + padded, nan);
        for (const double mask : masked) {
          for (size_t i = 0; i < padded; ++i) values[i] = values[i] == mask ? nan : values[i];
        }
        visit(std::span(values, padded));
      }
    };
    visit_batches([&](std::span<const double> batch) { add_to_lanes(batch.data(), batch.size(), lanes); });
    const bool overflowed =
        !std::all_of(lanes.lost, lanes.lost + summary_lanes, [](double lost) { return std::isfinite(lost); });
    for (size_t lane = 0; lane < summary_lanes; ++lane) {
      if (lanes.present[lane] == 0) continue;
      present += lanes.present[lane];
      add_to_range(Number::of_real(lanes.least[lane]), Number::of_real(lanes.most[lane]));
      if (overflowed) continue;
      add_to_sum(times * lanes.sum[lane]);
      add_to_sum(times * lanes.lost[lane]);
    }
    const auto add_one_by_one = [&](std::span<const double> batch) {
      for (const double value : batch) add_to_sum(std::isnan(value) ? 0 : times * value);
    };
    if (overflowed) visit_batches(add_one_by_one);
  }
  present_ += times * present;
  missing_ += times * (static_cast<long double>(count) - present);
}

void NumberSummary::add(Bytes elements, const Packing& packing, long double times) {
  visit_numeric(packing.stored.code,
                [&](auto zero) { add_numbers<decltype(zero)>(elements, packing, times); });
}

void NumberSummary::merge(const NumberSummary& other) {
  present_ += other.present_;
  missing_ += other.missing_;
  if (other.range_) add_to_range(other.range_->first, other.range_->second);
  add_to_sum(other.sum_);
  if (std::isfinite(other.sum_)) add_to_sum(other.lost_);
}

long double NumberSummary::mean() const { return (std::isfinite(sum_) ? sum_ + lost_ : sum_) / present_; }

void NumberSummary::add_to_range(const Number& least, const Number& most) {
  if (!range_) range_.emplace(least, most);
  range_ = {std::min(range_->first, least), std::max(range_->second, most)};
}

void NumberSummary::add_to_sum(long double term) { add_exactly(sum_, lost_, term); }

}  // namespace zarr::core
