// Draws with characters: half blocks and Braille dots on a colour terminal, and ASCII elsewhere.
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/unicode.h"
#include "cli/escape.h"
#include "cli/output.h"
#include "cli/plot/colours.h"
#include "cli/plot/plot.h"
#include "cli/plot/sample.h"
#include "cli/plot/ticks.h"

namespace zarrctl::plot {
namespace {

enum class Palette : uint8_t { none, indexed, full };

constexpr std::string_view shades = ".:-=+*#%@";
constexpr const char* plain_style = "\x1b[0m";

std::string environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return value != nullptr ? value : "";
}

Palette terminal_palette() {
  if (!output_is_terminal() || !environment("NO_COLOR").empty() || environment("TERM") == "dumb")
    return Palette::none;
  const std::string depth = environment("COLORTERM");
  return depth == "truecolor" || depth == "24bit" ? Palette::full : Palette::indexed;
}

Size terminal_size() {
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0 || size.ws_row == 0) return {80, 28};
  return {std::min<int>(size.ws_col, 200), size.ws_row - 1};
}

// The nearest in xterm's cube of 6 x 6 x 6, whose levels are 0, 95, 135, ... 255.
int cube_index(Colour colour) {
  int index = 0;
  for (const int part : colour) index = 6 * index + (part < 48 ? 0 : std::max(1, (part - 35) / 40));
  return 16 + index;
}

int letters_in(const std::string& text) { return static_cast<int>(count_characters(text)); }

std::string spaces(int count) { return std::string(static_cast<size_t>(std::max(count, 0)), ' '); }

std::string cut_to(std::string_view text, int most) {
  std::string safe = printable(text);
  if (letters_in(safe) <= most) return safe;
  std::string_view rest = safe;
  for (int i = 1; i < most; ++i) take_character(rest);
  return safe.substr(0, safe.size() - rest.size()) + "…";
}

// Calls set(x, y) for each dot of the `grid` that lies on the straight line between the dots of two points.
void visit_dots(Point from, Point to, Size grid, const std::function<void(int, int)>& set) {
  constexpr double reach = 128 / 255.0;  // A line that passes halfway between two dots sets both.
  const Point start{std::floor(from.x), std::floor(from.y)};
  const Point run{std::floor(to.x) - start.x, std::floor(to.y) - start.y};
  const double length = std::hypot(run.x, run.y);
  const int right = std::min(static_cast<int>(std::floor(std::max(from.x, to.x))), grid.width - 1);
  const int bottom = std::min(static_cast<int>(std::floor(std::max(from.y, to.y))), grid.height - 1);
  for (int y = std::max(static_cast<int>(std::min(from.y, to.y)), 0); y <= bottom; ++y) {
    for (int x = std::max(static_cast<int>(std::min(from.x, to.x)), 0); x <= right; ++x) {
      if (std::abs((x - start.x) * run.y - (y - start.y) * run.x) <= reach * length) set(x, y);
    }
  }
}

class TextPicture {
 public:
  TextPicture(const Chart& chart, Size size) : chart_(chart) {
    const Size screen = terminal_size();
    columns_ = std::max(size.width > 0 ? size.width : screen.width, 20);
    constexpr int other_lines = 8;
    const int most_rows = std::max((size.height > 0 ? size.height : screen.height) - other_lines, 4);
    const auto aspect = true_aspect(chart);
    rows_ = most_rows;
    for (int round = 0; round < 2; ++round) {
      lay_out_labels();
      width_ = columns_ - margin_ - 1;
      // A character is twice as high as wide.
      const int suited = static_cast<int>(std::lround(width_ / aspect.value_or(2) / 2));
      if (round == 0 && (aspect || size.height == 0)) rows_ = std::clamp(suited, 4, most_rows);
      if (aspect && suited > rows_ + 1) width_ = static_cast<int>(2 * rows_ * *aspect);
    }
  }

  std::string draw() const {
    std::string text = cut_to(chart_.title, columns_) + '\n';
    if (!chart_.subtitle.empty()) text += cut_to(chart_.subtitle, columns_) + '\n';
    if (chart_.x.cells.empty()) return text;
    const std::string& upright = chart_.y ? chart_.y->title : chart_.value_title;
    if (upright != chart_.title) text += cut_to(upright, columns_) + '\n';
    const Words rows = chart_.y ? map_rows() : line_rows();
    for (int row = 0; row < rows_; ++row) {
      const std::string& label = labels_[row];
      text += spaces(margin_ - 2 - letters_in(label)) + label +
              (label.empty() ? rule(" │", " |") : rule(" ┤", " +")) + rows[row] + '\n';
    }
    text += tick_line(chart_.x.scale, width_);
    const std::string title = cut_to(chart_.x.title, width_);
    text += spaces(margin_ + (width_ - letters_in(title)) / 2) + title + '\n';
    return chart_.y ? text + key() : text;
  }

 private:
  std::string rule(const char* fine, const char* plain) const {
    return palette_ == Palette::none ? plain : fine;
  }

  static int place(double share, int length) {
    return std::clamp(static_cast<int>(share * length), 0, length - 1);
  }

