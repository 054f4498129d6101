// Draws rectangles and smooth lines.
#include "cli/plot/canvas.h"

#include <algorithm>

namespace zarrctl::plot {

void Mask::raise(int x, int y, uint8_t amount) {
  if (x < 0 || x >= width || y < 0 || y >= height) return;
  uint8_t& held = cover[static_cast<size_t>(y) * width + x];
  held = std::max(held, amount);
}

void Mask::stroke(const Stroke& points, double thickness) {
  const double reach = thickness / 2 + 0.5;
  const auto pixel = [](double place, int limit) {
    return static_cast<int>(std::clamp<double>(place, 0, limit));
  };
  for (size_t i = 0; i < points.size(); ++i) {
    const Point from = points[i > 0 ? i - 1 : 0];
    const Point to = points[i];
    const double dx = to.x - from.x;
    const double dy = to.y - from.y;
    const double square = std::max(dx * dx + dy * dy, 1e-12);
    const int right = pixel(std::max(from.x, to.x) + reach + 1, width);
    const int bottom = pixel(std::max(from.y, to.y) + reach + 1, height);
    for (int y = pixel(std::min(from.y, to.y) - reach, height); y < bottom; ++y) {
      for (int x = pixel(std::min(from.x, to.x) - reach, width); x < right; ++x) {
        const Point offset{x + 0.5 - from.x, y + 0.5 - from.y};
        const double along = std::clamp((offset.x * dx + offset.y * dy) / square, 0.0, 1.0);
        const Point away{offset.x - along * dx, offset.y - along * dy};
        const double distance = std::sqrt(away.x * away.x + away.y * away.y);
        raise(x, y, static_cast<uint8_t>(255 * std::clamp(reach - distance, 0.0, 1.0)));
      }
    }
  }
}

Mask Mask::turned() const {
  Mask result(height, width);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) result.raise(y, width - 1 - x, cover[static_cast<size_t>(y) * width + x]);
  }
  return result;
}

void Canvas::fill(const Rectangle& area, Colour colour) {
  for (int y = std::max(area.top, 0); y < std::min(area.bottom(), height); ++y) {
    for (int x = std::max(area.left, 0); x < std::min(area.right(), width); ++x)
      pixels[static_cast<size_t>(y) * width + x] = colour;
  }
}

void Canvas::outline(const Rectangle& area, int thickness, Colour colour) {
  for (const int top : {area.top - thickness, area.bottom()})
    fill({area.left - thickness, top, area.width + 2 * thickness, thickness}, colour);
  for (const int left : {area.left - thickness, area.right()})
    fill({left, area.top, thickness, area.height}, colour);
}

void Canvas::paint(const Mask& mask, int left, int top, Colour colour) {
  for (int y = std::max(top, 0); y < std::min(top + mask.height, height); ++y) {
    for (int x = std::max(left, 0); x < std::min(left + mask.width, width); ++x) {
      const int cover = mask.cover[static_cast<size_t>(y - top) * mask.width + (x - left)];
      Colour& pixel = pixels[static_cast<size_t>(y) * width + x];
      for (size_t i = 0; i < 3; ++i)
        pixel[i] = static_cast<uint8_t>((pixel[i] * (255 - cover) + colour[i] * cover + 127) / 255);
    }
  }
}

}  // namespace zarrctl::plot
