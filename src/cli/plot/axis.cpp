// Reads coordinates, and gives each bin the stretch of the axis that is nearest to it.
#include "cli/plot/axis.h"

#include <algorithm>
#include <numeric>

#include "base/key.h"
#include "cli/plot/attributes.h"
#include "cli/plot/ticks.h"

namespace zarrctl::plot {
namespace {

// A step is a gap if it is this many times as long as the steps on both sides.
constexpr double gap_ratio = 3.5;

// The first position of each bin.
Range bin_starts(const Binning& binning) {
  const Range range = binning.range();
  return {range.start, static_cast<int64_t>(binning.count()), range.step * binning.size};
}

// The first and the last label of each bin, by coordinate or by index.
std::vector<Cell> bin_ends(const Binning& binning, bool by_coordinate) {
  const auto labels = [&](const Range& range) {
    if (by_coordinate) return binning.dimension->labels_of(range);
    std::vector<double> indices;
    for (int64_t i = 0; i < range.count; ++i) indices.push_back(static_cast<double>(index_at(range, i)));
    return indices;
  };
  const Range range = binning.range();
  const Range starts = bin_starts(binning);
  const std::vector<double> firsts = labels(starts);
  std::vector<double> lasts = firsts;
  if (binning.size > 1) {
    lasts = labels({index_at(range, binning.size - 1), starts.count - 1, starts.step});
    lasts.push_back(labels({index_at(range, range.count - 1), 1})[0]);
  }
  std::vector<Cell> cells;
  for (size_t bin = 0; bin < firsts.size(); ++bin) cells.push_back({firsts[bin], 0, lasts[bin], bin});
  return cells;
}

// 350, 0, 10 becomes -10, 0, 10; and 170, -180, -170 becomes 170, 180, 190.
void unwrap_longitudes(std::vector<Cell>& cells) {
  std::vector<Cell> unwrapped = cells;
  double previous = cells[0].low;
  int wraps = 0;
  for (Cell& cell : unwrapped) {
    for (double* label : {&cell.low, &cell.high}) {
      const double turns = std::abs(*label - previous) > 270 ? std::round((previous - *label) / 360) : 0;
      wraps += turns != 0 ? 1 : 0;
      previous = *label += 360 * turns;
    }
  }
  const double first = unwrapped.front().low;
  if (wraps == 0 || cells.size() < 3 || std::abs(previous - first) > 360) return;
  const double shift = std::max(first, previous) > 360 ? -360 : 0;
  for (size_t i = 0; i < cells.size(); ++i)
    cells[i] = {unwrapped[i].low + shift, 0, unwrapped[i].high + shift, i};
}

// False if the labels cannot be an axis: some are missing, or repeat.
bool put_in_order(std::vector<Cell>& cells) {
  for (Cell& cell : cells) {
    if (!(std::abs(cell.low) < 1e300 && std::abs(cell.high) < 1e300)) return false;
    if (cell.low > cell.high) std::swap(cell.low, cell.high);
    cell.centre = std::midpoint(cell.low, cell.high);
  }
  std::sort(cells.begin(), cells.end(), [](const Cell& a, const Cell& b) { return a.low < b.low; });
  const auto overlap = [](const Cell& a, const Cell& b) { return a.high >= b.low; };
  return std::adjacent_find(cells.begin(), cells.end(), overlap) == cells.end();
}

// Neighbours meet halfway, except across a gap.
void widen(std::vector<Cell>& cells) {
  std::vector<double> steps;
  for (size_t i = 1; i < cells.size(); ++i) steps.push_back(cells[i].low - cells[i - 1].high);
  const double lone_step = std::max(1.0, std::abs(cells[0].low) * 1e-9);
  cells.front().low -= (steps.empty() ? lone_step : steps.front()) / 2;
  cells.back().high += (steps.empty() ? lone_step : steps.back()) / 2;
  for (size_t i = 0; i < steps.size(); ++i) {
    if (i > 0 && i + 1 < steps.size() && steps[i] > gap_ratio * std::max(steps[i - 1], steps[i + 1])) {
      cells[i].high += steps[i - 1] / 2;
      cells[i + 1].low -= steps[i + 1] / 2;
    } else {
      cells[i].high = cells[i + 1].low = cells[i].high + steps[i] / 2;
    }
  }
}

// How the coordinate's labels are written.
Scale style_of(const Dimension& dimension) {
  Array& coordinate = *dimension.coordinate;
  Scale scale;
  scale.time = time_code_of(coordinate);
  scale.is_whole = coordinate.layout()->metadata.type.code <= Type::uint64;
  if (is_in_degrees(dimension.role, *coordinate.attributes()))
    scale.hemispheres = dimension.role == Role::latitude    ? "SN"
                        : dimension.role == Role::longitude ? "WE"
                                                            : "";
  return scale;
}

bool points_down(const Dimension& dimension) {
  const std::string positive = text_attribute(*dimension.coordinate, "positive");
  const std::string units = text_attribute(*dimension.coordinate, "units");
  if (!positive.empty()) return positive[0] == 'd' || positive[0] == 'D';
  return units.ends_with("Pa") || units.ends_with("bar") || units == "millibars" || dimension.name == "depth";
}

// Empty unless the coordinate can be the axis.
std::vector<Cell> coordinate_cells(const Binning& binning) {
  const Dimension& dimension = *binning.dimension;
  if (!dimension.has_numbers()) return {};
  std::vector<Cell> cells = bin_ends(binning, true);
  if (dimension.role == Role::longitude && !dimension.picked && !style_of(dimension).hemispheres.empty())
    unwrap_longitudes(cells);
  return put_in_order(cells) ? cells : std::vector<Cell>();
}

}  // namespace

Axis make_axis(const Binning& binning, bool is_vertical) {
  const Dimension& dimension = *binning.dimension;
  Array* coordinate = dimension.coordinate.get();
  Axis axis{dimension.name, dimension.role, {}, coordinate_cells(binning)};
  if (!axis.cells.empty()) {
    axis.scale = style_of(dimension);
    axis.scale.is_reversed = is_vertical && points_down(dimension);
    axis.title = long_name(*coordinate, name_of(coordinate->path()));
    if (!axis.scale.time && axis.scale.hemispheres.empty()) axis.title = with_units(axis.title, *coordinate);
  } else {
    if (coordinate != nullptr && !dimension.has_numbers()) {
      axis.scale.names = read_text_labels(*coordinate, dimension.positions_of(bin_starts(binning)));
      for (size_t bin = 0; bin < binning.count(); ++bin)
        axis.cells.push_back({static_cast<double>(bin), 0, static_cast<double>(bin), bin});
    } else {
      axis.title += " (index)";
      axis.cells = bin_ends(binning, false);
    }
    put_in_order(axis.cells);
    axis.scale.is_whole = true;
    axis.scale.is_reversed = is_vertical ? dimension.index_falls || dimension.role == Role::other
                                         : dimension.index_falls && dimension.role == Role::east;
  }
  // No cell reaches past a pole, or to a negative pressure or depth.
  Extent limits{-infinity, infinity};
  if (axis.scale.hemispheres == "SN" && axis.cells.front().low >= -90 && axis.cells.back().high <= 90)
    limits = {-90, 90};
  if (dimension.role == Role::vertical && axis.cells.front().low > 0) limits.low = 0;
  widen(axis.cells);
  axis.scale.low = std::max(axis.cells.front().low, limits.low);
  axis.scale.high =
      std::max(std::min(axis.cells.back().high, limits.high), std::nextafter(axis.scale.low, infinity));
  if (const auto& time = axis.scale.time) {
    const bool has_own_unit = coordinate->layout()->metadata.type.code == Type::datetime;
    axis.title +=
        time_context(axis.scale, has_own_unit ? time->units() : text_attribute(*coordinate, "units"));
  }
  return axis;
}

std::string position_text(const Dimension& dimension) {
  if (!dimension.coordinate) return concat(dimension.name, " = index ", dimension.range.start);
  Array& coordinate = *dimension.coordinate;
  const Range first{dimension.range.start, 1};
  const std::string start = concat(name_of(coordinate.path()), " = ");
  if (!dimension.has_numbers()) return start + read_text_labels(coordinate, dimension.positions_of(first))[0];
  const Scale style = style_of(dimension);
  const std::string units = style.time || !style.hemispheres.empty() ? "" : units_text(coordinate);
  return start + label_text(style, dimension.labels_of(first)[0]) + (units.empty() ? "" : ' ' + units);
}

}  // namespace zarrctl::plot
