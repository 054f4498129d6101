#include "dataset/resample/source_periods.h"

#include <cmath>

#include "dataset/block.h"

namespace zarr::core {
namespace {

class PeriodFinder {
 public:
  PeriodFinder(const TimeVariables& axis, const Frequency& every)
      : every_(every), code_(axis.times->encoding.time.value()), calendar_(code_.calendar()) {
    times_ = read_instants(*axis.times);
    if (times_.empty()) throw Error(Kind::not_found, "it has no steps");
    if (axis.coverage != nullptr) coverage_ = read_numbers(*axis.coverage);
    if (axis.bounds != nullptr) {
      const std::vector<Instant> ends = read_instants(*axis.bounds);
      for (size_t i = 0; i < times_.size(); ++i)
        steps_.push_back({std::min(ends[2 * i], ends[2 * i + 1]), std::max(ends[2 * i], ends[2 * i + 1])});
      // Some models give instantaneous values bounds without a width.
      has_bounds_ =
          std::any_of(steps_.begin(), steps_.end(), [](const Period& step) { return step.end > step.begin; });
    }
    find_usual_step();
    is_weighted_ = has_bounds_;
    if (!has_bounds_) has_bounds_ = space_by_calendar();
    if (!has_bounds_) space_evenly();
    slack_ = std::min(std::max(slack_, usual_step_ / 1000), usual_step_ / 4);
    require_order();
  }

  SourcePeriods find(CellMethod method) const {
    SourcePeriods found;
    found.are_steps_days = is_near(usual_step_, one_day);
    for (const Period& step : steps_) {
      const Duration length = step.end - step.begin;
      found.weights.push_back(!is_weighted_ || is_near(length, usual_step_)
                                  ? 1
                                  : static_cast<double>(length) / static_cast<double>(usual_step_));
    }
    for (size_t first = 0; first < steps_.size();) {
      SourcePeriod& period =
          found.periods.emplace_back(every_.steps > 0 ? count_from(first) : period_from(first));
      const size_t next = first + period.count;
      if (method == CellMethod::point) {
        period = {period.first, 1, steps_[first], times_[first], 1, coverage_of(first)};
        found.weights[first] = 1;
      }
      first = next;
    }
    return found;
  }

 private:
  static std::vector<Number> read_numbers(const VariablePart& variable) {
    Team alone(1);
    const Box all{Shape(variable.window.count.size()), variable.window.count};
    return variable.encoding.decode(Block().read(variable, all, alone));
  }

  std::vector<Instant> read_instants(const VariablePart& variable) {
    const TimeCode code = variable.encoding.time.value_or(code_);
    std::vector<Instant> instants;
    for (const Number& number : read_numbers(variable)) {
      if (!std::isfinite(number.real()) || !date_of(code.instant(number), calendar_))
        throw Error(Kind::corrupt, quote(name_of(variable.path)), " has no date at ",
                    shown_step(std::ssize(instants) / std::ssize(variable.dimensions)));
      instants.push_back(code.instant(number));
      slack_ = std::max(slack_, 2 * code.rounding(number, variable.encoding.type().code));
    }
    return instants;
  }

  // The median, so that a gap does not count.
  void find_usual_step() {
    std::vector<Duration> lengths;
    for (size_t i = has_bounds_ ? 0 : 1; i < times_.size(); ++i) {
      const Duration length = has_bounds_ ? steps_[i].end - steps_[i].begin : times_[i] - times_[i - 1];
      if (length > 0) lengths.push_back(length);
    }
    if (lengths.empty()) return;
    const auto middle = lengths.begin() + (std::ssize(lengths) - 1) / 2;
    std::nth_element(lengths.begin(), middle, lengths.end());
    usual_step_ = *middle;
  }

  // A monthly or yearly step stands for its month or year, whichever day of that it is labelled with.
  bool space_by_calendar() {
    const auto lasts = [&](int least, int most) {
      return usual_step_ >= least * one_day && usual_step_ <= most * one_day;
    };
    if (!lasts(28, 31) && !lasts(360, 366)) return false;
    const Frequency unit{.months = lasts(28, 31) ? 1 : 12};
    steps_.clear();
    for (const Instant time : times_) steps_.push_back(unit.period_at(time + slack_, 0, calendar_));
    const auto are_same = [](const Period& one, const Period& next) { return one.begin == next.begin; };
    return std::adjacent_find(steps_.begin(), steps_.end(), are_same) == steps_.end();
  }

