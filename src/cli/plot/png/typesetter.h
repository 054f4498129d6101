// Turns a line of text into outlines, in the system's sans-serif fonts.
#pragma once

#include <cairo-ft.h>

#include <memory>
#include <string_view>

namespace zarrctl::plot {

// An object of cairo or Fontconfig, with the function that destroys it.
template <class Object>
using Owned = std::unique_ptr<Object, void (*)(Object*)>;

// The outlines lie in a box of this size at the origin, with capitals in the middle of its height.
struct Text {
  Owned<cairo_path_t> outlines;
  int width;
  int height;
};

// Each letter comes from the first font that has it. Invariant: `fonts_` is sorted with the best first.
class Typesetter {
 public:
  Typesetter();

  // `size` is that of the em, in pixels. A text that is wider than `most` is cut short with "…".
  Text line(std::string_view text, double size, double most);

 private:
  FcPattern* font_for(char32_t letter) const;
  // Adds the letter to the pen's path, and returns the width of the line so far.
  double add(char32_t letter, double size);

  Owned<FcConfig> config_{FcInitLoadConfigAndFonts(), FcConfigDestroy};
  Owned<FcFontSet> fonts_{nullptr, FcFontSetDestroy};
  Owned<cairo_surface_t> scratch_{cairo_recording_surface_create(CAIRO_CONTENT_ALPHA, nullptr),
                                  cairo_surface_destroy};
  Owned<cairo_t> pen_{cairo_create(scratch_.get()), cairo_destroy};
};

}  // namespace zarrctl::plot
