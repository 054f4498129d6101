// Reads tiles of whole chunks, and adds their values to the bins.
#include "cli/plot/reduce.h"

#include <algorithm>
#include <array>

#include "cli/progress.h"
#include "index/box.h"
#include "tree/stored_chunks.h"

namespace zarrctl::plot {
namespace {

constexpr int64_t usual_tile_elements = int64_t{1} << 21;
constexpr int64_t most_tile_elements = int64_t{1} << 23;
constexpr int64_t most_tile_chunks = int64_t{1} << 14;
constexpr int64_t elements_worth_a_listing = int64_t{1} << 26;

// Places within a range: first, first + 1, ... end - 1.
struct Places {
  int64_t first;
  int64_t end;
};

// For the earlier and the later axis of the array.
using Box = std::array<Places, 2>;

// The places of `range` among the `length` indices from `start`.
Places places_within(const Range& range, int64_t start, int64_t length) {
  const core::Axis axis{range.count, range.start, range.step};
  return {axis.count_below(start), axis.count_below(start + std::min(length, INT64_MAX - start))};
}

int64_t box_elements(const Box& box) {
  return capped(size_of_shape(Shape{box[0].end - box[0].first, box[1].end - box[1].first}));
}

// Invariant: each bin holds the weighted sum and the count of the valid values that were added to it.
class Reducer {
 public:
  Reducer(const Variable& variable, const Binning& x, const Binning& y)
      : variable_(variable),
        layout_(variable.array->layout()),
        sides_{y, x},
        strides_{x.count(), 1},
        counts_(x.count() * y.count()),
        // A power of two that keeps the sums finite.
        weight_(std::ldexp(1.0, -std::ilogb(static_cast<double>(x.size) * static_cast<double>(y.size)) - 1)) {
    if (x.size == 1 && y.size == 1) weight_ = 1;
    bins_.means.resize(counts_.size());
    if (y.dimension == nullptr) {
      bins_.ranges.resize(counts_.size());
    } else if (y.dimension->axis > x.dimension->axis) {
      std::swap(sides_[0], sides_[1]);
      std::swap(strides_[0], strides_[1]);
    }
    choose_tile();
  }

  Bins run() {
    const Box whole = {{{0, sides_[0].range().count}, {0, sides_[1].range().count}}};
    const auto stored = stored_if_sparse(whole);
    const std::vector<Box> boxes = stored.value_or(std::vector{whole});
    if (stored) visited_.resize(counts_.size());
    double total = 0;
    for (const Box& box : boxes) total += static_cast<double>(box_elements(box));
    const auto element_bytes = static_cast<double>(layout_->metadata.type.size);
    ProgressBar bar("plot");
    double done = 0;
    for (const Box& box : boxes) {
      for (Places rows = next(0, box[0].first, box); rows.first < rows.end; rows = next(0, rows.end, box)) {
        for (Places row = next(1, box[1].first, box); row.first < row.end; row = next(1, row.end, box)) {
          bar.update(done * element_bytes, total * element_bytes);
          add_tile({rows, row});
          done += static_cast<double>(box_elements({rows, row}));
        }
      }
    }
    if (stored) add_absent();
    for (size_t bin = 0; bin < counts_.size(); ++bin) {
      double& mean = bins_.means[bin];
      // Infinities of both signs add up to NaN.
      mean = counts_[bin] == 0 ? missing : std::isnan(mean) ? infinity : mean / (counts_[bin] * weight_);
    }
    return std::move(bins_);
  }

 private:
  void choose_tile() {
    const Shape chunks = layout_->inner_shape().value_or(layout_->stored_shape(1024));
    for (size_t side = 0; side < 2; ++side) {
      const Dimension* dimension = sides_[side].dimension;
      if (dimension != nullptr) tile_[side] = std::min(chunks[dimension->axis], dimension->length);
    }
    tile_[1] = std::min(tile_[1], most_tile_elements);
    tile_[0] = std::min(tile_[0], most_tile_elements / tile_[1]);
    int64_t room = std::clamp<int64_t>(usual_tile_elements / (tile_[0] * tile_[1]), 1, most_tile_chunks);
    for (const size_t side : {1, 0}) {
      const Range range = sides_[side].range();
      const int64_t factor = std::min(room, index_at(range, range.count - 1) / tile_[side] + 1);
      tile_[side] *= factor;
      room /= factor;
    }
  }