  void lay_out_labels() {
    labels_.assign(rows_, "");
    margin_ = 2;
    if (!chart_.y && chart_.bins.extent.is_empty()) return;
    const Scale& scale = chart_.y ? chart_.y->scale : chart_.values;
    for (const Tick& tick :
         choose_ticks(scale, rows_, std::max(3, rows_ / 2), [](const std::string&) { return 1; })) {
      const std::string& label = labels_[rows_ - 1 - place(tick.share, rows_)] =
          cut_to(tick.text, columns_ / 4);
      margin_ = std::max(margin_, letters_in(label) + 2);
    }
  }

  std::string tick_line(const Scale& scale, int width) const {
    const auto label = [&](const std::string& text) { return cut_to(text, columns_ / 3); };
    std::string line;
    for (Ticks ticks = choose_ticks(scale, width, std::max(3, width / 7),
                                    [&](const std::string& text) { return letters_in(label(text)) + 3; });
         !ticks.empty();) {
      const auto next = scale.is_reversed ? ticks.end() - 1 : ticks.begin();
      const std::string text = label(next->text);
      const int start =
          std::min(margin_ + place(next->share, width) - letters_in(text) / 2, columns_ - letters_in(text));
      if (line.empty() || start > letters_in(line)) line += spaces(start - letters_in(line)) + text;
      ticks.erase(next);
    }
    return line + '\n';
  }

  // `layer` is 38 for the letter and 48 for its background.
  std::string style(int layer, Colour colour) const {
    return "\x1b[" + std::to_string(layer) +
           (palette_ == Palette::full ? concat(";2;", colour[0], ';', colour[1], ';', colour[2])
                                      : ";5;" + std::to_string(cube_index(colour))) +
           'm';
  }

  char shade(double share) const { return shades[place(std::clamp(share, 0.0, 1.0), shades.size())]; }

  Words map_rows() const {
    const int halves = palette_ == Palette::none ? 1 : 2;
    const auto pixels = sample_map(chart_, width_, rows_ * halves);
    Words rows(rows_);
    for (int row = 0; row < rows_; ++row) {
      std::string& text = rows[row];
      for (int x = 0; x < width_; ++x) {
        const auto& upper = pixels[row * halves * width_ + x];
        const auto& lower = pixels[((row + 1) * halves - 1) * width_ + x];
        if (palette_ == Palette::none) {
          text += !upper                  ? ' '
                  : std::isfinite(*upper) ? shade(chart_.values.share(*upper))
                                          : special_for(*upper)->letter;
        } else if (upper && lower) {
          text += style(38, value_colour(chart_, *upper)) + style(48, value_colour(chart_, *lower)) + "▀";
        } else {
          text += plain_style;
          text += upper   ? style(38, value_colour(chart_, *upper)) + "▀"
                  : lower ? style(38, value_colour(chart_, *lower)) + "▄"
                          : " ";
        }
      }
      if (palette_ != Palette::none) text += plain_style;
    }
    return rows;
  }

  // A Braille pattern has 2 x 4 dots.
  Words line_rows() const {
    const Size dots = palette_ == Palette::none ? Size{1, 1} : Size{2, 4};
    constexpr int bits[4][2] = {{1, 8}, {2, 16}, {4, 32}, {64, 128}};
    const Size grid{width_ * dots.width, rows_ * dots.height};
    std::vector<std::u32string> patterns(rows_, std::u32string(width_, 0));
    const auto set = [&](int x, int y) {
      patterns[y / dots.height][x / dots.width] |= bits[y % dots.height][x % dots.width];
    };
    for (const Stroke& stroke : trace_line(chart_, grid.width, grid.height)) {
      for (size_t i = 0; i < stroke.size(); ++i) visit_dots(stroke[i > 0 ? i - 1 : 0], stroke[i], grid, set);
    }
    Words rows(rows_);
    for (int row = 0; row < rows_; ++row) {
      for (const char32_t pattern : patterns[row])
        append_utf8(rows[row], pattern == 0 ? ' ' : palette_ == Palette::none ? '*' : 0x2800 + pattern);
      rows[row].erase(rows[row].find_last_not_of(' ') + 1);
    }
    return rows;
  }

  std::string key() const {
    std::string text;
    if (!chart_.bins.extent.is_empty()) {
      text = spaces(margin_);
      for (int x = 0; x < width_; ++x) {
        const double share = (x + 0.5) / width_;
        text += palette_ == Palette::none ? std::string(1, shade(share))
                                          : style(38, map_colour(share, chart_.diverges)) + "▄";
      }
      text += rule(plain_style, "") + '\n' + tick_line(chart_.values, width_);
    }
    std::string others;
    int others_width = 0;
    for (const Special* special : specials_in(chart_)) {
      others += "  " +
                (palette_ == Palette::none ? std::string{'\'', special->letter, '\''}
                                           : style(38, special->colour) + "███" + plain_style) +
                ' ' + special->name;
      others_width += 6 + letters_in(special->name);
    }
    const std::string title = cut_to(chart_.value_title, columns_ - margin_ - others_width);
    return text + spaces(margin_ + (width_ - letters_in(title) - others_width) / 2) + title + others + '\n';
  }

  const Chart& chart_;
  Palette palette_ = terminal_palette();
  int columns_;     // of whole lines
  int margin_ = 0;  // left of the plot
  int width_ = 0;
  int rows_;
  Words labels_;  // of each row
};

}  // namespace

std::string draw_text(const Chart& chart, Size size) { return TextPicture(chart, size).draw(); }

}  // namespace zarrctl::plot
