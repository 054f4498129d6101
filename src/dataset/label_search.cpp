#include "dataset/label_search.h"

#include <cmath>
#include <set>

#include "cf/axis_role.h"
#include "dataset/coordinate.h"
#include "dataset/relations.h"
#include "tree/read.h"

namespace zarr::core {
namespace {

constexpr double full_circle = 360;
constexpr double any_distance = std::numeric_limits<double>::infinity();

Shape listed_positions(const Query::AxisQuery& found) {
  if (const auto* list = std::get_if<Shape>(&found)) return *list;
  const auto& range = std::get<Range>(found);
  Shape positions(range.count);
  for (int64_t i = 0; i < range.count; ++i) positions[i] = range.start + i * range.step;
  return positions;
}

Shape in_stored_order(Shape positions) {
  std::sort(positions.begin(), positions.end());
  return positions;
}

// An integer never passes through a double.
std::optional<Number> typed_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  if (const auto whole = parse_number<int64_t>(text)) return Number::of_whole(*whole);
  if (const auto whole = parse_number<uint64_t>(text)) return Number::of_whole(*whole);
  const auto real = parse_number<double>(text);
  return real && std::isfinite(*real) ? std::optional(Number::of_real(*real)) : std::nullopt;
}

// Such as "51.5", "30S" or "120° W". `letters` name the negative and the positive half.
std::optional<Number> typed_degrees(std::string_view given, std::string_view letters) {
  const std::string lower = lower_case(given);
  std::string_view text = lower;
  const size_t half = text.empty() ? std::string_view::npos : letters.find(text.back());
  const bool has_letter = half != std::string_view::npos;
  if (has_letter) text = trim(text.substr(0, text.size() - 1));
  for (const std::string_view sign : {"°", "º"}) {
    if (text.ends_with(sign)) text = trim(text.substr(0, text.size() - sign.size()));
  }
  if (has_letter && text.starts_with('-')) return std::nullopt;
  const auto number = typed_number(text);
  return number && half == 0 ? Number::of_real(-number->real()) : number;
}

// Rounded, so that -0.1 becomes the same number as a typed 359.9.
Number turned_by(double degrees, int64_t turns) {
  return Number::of_real(
      turns == 0 ? degrees : std::round((degrees + full_circle * static_cast<double>(turns)) * 1e9) / 1e9);
}

FoundPositions search_texts(const std::shared_ptr<Variable>& variable, int64_t length,
                            const std::string& text) {
  const std::vector<std::string> names = read_text_labels(variable->array(), Range{0, length});
  const Coordinate coordinate(variable, names);
  const size_t dots = text.find("..");
  if (dots == std::string::npos || std::find(names.begin(), names.end(), text) != names.end())
    return {listed_positions(coordinate.select(LabelList{{text}}, {})), {}, true};
  const auto end = [](std::string_view part) {
    return part.empty() ? std::nullopt : std::optional<Label>(std::string(part));
  };
  const LabelRange range{end(trim(text.substr(0, dots))), end(trim(text.substr(dots + 2)))};
  return {in_stored_order(listed_positions(coordinate.select(range)))};
}

// Among numbers, dates and durations. Invariant: `rising_` is not empty.
class NumberSearch {
 public:
  NumberSearch(const std::shared_ptr<Variable>& variable, int64_t length)
      : variable_(*variable),
        attributes_(variable->attributes()),
        coordinate_(variable, length),
        labels_(variable->read_numbers({{Range{0, length}}, {}, {}})),
        rising_(listed_positions(coordinate_.select(LabelRange()))),
        role_(axis_role(variable->name(), variable->type(), *attributes_)),
        time_(unless_refused([&] { return variable->time_code(); })) {
    if (rising_.empty()) throw Error(Kind::not_found, "all its labels are missing");
    if (!is_in_degrees(role_, *attributes_)) return;
    if (role_ == AxisRole::latitude || role_ == AxisRole::north) letters_ = "sn";
    if (role_ == AxisRole::longitude || role_ == AxisRole::east) letters_ = "we";
  }

  FoundPositions find(const std::string& text) const {
    try {
      const auto ends = ends_of(text);
      FoundPositions found = ends ? find_range(ends->first, ends->second) : find_one(label_of(text));
      if (found.positions.empty()) throw Error(Kind::not_found, "no label lies in ", quote(text));
      found.is_single = !ends && found.positions.size() == 1;
      return found;
    } catch (Error& error) {
      if (error.kind() == Kind::not_found)
        error.append(concat("; the labels run from ", shown(rising_.front()), " to ", shown(rising_.back())));
      throw;
    }
  }