  // From `first` to the end of its tile or of the box.
  Places next(size_t side, int64_t first, const Box& box) const {
    if (first == box[side].end) return {first, first};
    const Range range = sides_[side].range();
    const Places tile = places_within(range, index_at(range, first) / tile_[side] * tile_[side], tile_[side]);
    return {first, std::min(tile.end, box[side].end)};
  }

  // The parts that are stored, if it pays to read only those.
  std::optional<std::vector<Box>> stored_if_sparse(const Box& whole) const {
    if (box_elements(whole) < elements_worth_a_listing) return std::nullopt;
    const auto& all = variable_.dimensions;
    if (std::any_of(all.begin(), all.end(), [](const Dimension& one) { return one.picked != nullptr; }))
      return std::nullopt;
    const auto keys = unless_refused([&] { return stored_chunk_keys(*variable_.array); });
    if (!keys) return std::nullopt;  // Some stores cannot be listed.
    std::vector<Box> boxes;
    int64_t left = box_elements(whole) / 2;
    for (const std::string& key : *keys) {
      const Shape index = layout_->index_of_key(key);
      const Shape start = layout_->grid.chunk_start(index);
      const Shape shape = layout_->grid.chunk_shape(index);
      Box box = whole;
      bool is_touched = true;
      for (const Dimension& dimension : variable_.dimensions) {
        const Places places = places_within(dimension.range, start[dimension.axis], shape[dimension.axis]);
        is_touched = is_touched && places.first < places.end;
        for (size_t side = 0; side < 2; ++side) {
          if (sides_[side].dimension == &dimension) box[side] = places;
        }
      }
      if (!is_touched) continue;
      if ((left -= box_elements(box)) < 0) return std::nullopt;
      boxes.push_back(box);
    }
    return boxes;
  }

  void add_tile(const Box& tile) {
    std::vector<Range> ranges;
    for (const Dimension& dimension : variable_.dimensions) ranges.push_back(dimension.range);
    for (size_t side = 0; side < 2; ++side) {
      if (sides_[side].dimension == nullptr) continue;
      Range& range = ranges[sides_[side].dimension->axis];
      range = {index_at(range, tile[side].first), tile[side].end - tile[side].first, range.step};
    }
    std::vector<Query::AxisQuery> axes;
    axes.reserve(ranges.size());
    for (const Dimension& dimension : variable_.dimensions)
      axes.push_back(dimension.positions_of(ranges[dimension.axis]));
    const std::vector<double> values = read_values(*variable_.array, axes);
    const double* value = values.data();
    const int64_t size = sides_[1].size;
    for (int64_t row = tile[0].first; row < tile[0].end; ++row) {
      size_t bin = row / sides_[0].size * strides_[0] + tile[1].first / size * strides_[1];
      int64_t run = size - tile[1].first % size;
      for (int64_t left = tile[1].end - tile[1].first; left > 0;
           left -= run, run = size, bin += strides_[1]) {
        run = std::min(run, left);
        for (const double* end = value + run; value != end; ++value) add(bin, *value, 1);
        if (!visited_.empty()) visited_[bin] += static_cast<double>(run);
      }
    }
  }

  void add_absent() {
    const double fill = fill_value(*variable_.array);
    const auto length = [&](size_t side, size_t bin) {
      const Binning& binning = sides_[side];
      return static_cast<double>(
          std::min(binning.size, binning.range().count - static_cast<int64_t>(bin) * binning.size));
    };
    for (size_t row = 0; row < sides_[0].count(); ++row) {
      for (size_t column = 0; column < sides_[1].count(); ++column) {
        const size_t bin = row * strides_[0] + column * strides_[1];
        const double absent = length(0, row) * length(1, column) - visited_[bin];
        if (absent > 0) add(bin, fill, absent);
      }
    }
  }

  void add(size_t bin, double value, double times) {
    if (std::isnan(value)) return;
    bins_.means[bin] += value * (weight_ * times);
    counts_[bin] += times;
    bins_.extent.add(value);
    if (!bins_.ranges.empty()) bins_.ranges[bin].add(value);
  }

  const Variable& variable_;
  std::shared_ptr<const Layout> layout_;
  std::array<Binning, 2> sides_;
  std::array<size_t, 2> strides_;
  std::array<int64_t, 2> tile_ = {1, 1};
  Bins bins_;  // with weighted sums in place of the means, until the end
  std::vector<double> counts_;
  std::vector<double> visited_;  // only when absent chunks are skipped
  double weight_;
};

}  // namespace

Bins reduce(const Variable& variable, const Binning& x, const Binning& y) {
  return Reducer(variable, x, y).run();
}

}  // namespace zarrctl::plot
