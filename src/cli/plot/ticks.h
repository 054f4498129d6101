// Round numbers and dates along a scale, and their text.
#pragma once

#include <functional>

#include "cli/plot/chart.h"

namespace zarrctl::plot {

struct Tick {
  double share;  // see Scale::share
  std::string text;
};

using Ticks = std::vector<Tick>;

// At most about `most`, along `length`, such that neighbours have the `room` that each text needs.
Ticks choose_ticks(const Scale& scale, double length, int most,
                   const std::function<double(const std::string&)>& room);

// One value in full: "2021-07-01 12:00", "51.5°N", "273.15".
std::string label_text(const Scale& scale, double value);

// What the ticks of a time leave unsaid, to follow its title. `units` are those of its numbers.
std::string time_context(const Scale& scale, const std::string& units);

}  // namespace zarrctl::plot
