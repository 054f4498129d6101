// Both maps are paths through Oklab, the perceptual colour space of Björn Ottosson (2020), along which
// lightness changes evenly. The sequential one follows the idea of viridis, by Stéfan van der Walt and
// Nathaniel Smith: dark violet through blue and green to yellow, which also reads in grey.
#include "cli/plot/colours.h"

#include <algorithm>
#include <numbers>

namespace zarrctl::plot {
namespace {

constexpr std::array<Special, 3> specials = {{
    {"missing", {176, 176, 176}, ' ', [](double value) { return std::isnan(value); }},
    {"+∞", {255, 0, 200}, '^', [](double value) { return value == infinity; }},
    {"−∞", {0, 0, 0}, 'v', [](double value) { return value == -infinity; }},
}};

std::array<double, 3> linear_light(double lightness, double chroma, double hue_degrees) {
  const double a = chroma * std::cos(hue_degrees * std::numbers::pi / 180);
  const double b = chroma * std::sin(hue_degrees * std::numbers::pi / 180);
  const double l = std::pow(lightness + 0.3963377774 * a + 0.2158037573 * b, 3);
  const double m = std::pow(lightness - 0.1055613458 * a - 0.0638541728 * b, 3);
  const double s = std::pow(lightness - 0.0894841775 * a - 1.2914855480 * b, 3);
  return {4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s,
          -1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s,
          -0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s};
}

Colour from_oklab(double lightness, double chroma, double hue_degrees) {
  Colour colour{};
  const auto light = linear_light(lightness, chroma, hue_degrees);
  for (size_t i = 0; i < 3; ++i) {
    const double part = std::clamp(light[i], 0.0, 1.0);
    const double coded = part <= 0.0031308 ? 12.92 * part : 1.055 * std::pow(part, 1 / 2.4) - 0.055;
    colour[i] = static_cast<uint8_t>(std::lround(255 * coded));
  }
  return colour;
}

// The chroma dips where sRGB has few strong blues and greens.
Colour sequential_colour(double t) {
  const double dip = std::exp(-std::pow((t - 0.47) / 0.24, 2));
  return from_oklab(0.28 + 0.65 * t, 0.125 + 0.06 * t - 0.055 * dip, 312 - 245 * t + 38 * t * t);
}

Colour diverging_colour(double t) {
  const double away = std::abs(2 * t - 1);
  return from_oklab(0.97 - 0.59 * away, 0.15 * std::sin(away * 2.1),
                    t < 0.5 ? 235 + 27 * away : 55 - 35 * away);
}

}  // namespace

Colour map_colour(double share, bool diverges) {
  constexpr int steps = 512;
  static const auto tables = [] {
    std::array<std::array<Colour, steps + 1>, 2> both{};
    for (int i = 0; i <= steps; ++i) {
      both[0][i] = sequential_colour(static_cast<double>(i) / steps);
      both[1][i] = diverging_colour(static_cast<double>(i) / steps);
    }
    return both;
  }();
  return tables[diverges ? 1 : 0][std::lround(std::clamp(share, 0.0, 1.0) * steps)];
}

const Special* special_for(double value) {
  for (const Special& special : specials) {
    if (special.holds(value)) return &special;
  }
  return nullptr;
}

std::vector<const Special*> specials_in(const Chart& chart) {
  std::vector<const Special*> found;
  for (const Special& special : specials) {
    if (std::any_of(chart.bins.means.begin(), chart.bins.means.end(), special.holds))
      found.push_back(&special);
  }
  return found;
}

Colour value_colour(const Chart& chart, double value) {
  return std::isfinite(value) ? map_colour(chart.values.share(value), chart.diverges)
                              : special_for(value)->colour;
}

}  // namespace zarrctl::plot
