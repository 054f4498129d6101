// The colour maps, and the colours of what lies outside them.
#pragma once

#include <array>

#include "cli/plot/chart.h"

namespace zarrctl::plot {

using Colour = std::array<uint8_t, 3>;  // sRGB

// `share` runs from 0 to 1, and is cut off there.
Colour map_colour(double share, bool diverges);

// Values that have no place on a scale.
struct Special {
  const char* name;
  Colour colour;
  char letter;  // where there are no colours
  bool (*holds)(double value);
};

// Null for a finite value.
const Special* special_for(double value);

// Those that the chart has.
std::vector<const Special*> specials_in(const Chart& chart);

Colour value_colour(const Chart& chart, double value);

}  // namespace zarrctl::plot
