// Lays out and draws the picture with cairo: titles, axes, the map or line, the colour bar and the key.
#include <algorithm>

#include "cli/plot/colours.h"
#include "cli/plot/plot.h"
#include "cli/plot/png/typesetter.h"
#include "cli/plot/sample.h"
#include "cli/plot/ticks.h"

namespace zarrctl::plot {
namespace {

constexpr Colour paper = {255, 255, 255};
constexpr Colour ink = {34, 34, 34};
constexpr Colour soft_ink = {90, 90, 90};
constexpr Colour grid_ink = {230, 230, 230};
constexpr Colour line_ink = {31, 95, 168};
constexpr size_t most_marked_points = 60;

// In whole pixels, so that cairo leaves the edges sharp.
struct Rectangle {
  int left;
  int top;
  int width;
  int height;

  int right() const { return left + width; }
  int bottom() const { return top + height; }
};

cairo_status_t append_to_string(void* text, const unsigned char* bytes, unsigned int count) try {
  static_cast<std::string*>(text)->append(reinterpret_cast<const char*>(bytes), count);
  return CAIRO_STATUS_SUCCESS;
} catch (const std::bad_alloc&) {
  return CAIRO_STATUS_NO_MEMORY;
}

// Invariant: the layout is fixed once the constructor ends. cairo keeps its first error until draw() asks.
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
    image_.reset(cairo_image_surface_create(CAIRO_FORMAT_RGB24, size_.width, size_.height));
    pen_.reset(cairo_create(image_.get()));
  }

  std::string draw() {
    fill({0, 0, size_.width, size_.height}, paper);
    if (!chart_.x.cells.empty()) {
      draw_axes();
      if (chart_.y) {
        draw_map();
      } else {
        mark_special_values();
        draw_line();
      }
    }
    frame(area_);
    if (has_bar_) draw_colour_bar();
    draw_titles();

    std::string file;
    cairo_status_t status = cairo_status(pen());
    if (status == CAIRO_STATUS_SUCCESS)
      status = cairo_surface_write_to_png_stream(image_.get(), append_to_string, &file);
    if (status == CAIRO_STATUS_SUCCESS) return file;
    throw Error(Kind::internal, "cannot draw the picture: ", cairo_status_to_string(status));
  }

 private:
  cairo_t* pen() const { return pen_.get(); }

  int ems(double count) const { return static_cast<int>(std::lround(count * em_)); }

  Text label(const std::string& text) { return typesetter_.line(text, em_ * 0.9, size_.width / 5.0); }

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

  void use(Colour colour) {
    cairo_set_source_rgb(pen(), colour[0] / 255.0, colour[1] / 255.0, colour[2] / 255.0);
  }

  void fill(const Rectangle& area, Colour colour) {
    use(colour);
    cairo_rectangle(pen(), area.left, area.top, area.width, area.height);
    cairo_fill(pen());
  }

  // Just outside `area`.
  void frame(const Rectangle& area) {
    use(ink);
    cairo_set_line_width(pen(), rule_);
    cairo_rectangle(pen(), area.left - rule_ / 2.0, area.top - rule_ / 2.0, area.width + rule_,
                    area.height + rule_);
    cairo_stroke(pen());
  }

  void fill_text(const Text& text, const cairo_matrix_t& placement, Colour colour) {
    use(colour);
    cairo_set_matrix(pen(), &placement);
    cairo_append_path(pen(), text.outlines.get());
    cairo_fill(pen());
    cairo_identity_matrix(pen());
  }

  // `across` and `down` tell which share of the text lies before the point.
  void put(const Text& text, int x, int y, double across, double down, Colour colour = ink) {
    const double left =
        std::max(0, std::min(x - static_cast<int>(text.width * across), size_.width - text.width));
    fill_text(text, {1, 0, 0, 1, left, y - std::floor(text.height * down)}, colour);
  }

  // It reads upwards, beside the middle of the plot.
  void put_upright(const std::string& title, int x, double across) {
    const Text text = typesetter_.line(title, em_, area_.height + ems(4));
    const double left = x - std::floor(text.height * across);
    fill_text(text, {0, -1, 1, 0, left, y_at(0.5) + std::ceil(text.width / 2.0)}, ink);
  }

  int x_at(double share) const {
    return std::clamp(area_.left + static_cast<int>(share * area_.width), area_.left, area_.right() - 1);
  }

  int y_at(double share) const {
    return std::clamp(area_.bottom() - 1 - static_cast<int>(share * area_.height), area_.top,
                      area_.bottom() - 1);
  }

  void draw_axes() {
    const auto room = [&](const std::string& text) { return label(text).width + em_; };
    for (const Tick& tick :
         choose_ticks(chart_.x.scale, area_.width, std::max(3, area_.width / ems(4.5)), room)) {
      const int x = x_at(tick.share);
      if (!chart_.y) fill({x, area_.top, rule_, area_.height}, grid_ink);
      fill({x, area_.bottom(), rule_, ems(0.4)}, ink);
      put(label(tick.text), x, area_.bottom() + ems(0.45), 0.5, 0);
    }
    for (const Tick& tick : y_ticks_) {
      const int y = y_at(tick.share);
      if (!chart_.y) fill({area_.left, y, area_.width, rule_}, grid_ink);
      fill({area_.left - ems(0.4), y, ems(0.4), rule_}, ink);
      put(label(tick.text), area_.left - ems(0.6), y, 1, 0.5);
    }
    put(typesetter_.line(chart_.x.title, em_, area_.width), x_at(0.5), area_.bottom() + ems(2), 0.5, 0);
    put_upright(chart_.y ? chart_.y->title : chart_.value_title, area_.left - widest(y_ticks_) - ems(0.9), 1);
  }

