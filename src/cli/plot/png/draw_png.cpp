// Lays out and draws the picture: titles, axes, the map or line, the colour bar and the key.
#include <algorithm>

#include "cli/plot/draw.h"
#include "cli/plot/font.h"
#include "cli/plot/ticks.h"

namespace zarrctl::plot {
namespace {

constexpr Colour ink = {34, 34, 34};
constexpr Colour soft_ink = {90, 90, 90};
constexpr Colour grid_ink = {230, 230, 230};
constexpr Colour line_ink = {31, 95, 168};
constexpr size_t most_marked_points = 60;

class Picture {
 public:
  Picture(const Chart& chart, Size size)
      : chart_(chart),
        size_{size.width > 0 ? size.width : 1200, size.height},
        em_(std::max(11.0, std::min(size_.width / 70.0, size.height > 0 ? size.height / 28.0 : infinity))),
        rule_(std::max(1, ems(1 / 17.0))),
        specials_(specials_in(chart)),
        has_scale_(!chart.bins.extent.is_empty()),
        has_bar_(chart.y && has_scale_) {
    lay_out();
    canvas_ = Canvas(size_.width, size_.height);
  }

  Canvas draw() {
    if (!chart_.x.cells.empty()) {
      draw_axes();
      chart_.y ? draw_map() : draw_line();
    }
    canvas_.outline(area_, rule_, ink);
    if (has_bar_) draw_colour_bar();
    draw_titles();
    return std::move(canvas_);
  }

 private:
  int ems(double count) const { return static_cast<int>(std::lround(count * em_)); }

  Mask label(const std::string& text) { return typesetter_.line(text, em_ * 0.9, size_.width / 5.0); }

  Ticks upright_ticks(const Scale& scale, int height) const {
    return choose_ticks(scale, height, std::max(3, height / ems(2.8)),
                        [&](const std::string&) { return em_ * 1.2; });
  }

  int widest(const Ticks& ticks) {
    int width = 0;
    for (const Tick& tick : ticks) width = std::max(width, label(tick.text).width);
    return width;
  }

  // The margins depend on the ticks, and those on the room that the margins leave.
  void lay_out() {
    const int top = ems(chart_.subtitle.empty() && specials_.empty() ? 3.1 : 4.5);
    const int bottom = ems(4.2);
    const auto aspect = true_aspect(chart_);
    const int most_height = size_.height > 0 ? size_.height - top - bottom : size_.width * 7 / 10;
    int height = most_height;
    for (int round = 0; round < 2; ++round) {
      if (chart_.y || has_scale_)
        y_ticks_ = upright_ticks(chart_.y ? chart_.y->scale : chart_.values, height);
      if (has_bar_) bar_ticks_ = upright_ticks(chart_.values, height);
      const int left = ems(3) + widest(y_ticks_);
      const int right = has_bar_ ? ems(5.6) + widest(bar_ticks_) : ems(2.6);
      const int room = std::max(size_.width - left - right, 8);
      const int suited = static_cast<int>(room / aspect.value_or(chart_.y ? 1.8 : 2.2));
      height = std::max(aspect || size_.height == 0 ? std::min(suited, most_height) : most_height, 8);
      const int width = aspect && suited > height ? static_cast<int>(height * *aspect) : room;
      area_ = {left + (room - width) / 2, top + (size_.height > 0 ? (most_height - height) / 2 : 0), width,
               height};
    }
    if (size_.height == 0) size_.height = area_.bottom() + bottom;
  }

  // `across` and `down` tell which share of the text lies before the point.
  void put(const Mask& text, int x, int y, double across, double down, Colour colour = ink) {
    const int left =
        std::max(0, std::min(x - static_cast<int>(text.width * across), size_.width - text.width));
    canvas_.paint(text, left, y - static_cast<int>(text.height * down), colour);
  }

  int x_at(double share) const {
    return std::clamp(area_.left + static_cast<int>(share * area_.width), area_.left, area_.right() - 1);
  }

  int y_at(double share) const {
    return std::clamp(area_.bottom() - 1 - static_cast<int>(share * area_.height), area_.top,
                      area_.bottom() - 1);
  }

  Mask upright_title(const std::string& text) {
    return typesetter_.line(text, em_, area_.height + ems(4)).turned();
  }

  void draw_axes() {
    const auto room = [&](const std::string& text) { return label(text).width + em_; };
    for (const Tick& tick :
         choose_ticks(chart_.x.scale, area_.width, std::max(3, area_.width / ems(4.5)), room)) {
      const int x = x_at(tick.share);
      if (!chart_.y) canvas_.fill({x, area_.top, rule_, area_.height}, grid_ink);
      canvas_.fill({x, area_.bottom(), rule_, ems(0.4)}, ink);
      put(label(tick.text), x, area_.bottom() + ems(0.45), 0.5, 0);
    }
    for (const Tick& tick : y_ticks_) {
      const int y = y_at(tick.share);
      if (!chart_.y) canvas_.fill({area_.left, y, area_.width, rule_}, grid_ink);
      canvas_.fill({area_.left - ems(0.4), y, ems(0.4), rule_}, ink);
      put(label(tick.text), area_.left - ems(0.6), y, 1, 0.5);
    }
    put(typesetter_.line(chart_.x.title, em_, area_.width), x_at(0.5), area_.bottom() + ems(2), 0.5, 0);
    put(upright_title(chart_.y ? chart_.y->title : chart_.value_title),
        area_.left - widest(y_ticks_) - ems(0.9), y_at(0.5), 1, 0.5);
  }

