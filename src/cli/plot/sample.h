// A chart at the resolution of an image or a terminal.
#pragma once

#include "cli/plot/chart.h"

namespace zarrctl::plot {

// The pixels of a map, row by row from the top. Each is the mean of the bins in it, or the bin that it lies
// in; none in a gap of a coordinate.
std::vector<std::optional<double>> sample_map(const Chart& chart, int width, int height);

struct Point {
  double x;
  double y;
};

using Stroke = std::vector<Point>;

// The pieces of a line, in pixels from the top left. Missing values and gaps part them.
std::vector<Stroke> trace_line(const Chart& chart, double width, double height);

// Width over height at which a map is not distorted, if it has one that is fit to draw.
std::optional<double> true_aspect(const Chart& chart);

}  // namespace zarrctl::plot
