#include "dataset/streams/model_clock.h"

#include <cmath>

namespace zarr::core {
namespace {

// What a float64 of days is sure of, a thousand years from its reference date.
constexpr Duration first_slack = 20'000;

// Takes away the rounding of a real that was meant to be whole seconds.
Wide without_rounding(Wide nanoseconds, Duration step) {
  const Duration most = step == 0 ? first_slack : std::min(step / 100'000, one_second / 100);
  const Wide whole = floor_divide(nanoseconds + one_second / 2, one_second) * one_second;
  return std::max(whole - nanoseconds, nanoseconds - whole) <= most ? whole : nanoseconds;
}

}  // namespace

Instant ModelClock::instant_of(double time, const TimeCode& code) {
  if (std::isfinite(time)) {
    const Instant instant = code.instant(Number::of_real(time));
    if (date_of(instant, code.calendar())) return instant;
  }
  throw Error(Kind::invalid_argument, "the time cannot be ", time);
}

Duration ModelClock::step_of(double step, const TimeCode& code) {
  if (step == 0) return 0;
  const Instant end = step > 0 ? code.instant(Number::of_real(step)) : code.reference();
  if (end == code.reference() || !date_of(end, code.calendar()))
    throw Error(Kind::invalid_argument, "the step cannot be ", step);
  return end - code.reference();
}

ModelClock ModelClock::parse(const Json& json) {
  return {parse_nanoseconds(json.at("now")),        parse_nanoseconds(json.at("step")),
          parse_nanoseconds(json.at("first_step")), json.at("is_step_given").boolean(),
          parse_nanoseconds(json.at("origin")),     json.at("steps").integer()};
}

Json ModelClock::print() const {
  return Json::Object{{"now", print_nanoseconds(now)},
                      {"step", print_nanoseconds(step)},
                      {"first_step", print_nanoseconds(first_step)},
                      {"is_step_given", is_step_given},
                      {"origin", print_nanoseconds(origin)},
                      {"steps", steps}};
}

Duration ModelClock::slack() const { return step == 0 ? first_slack : step / 1000; }

void ModelClock::set_step(Duration length, bool was_given) {
  step = without_rounding(length, length);
  if (first_step == 0) first_step = step;
  is_step_given = was_given;
}

void ModelClock::set_now(Instant instant) { now = without_rounding(instant, step); }

Json print_nanoseconds(Wide nanoseconds) {
  const Wide seconds = floor_divide(nanoseconds, one_second);
  return Json::List{static_cast<int64_t>(seconds), static_cast<int64_t>(nanoseconds - seconds * one_second)};
}

Wide parse_nanoseconds(const Json& json) {
  if (json.list().size() != 2) throw Error(Kind::corrupt, json.brief(), " is not seconds and nanoseconds");
  return json.list()[0].integer() * one_second + json.list()[1].integer();
}

}  // namespace zarr::core
