// Checking what a call throws.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <zarr.hpp>

// The kind and the message, as in "ZARR_NOT_FOUND: ...".
inline std::string failure_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const zarr::Error& error) {
    return to_string(error.kind()) + ": " + error.what();
  }
  return "no failure";
}

#define EXPECT_FAILS(call, pattern) \
  EXPECT_THAT(failure_of([&] { (void)(call); }), testing::ContainsRegex(pattern))