 private:
  bool wraps() const { return role_ == AxisRole::longitude && !letters_.empty(); }
  double lowest() const { return labels_[rising_.front()].real(); }
  double highest() const { return labels_[rising_.back()].real(); }

  std::string shown(int64_t position) const {
    const Number& label = labels_[position];
    const auto date = time_ ? unless_refused([&] { return print_date(time_->date(label)); }) : std::nullopt;
    if (date) return *date;
    return variable_.type().code == Type::float32 ? concat(static_cast<float>(label.real())) : label.text();
  }

  std::optional<Number> number_of(std::string_view text) const {
    return letters_.empty() ? typed_number(text) : typed_degrees(text, letters_);
  }

  // Numbers may also be parted by a colon, which in a date is part of the time.
  std::optional<std::pair<std::string, std::string>> ends_of(std::string_view text) const {
    const size_t dots = text.find("..");
    const size_t cut = dots != std::string_view::npos || time_ ? dots : text.find(':');
    if (cut == std::string_view::npos) return std::nullopt;
    const bool is_like_a_clock = cut != dots && cut > 0 && cut + 3 <= text.size() &&
                                 text.find_first_not_of("0123456789:") == std::string_view::npos;
    if (is_like_a_clock && variable_.duration_code())
      throw Error(Kind::invalid_argument, quote(text),
                  " may be one duration or a range; write it like 6h30min, or like 6..30");
    return std::pair<std::string, std::string>(trim(text.substr(0, cut)),
                                               trim(text.substr(cut + (cut == dots ? 2 : 1))));
  }

  Label label_of(const std::string& text) const {
    if (time_ && text.size() < 4)
      throw Error(Kind::invalid_argument, quote(text),
                  " is not a date; for a position use --index, --slice or --region");
    if (time_) return text;
    if (const auto number = number_of(text)) return *number;
    if (letters_.empty()) return text;
    throw Error(Kind::invalid_argument, quote(text), " is not a number of degrees, such as ",
                letters_ == "sn" ? "-30 or 30S" : "-120 or 120W");
  }

  Shape between(std::optional<Label> first, std::optional<Label> last) const {
    return listed_positions(coordinate_.select(LabelRange{std::move(first), std::move(last)}));
  }

  // The smaller of the steps to the labels on both sides, or 0 if there are none.
  double step_at(size_t place) const {
    double step = any_distance;
    for (const size_t other : {place - 1, place + 1}) {
      if (other < rising_.size())
        step = std::min(step, labels_[rising_[other]].distance_to(labels_[rising_[place]]).real());
    }
    return std::isinf(step) ? 0 : step;
  }

  // 70 degrees west is also 290 east.
  Number on_the_grid(const Number& longitude) const {
    if (longitude.real() >= lowest() && longitude.real() <= highest()) return longitude;
    return turned_by(longitude.real(),
                     std::llround(((lowest() + highest()) / 2 - longitude.real()) / full_circle));
  }

  // Whole numbers without units name things, such as stations, and the nearest is another thing.
  bool holds_identifiers() const {
    const Packing packing = variable_.packing();
    return packing.stored.is_integer() && !packing.is_scaled() && role_ == AxisRole::other &&
           attributes_->find("units") == nullptr;
  }

  // Null unless the coordinate has readable bounds with a pair of times for each step.
  std::shared_ptr<Variable> open_bounds() const {
    const std::string name = attribute_text(*attributes_, "bounds");
    const auto& hierarchy = variable_.array().shared_hierarchy();
    Relations relations({}, variable_.path(), hierarchy->catalog());
    const auto path = relations.resolve(parent_of(variable_.path()), name);
    const RelatedNode* const node = path ? relations.find(*path) : nullptr;
    if (node == nullptr || node->shape.size() != 2 || node->shape[0] < std::ssize(labels_) ||
        node->shape[1] != 2)
      return nullptr;
    auto bounds = std::make_shared<Variable>(hierarchy, *path, node->record);
    bounds->set_bounded([attributes = attributes_] { return *attributes; });
    return bounds->holds_times() ? bounds : nullptr;
  }

