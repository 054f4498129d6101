// What tests of the core share.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/error.h"
#include "base/function_ref.h"
#include "store/store.h"
#include "support/random.h"

namespace test {

using namespace zarr::core;
using ByteVector = std::vector<uint8_t>;

inline testing::AssertionResult throws(Kind kind, std::string_view words, FunctionRef<void()> body) {
  try {
    body();
  } catch (const Error& error) {
    if (error.kind() == kind && std::string_view(error.what()).find(words) != std::string_view::npos)
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << "kind " << static_cast<int>(error.kind()) << ": " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

inline std::optional<std::string> text_at(zarr::core::Store& store, const std::string& key) {
  std::optional<std::string> text;
  store.retry_if_replaced(key, [&] {
    if (const auto value = store.open(key)) text = as_text(value->whole());
  });
  return text;
}

}  // namespace test
