// Pixels to draw on.
#pragma once

#include "cli/plot/colours.h"
#include "cli/plot/sample.h"

namespace zarrctl::plot {

struct Rectangle {
  int left;
  int top;
  int width;
  int height;

  int right() const { return left + width; }
  int bottom() const { return top + height; }
};

// How much of each pixel a shape covers, from 0 to 255. What falls outside is dropped.
struct Mask {
  Mask(int columns, int rows) : width(columns), height(rows), cover(static_cast<size_t>(columns) * rows) {}

  void raise(int x, int y, uint8_t amount);
  // With round ends and smooth edges. One point gives a dot.
  void stroke(const Stroke& points, double thickness);
  // A quarter turn to the left.
  Mask turned() const;

  int width;
  int height;
  std::vector<uint8_t> cover;
};

// White at first. What falls outside is dropped.
struct Canvas {
  Canvas(int columns, int rows)
      : width(columns), height(rows), pixels(static_cast<size_t>(columns) * rows, {255, 255, 255}) {}

  void fill(const Rectangle& area, Colour colour);
  // Just outside `area`.
  void outline(const Rectangle& area, int thickness, Colour colour);
  void paint(const Mask& mask, int left, int top, Colour colour);

  int width;
  int height;
  std::vector<Colour> pixels;
};

}  // namespace zarrctl::plot