  // The pixels are set directly: a rectangle for each would be slow, and a scaled image would blend colours.
  void draw_map() {
    const auto values = sample_map(chart_, area_.width, area_.height);
    std::vector<uint32_t> pixels(values.size());  // A gap stays transparent.
    for (size_t i = 0; i < values.size(); ++i) {
      if (!values[i]) continue;
      const auto [red, green, blue] = value_colour(chart_, *values[i]);
      pixels[i] = 0xff000000U | red << 16 | green << 8 | blue;
    }
    const Owned<cairo_surface_t> map(
        cairo_image_surface_create_for_data(reinterpret_cast<unsigned char*>(pixels.data()),
                                            CAIRO_FORMAT_ARGB32, area_.width, area_.height, area_.width * 4),
        cairo_surface_destroy);
    cairo_set_source_surface(pen(), map.get(), area_.left, area_.top);
    cairo_paint(pen());
    cairo_surface_finish(map.get());
  }

  // What has no place on the line is marked along an edge.
  void mark_special_values() {
    for (const Cell& cell : chart_.x.cells) {
      const double value = chart_.bins.means[cell.bin];
      const Special* special = special_for(value);
      if (special == nullptr) continue;
      const int one = x_at(chart_.x.scale.share(cell.low));
      const int other = x_at(chart_.x.scale.share(cell.high));
      fill({std::min(one, other), value > 0 ? area_.top : area_.bottom() - ems(0.5),
            std::abs(other - one) + 1, ems(0.5)},
           special->colour);
    }
  }

  // One point gives a dot.
  void stroke(const Stroke& points, double thickness) {
    cairo_set_line_width(pen(), thickness);
    for (size_t i = 0; i < points.size(); ++i) {
      const double y = std::clamp(points[i].y, -1e6, 1e6);  // cairo's coordinates overflow at a few million.
      cairo_line_to(pen(), points[i].x, y);
      // A long path that often crosses itself takes cairo seconds, so it gets short ones.
      if (i % 200 == 199) {
        cairo_stroke(pen());
        cairo_move_to(pen(), points[i].x, y);
      }
    }
    cairo_rel_line_to(pen(), 0, 0);
    cairo_stroke(pen());
  }

  void draw_line() {
    cairo_save(pen());
    cairo_translate(pen(), area_.left, area_.top);
    cairo_rectangle(pen(), 0, 0, area_.width, area_.height);
    cairo_clip(pen());
    cairo_set_line_cap(pen(), CAIRO_LINE_CAP_ROUND);
    cairo_set_line_join(pen(), CAIRO_LINE_JOIN_ROUND);
    use(line_ink);
    const bool marks_points = chart_.x.cells.size() <= most_marked_points;
    for (const Stroke& piece : trace_line(chart_, area_.width, area_.height)) {
      stroke(piece, em_ * (std::ssize(chart_.x.cells) > area_.width ? 0.07 : 0.11));
      if (piece.size() > 1 && !marks_points) continue;
      for (const Point& point : piece) stroke({point}, em_ * (marks_points ? 0.4 : 0.2));
    }
    cairo_restore(pen());
  }

  // A pointed end says that values go beyond it.
  void draw_bar_end(const Rectangle& bar, bool is_top) {
    use(map_colour(is_top ? 1 : 0, chart_.diverges));
    cairo_move_to(pen(), bar.left, is_top ? bar.top - rule_ : bar.bottom() + rule_);
    cairo_rel_line_to(pen(), bar.width, 0);
    cairo_rel_line_to(pen(), -bar.width / 2.0, is_top ? -ems(0.8) : ems(0.8));
    cairo_fill(pen());
  }

  void draw_colour_bar() {
    const Rectangle bar{area_.right() + ems(1.2), area_.top, ems(1.2), area_.height};
    for (int row = 0; row < bar.height; ++row)
      fill({bar.left, bar.top + row, bar.width, 1},
           map_colour(1 - (row + 0.5) / bar.height, chart_.diverges));
    frame(bar);
    if (chart_.bins.extent.high > chart_.values.high) draw_bar_end(bar, true);
    if (chart_.bins.extent.low < chart_.values.low) draw_bar_end(bar, false);
    for (const Tick& tick : bar_ticks_) {
      fill({bar.right(), y_at(tick.share), ems(0.4), rule_}, ink);
      put(label(tick.text), bar.right() + ems(0.6), y_at(tick.share), 0, 0.5);
    }
    put_upright(chart_.value_title, bar.right() + widest(bar_ticks_) + ems(1), 0);
  }

  // The key shares a line with the subtitle.
  void draw_titles() {
    const int y = area_.top - ems(1.1);
    int right = area_.right();
    for (auto special = specials_.rbegin(); special != specials_.rend(); ++special) {
      const Text name = label((*special)->name);
      put(name, right, y, 1, 0.5, soft_ink);
      right -= name.width + ems(1.1);
      fill({right, y - ems(0.4), ems(0.8), ems(0.8)}, (*special)->colour);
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
  Owned<cairo_surface_t> image_{nullptr, cairo_surface_destroy};
  Owned<cairo_t> pen_{nullptr, cairo_destroy};
};

}  // namespace

std::string draw_png(const Chart& chart, Size size) { return Picture(chart, size).draw(); }

}  // namespace zarrctl::plot
