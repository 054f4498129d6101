#include "netcdf/file_order.h"

#include <cmath>
#include <filesystem>
#include <set>

#include "cf/recode.h"
#include "netcdf/header.h"
#include "netcdf/mapping/encodings.h"
#include "netcdf/mapping/types.h"
#include "netcdf/scalar_axis.h"

namespace zarr::core::netcdf {
namespace {

// The numbers that order a dimension: its coordinate, or else the only times along it, as in WRF's output.
std::optional<size_t> coordinate_of(const Header& header, const std::vector<Encoding>& encodings,
                                    const Dimension& dimension) {
  std::vector<size_t> times;
  for (size_t i = 0; i < header.variables.size(); ++i) {
    const Variable& variable = header.variables[i];
    if (variable.dimensions.size() != 1 || &header.dimensions[variable.dimensions[0]] != &dimension ||
        !variable.fault.empty() || !is_number(variable.type))
      continue;
    if (variable.path == header.path_of(dimension)) return i;
    if (encodings[i].time) times.push_back(i);
  }
  return times.size() == 1 ? std::optional(times[0]) : std::nullopt;
}

// The dimensions or scalars that look most like the file's time.
std::vector<std::string> likely_times(const std::string& path) {
  const Header header = read_header(OpenFile(path));
  const std::vector<Encoding> encodings = encodings_of(header);
  std::vector<std::string> best;
  int best_score = 2;
  const auto consider = [&](const std::string& name, int score) {
    score += lower_case(name_of(name)) == "time" ? 4 : 0;
    if (score > best_score) best.clear();
    if (score >= best_score) best.push_back(name);
    best_score = std::max(best_score, score);
  };
  for (const Dimension& dimension : header.dimensions) {
    const auto coordinate = coordinate_of(header, encodings, dimension);
    consider(header.path_of(dimension),
             1 + (coordinate && encodings[*coordinate].time ? 5 : 0) + (dimension.unlimited ? 2 : 0));
  }
  for (size_t i = 0; i < header.variables.size(); ++i) {
    const Variable& variable = header.variables[i];
    if (!variable.dimensions.empty() || !encodings[i].time) continue;
    consider(variable.path, variable.text("standard_name") == "time" || variable.text("axis") == "T" ? 5 : 4);
  }
  return best;
}

std::string guess_dimension(const std::string& path) {
  const std::vector<std::string> best = likely_times(path);
  if (best.size() == 1) return best[0];
  throw NoJoinDimension(Kind::not_found, path, ": ",
                        best.empty() ? "no dimension is" : concat("each of ", join(best, ", "), " could be"),
                        " the time");
}

const Dimension& find_dimension(const Header& header, const std::string& wanted, const std::string& file) {
  std::vector<std::string> paths;
  for (const Dimension& dimension : header.dimensions) {
    if (paths.emplace_back(header.path_of(dimension)) == wanted) return dimension;
  }
  const std::string nearest = did_you_mean(wanted, paths);
  throw Error(Kind::not_found, file, ": unknown dimension ", quote(wanted),
              nearest.empty() ? "; choose from " + join(paths, ", ") : nearest);
}

// What a file covers of the joined dimension.
struct Span {
  std::string path;
  int64_t length = 0;
  std::optional<Encoding> encoding = {};  // of the coordinate, if there is one
  Number first = Number::of_whole(0);
  Number last = first;

  // It compares with those of other files.
  Number place_of(const Number& label) const {
    return encoding && encoding->time ? Number::of_whole(encoding->time->instant(label)) : label;
  }

  std::string text(const Number& label) const {
    if (!encoding || !encoding->time) return label.text();
    const auto date = date_of(encoding->time->instant(label), encoding->time->calendar());
    return date ? print_date(*date) : label.text();
  }
};

Span span_of(const std::string& path, const std::string& along) {
  const OpenFile file(path);
  const Header header = with_axis_for_scalar(read_header(file), along);
  const std::vector<Encoding> encodings = encodings_of(header);
  const Dimension& dimension = find_dimension(header, along, path);
  Span span{path, dimension.length};
  const auto index = coordinate_of(header, encodings, dimension);
  if (!index) return span;
  const Variable& coordinate = header.variables[*index];
  const Encoding& encoding = span.encoding.emplace(encodings[*index]);
  const auto length = static_cast<size_t>(span.length);
  for (size_t at = 0; at < length;) {
    const size_t count = std::min<size_t>(1 << 14, length - at);
    std::vector<Byte> stored(count * coordinate.type.size);
    file.check(
        NETCDF(nc_get_vara)(file.groups()[coordinate.group], coordinate.id, &at, &count, stored.data()));
    for (const Number& time : encoding.decode(stored)) {
      if (!std::isfinite(time.real()) || (at > 0 && !(span.last < time))) {
        throw Error(Kind::corrupt, path, ": ", coordinate.path, " is missing or does not rise at position ",
                    at, ", so the files cannot be put in order");
      }
      if (at++ == 0) span.first = time;
      span.last = time;
    }
  }
  return span;
}

void require_no_overlap(const Span& earlier, const Span& later, const std::string& along) {
  const bool repeats = earlier.encoding && later.encoding &&
                       is_same_value(*earlier.encoding, earlier.last, *later.encoding, later.first);
  if (!repeats && earlier.place_of(earlier.last) < later.place_of(later.first)) return;
  throw Error(Kind::corrupt, earlier.path, " and ", later.path, " overlap in ", along, ": the first ends at ",
              earlier.text(earlier.last), ", and the second begins at ", later.text(later.first));
}

std::vector<Span> spans_in_order(const std::vector<std::string>& paths, const std::string& along) {
  std::vector<Span> spans;
  std::set<std::filesystem::path> seen;
  for (const std::string& path : paths) {
    spans.push_back(span_of(path, along));
    if (!seen.insert(std::filesystem::canonical(path)).second)
      throw Error(Kind::corrupt, path, ": the file is given twice");
    const auto& one = spans[0].encoding;
    const auto& other = spans.back().encoding;
    if (!one && !other) continue;
    const std::string conflict =
        one && other ? conflict_between(*one, *other) : "a coordinate in only one of them";
    if (!conflict.empty()) throw Error(Kind::corrupt, disagreement(paths[0], path, along, conflict));
  }
  if (!spans[0].encoding) return spans;
  const auto empty =
      std::stable_partition(spans.begin(), spans.end(), [](const Span& span) { return span.length > 0; });
  std::stable_sort(spans.begin(), empty,
                   [](const Span& a, const Span& b) { return a.place_of(a.first) < b.place_of(b.first); });
  for (auto later = spans.begin() + 1; later < empty; ++later) require_no_overlap(later[-1], *later, along);
  return spans;
}

}  // namespace

std::string evident_time(const std::string& path) {
  const std::vector<std::string> best = likely_times(path);
  return best.size() == 1 ? best[0] : "";
}

FileOrder order_files(const std::vector<std::string>& paths, const std::string& dimension) {
  if (paths.size() == 1) {
    if (!dimension.empty())
      find_dimension(with_axis_for_scalar(read_header(OpenFile(paths[0])), dimension), dimension, paths[0]);
    return {dimension, paths};
  }
  FileOrder order{dimension.empty() ? guess_dimension(paths.at(0)) : dimension, {}};
  for (const Span& span : spans_in_order(paths, order.dimension)) {
    order.paths.push_back(span.path);
    order.starts.push_back(order.starts.back() + span.length);
    order.is_as_given = !span.encoding;
  }
  return order;
}

}  // namespace zarr::core::netcdf
