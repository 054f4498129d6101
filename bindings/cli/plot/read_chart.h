// From the command line to a chart.
#pragma once

#include "command.h"
#include "plot/chart.h"

namespace zarrctl::plot {

Chart read_chart(const Arguments& arguments);

}  // namespace zarrctl::plot
