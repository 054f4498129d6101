// zarrctl plot: draws a slice, into a PNG file or the terminal.
#include <strings.h>

#include <cerrno>
#include <charconv>
#include <cstdio>
#include <filesystem>

#include "cli/command.h"
#include "cli/escape.h"
#include "cli/failure.h"
#include "cli/plot/draw.h"
#include "cli/plot/read_chart.h"

namespace zarrctl {
namespace {

plot::Size plot_size(const Arguments& arguments, plot::Size least, int most) {
  const auto text = arguments.value("size");
  plot::Size size;
  if (!text) return size;
  const char* last = text->data() + text->size();
  const char* end = std::from_chars(text->data(), last, size.width).ptr;
  const bool has_height = end != last && *end == 'x';
  if (has_height) end = std::from_chars(end + 1, last, size.height).ptr;
  if (end != last || size.width < least.width || (has_height && size.height < least.height) ||
      std::max(size.width, size.height) > most)
    throw UsageError("--size needs WIDTH or WIDTHxHEIGHT, from " + std::to_string(least.width) + 'x' +
                     std::to_string(least.height) + " to " + std::to_string(most) + 'x' +
                     std::to_string(most) + ", but got " + quote(*text));
  return size;
}

#ifdef ZARR_HAVE_CAIRO
std::string png_file(const Arguments& arguments, plot::Size size) {
  return plot::draw_png(plot::read_chart(arguments), size);
}
#else
std::string png_file(const Arguments&, plot::Size) {
  throw Failure(
      "this zarrctl was built without cairo, so it cannot write PNG files; leave out --output to plot in "
      "the terminal, or install cairo and rebuild with ZARR_USE_CAIRO=ON");
}
#endif

void save_picture(const std::string& path, const std::string& bytes) {
  std::FILE* file = std::fopen(path.c_str(), "wb");
  const bool is_written = file != nullptr && std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
  if (file != nullptr && std::fclose(file) == 0 && is_written) return;
  const int cause = errno;
  throw Failure("cannot write " + quote_argument(path) + ": " + std::generic_category().message(cause));
}

int run_plot(const Arguments& arguments, Output& out) {
  const auto path = arguments.value("output");
  const plot::Size size =
      path ? plot_size(arguments, {320, 200}, 8000) : plot_size(arguments, {20, 12}, 1000);
  if (!path) {
    out << plot::draw_text(plot::read_chart(arguments), size);
    return 0;
  }
  const std::string extension = std::filesystem::path(*path).extension();
  if (!extension.empty() && strcasecmp(extension.c_str(), ".png") != 0)
    throw UsageError("--output writes only PNG, so " + quote_argument(*path) + " should end in .png");
  if (path == "-") refuse_terminal("a PNG file");
  const std::string bytes = png_file(arguments, size);
  if (path == "-") {
    out << bytes;
  } else {
    save_picture(*path, bytes);
  }
  return 0;
}

}  // namespace

Command plot_command() {
  return {"plot",
          "Draw a map or a line, as a PNG file or in the terminal",
          "It draws latitude and longitude, or else the last two dimensions, at the first position of the\n"
          "others. Of a group it draws one variable, and names the rest.",
          {{"output", "FILE", "write a PNG file; - is standard output"},
           {"select", "LABELS", "by label, as time=2021-07-01,lat=51.5 or lat=30..60; the nearest counts"},
           {"index", "POSITIONS", "by position, as time=-1,level=0:10"},
           {"slice", "SLICE", "by position, as in Python: -1,:,100:200"},
           {"axes", "X[,Y]", "the dimensions to draw; one gives a line"},
           {"range", "LOW:HIGH", "the ends of the colour bar, or of a line's values; either may be left out"},
           {"colors", "sequential|diverging", "the colour map; by default diverging for values around zero"},
           {"size", "WIDTH[xHEIGHT]", "in pixels, or for the terminal in characters"}},
          {"plot climate.zarr temperature --select time=2021-07-01 --output july.png",
           "plot climate.zarr temperature --select lat=51.5,lon=0",
           "plot climate.zarr precipitation --index lon=180 --range 0:30 --output seasons.png"},
          run_plot};
}

}  // namespace zarrctl