  // The first of February is nearer to the middle of January, but belongs to February's mean.
  std::optional<int64_t> step_that_holds(const Period& period, size_t nearest) const {
    const auto bounds = open_bounds();
    if (!bounds) return std::nullopt;
    const TimeCode code = bounds->time_code();
    for (const size_t place : {nearest, nearest - 1, nearest + 1}) {
      if (place >= rising_.size()) continue;
      const auto ends = bounds->read_numbers({{Range{rising_[place], 1}, Range{0, 2}}, {}, {}});
      if (ends[0].is_nan() || ends[1].is_nan()) continue;
      const auto [begin, end] = std::minmax({code.instant(ends[0]), code.instant(ends[1])});
      if (begin <= period.begin && period.end <= end) return rising_[place];
    }
    return std::nullopt;
  }

  FoundPositions find_one(Label label) const {
    if (wraps()) label = on_the_grid(std::get<Number>(label));
    const auto within = [&](std::optional<double> tolerance) {
      return listed_positions(coordinate_.select(LabelList{{label}}, tolerance));
    };
    if (holds_identifiers()) return {within({})};
    if (const Shape steps = time_ ? between(label, label) : Shape(); !steps.empty())
      return {in_stored_order(steps)};
    const Shape nearest = within(any_distance);
    const size_t place = std::find(rising_.begin(), rising_.end(), nearest[0]) - rising_.begin();
    const bool is_at_end = place == 0 || place + 1 == rising_.size();
    const double step = step_at(place);
    if (!time_) return {is_at_end ? within(step) : nearest};
    const Period period = parse_date(std::get<std::string>(label), time_->calendar());
    if (const auto holder = step_that_holds(period, place)) return {{*holder}};
    // A month that an archive lacks must not become the last day of the month before.
    const double span = static_cast<double>(period.end - period.begin) / static_cast<double>(time_->unit());
    return {within(2 * span > step ? std::nullopt : std::optional(is_at_end ? step / 2 : step))};
  }

  FoundPositions find_range(const std::string& from, const std::string& to) const {
    const auto end = [&](const std::string& text) {
      return text.empty() ? std::nullopt : std::optional(label_of(text));
    };
    auto first = end(from);
    auto last = end(to);
    if (wraps() && first && last)
      return find_eastwards(std::get<Number>(*first).real(), std::get<Number>(*last).real());
    if (auto& only = first ? first : last; wraps() && only) {
      const bool names_west = lower_case(from + to).ends_with('w');
      if (names_west || between(first, last).empty()) only = on_the_grid(std::get<Number>(*only));
    }
    return {in_stored_order(between(first, last))};
  }

  struct Meridian {
    double degrees;
    int64_t turns;
    int64_t position;
  };

  // From west to east, each once.
  std::vector<Meridian> meridians_between(double west, double east) const {
    const auto least_turns = static_cast<int64_t>(std::floor((west - highest()) / full_circle));
    const auto most_turns = static_cast<int64_t>(std::ceil((east - lowest()) / full_circle));
    std::vector<Meridian> all;
    for (int64_t turns = least_turns; turns <= most_turns; ++turns) {
      for (const int64_t position : between(turned_by(west, -turns), turned_by(east, -turns)))
        all.push_back({turned_by(labels_[position].real(), turns).real(), turns, position});
    }
    std::stable_sort(all.begin(), all.end(), [](auto& a, auto& b) { return a.degrees < b.degrees; });
    std::vector<Meridian> kept;
    std::set<int64_t> taken;
    for (const Meridian& next : all) {
      // A grid may repeat its first columns at its end, where float32 rounds them differently.
      const bool repeats = variable_.is_index() && !kept.empty() && next.turns != kept.back().turns &&
                           next.degrees - kept.back().degrees < 1e-4;
      if ((repeats && next.turns != 0) || !taken.insert(next.position).second) continue;
      if (repeats) kept.pop_back();
      kept.push_back(next);
    }
    return kept;
  }

