// A canvas as the bytes of a PNG file.
#pragma once

#include "plot/canvas.h"

namespace zarrctl::plot {

std::string encode_png(const Canvas& canvas);

}  // namespace zarrctl::plot
