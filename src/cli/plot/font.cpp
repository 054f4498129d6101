// Sets a line of text, letter by letter.
#include "cli/plot/font.h"

#include "cli/escape.h"

namespace zarrctl::plot {

double Typesetter::draw(char32_t code, double size, Mask* mask, Point pen) {
  const auto advance = fonts_.draw(code, size, mask, pen);
  return advance ? *advance : draw_stroke_letter(code, size, mask, pen);
}

Mask Typesetter::line(std::string_view text, double size, double most) {
  const std::string safe = printable(text);
  std::u32string codes;
  double width = 0;
  for (std::string_view rest = safe; !rest.empty() && width <= most;) {
    codes += take_character(rest);
    width += draw(codes.back(), size, nullptr, {});
  }
  if (width > most) {
    width += draw(U'…', size, nullptr, {});
    for (; width > most && !codes.empty(); codes.pop_back()) width -= draw(codes.back(), size, nullptr, {});
    codes += U'…';
  }
  Mask mask(static_cast<int>(std::ceil(width)) + 2, static_cast<int>(size * 1.5));
  Point pen{1, std::round(size * 1.1)};
  for (const char32_t code : codes) pen.x += draw(code, size, &mask, pen);
  return mask;
}

}  // namespace zarrctl::plot
