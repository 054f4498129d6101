// Runs the tests as some models would: in the locale ZARR_TEST_LOCALE, and with traps if ZARR_TEST_TRAPS
// is 1.
#include <gtest/gtest.h>

#include <cfenv>
#include <clocale>
#include <locale>

#include "support/environment.h"

namespace test {
namespace {

class AwkwardHost : public testing::Environment {
  void SetUp() override {
    for (const std::string& name : listed_in("ZARR_TEST_LOCALE")) {
      std::locale::global(std::locale(name));
      std::setlocale(LC_MESSAGES, "C");  // tests know the system's reasons in English
      ASSERT_STREQ(std::localeconv()->decimal_point, ",");
    }
    if (listed_in("ZARR_TEST_TRAPS") == std::vector<std::string>{"1"})
      feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  }
};

[[maybe_unused]] const auto* const awkward_host = testing::AddGlobalTestEnvironment(new AwkwardHost);

}  // namespace
}  // namespace test
