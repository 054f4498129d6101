// A canvas as the bytes of a PNG file.
#pragma once

#include "cli/plot/canvas.h"

namespace zarrctl::plot {

std::string encode_png(const Canvas& canvas);

}  // namespace zarrctl::plot
