// The shortest text that reads back as the same real number.
#pragma once

#include "base/elements/narrow_float.h"
#include "cli/wording.h"

namespace zarrctl {

// Always recognisable as a real: "1.0", "-0.0", "1e+20", "nan", "inf", "-inf".
std::string real_text(double value);
std::string real_text(float value);
std::string real_text(Float16 value);
std::string real_text(BFloat16 value);

}  // namespace zarrctl
