// The shortest text that reads back as the same real number.
#pragma once

#include <cstdint>
#include <string>

namespace zarrctl {

// Always recognisable as a real: "1.0", "-0.0", "1e+20", "nan", "inf", "-inf".
std::string real_text(double value);
std::string real_text(float value);
std::string float16_text(uint16_t bits);
std::string bfloat16_text(uint16_t bits);

}  // namespace zarrctl
