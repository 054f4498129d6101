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

// The dimensions or scalars of one group that look most like its time.
struct LikelyTimes {
  std::vector<std::string> paths;
  int score = 2;
  bool hold_times = false;
};

// By group, the likeliest first.
std::vector<LikelyTimes> likely_times(const std::string& path) {
  const Header header = read_header(OpenFile(path));
  const std::vector<Encoding> encodings = encodings_of(header);
  std::vector<LikelyTimes> groups(header.groups.size());
  const auto consider = [&](size_t group, const std::string& name, int score, bool holds_times) {
    score += lower_case(name_of(name)) == "time" ? 4 : 0;
    if (score > groups[group].score) groups[group] = {{}, score, holds_times};
    if (score == groups[group].score) groups[group].paths.push_back(name);
  };
  for (const Dimension& dimension : header.dimensions) {
    const auto coordinate = coordinate_of(header, encodings, dimension);
    const bool holds_times = coordinate && encodings[*coordinate].time;
    consider(dimension.group, header.path_of(dimension),
             1 + (holds_times ? 5 : 0) + (dimension.unlimited ? 2 : 0), holds_times);
  }
  for (size_t i = 0; i < header.variables.size(); ++i) {
    const Variable& variable = header.variables[i];
    if (!variable.dimensions.empty() || !encodings[i].time) continue;
    const bool says_so = variable.text("standard_name") == "time" || variable.text("axis") == "T";
    consider(variable.group, variable.path, says_so ? 5 : 4, false);
  }
  std::stable_sort(groups.begin(), groups.end(),
                   [](const LikelyTimes& a, const LikelyTimes& b) { return a.score > b.score; });
  return groups;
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

bool follows(const Span& earlier, const Span& later) {
  const bool repeats = earlier.encoding && later.encoding &&
                       is_same_value(*earlier.encoding, earlier.last, *later.encoding, later.first);
  return !repeats && earlier.place_of(earlier.last) < later.place_of(later.first);
}

void require_no_overlap(const Span& earlier, const Span& later, const std::string& along) {
  if (follows(earlier, later)) return;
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

// Times that are the same in all files, as those of a climatology are, stay as they are.
void join_along_too(FileOrder& order, const std::string& along) {
  std::vector<Span> spans;
  Shape starts{0};
  for (const std::string& path : order.paths) {
    // Whatever keeps this group from joining shows if one of its variables is wanted.
    auto span = unless_refused([&] { return span_of(path, along); });
    if (!span || !span->encoding || !span->encoding->time) return;
    starts.push_back(starts.back() + span->length);
    if (span->length > 0) spans.push_back(std::move(*span));
  }
  const auto is_out_of_order = [](const Span& earlier, const Span& later) {
    return !follows(earlier, later);
  };
  if (std::adjacent_find(spans.begin(), spans.end(), is_out_of_order) == spans.end())
    order.starts[along] = starts;
}

}  // namespace

std::string evident_time(const std::string& path) {
  const std::vector<std::string> best = likely_times(path)[0].paths;
  return best.size() == 1 ? best[0] : "";
}

FileOrder order_files(const std::vector<std::string>& paths, const std::string& dimension) {
  if (paths.size() == 1) {
    if (!dimension.empty())
      find_dimension(with_axis_for_scalar(read_header(OpenFile(paths[0])), dimension), dimension, paths[0]);
    return {dimension, paths};
  }
  const std::vector<LikelyTimes> groups =
      dimension.empty() ? likely_times(paths.at(0)) : std::vector<LikelyTimes>();
  if (dimension.empty() && groups[0].paths.size() != 1) {
    throw NoJoinDimension(Kind::not_found, paths[0], ": ",
                          groups[0].paths.empty()
                              ? "no dimension is"
                              : concat("each of ", join(groups[0].paths, ", "), " could be"),
                          " the time");
  }
  FileOrder order{dimension.empty() ? groups[0].paths[0] : dimension, {}};
  Shape& starts = order.starts[order.dimension] = {0};
  for (const Span& span : spans_in_order(paths, order.dimension)) {
    order.paths.push_back(span.path);
    starts.push_back(starts.back() + span.length);
    order.is_as_given = !span.encoding;
  }
  for (size_t i = 1; i < groups.size(); ++i) {
    if (groups[i].hold_times && groups[i].paths.size() == 1) join_along_too(order, groups[i].paths[0]);
  }
  return order;
}

}  // namespace zarr::core::netcdf
