#include "netcdf/join.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>

#include "cli/escape.h"
#include "cli/failure.h"
#include "cli/formats/real_text.h"

namespace zarrctl::netcdf {
namespace {

Header header_at(const std::string& path) { return read_header(File(path, File::Access::read, path)); }

std::string disagreement(const std::string& one, const std::string& other, const std::string& name,
                         const std::string& conflict) {
  return one + " and " + other + ": " + name + " has " + conflict;
}

const Dimension* find_dimension(const Header& header, const std::string& path) {
  for (const Dimension& dimension : header.dimensions) {
    if (header.path_of(dimension) == path) return &dimension;
  }
  return nullptr;
}

// The numbers that order a dimension: its coordinate, or else the only times along it, as in WRF's output.
const Variable* coordinate_of(const Header& header, const Dimension& dimension) {
  std::vector<const Variable*> times;
  for (const Variable& variable : header.variables) {
    if (variable.dimensions.size() != 1 || &header.dimensions[variable.dimensions[0]] != &dimension ||
        !variable.fault.empty() || from_zarr(variable.type) == nullptr)
      continue;
    if (variable.path == header.path_of(dimension)) return &variable;
    if (encoding_of(header, variable).clock) times.push_back(&variable);
  }
  return times.size() == 1 ? times[0] : nullptr;
}

std::string guess_dimension(const std::string& path) {
  const Header header = header_at(path);
  Words best;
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
  throw Failure(path + ": " +
                (best.empty() ? "no dimension is" : "each of " + join(best, ", ") + " could be") +
                " the time; name the one to join along with --join");
}

// What a file covers of the joined dimension.
struct Span {
  std::string path;
  int64_t length = 0;
  std::optional<Encoding> encoding = {};  // of the coordinate, if there is one
  Number first = 0;
  Number last = 0;

  Number instant(Number time) const {
    return encoding->clock ? time * encoding->clock->tick + encoding->clock->origin : time;
  }

  std::string text(Number time) const {
    char* date = nullptr;
    const auto value = static_cast<double>(time);
    return zarr_time_to_date(encoding->units.c_str(), encoding->calendar.c_str(), value, &date) == ZARR_OK
               ? take(date)
               : real_text(value);
  }
};

Span span_of(const std::string& path, const std::string& along) {
  const File file(path, File::Access::read, path);
  const Header header = read_header(file);
  const Dimension* dimension = find_dimension(header, along);
  if (dimension == nullptr) {
    Words names;
    for (const Dimension& other : header.dimensions) names.push_back(header.path_of(other));
    throw Failure(path + ": " + unknown_name("dimension", along, names));
  }
  Span span{path, dimension->length};
  const Variable* coordinate = coordinate_of(header, *dimension);
  if (coordinate == nullptr) return span;
  span.encoding = encoding_of(header, *coordinate);
  constexpr size_t batch = 1 << 16;
  const auto length = static_cast<size_t>(span.length);
  std::vector<char> stored(std::min(batch, length) * coordinate->element_bytes());
  for (size_t start = 0; start < length; start += batch) {
    const size_t count = std::min(batch, length - start);
    file.check(
        NETCDF(nc_get_vara)(file.groups()[coordinate->group], coordinate->id, &start, &count, stored.data()));
    for (size_t i = 0; i < count; ++i) {
      const Number time = span.encoding->value_of(number_at(span.encoding->type, stored.data(), i));
      const bool is_unwritten = static_cast<float>(time) == NC_FILL_FLOAT;
      if (!std::isfinite(time) || is_unwritten || (start + i > 0 && time <= span.last))
        throw Failure(path + ": " + coordinate->path + " is missing or does not rise at position " +
                      std::to_string(start + i) + ", so the files cannot be put in order");
      if (start + i == 0) span.first = time;
      span.last = time;
    }
  }
  return span;
}

std::vector<Span> spans_in_order(const Words& paths, const std::string& along) {
  std::vector<Span> spans;
  std::set<std::filesystem::path> seen;
  for (const std::string& path : paths) {
    if (!seen.insert(std::filesystem::canonical(path)).second)
      throw Failure(path + ": the file is given twice");
    spans.push_back(span_of(path, along));
    const auto& one = spans[0].encoding;
    const auto& other = spans.back().encoding;
    const std::string conflict = one && other   ? conflict_between(*one, *other)
                                 : one || other ? "a coordinate in only one of them"
                                                : "";
    if (!conflict.empty()) throw Failure(disagreement(paths[0], path, along, conflict));
  }
  if (!spans[0].encoding) return spans;
  const auto empty =
      std::stable_partition(spans.begin(), spans.end(), [](const Span& span) { return span.length > 0; });
  std::stable_sort(spans.begin(), empty,
                   [](const Span& a, const Span& b) { return a.instant(a.first) < b.instant(b.first); });
  for (auto later = spans.begin() + 1; later < empty; ++later) {
    const Span& earlier = later[-1];
    // The same time in other units may be off by a rounding error.
    const bool may_round = later->encoding->clock != earlier.encoding->clock &&
                           (is_real(later->encoding->type) || is_real(earlier.encoding->type));
    const Number noise = !may_round ? 0
                                    : 0x1p-52 * (std::abs(earlier.last) * earlier.encoding->clock->tick +
                                                 std::abs(later->first) * later->encoding->clock->tick);
    if (later->instant(later->first) <= earlier.instant(earlier.last) + noise)
      throw Failure(earlier.path + " and " + later->path + " overlap in " + along + ": the first ends at " +
                    earlier.text(earlier.last) + ", and the second begins at " + later->text(later->first));
  }
  return spans;
}

bool have_same_value(const Attribute* one, const Attribute* other) {
  if (one == nullptr || other == nullptr) return one == other;
  return one->texts == other->texts && one->numbers == other->numbers;
}

class Joiner {
 public:
  Joiner(Join& join, std::string along) : join_(join), along_(std::move(along)) {}

