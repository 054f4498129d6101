// Text as pixels: in the system's sans-serif fonts where there are any, and otherwise in strokes of our own.
#pragma once

#include <memory>

#include "cli/plot/canvas.h"

namespace zarrctl::plot {

// Sizes are those of the em, in pixels. These draw at `pen`, on the baseline, and return how far it moves.
// Without a mask they only measure.
double draw_stroke_letter(char32_t code, double size, Mask* mask, Point pen);

class SystemFonts {
 public:
  SystemFonts();
  ~SystemFonts();
  // Nothing if no font has the letter.
  std::optional<double> draw(char32_t code, double size, Mask* mask, Point pen);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

class Typesetter {
 public:
  // One line, cut short with "…" if it is wider than `most`. Capitals are in the middle of its height.
  Mask line(std::string_view text, double size, double most);

 private:
  double draw(char32_t code, double size, Mask* mask, Point pen);

  SystemFonts fonts_;
};

}  // namespace zarrctl::plot
