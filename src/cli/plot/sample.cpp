// Finds the bins under each pixel.
#include "cli/plot/sample.h"

#include <algorithm>
#include <numbers>

namespace zarrctl::plot {
namespace {

// From the left or the bottom.
std::vector<std::vector<size_t>> bins_by_pixel(const Axis& axis, int pixels) {
  std::vector<std::vector<size_t>> bins(static_cast<size_t>(pixels));
  for (const Cell& cell : axis.cells) {
    const double one = axis.scale.share(cell.low) * pixels;
    const double other = axis.scale.share(cell.high) * pixels;
    int first = static_cast<int>(std::lround(std::min(one, other)));
    int end = static_cast<int>(std::lround(std::max(one, other)));
    if (first == end) {  // it covers the middle of no pixel
      first = std::clamp(static_cast<int>((one + other) / 2), 0, pixels - 1);
      end = first + 1;
    }
    for (int pixel = std::max(first, 0); pixel < std::min(end, pixels); ++pixel)
      bins[pixel].push_back(cell.bin);
  }
  return bins;
}

double mean_over(const Chart& chart, const std::vector<size_t>& rows, const std::vector<size_t>& columns) {
  double mean = missing;
  double count = 0;
  for (const size_t row : rows) {
    for (const size_t column : columns) {
      const double value = chart.bins.means[row * chart.x.cells.size() + column];
      if (std::isinf(value)) return value;
      if (std::isnan(value)) continue;
      ++count;
      mean = count == 1 ? value : mean + (value / count - mean / count);
    }
  }
  return mean;
}

}  // namespace

std::vector<std::optional<double>> sample_map(const Chart& chart, int width, int height) {
  const auto columns = bins_by_pixel(chart.x, width);
  const auto rows = bins_by_pixel(*chart.y, height);
  std::vector<std::optional<double>> pixels;
  pixels.reserve(columns.size() * rows.size());
  for (auto row = rows.rbegin(); row != rows.rend(); ++row) {
    for (const auto& column : columns)
      pixels.push_back(row->empty() || column.empty() ? std::nullopt
                                                      : std::optional(mean_over(chart, *row, column)));
  }
  return pixels;
}

std::vector<Stroke> trace_line(const Chart& chart, double width, double height) {
  std::vector<Stroke> strokes;
  double reached = missing;
  for (const Cell& cell : chart.x.cells) {
    const Extent& range = chart.bins.ranges[cell.bin];
    if (range.is_empty()) continue;
    if (cell.low != reached) strokes.emplace_back();
    reached = cell.high;
    const auto add = [&](double value) {
      // Far outside --range, only the direction matters.
      const double share = std::clamp(chart.values.share(value), -1e3, 1e3);
      strokes.back().push_back({chart.x.scale.share(cell.centre) * width, (1 - share) * height});
    };
    add(range.low);
    if (range.high > range.low) add(range.high);
  }
  return strokes;
}

std::optional<double> true_aspect(const Chart& chart) {
  if (!chart.y) return std::nullopt;
  const Scale& x = chart.x.scale;
  const Scale& y = chart.y->scale;
  double aspect = (x.high - x.low) / (y.high - y.low);
  if (x.hemispheres == "WE" && y.hemispheres == "SN") {
    if (x.high - x.low < 180) aspect *= std::cos((y.low + y.high) / 2 * std::numbers::pi / 180);
  } else {
    const bool is_plane =
        chart.x.role <= Role::east && (chart.y->role == Role::north || chart.y->role == Role::latitude);
    const bool is_image =
        chart.x.role == Role::other && chart.y->role == Role::other && x.is_whole && y.is_whole;
    if (!is_plane && !is_image) return std::nullopt;
  }
  return aspect >= 0.4 && aspect <= 6 ? std::optional(aspect) : std::nullopt;
}

}  // namespace zarrctl::plot
