// Reads the slice, names it, and chooses the range of its values.
#include <algorithm>

#include "base/key.h"
#include "cli/plot/attributes.h"
#include "cli/plot/axis.h"
#include "cli/plot/plot.h"
#include "cli/plot/select.h"
#include "cli/plot/ticks.h"

namespace zarrctl::plot {
namespace {

constexpr int64_t most_map_bins = 2048;
constexpr int64_t most_line_bins = 8192;

// NaN for an end that is left to the data.
Extent wanted_range(const Arguments& arguments) {
  const std::string text = arguments.value("range").value_or(":");
  const size_t colon = text.find(':');
  const auto end = [&](const std::string& part) {
    const auto value = part.empty() ? missing : parse_real(part);
    if (!value || colon == std::string::npos)
      throw usage_error("--range needs LOW:HIGH, such as 250:300 or 0:, but got " + quote(text));
    return *value;
  };
  const Extent range{end(text.substr(0, colon)), end(text.substr(colon + 1))};
  if (range.low >= range.high) throw usage_error("--range: LOW must be less than HIGH");
  return range;
}

std::optional<bool> wants_diverging(const Arguments& arguments) {
  const auto name = arguments.value("colors");
  if (name && name != "sequential" && name != "diverging")
    throw usage_error(unknown_name("colour map", *name, {"sequential", "diverging"}));
  return name ? std::optional(name == "diverging") : std::nullopt;
}

void choose_scale(Chart& chart, const Extent& wanted, std::optional<bool> diverges) {
  constexpr double largest = std::numeric_limits<double>::max();
  Extent range = chart.bins.extent.is_empty() ? Extent{0, 1} : chart.bins.extent;
  if (!std::isnan(wanted.low)) range = {wanted.low, std::max(range.high, wanted.low)};
  if (!std::isnan(wanted.high)) range = {std::min(range.low, wanted.high), wanted.high};
  const bool is_free = std::isnan(wanted.low) && std::isnan(wanted.high);
  const double size = std::max(std::abs(range.low), std::abs(range.high));
  // Anomalies lie on both sides of zero; a few slightly negative values do not count.
  const bool straddles = std::min(-range.low, range.high) > 0.2 * size;
  chart.diverges = chart.y && diverges.value_or(is_free ? straddles : range.low == -range.high && size > 0);
  if (chart.diverges && is_free && straddles) range = {-size, size};
  double margin = !chart.y && is_free ? range.high * 0.05 - range.low * 0.05 : 0;
  if (range.high - range.low <= size * 1e-15 || size < 1e-300) margin = size < 1e-300 ? 1 : size * 0.1;
  chart.values.low = std::max(range.low - margin, -largest);
  chart.values.high = std::min(range.high + margin, largest);
}

// For an array at the root. A URL may hold secrets.
std::string file_name(std::string store) {
  if (store.find("://") != std::string::npos) return "array";
  while (store.ends_with('/')) store.pop_back();
  return std::string(name_of(store));
}

std::string remark(const Chart& chart, const Binning& x, const Binning& y) {
  const Extent& extent = chart.bins.extent;
  const auto& means = chart.bins.means;
  if (extent.is_empty())
    return std::all_of(means.begin(), means.end(), [](double mean) { return std::isnan(mean); })
               ? "all values are missing"
               : "no value is finite";
  if (extent.low == extent.high)
    return (x.dimension == nullptr ? "value " : "constant at ") + label_text({}, extent.low);
  if (x.size == 1 && y.size == 1) return "";
  return chart.y ? concat(x.range().count, " × ", y.range().count, " cells, averaged")
                 : concat("range of every ", x.size, " values");
}

}  // namespace

Chart read_chart(const Arguments& arguments) {
  const Extent wanted = wanted_range(arguments);
  const std::optional<bool> diverges = wants_diverging(arguments);
  Variable variable(arguments);
  select_ranges(variable, arguments);
  const std::vector<const Dimension*> axes = choose_axes(variable, arguments);

  Chart chart;
  Array& array = *variable.array;
  std::string name = array.path().empty() ? file_name(arguments.store) : std::string(name_of(array.path()));
  chart.title = long_name(array, array.path().empty() ? name : array.path());
  if (array.layout()->metadata.type.is_complex()) name = '|' + name + '|';
  chart.value_title = with_units(name, array);

  Words notes;
  for (const Dimension& dimension : variable.dimensions) {
    if (dimension.range.count == 0) {
      chart.subtitle = "no values: " + dimension.name + " is empty";
      return chart;
    }
    if (std::find(axes.begin(), axes.end(), &dimension) == axes.end())
      notes.push_back(position_text(dimension));
  }

  for (const Dimension& scalar : variable.scalars) notes.push_back(position_text(scalar));

  Binning binnings[2];
  for (size_t i = 0; i < axes.size(); ++i)
    binnings[i] = {axes[i],
                   divide_up(axes[i]->range.count, axes.size() == 2 ? most_map_bins : most_line_bins)};
  const auto& [x, y] = binnings;
  chart.x = axes.empty() ? Axis{"",
                                Role::other,
                                {.low = -0.5, .high = 0.5, .is_whole = true, .names = {""}},
                                {{-0.5, 0, 0.5, 0}}}
                         : make_axis(x, false);
  if (axes.size() == 2) chart.y = make_axis(y, true);
  chart.bins = reduce(variable, x, y);
  choose_scale(chart, wanted, diverges);
  if (std::string text = remark(chart, x, y); !text.empty()) notes.push_back(std::move(text));
  chart.subtitle = join(notes, ",  ");
  return chart;
}

}  // namespace zarrctl::plot
