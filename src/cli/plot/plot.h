// From the command line to a chart, and the two ways to draw it.
#pragma once

#include "cli/command.h"
#include "cli/plot/chart.h"

namespace zarrctl::plot {

Chart read_chart(const Arguments& arguments);

// In pixels or characters. What is 0 is chosen to suit the chart.
struct Size {
  int width = 0;
  int height = 0;
};

// Returns the bytes of a PNG file. Only a build with cairo defines it.
std::string draw_png(const Chart& chart, Size size);

// In colour if standard output is a terminal that has it, and otherwise in plain characters.
std::string draw_text(const Chart& chart, Size size);

}  // namespace zarrctl::plot
