#include "netcdf/file_order.h"

#include <cmath>
#include <filesystem>
#include <set>

#include "cf/time_code.h"
#include "netcdf/encoding.h"
#include "netcdf/header.h"
#include "netcdf/mapping/types.h"

namespace zarr::core::netcdf {
namespace {

// The numbers that order a dimension: its coordinate, or else the only times along it, as in WRF's output.
const Variable* coordinate_of(const Header& header, const Dimension& dimension) {
  std::vector<const Variable*> times;
  for (const Variable& variable : header.variables) {
    if (variable.dimensions.size() != 1 || &header.dimensions[variable.dimensions[0]] != &dimension ||
        !variable.fault.empty() || !is_number(variable.type))
      continue;
    if (variable.path == header.path_of(dimension)) return &variable;
    if (encoding_of(header, variable).clock) times.push_back(&variable);
  }
  return times.size() == 1 ? times[0] : nullptr;
}

std::string guess_dimension(const std::string& path) {
  const Header header = read_header(OpenFile(path));
  std::vector<std::string> best;
  int best_score = 1;
  for (const Dimension& dimension : header.dimensions) {
    const Variable* coordinate = coordinate_of(header, dimension);
    const bool holds_times = coordinate != nullptr && encoding_of(header, *coordinate).clock;
    const bool is_named = dimension.name == "time" || dimension.name == "Time" || dimension.name == "TIME";
    const int score = 2 * int{holds_times} + 2 * int{is_named} + int{dimension.unlimited};
    if (score > best_score) best.clear();
    if (score >= best_score) best.push_back(header.path_of(dimension));
    best_score = std::max(best_score, score);
  }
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
  Exact first = 0;
  Exact last = 0;

  Clock clock() const { return encoding->clock.value_or(Clock()); }
  Exact instant(Exact time) const { return time * clock().tick + clock().origin; }

  std::string text(Exact time) const {
    const auto real = static_cast<double>(time);
    const auto date = unless_refused(
        [&] { return TimeCode(encoding->units, encoding->calendar).date(Number::of_real(real)); });
    return date ? print_date(*date) : Json(real).compact();
  }
};

Span span_of(const std::string& path, const std::string& along) {
  const OpenFile file(path);
  const Header header = read_header(file);
  const Dimension& dimension = find_dimension(header, along, path);
  Span span{path, dimension.length};
  const Variable* coordinate = coordinate_of(header, dimension);
  if (coordinate == nullptr) return span;
  span.encoding = encoding_of(header, *coordinate);
  const auto length = static_cast<size_t>(span.length);
  for (size_t at = 0; at < length;) {
    const size_t count = std::min<size_t>(1 << 14, length - at);
    std::vector<Byte> stored(count * coordinate->type.size);
    file.check(
        NETCDF(nc_get_vara)(file.groups()[coordinate->group], coordinate->id, &at, &count, stored.data()));
    for (const Exact time : span.encoding->decode(stored)) {
      const bool is_unwritten = static_cast<float>(time) == NC_FILL_FLOAT;
      if (!std::isfinite(time) || is_unwritten || (at > 0 && time <= span.last)) {
        throw Error(Kind::corrupt, path, ": ", coordinate->path, " is missing or does not rise at position ",
                    at, ", so the files cannot be put in order");
      }
      if (at++ == 0) span.first = time;
      span.last = time;
    }
  }
  return span;
}

void require_no_overlap(const Span& earlier, const Span& later, const std::string& along) {
  // The same time in other units may be off by a rounding error.
  const bool may_round = later.clock() != earlier.clock() &&
                         (later.encoding->type().is_real() || earlier.encoding->type().is_real());
  const Exact rounding =
      0x1p-52 * (std::abs(earlier.last) * earlier.clock().tick + std::abs(later.first) * later.clock().tick);
  if (later.instant(later.first) > earlier.instant(earlier.last) + (may_round ? rounding : 0)) return;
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
                   [](const Span& a, const Span& b) { return a.instant(a.first) < b.instant(b.first); });
  for (auto later = spans.begin() + 1; later < empty; ++later) require_no_overlap(later[-1], *later, along);
  return spans;
}

}  // namespace

FileOrder order_files(const std::vector<std::string>& paths, const std::string& dimension) {
  if (paths.size() == 1) return {"", paths};
  FileOrder order{dimension.empty() ? guess_dimension(paths.at(0)) : dimension, {}};
  for (const Span& span : spans_in_order(paths, order.dimension)) {
    order.paths.push_back(span.path);
    order.starts.push_back(order.starts.back() + span.length);
    order.is_as_given = !span.encoding;
  }
  return order;
}

}  // namespace zarr::core::netcdf