  FoundPositions find_eastwards(double west, double east) const {
    constexpr double most_degrees = 100 * full_circle;
    if (std::max({std::abs(west), std::abs(east), -lowest(), highest()}) > most_degrees)
      return {in_stored_order(between(Number::of_real(west), Number::of_real(east)))};
    // As in cdo, 350..10 gives -10 to 10, and 170..-170 gives 170 to 190.
    if (east < west && west > full_circle / 2) west = turned_by(west, -1).real();
    while (east < west) east = turned_by(east, 1).real();
    if (Shape all = between(Number::of_real(west), Number::of_real(east)); all.size() == rising_.size())
      return {in_stored_order(std::move(all))};
    std::vector<Meridian> meridians = meridians_between(west, east);
    if (meridians.empty()) return {};
    const bool lacks_sign = variable_.packing().stored.name().starts_with('u');
    const int64_t lift = lacks_sign && meridians[0].degrees < 0 ? 1 : 0;
    if (labels_.size() > 1 && labels_[1] < labels_[0] && labels_.back() < labels_[0])
      std::reverse(meridians.begin(), meridians.end());
    FoundPositions found;
    for (const Meridian& meridian : meridians) {
      found.positions.push_back(meridian.position);
      found.turns.push_back(meridian.turns + lift);
    }
    // The longitudes of stations are no axis, so they keep their order and their values.
    if (!variable_.is_index()) return {in_stored_order(found.positions)};
    if (std::count(found.turns.begin(), found.turns.end(), 0) == std::ssize(found.turns)) found.turns.clear();
    return found;
  }

  Variable& variable_;
  const std::shared_ptr<const Json> attributes_;
  const Coordinate coordinate_;
  const std::vector<Number> labels_;
  const Shape rising_;  // the positions by rising label
  const AxisRole role_;
  const std::optional<TimeCode> time_;
  std::string_view letters_;  // of the hemispheres, if the labels are degrees
};

}  // namespace

void add_typed_labels(TypedLabels& labels, std::string_view list) {
  do {
    const size_t equals = list.find('=');
    const size_t next = equals == std::string_view::npos ? equals : list.find('=', equals + 1);
    const size_t comma = next == std::string_view::npos ? next : list.rfind(',', next);
    const size_t end = comma > equals ? std::min(comma, list.size()) : list.size();
    const std::string name(trim(list.substr(0, equals)));
    const std::string_view value = equals < end ? trim(list.substr(equals + 1, end - equals - 1)) : "";
    if (name.empty() || value.empty())
      throw Error(Kind::invalid_argument, "it needs DIMENSION=VALUE, but got ", quote(list));
    std::erase_if(labels, [&](const auto& earlier) { return earlier.first == name; });
    labels.emplace_back(name, value);
    list.remove_prefix(std::min(end + 1, list.size()));
  } while (!list.empty());
}

bool FoundPositions::is_contiguous() const {
  const auto is_gap = [](int64_t one, int64_t next) { return next != one + 1; };
  return std::adjacent_find(positions.begin(), positions.end(), is_gap) == positions.end();
}

FoundPositions search_labels(const std::shared_ptr<Variable>& coordinate, int64_t length,
                             const std::string& text) {
  return coordinate->with_error_context([&] {
    try {
      if (length == 0) throw Error(Kind::not_found, "it has no labels yet");
      return coordinate->type().is_text() ? search_texts(coordinate, length, text)
                                          : NumberSearch(coordinate, length).find(text);
    } catch (Error& error) {
      error.reclassify(Kind::not_found, Kind::invalid_argument);
      throw;
    }
  });
}

bool holds_text_labels(const ArrayMetadata& array) {
  const bool holds_characters = array.type.code == Type::fixed_bytes && array.type.size == 1;
  return array.type.is_text() && (array.rank() == 1 || (array.rank() == 2 && holds_characters));
}

std::vector<std::string> read_text_labels(Array& coordinate, const Query::AxisQuery& positions) {
  const auto layout = coordinate.layout();
  Query query = Query::all(layout->metadata.rank());
  if (!query.axes.empty()) query.axes[0] = positions;
  StringDestination destination;
  read_array(coordinate, &query, destination);
  std::vector<std::string> texts = destination.strings().split();
  if (const Shape shape = result_shape(query, layout->bounds()); shape.size() == 2) {
    std::vector<std::string> rows(shape[0]);
    for (size_t row = 0; row < rows.size(); ++row) {
      // As in C, a zero ends the text.
      for (size_t at = row * shape[1]; at < (row + 1) * shape[1] && !texts[at].empty(); ++at)
        rows[row] += texts[at];
    }
    texts = std::move(rows);
  }
  for (std::string& text : texts) text.erase(text.find_last_not_of(' ') + 1);
  return texts;
}

}  // namespace zarr::core
