// Everything that the project parses, as functions of bytes. Each throws if it finds a promise broken.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace fuzz {

using Inputs = std::vector<std::string>;

struct Target {
  const char* name;
  // Returns whether the input was accepted.
  bool (*run)(const std::string& input);
  Inputs (*seeds)();
};

inline void require(bool condition, const char* promise) {
  if (!condition) throw std::logic_error(std::string("broken: ") + promise);
}

std::vector<Target> core_targets();
std::vector<Target> api_targets();

inline std::vector<Target> all_targets() {
  std::vector<Target> all = core_targets();
  for (const Target& target : api_targets()) all.push_back(target);
  return all;
}

}  // namespace fuzz
