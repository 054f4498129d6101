#include "dataset/coordinate.h"

#include <cmath>
#include <set>

namespace zarr::core {
namespace {

bool is_nan(const Label& label) {
  const auto* number = std::get_if<Number>(&label);
  return number != nullptr && number->is_nan();
}

// A range is read in strides, and a list element by element.
Query::AxisQuery as_range_if_even(Shape positions) {
  if (positions.empty()) return Range{0, 0};
  const int64_t step = positions.size() > 1 ? positions[1] - positions[0] : 1;
  for (size_t i = 1; i < positions.size(); ++i) {
    if (step == 0 || positions[i] - positions[i - 1] != step) return positions;
  }
  return Range{positions[0], static_cast<int64_t>(positions.size()), step};
}

}  // namespace

Coordinate::Coordinate(std::shared_ptr<Variable> variable, int64_t length)
    : variable_(std::move(variable)),
      write_count_(count_writes()),
      versions_(read_versions(length)),
      type_(variable_->packing().stored),
      durations_(variable_->duration_code()) {
  const Query query{{Range{0, length}}, {}, {}};
  if (type_.is_text()) {
    for (std::string& text : variable_->read_texts(query)) labels_.emplace_back(std::move(text));
  } else {
    const std::vector<Number> numbers = variable_->read_numbers(query);
    labels_.assign(numbers.begin(), numbers.end());
  }
  sort_labels();
}

Coordinate::Coordinate(std::shared_ptr<Variable> variable, const std::vector<std::string>& texts)
    : variable_(std::move(variable)),
      write_count_(count_writes()),
      type_(variable_->type()),
      labels_(texts.begin(), texts.end()) {
  sort_labels();
}

void Coordinate::sort_labels() {
  // xarray writes not-a-time as the lowest int64, and does not say so.
  const Label no_time = Number::of_whole(INT64_MIN);
  const bool may_be_no_time = durations_ || variable_->holds_times();
  for (int64_t position = 0; position < size(); ++position) {
    const Label& label = labels_[position];
    if (!is_nan(label) && !(may_be_no_time && label == no_time)) order_.push_back(position);
  }
  std::stable_sort(order_.begin(), order_.end(),
                   [&](int64_t a, int64_t b) { return labels_[a] < labels_[b]; });
}

// Other stores are this process's alone, or have no versions. Open steps are not stored yet.
std::string Coordinate::read_versions(int64_t length) const {
  const ArraySnapshot array = variable_->array().snapshot();
  const StoreTraits& traits = array.store().traits();
  if (length == 0 || !array.watch || array.open.claim ||
      (!traits.is_folder && traits.requests_in_flight == 0))
    return "";
  std::string versions;
  for (const int64_t chunk : std::set<int64_t>{0, array.layout->grid.axis(0).chunk_at(length - 1)}) {
    array.io->with_stored(array.key_of(Shape{chunk}), size_only,
                          [&](Value& value) { versions += value.likely_version(); });
    versions += ' ';
  }
  return versions;
}

bool Coordinate::is_rewritten() const {
  const auto now = std::chrono::steady_clock::now();
  if (!variable_->array().store().traits().is_folder && now - compared_at_.load() < std::chrono::seconds(1))
    return false;
  if (read_versions(size()) != versions_) return true;
  compared_at_ = now;
  return false;
}

template <class IsBefore>
size_t Coordinate::first_not(const IsBefore& is_before) const {
  const auto is_early = [&](int64_t position) { return is_before(labels_[position]); };
  return std::partition_point(order_.begin(), order_.end(), is_early) - order_.begin();
}

Coordinate::Places Coordinate::equal_to(const Label& label, bool as_float32) const {
  const auto less = [&](const Label& a, const Label& b) {
    if (!as_float32) return a < b;
    return static_cast<float>(std::get<Number>(a).real()) < static_cast<float>(std::get<Number>(b).real());
  };
  return {first_not([&](const Label& other) { return less(other, label); }),
          first_not([&](const Label& other) { return !less(label, other); })};
}

Coordinate::Places Coordinate::at_instant(const TimeCode& time, Instant instant) const {
  const auto edge = [&](const Label& label, int side) {
    const auto& number = std::get<Number>(label);
    return time.instant(number) + side * time.rounding(number, type_.code);
  };
  return {first_not([&](const Label& label) { return edge(label, 1) < instant; }),
          first_not([&](const Label& label) { return edge(label, -1) <= instant; })};
}

Coordinate::Places Coordinate::at_duration(Duration duration) const {
  const auto [lowest, highest] = durations_.value().numbers_for(duration);
  return {equal_to(lowest, false).first, equal_to(highest, false).second};
}

// `number` is `given` in the coordinate's units.
bool Coordinate::is_within(const LabelTolerance& tolerance, const Label& given, const Number& number,
                           const Number& found) const {
  if (const auto* most = std::get_if<Number>(&tolerance.distance))
    return !(*most < number.distance_to(found));
  const auto* text = std::get_if<std::string>(&given);
  Duration distance = 0;
  if (durations_) {
    distance = durations_->duration(found) -
               (text != nullptr ? parse_duration(*text) : durations_->duration(number));
  } else {
    const TimeCode time = variable_->time_code();
    distance = time.instant(found) -
               (text != nullptr ? parse_date(*text, time.calendar()).begin : time.instant(number));
  }
  return std::max(distance, -distance) <= parse_duration(std::get<std::string>(tolerance.distance));
}

std::optional<size_t> Coordinate::nearest(const Number& number) const {
  if (order_.empty()) return std::nullopt;
  const size_t above = equal_to(number, false).first;
  if (above == 0 || above == order_.size()) return std::min(above, order_.size() - 1);
  return number.distance_to(number_at(above - 1)) < number.distance_to(number_at(above)) ? above - 1 : above;
}

std::string Coordinate::describe(const Label& stored) const {
  if (!durations_ && !variable_->holds_times()) return label_text(stored);
  try {
    if (durations_)
      return concat(label_text(stored), " (",
                    print_duration(durations_->duration(std::get<Number>(stored)), durations_->unit()), ')');
    return concat(label_text(stored), " (", print_date(variable_->time_code().date(std::get<Number>(stored))),
                  ')');
  } catch (const Error&) {
    return label_text(stored);  // the number is enough for a message
  }
}

void Coordinate::require_suitable(const Label& label) const {
  const bool is_text = std::holds_alternative<std::string>(label);
  if (is_nan(label)) throw Error(Kind::invalid_argument, "NaN is not a label");
  if (is_text == type_.is_text() || (is_text && (durations_ || variable_->holds_times()))) return;
  throw Error(Kind::invalid_argument, "its labels are ",
              is_text ? "numbers without units of time" : "strings", ", but ", label_text(label),
              " was given");
}

std::string Coordinate::suggest_text(const std::string& label) const {
  const size_t place = equal_to(label, false).first;
  const size_t first =
      order_.size() <= most_names_for_hint ? 0 : place - std::min(place, most_names_for_hint / 2);
  std::vector<std::string> known;
  for (size_t i = first; i < std::min(order_.size(), first + most_names_for_hint); ++i)
    known.push_back(std::get<std::string>(labels_[order_[i]]));
  return (known.size() <= 12 ? suggest : did_you_mean)(label, known);
}

int64_t Coordinate::position_of(const Label& label, bool was_float32,
                                const std::optional<LabelTolerance>& tolerance) const {
  require_suitable(label);
  std::optional<Number> number;
  Places places;
  if (type_.is_text()) {
    places = equal_to(label, false);
  } else if (durations_ && std::holds_alternative<std::string>(label)) {
    const Duration duration = parse_duration(std::get<std::string>(label));
    places = at_duration(duration);
    number = durations_->nearest(duration);
  } else if (const auto* date = std::get_if<std::string>(&label)) {
    const TimeCode time = variable_->time_code();
    const Instant instant = parse_date(*date, time.calendar()).begin;
    places = at_instant(time, instant);
    number = time.nearest(instant);
  } else {
    number = std::get<Number>(label);
    places = equal_to(label, false);
    if (places.first == places.second && (type_.code == Type::float32 || (was_float32 && type_.is_real())))
      places = equal_to(label, true);
  }
  const auto near = number && places.first == places.second ? nearest(*number) : std::nullopt;
  if (near && tolerance && is_within(*tolerance, label, *number, number_at(*near)))
    places = equal_to(number_at(*near), false);
  if (places.first + 1 == places.second) return order_[places.first];
  if (places.first != places.second)
    throw Error(Kind::invalid_argument, "the label ", label_text(label), " is there ",
                places.second - places.first, " times; select by range or by position");
  std::string hint = near ? concat("; the nearest is ", describe(number_at(*near))) : "";
  if (type_.is_text()) hint = suggest_text(std::get<std::string>(label));
  throw Error(Kind::not_found, "there is no label ", label_text(label),
              tolerance ? concat(" within ", label_text(tolerance->distance)) : "", hint);
}

Query::AxisQuery Coordinate::select(const LabelList& list,
                                    const std::optional<LabelTolerance>& tolerance) const {
  if (tolerance && std::holds_alternative<std::string>(tolerance->distance) && !durations_ &&
      !variable_->holds_times())
    throw Error(Kind::invalid_argument, "its labels have no units of time, so the tolerance cannot be ",
                label_text(tolerance->distance));
  Shape positions;
  positions.reserve(list.labels.size());
  for (const Label& label : list.labels)
    positions.push_back(position_of(label, list.were_float32, tolerance));
  return as_range_if_even(std::move(positions));
}

Coordinate::Places Coordinate::covered_by(const Label& end) const {
  require_suitable(end);
  const auto* date = std::get_if<std::string>(&end);
  if (date == nullptr) return equal_to(end, type_.code == Type::float32);
  if (durations_) return at_duration(parse_duration(*date));
  const TimeCode time = variable_->time_code();
  const Period period = parse_date(*date, time.calendar());
  const Places begin = at_instant(time, period.begin);
  return {begin.first, std::max(begin.second, at_instant(time, period.end).first)};
}

bool Coordinate::runs_backwards(const LabelRange& range) const {
  if (!range.first || !range.last) return false;
  const bool are_numbers =
      std::holds_alternative<Number>(*range.first) && std::holds_alternative<Number>(*range.last);
  if (are_numbers) return *range.last < *range.first;
  if (durations_) return covered_by(*range.last).second <= covered_by(*range.first).first;
  const TimeCode time = variable_->time_code();
  const auto period_of = [&](const Label& end) {
    if (const auto* date = std::get_if<std::string>(&end)) return parse_date(*date, time.calendar());
    const Instant instant = time.instant(std::get<Number>(end));
    return Period{instant, instant + 1};
  };
  return period_of(*range.last).end <= period_of(*range.first).begin;
}

Query::AxisQuery Coordinate::select(const LabelRange& range) const {
  if (type_.is_text() && size() > 0) {
    const int64_t first = range.first ? position_of(*range.first, false, {}) : 0;
    const int64_t last = range.last ? position_of(*range.last, false, {}) : size() - 1;
    return Range{first, std::abs(last - first) + 1, last < first ? -1 : 1};
  }
  if (type_.is_text()) return Range{0, 0};
  const Places first = range.first ? covered_by(*range.first) : Places(0, 0);
  const Places last = range.last ? covered_by(*range.last) : Places(order_.size(), order_.size());
  const bool falls = runs_backwards(range);
  const size_t begin = falls ? last.first : first.first;
  Shape positions(order_.begin() + begin,
                  order_.begin() + std::max(begin, falls ? first.second : last.second));
  if (falls) std::reverse(positions.begin(), positions.end());
  return as_range_if_even(std::move(positions));
}

Label Coordinate::as_stored(const Label& given) const {
  require_suitable(given);
  if (type_.is_text()) return given;
  if (const auto* date = std::get_if<std::string>(&given)) {
    if (durations_) return durations_->exactly(parse_duration(*date));
    const TimeCode time = variable_->time_code();
    return time.exactly(parse_date(*date, time.calendar()).begin, type_.code);
  }
  const auto& number = std::get<Number>(given);
  Byte element[sizeof(double)];
  const bool is_exact = number.store(type_.code, element);
  const Number held = Number::load_all(type_.code, {element, type_.size})[0];
  // Other reals than times may be rounded, as their values are. Only a large integer does not fit float64.
  const bool may_round = type_.is_real() && type_.code != Type::float64 && !variable_->holds_times();
  if (std::isfinite(held.real()) && (is_exact || may_round)) return held;
  throw Error(Kind::out_of_range, type_.name(), " cannot hold ", describe(given), " exactly",
              variable_->holds_times() ? "; use finer units, or float64" : "");
}

std::vector<Label> Coordinate::check_next(const std::vector<Label>& given) const {
  const bool must_rise = variable_->holds_times() && (order_.empty() || order_.back() == size() - 1);
  std::vector<Label> checked;
  std::set<Label> seen;
  for (const Label& label : given) {
    const Label stored = as_stored(label);
    const Places places = equal_to(stored, false);
    const Label* last = !checked.empty() ? &checked.back() : !labels_.empty() ? &labels_.back() : nullptr;
    constexpr std::string_view advice = "; to go on from an earlier step, truncate the dataset first";
    if (places.first != places.second || !seen.insert(stored).second)
      throw Error(Kind::invalid_argument, "there already is a step at ", describe(stored), advice);
    if (must_rise && last != nullptr && stored < *last)
      throw Error(Kind::invalid_argument, "the time ", describe(stored), " is before the last, ",
                  describe(*last), advice);
    checked.push_back(stored);
  }
  return checked;
}

void Coordinate::append(const std::vector<Label>& checked) {
  for (const Label& label : checked) {
    const size_t place = equal_to(label, false).second;
    labels_.push_back(label);
    order_.insert(order_.begin() + place, size() - 1);
  }
}

}  // namespace zarr::core
