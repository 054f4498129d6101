// A plain font of pen strokes, for machines that have no other.
#include <algorithm>
#include <map>

#include "cli/plot/font.h"

namespace zarrctl::plot {
namespace {

// Spaces part the strokes. A point is two hexadecimal digits, x and y: descenders end at y = 0, the baseline
// is 3, small letters reach a, and capitals d. A point behind "~" is the control point of a curve; between
// two of those the curve passes through their middle.
const std::map<char32_t, std::string_view>& stroke_letters() {
  static const std::map<char32_t, std::string_view> letters = {
      {'!', "0d06 03"},
      {'"', "0d0a 2d2a"},
      {'#', "3d13 6d43 1a7a 0666"},
      {'$', "6c~3e~0c~09~67~64~3204 3e31"},
      {'%', "7d13 0b~0d~3d~39~090b 55~57~87~83~5355"},
      {'&', "7329~0b~2d~5d~5a28~06~03~53~7578"},
      {'\'', "0d0a"},
      {'(', "2e~0b08~0421"},
      {')', "0e~2b28~2401"},
      {'*', "2d28 0c49 094c"},
      {'+', "0767 3a34"},
      {',', "141301"},
      {'-', "0737"},
      {'.', "03"},
      {'/', "4d02"},
      {'0', "08~0d3d~6d68~6333~0308"},
      {'1', "1b3d33 0363"},
      {'2', "0b~1d3d~6d6a~68460363"},
      {'3', "0c~1d3d~6d6b~6828~6866~6333~1304"},
      {'4', "434d0666"},
      {'5', "5d1d08~1939~6966~6333~1304"},
      {'6', "5d~0e07~0333~6366~6939~0906"},
      {'7', "0d6d23"},
      {'8', "38~08~0d~6d~6838~08~03~63~6838"},
      {'9', "13~6269~6d3d~0d0a~0737~676a"},
      {':', "03 09"},
      {';', "141301 19"},
      {'<', "6a0764"},
      {'=', "0969 0565"},
      {'>', "0a6704"},
      {'?', "0c~1d~5d~5a~2826 23"},
      {'@', "6a66~64~95~9d~0d~0262 68~6a~3a~35~6568"},
      {'A', "034d83 1676"},
      {'B', "0848~78~734303 030d3d~6d~6838"},
      {'C', "7c~6d4d~0d08~0343~6374"},
      {'D', "030d3d~7d78~733303"},
      {'E', "6d0d0363 0858"},
      {'F', "6d0d03 0858"},
      {'G', "7c~6d4d~0d08~0343~63747747"},
      {'H', "030d 737d 0878"},
      {'I', "030d"},
      {'J', "4d46~43~0305"},
      {'K', "030d 6d07 2963"},
      {'L', "0d0363"},
      {'M', "030d458d83"},
      {'N', "030d737d"},
      {'O', "08~0d~8d~83~0308"},
      {'P', "030d3d~6d~673707"},
      {'Q', "08~0d~8d~83~0308 5582"},
      {'R', "030d3d~6d~683808 3863"},
      {'S', "6c~5d3d~0d~09~67~6333~1304"},
      {'T', "0d8d 4d43"},
      {'U', "0d07~03~73777d"},
      {'V', "0d438d"},
      {'W', "0d235c83ad"},
      {'X', "0d73 037d"},
      {'Y', "0d488d 4843"},
      {'Z', "0d7d0373"},
      {'[', "2e0e0121"},
      {'\\', "0d42"},
      {']', "0e2e2101"},
      {'^', "0a3d6a"},
      {'_', "0161"},
      {'`', "0e2c"},
      {'a', "1a3a~5a5853 5737~07~03~4355"},
      {'b', "0d03 07~0a~5a~53~0306"},
      {'c', "59~4a3a~0a~0333~4354"},
      {'d', "5d53 57~5a~0a~03~5356"},
      {'e', "0757~5a~0a~0333~4354"},
      {'f', "4d~1e1b13 0a4a"},
      {'g', "5a53~5020~1001 57~5a~0a~03~5356"},
      {'h', "0d03 07~0a~5a5753"},
      {'i', "0a03 0d"},
      {'j', "1a12~1000 1d"},
      {'k', "0d03 4a05 2753"},
      {'l', "0d03"},
      {'m', "0a03 07~0a~4a4743 47~4a~8a8783"},
      {'n', "0a03 07~0a~5a5753"},
      {'o', "07~0a~6a~63~0307"},
      {'p', "0a00 07~0a~5a~53~0306"},
      {'q', "5a50 57~5a~0a~03~5356"},
      {'r', "0a03 07~0a3a"},
      {'s', "59~4a~0a~07~56~53~1304"},
      {'t', "1c15~1343 0a4a"},
      {'u', "0a06~03~5356 5a53"},
      {'v', "0a336a"},
      {'w', "0a234a638a"},
      {'x', "0a53 035a"},
      {'y', "0a33 6a21~1000"},
      {'z', "0a5a0353"},
      {'{', "3e~1e~1808~18~1131"},
      {'|', "0e00"},
      {'}', "0e~2e~2838~28~2101"},
      {'~', "07~19~5567"},
      {U'°', "0b~0d~3d~39~090b"},
      {U'−', "0767"},
      {U'–', "0767"},
      {U'—', "0797"},
      {U'×', "0a64 046a"},
      {U'·', "07"},
      {U'…', "03 33 63"},
      {U'±', "0868 3b35 0363"},
      {U'’', "1d0a"},
      {U'∞', "57~2b~08~06~2357~8b~a8~a6~8357"},
      {U'µ', "0a00 06~03~5356 5a53"},
      {U'μ', "0a00 06~03~5356 5a53"},
      {U'‰', "7d13 0b~0d~3d~39~090b 55~57~87~83~5355 95~97~c7~c3~9395"},
      {U'Δ', "034d8303"},
      {U'Ω', "033334~05~0d~8d~85545383"},
      {U'α', "6a~53~03~0a~5a63"},
      {U'δ', "5d1d~1b~69~63~03~0939"},
      {U'θ', "08~0d~5d~53~0308 0858"},
      {U'λ', "1d63 3903"},
      {U'π', "0a7a 2a23 5a53"},
      {U'ρ', "0007~0a~5a~53~0306"},
      {U'σ', "7a3a~0a~03~53~5a3a"},
      {U'ω', "1a~07~03~4347~43~83~877a"},
      {U'ß', "030b~0d~4d~4928~58~5323"},
      {U'ø', "07~0a~6a~63~0307 036a"},
      {U'ı', "0a03"}};
  return letters;
}

struct Accent {
  std::u32string_view accented;
  std::u32string_view plain;
  std::string_view strokes;  // around x = 2, above a small letter
};

constexpr Accent accents[] = {{U"áéíóúýÁÉÍÓÚ", U"aeıouyAEIOU", "1c3e"},
                              {U"àèìòùÀÈ", U"aeıouAE", "3c1e"},
                              {U"âêîôû", U"aeıou", "0c2e4c"},
                              {U"äëïöüÄÖÜ", U"aeıouAOU", "0c 4c"},
                              {U"ãñõÑ", U"anoN", "0c~1e~3b4d"},
                              {U"åÅ", U"aA", "1d~1e~3e~3c~1c1d"},
                              {U"çÇ", U"cC", "23~4111"}};

int hex_digit(char digit) { return digit <= '9' ? digit - '0' : digit - 'a' + 10; }

// In the font's own units.
std::vector<Stroke> parse_strokes(std::string_view text) {
  std::vector<Stroke> strokes(1);
  std::optional<Point> control;
  const auto curve_to = [&](Point end) {
    const Point start = strokes.back().back();
    for (int step = 1; step <= 8; ++step) {
      const auto mix = [t = step / 8.0](double a, double b, double c) {
        return std::lerp(std::lerp(a, b, t), std::lerp(b, c, t), t);
      };
      strokes.back().push_back({mix(start.x, control->x, end.x), mix(start.y, control->y, end.y)});
    }
  };
  for (size_t at = 0; at < text.size(); at += 2) {
    if (text[at] == ' ') strokes.emplace_back();
    const bool is_control = text[at] == '~';
    if (text[at] == ' ' || is_control) ++at;
    const Point point{1.0 * hex_digit(text[at]), 1.0 * hex_digit(text[at + 1])};
    if (control) {
      curve_to(is_control ? Point{(control->x + point.x) / 2, (control->y + point.y) / 2} : point);
    } else if (!is_control) {
      strokes.back().push_back(point);
    }
    control = is_control ? std::optional(point) : std::nullopt;
  }
  return strokes;
}

// Returns the width.
double draw_strokes(std::string_view text, double size, Mask* mask, Point origin) {
  const double unit = size / 14;
  double width = 0;
  for (Stroke& stroke : parse_strokes(text)) {
    for (Point& point : stroke) {
      width = std::max(width, point.x * unit);
      point = {origin.x + point.x * unit, origin.y - (point.y - 2.5) * unit};
    }
    if (mask != nullptr) mask->stroke(stroke, std::max(unit, 1.1) * (stroke.size() == 1 ? 1.7 : 1.15));
  }
  return width;
}

}  // namespace

double draw_stroke_letter(char32_t code, double size, Mask* mask, Point pen) {
  if (code == ' ' || code == 0xa0) return size * 0.32;
  constexpr std::u32string_view small = U"0123456789+-";
  if (const size_t i = std::u32string_view(U"⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻").find(code); i < small.size())
    return draw_stroke_letter(small[i], size * 0.65, mask, {pen.x, pen.y - size * 0.36});
  if (const size_t i = std::u32string_view(U"₀₁₂₃₄₅₆₇₈₉₊₋").find(code); i < small.size())
    return draw_stroke_letter(small[i], size * 0.65, mask, {pen.x, pen.y + size * 0.14});
  for (const Accent& accent : accents) {
    const size_t i = accent.accented.find(code);
    if (i == std::u32string_view::npos) continue;
    const double advance = draw_stroke_letter(accent.plain[i], size, mask, pen);
    const double lift = accent.plain[i] <= 'Z' && code != U'Ç' ? size * 0.21 : 0;
    draw_strokes(accent.strokes, size, mask, {pen.x + advance / 2 - size / 7, pen.y - lift});
    return advance;
  }
  const auto letter = stroke_letters().find(code);
  const double side = size * 0.11;
  return 2 * side + draw_strokes(letter != stroke_letters().end() ? letter->second : "030d6d6303", size, mask,
                                 {pen.x + side, pen.y});
}

}  // namespace zarrctl::plot
