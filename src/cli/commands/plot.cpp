// zarrctl plot: draws a slice, into a PNG file or the terminal.
#include "cli/plot/plot.h"

#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "cli/slice.h"
#include "store/local/folder.h"

namespace zarrctl {
namespace {

plot::Size plot_size(const Arguments& arguments, plot::Size least, int most) {
  const auto text = arguments.value("size");
  if (!text) return {};
  const std::vector<std::string_view> parts = split(*text, 'x');
  const auto length = [&](size_t part, int lowest) {
    const int number = parse_number<int>(parts[part]).value_or(0);
    if (parts.size() > 2 || number < lowest || number > most)
      throw usage_error("--size needs WIDTH or WIDTHxHEIGHT, from ", least.width, 'x', least.height, " to ",
                        most, 'x', most, ", but got ", quote(*text));
    return number;
  };
  return {length(0, least.width), parts.size() > 1 ? length(1, least.height) : 0};
}

#ifdef ZARR_HAVE_CAIRO
std::string png_file(const Arguments& arguments, plot::Size size) {
  return plot::draw_png(plot::read_chart(arguments), size);
}
#else
std::string png_file(const Arguments&, plot::Size) {
  throw Error(
      Kind::unsupported,
      "this zarrctl was built without cairo, so it cannot write PNG files; leave out --output to plot in "
      "the terminal, or install cairo and rebuild with ZARR_USE_CAIRO=ON");
}
#endif

void save_picture(const std::string& path, const std::string& bytes) {
  std::FILE* file = std::fopen(expand_home(path).c_str(), "wb");
  const bool is_written = file != nullptr && std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
  if (file != nullptr && std::fclose(file) == 0 && is_written) return;
  const int cause = errno;
  throw Error(Kind::io, "cannot write ", quote_argument(path), ": ", std::generic_category().message(cause));
}

int run_plot(const Arguments& arguments, Output& out) {
  const auto path = arguments.value("output");
  const plot::Size size =
      path ? plot_size(arguments, {320, 200}, 8000) : plot_size(arguments, {20, 12}, 1000);
  if (!path) {
    out << plot::draw_text(plot::read_chart(arguments), size);
    return 0;
  }
  const std::string extension = lower_case(std::filesystem::path(*path).extension().string());
  if (!extension.empty() && extension != ".png")
    throw usage_error("--output writes only PNG, so " + quote_argument(*path) + " should end in .png");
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
           select_option,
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
