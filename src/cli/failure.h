// The two ways in which a command fails.
#pragma once

#include <stdexcept>

namespace zarrctl {

constexpr int exit_failure = 1;
constexpr int exit_usage = 2;

// The data, the store or the output is at fault.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The command line is at fault.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace zarrctl