  void draw_map() {
    const auto pixels = sample_map(chart_, area_.width, area_.height);
    auto pixel = pixels.begin();
    for (int y = area_.top; y < area_.bottom(); ++y) {
      for (int x = area_.left; x < area_.right(); ++x, ++pixel) {
        if (*pixel) canvas_.fill({x, y, 1, 1}, value_colour(chart_, **pixel));
      }
    }
  }

  // What has no place on the line is marked along an edge.
  void draw_line() {
    for (const Cell& cell : chart_.x.cells) {
      const double value = chart_.bins.means[cell.bin];
      const Special* special = special_for(value);
      if (special == nullptr) continue;
      const int one = x_at(chart_.x.scale.share(cell.low));
      const int other = x_at(chart_.x.scale.share(cell.high));
      canvas_.fill({std::min(one, other), value > 0 ? area_.top : area_.bottom() - ems(0.5),
                    std::abs(other - one) + 1, ems(0.5)},
                   special->colour);
    }
    Mask line(area_.width, area_.height);
    for (const Stroke& stroke : trace_line(chart_, area_.width, area_.height)) {
      line.stroke(stroke, em_ * (std::ssize(chart_.x.cells) > area_.width ? 0.07 : 0.11));
      if (stroke.size() > 1 && chart_.x.cells.size() > most_marked_points) continue;
      for (const Point& point : stroke)
        line.stroke({point}, em_ * (chart_.x.cells.size() > most_marked_points ? 0.2 : 0.4));
    }
    canvas_.paint(line, area_.left, area_.top, line_ink);
  }

  // A pointed end says that values go beyond it.
  void draw_bar_end(const Rectangle& bar, bool is_top) {
    const int length = ems(0.8);
    for (int row = 0; row < length; ++row) {
      const int inset = row * bar.width / (2 * length);
      canvas_.fill({bar.left + inset, is_top ? bar.top - rule_ - 1 - row : bar.bottom() + rule_ + row,
                    bar.width - 2 * inset, 1},
                   map_colour(is_top ? 1 : 0, chart_.diverges));
    }
  }

  void draw_colour_bar() {
    const Rectangle bar{area_.right() + ems(1.2), area_.top, ems(1.2), area_.height};
    for (int row = 0; row < bar.height; ++row)
      canvas_.fill({bar.left, bar.top + row, bar.width, 1},
                   map_colour(1 - (row + 0.5) / bar.height, chart_.diverges));
    canvas_.outline(bar, rule_, ink);
    if (chart_.bins.extent.high > chart_.values.high) draw_bar_end(bar, true);
    if (chart_.bins.extent.low < chart_.values.low) draw_bar_end(bar, false);
    for (const Tick& tick : bar_ticks_) {
      canvas_.fill({bar.right(), y_at(tick.share), ems(0.4), rule_}, ink);
      put(label(tick.text), bar.right() + ems(0.6), y_at(tick.share), 0, 0.5);
    }
    put(upright_title(chart_.value_title), bar.right() + widest(bar_ticks_) + ems(1), y_at(0.5), 0, 0.5);
  }

  // The key shares a line with the subtitle.
  void draw_titles() {
    const int y = area_.top - ems(1.1);
    int right = area_.right();
    for (auto special = specials_.rbegin(); special != specials_.rend(); ++special) {
      const Mask name = label((*special)->name);
      put(name, right, y, 1, 0.5, soft_ink);
      right -= name.width + ems(1.1);
      canvas_.fill({right, y - ems(0.4), ems(0.8), ems(0.8)}, (*special)->colour);
      right -= ems(1);
    }
    const int room = size_.width - area_.left - ems(1);
    put(typesetter_.line(chart_.subtitle, em_ * 0.95, specials_.empty() ? room : right - area_.left),
        area_.left - 1, y, 0, 0.5, soft_ink);
    put(typesetter_.line(chart_.title, em_ * 1.3, room), area_.left - 1,
        y - ems(chart_.subtitle.empty() && specials_.empty() ? 0.3 : 1.7), 0, 0.5);
  }

  const Chart& chart_;
  Size size_;
  double em_;
  int rule_;  // the thickness of lines
  std::vector<const Special*> specials_;
  bool has_scale_;
  bool has_bar_;
  Typesetter typesetter_;
  Rectangle area_{};
  Ticks y_ticks_;
  Ticks bar_ticks_;
  Canvas canvas_{0, 0};
};

}  // namespace

Canvas draw_picture(const Chart& chart, Size size) { return Picture(chart, size).draw(); }

}  // namespace zarrctl::plot