  void start(Header first) {
    Header& header = join_.header = std::move(first);
    for (Variable& variable : header.variables) {
      Sources& sources = join_.sources.emplace_back();
      add_part(sources, header, variable);
      for (size_t axis = 0; axis < variable.dimensions.size(); ++axis) {
        if (header.path_of(header.dimensions[variable.dimensions[axis]]) != along_) continue;
        if (sources.axis)
          variable.fault = join_.paths[0] + ": " + variable.path + " has " + along_ + " twice";
        sources.axis = axis;
      }
    }
  }

  void add(const std::string& path, const Header& next) {
    Header& header = join_.header;
    for (size_t i = 0; i < header.variables.size(); ++i) {
      Variable& variable = header.variables[i];
      if (!variable.fault.empty()) continue;
      const Variable* same = next.find(variable.path);
      variable.fault = same == nullptr
                           ? join_.paths[0] + " has " + variable.path + ", but " + path + " does not"
                           : same->fault;
      if (same == nullptr || !variable.fault.empty()) continue;
      Sources& sources = join_.sources[i];
      add_part(sources, next, *same);
      if (const std::string conflict = conflict_of(variable, sources, next, *same); !conflict.empty())
        variable.fault = disagreement(join_.paths[0], path, variable.path, conflict);
      drop_stale_ranges(variable, sources, *same);
    }
    for (const Variable& variable : next.variables) {
      if (header.find(variable.path) == nullptr)
        add_stray(next.groups[variable.group].path, variable.path,
                  path + " has " + variable.path + ", but " + join_.paths[0] + " does not");
    }
  }

  void finish(bool unpack) {
    for (Dimension& dimension : join_.header.dimensions) {
      if (join_.header.path_of(dimension) == along_) dimension.length = join_.starts.back();
    }
    for (size_t i = 0; i < join_.sources.size(); ++i) {
      Variable& variable = join_.header.variables[i];
      Sources& sources = join_.sources[i];
      if (!variable.fault.empty()) continue;
      std::vector<const Encoding*> encodings;
      for (const Part& part : sources.parts) encodings.push_back(part.encoding.get());
      sources.common = common_encoding(encodings, unpack);
      if (!sources.common) continue;
      if (!unpack && !sources.common->clock)
        variable.notes.push_back(
            std::string("the files differ in its type, packing or missing value, so it becomes ") +
            from_zarr(sources.common->type)->name);
      describe_as(variable, *encodings[0], *sources.common);
    }
  }