  // A step lasts until the next, unless that is so late that some are missing.
  void space_evenly() {
    steps_.clear();
    for (size_t i = 0; i < times_.size(); ++i) {
      const bool is_followed =
          i + 1 < times_.size() && times_[i + 1] - times_[i] <= usual_step_ + usual_step_ / 2;
      steps_.push_back({times_[i], is_followed ? times_[i + 1] : times_[i] + usual_step_});
    }
  }

  void require_order() const {
    for (size_t i = 1; i < times_.size(); ++i) {
      if (times_[i] <= times_[i - 1] || (has_bounds_ && steps_[i].begin + slack_ < steps_[i - 1].end))
        throw Error(
            Kind::corrupt, "the step at ", print_instant(times_[i], calendar_),
            times_[i] <= times_[i - 1] ? " is repeated, or out of order" : " overlaps the one before it");
    }
  }

  bool is_near(Wide one, Wide other) const { return std::max(one - other, other - one) <= slack_; }

  // Models often label a mean with the end of its interval, so the bounds decide where it belongs.
  Instant place_of(size_t i) const {
    return has_bounds_ ? steps_[i].begin + (steps_[i].end - steps_[i].begin) / 2 : times_[i] + slack_;
  }

  double coverage_of(size_t step) const {
    return coverage_.empty() || coverage_[step].is_nan() ? 1 : std::clamp(coverage_[step].real(), 0.0, 1.0);
  }

  SourcePeriod describe(size_t first, size_t end, Period span, double fraction) const {
    Duration gaps = 0;
    for (size_t i = first; i < end; ++i)
      gaps +=
          static_cast<Duration>((1 - coverage_of(i)) * static_cast<double>(steps_[i].end - steps_[i].begin));
    for (size_t i = first + 1; i < end; ++i) {
      if (!is_near(steps_[i].begin, steps_[i - 1].end)) gaps += steps_[i].begin - steps_[i - 1].end;
    }
    const Duration length = span.end - span.begin;
    return {static_cast<int64_t>(first),
            static_cast<int64_t>(end - first),
            span,
            span.begin + length / 2,
            fraction,
            gaps == 0 ? 1 : 1 - static_cast<double>(gaps) / static_cast<double>(length)};
  }

  SourcePeriod count_from(size_t first) const {
    const size_t end = std::min<size_t>(first + every_.steps, steps_.size());
    return describe(first, end, {steps_[first].begin, steps_[end - 1].end},
                    static_cast<double>(end - first) / static_cast<double>(every_.steps));
  }

  SourcePeriod period_from(size_t first) const {
    const Period period = every_.period_at(place_of(first), place_of(0), calendar_);
    size_t end = first + 1;
    while (end < steps_.size() && place_of(end) < period.end) ++end;
    Period span{steps_[first].begin, steps_[end - 1].end};
    const Duration longest = has_bounds_ ? steps_[first].end - steps_[first].begin : usual_step_;
    if (const Duration length = period.end - period.begin; longest > length + length / 8)
      throw Error(Kind::invalid_argument, "its steps of ", print_duration(longest, one_day),
                  " are longer than a period of ", quote(every_.text()));
    // Without bounds, a period is whole if no other step would have fallen into it.
    if (is_near(span.begin, period.begin) ||
        (!has_bounds_ && span.begin - period.begin < usual_step_ - slack_))
      span.begin = period.begin;
    if (is_near(span.end, period.end) || (!has_bounds_ && span.end > period.end)) span.end = period.end;
    const Duration within = std::min(span.end, period.end) - std::max(span.begin, period.begin);
    return describe(
        first, end, span,
        static_cast<double>(std::max<Duration>(within, 1)) / static_cast<double>(period.end - period.begin));
  }

  const Frequency& every_;
  const TimeCode code_;
  const Calendar calendar_;
  bool has_bounds_ = false;   // stored, or from the calendar
  bool is_weighted_ = false;  // only by stored ones, so that other results are xarray's
  std::vector<Number> coverage_;
  std::vector<Instant> times_;
  std::vector<Period> steps_;
  Duration usual_step_ = 0;
  Duration slack_ = 0;
};

}  // namespace

SourcePeriods SourcePeriods::find(const TimeVariables& axis, const Frequency& every, CellMethod method) {
  return axis.times->array.with_error_context([&] { return PeriodFinder(axis, every).find(method); });
}

}  // namespace zarr::core
