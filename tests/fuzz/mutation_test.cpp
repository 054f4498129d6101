// The quick form of fuzzing: seeded changes to each target's seeds, without guidance by coverage.
#include <gtest/gtest.h>

#include "fuzz/targets.h"
#include "support/random.h"

namespace fuzz {

void PrintTo(const Target& target, std::ostream* out) { *out << target.name; }

namespace {

void mutate(std::string& input, const std::string& donor, test::Random& random) {
  const auto place_in = [&](const std::string& text) { return random.between(0, std::ssize(text)); };
  const size_t at = place_in(input);
  const size_t length = random.between(1, 8);
  switch (random.between(0, 4)) {
    case 0:
      input.replace(at, 1, 1, static_cast<char>(random.between(0, 255)));
      break;
    case 1:
      input.replace(at, length, length, random.pick({'\0', '\x7f', '\xff'}));
      break;
    case 2:
      input.erase(at, length);
      break;
    case 3:
      input.insert(at, donor.substr(place_in(donor), 4 * length));
      break;
    default:
      input.replace(std::min(input.find_first_of("0123456789", at), input.size()), 1,
                    random.pick({"0", "-1", "255", "2147483648", "9223372036854775807", "1e400"}));
  }
}

class Mutations : public testing::TestWithParam<Target> {};

TEST_P(Mutations, BreakNoPromise) {
  const Target& target = GetParam();
  const Inputs seeds = target.seeds();
  test::Random random(1);
  int accepted = 0;
  constexpr int rounds = 1500;
  for (int round = 0; round < rounds; ++round) {
    std::string input = seeds[round % seeds.size()];
    for (int64_t changes = round < std::ssize(seeds) ? 0 : random.between(1, 3); changes > 0; --changes)
      mutate(input, seeds[random.between(0, std::ssize(seeds) - 1)], random);
    ASSERT_NO_THROW(accepted += target.run(input) ? 1 : 0) << testing::PrintToString(input);
  }
  EXPECT_GT(accepted, 0);
  EXPECT_LT(accepted, rounds);
}

INSTANTIATE_TEST_SUITE_P(All, Mutations, testing::ValuesIn(all_targets()), testing::PrintToStringParamName());

}  // namespace
}  // namespace fuzz
