// The two ways to show a chart.
#pragma once

#include "cli/plot/canvas.h"

namespace zarrctl::plot {

// In pixels or characters. What is 0 is chosen to suit the chart.
struct Size {
  int width = 0;
  int height = 0;
};

Canvas draw_picture(const Chart& chart, Size size);

// In colour if standard output is a terminal that has it, and otherwise in plain characters.
std::string draw_text(const Chart& chart, Size size);

}  // namespace zarrctl::plot