 private:
  static void add_part(Sources& sources, const Header& header, const Variable& variable) {
    Encoding encoding = encoding_of(header, variable);
    const bool is_as_before = !sources.parts.empty() && *sources.parts.back().encoding == encoding;
    sources.parts.push_back({variable.group, variable.id,
                             variable.element_bytes() * static_cast<size_t>(element_count(variable.chunks)),
                             is_as_before ? sources.parts.back().encoding
                                          : std::make_shared<const Encoding>(std::move(encoding))});
    for (size_t axis = 1; axis < variable.dimensions.size(); ++axis) {
      if (header.dimensions[variable.dimensions[axis]].unlimited)
        sources.parts.back().unlimited_axes.push_back(axis);
    }
  }

  std::string dimensions_text(const Header& header, const Variable& variable) const {
    Words words;
    for (const size_t index : variable.dimensions) {
      const Dimension& dimension = header.dimensions[index];
      const std::string path = header.path_of(dimension);
      words.push_back(path == along_ ? path : path + '=' + std::to_string(dimension.length));
    }
    return '(' + join(words, ", ") + ')';
  }

  std::string conflict_of(const Variable& variable, const Sources& sources, const Header& next,
                          const Variable& same) const {
    const std::string dimensions[] = {dimensions_text(join_.header, variable), dimensions_text(next, same)};
    if (dimensions[0] != dimensions[1]) return "the dimensions " + dimensions[0] + " and " + dimensions[1];
    if (variable.enumeration != same.enumeration) return "different enumerations";
    for (const char* name : {"flag_values", "flag_masks", "flag_meanings", "_Encoding", "positive"}) {
      if (!have_same_value(variable.find(name), same.find(name))) return "different values of " + quote(name);
    }
    return conflict_between(*sources.parts[0].encoding, *sources.parts.back().encoding);
  }

  // Readers would hide the values of one file by the limits of another.
  static void drop_stale_ranges(Variable& variable, const Sources& sources, const Variable& same) {
    const Encoding& first = *sources.parts[0].encoding;
    const Encoding& last = *sources.parts.back().encoding;
    const bool is_rescaled =
        first.scale != last.scale || first.offset != last.offset || first.clock != last.clock;
    for (const char* name : {"valid_min", "valid_max", "valid_range", "actual_range"}) {
      if (is_rescaled || !have_same_value(variable.find(name), same.find(name))) variable.erase(name);
    }
  }

  // A variable that the first file lacks gets a place, so that a copy that would include it fails.
  void add_stray(const std::string& group, const std::string& path, const std::string& fault) {
    Variable& stray = join_.header.variables.emplace_back();
    stray.path = path;
    stray.fault = fault;
    join_.sources.emplace_back();
    std::vector<Node>& groups = join_.header.groups;
    for (size_t end = 0; end != std::string::npos;) {
      end = group.find('/', end + 1);
      const std::string above = group.substr(0, end);
      if (std::none_of(groups.begin(), groups.end(), [&](const Node& node) { return node.path == above; }))
        groups.emplace_back().path = above;
    }
  }

  Join& join_;
  std::string along_;
};

}  // namespace

Join join_files(const Words& paths, const std::string& dimension, bool unpack) {
  Join join{paths, {0}, {}, {}};
  std::string along;
  bool is_ordered = true;
  if (paths.size() > 1) {
    along = dimension.empty() ? guess_dimension(paths[0]) : dimension;
    join.paths.clear();
    for (const Span& span : spans_in_order(paths, along)) {
      join.paths.push_back(span.path);
      join.starts.push_back(join.starts.back() + span.length);
      is_ordered = span.encoding.has_value();
    }
  }
  Joiner joiner(join, along);
  joiner.start(header_at(join.paths[0]));
  for (size_t i = 1; i < join.paths.size(); ++i) joiner.add(join.paths[i], header_at(join.paths[i]));
  joiner.finish(unpack);
  if (!is_ordered)
    join.header.groups[0].notes.push_back(along +
                                          " has no coordinate, so the files are joined in the order given");
  return join;
}

}  // namespace zarrctl::netcdf
