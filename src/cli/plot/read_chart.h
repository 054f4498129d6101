// From the command line to a chart.
#pragma once

#include "cli/command.h"
#include "cli/plot/chart.h"

namespace zarrctl::plot {

Chart read_chart(const Arguments& arguments);

}  // namespace zarrctl::plot
