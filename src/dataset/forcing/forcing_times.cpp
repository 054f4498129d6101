#include "dataset/forcing/forcing_times.h"

#include <algorithm>

namespace zarr::core {

ForcingTimes::ForcingTimes(Steps steps, std::optional<Frequency> cycle, Calendar model_calendar)
    : steps_(std::move(steps)), cycle_(cycle), model_calendar_(model_calendar) {
  const std::vector<Instant>& times = steps_.times;
  if (times.empty()) throw Error(Kind::invalid_argument, "it has no steps");
  if (const auto fall = std::adjacent_find(times.begin(), times.end(), std::greater_equal<>());
      fall != times.end())
    throw Error(Kind::invalid_argument, "its times do not rise after ",
                print_instant(*fall, steps_.calendar));
  follow_bounds();
  if (!cycle) return;
  if (cycle->steps > 0)
    throw Error(Kind::invalid_argument, "a cycle needs a length in time, and not in steps");
  cycle_end_ = cycle->months > 0 ? with_same_date(times[0], steps_.calendar, cycle->months)
                                 : times[0] + cycle->duration;
  if (times.back() > cycle_end_ + steps_.slack)
    throw Error(Kind::invalid_argument, "its steps from ", print_instant(times[0], steps_.calendar), " to ",
                print_instant(times.back(), steps_.calendar), " are more than a cycle of ",
                quote(cycle->text()), "; select those of one cycle");
}

void ForcingTimes::follow_bounds() {
  std::vector<Instant>& times = steps_.times;
  std::vector<Period>& bounds = steps_.bounds;
  reach_ = {times.front(), times.back()};
  bool are_usable = !bounds.empty() && !steps_.are_points;
  for (size_t i = 0; i < bounds.size(); ++i) {
    reach_ = {std::min(reach_.begin, bounds[i].begin), std::max(reach_.end, bounds[i].end)};
    are_usable = are_usable && bounds[i].begin - steps_.slack <= times[i] &&
                 times[i] <= bounds[i].end + steps_.slack &&
                 (i == 0 || bounds[i - 1].end <= bounds[i].begin + steps_.slack);
  }
  bounds.resize(times.size());
  for (size_t i = 0; i < times.size(); ++i) {
    if (!are_usable) bounds[i] = {times[i], times[i]};
    // Models often label a mean with the begin or the end of its interval, but it stands for the middle.
    if (std::min(times[i] - bounds[i].begin, bounds[i].end - times[i]) <= steps_.slack)
      times[i] = bounds[i].begin + (bounds[i].end - bounds[i].begin) / 2;
  }
}

// The time of day always stays, since the sun follows it.
Instant ForcingTimes::with_same_date(Instant instant, Calendar from, int64_t added_months) const {
  if (from == steps_.calendar && added_months == 0) return instant;
  const int64_t month = month_at(instant, from);
  const Instant source = month_start(month, from);
  const Instant target = month_start(month + added_months, steps_.calendar);
  const Wide source_days = (month_start(month + 1, from) - source) / one_day;
  const Wide target_days = (month_start(month + added_months + 1, steps_.calendar) - target) / one_day;
  Wide day = (instant - source) / one_day;
  if (from == Calendar::days_360 || steps_.calendar == Calendar::days_360)
    day = (2 * day + 1) * target_days / (2 * source_days);
  return target + std::min(day, target_days - 1) * one_day + (instant - source) % one_day;
}

Instant ForcingTimes::in_own_time(Instant model_time) const {
  const Instant first = steps_.times[0];
  if (!cycle_ || cycle_->months == 0) {
    const Instant instant = with_same_date(model_time, model_calendar_, 0);
    return cycle_ ? instant - floor_divide(instant - first, cycle_->duration) * cycle_->duration : instant;
  }
  const int64_t later = month_at(model_time, model_calendar_) - month_at(first, steps_.calendar);
  const auto back = static_cast<int64_t>(floor_divide(later, cycle_->months)) * cycle_->months;
  const Instant instant = with_same_date(model_time, model_calendar_, -back);
  return instant >= first ? instant : with_same_date(model_time, model_calendar_, cycle_->months - back);
}

ForcingTimes::Place ForcingTimes::place_of(Instant model_time) const {
  const std::vector<Instant>& times = steps_.times;
  const Instant instant = in_own_time(model_time);
  if (!cycle_ && (instant < reach_.begin - steps_.slack || instant > reach_.end + steps_.slack))
    throw Error(Kind::out_of_range, print_instant(model_time, model_calendar_),
                " lies outside its steps, from ", print_instant(reach_.begin, steps_.calendar), " to ",
                print_instant(reach_.end, steps_.calendar));
  const size_t next = std::upper_bound(times.begin(), times.end(), instant) - times.begin();
  if (next == 0) return {0, 0, 0};
  const size_t before = next - 1;
  const size_t after = next % times.size();
  const Instant end = next < times.size() ? times[next] : cycle_end_;
  // At a step's own time, its neighbour's missing values must not count.
  if (instant - times[before] <= steps_.slack || (next == times.size() && !cycle_))
    return {before, before, 0};
  if (end - instant <= steps_.slack) return {after, after, 0};
  const Instant after_begins = end - (times[after] - steps_.bounds[after].begin);
  // Of two equally near, the later, as among labels.
  return {before, after,
          static_cast<double>(instant - times[before]) / static_cast<double>(end - times[before]),
          2 * (instant + steps_.slack) >= steps_.bounds[before].end + after_begins};
}

std::optional<size_t> ForcingTimes::neighbour(size_t step, bool is_later) const {
  const size_t count = steps_.times.size();
  if (!cycle_ && step == (is_later ? count - 1 : 0)) return std::nullopt;
  return (step + (is_later ? 1 : count - 1)) % count;
}

}  // namespace zarr::core
