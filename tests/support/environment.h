// What the environment asks of the tests.
#pragma once

#include <cstdlib>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

namespace test {

// The words of a variable.
inline std::vector<std::string> listed_in(const char* variable) {
  const char* value = std::getenv(variable);
  std::istringstream words(value != nullptr ? value : "");
  return {std::istream_iterator<std::string>(words), {}};
}

// Tests have a quick form, and a long one that ./dev stress asks for.
inline bool is_stress() { return !listed_in("ZARR_STRESS").empty(); }

}  // namespace test
