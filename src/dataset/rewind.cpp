// Cutting time axes back to a date, for a run that goes on from an earlier restart file.
#include <cmath>

#include "cf/conventions.h"
#include "dataset/dataset.h"

namespace zarr::core {
namespace {

// Times that give no dates, such as years, can still be put in order, as if they were days. Their bounds
// must then count in the same units.
TimeCode ordering_of(Variable& times, Variable& coordinate) {
  const bool lacks_dates = !unless_refused([&] { return coordinate.time_code(); });
  if (lacks_dates && times.time_attributes()->get("units") == coordinate.attributes()->get("units"))
    return {"days since 2000-01-01", ""};
  return (lacks_dates ? coordinate : times).time_code();
}

// Has ends[step] be no earlier than any of the step's times in `variable`.
void extend_ends(std::vector<std::optional<Instant>>& ends, Variable& variable, size_t axis,
                 Variable& coordinate) {
  Shape shape = variable.shape();
  shape[axis] = std::ssize(ends);
  const auto per_step = static_cast<size_t>(element_count(ShapeView(shape).subspan(axis + 1)));
  const std::vector<Number> times = variable.read_numbers(Query::box(Shape(shape.size()), shape));
  const auto durations = variable.duration_code();
  const auto code = durations ? std::nullopt : std::optional(ordering_of(variable, coordinate));
  const Type type = variable.packing().stored.code;
  for (size_t i = 0; i < times.size(); ++i) {
    if (times[i].is_nan()) continue;
    // A real may lie a little past the instant that it stands for.
    const Instant instant =
        durations ? durations->duration(times[i]) : code->instant(times[i]) - code->rounding(times[i], type);
    std::optional<Instant>& end = ends[i / per_step % ends.size()];
    end = std::max(end.value_or(instant), instant);
  }
}

// A dataset that grows, with the handles that this process has on it.
struct TimeAxis {
  // The one that appends makes the cut, since it has claimed the dataset.
  void with_cutter(FunctionRef<void(Dataset&)> body) const {
    bool has_run = false;
    for (const auto& handle : handles) {
      handle->use([&](Dataset& dataset) {
        if (!has_run && dataset.is_stepping()) {
          has_run = true;
          body(dataset);
        }
      });
    }
    if (!has_run) body(*own);
  }

  std::unique_ptr<Dataset> own;
  std::vector<std::shared_ptr<OpenDataset>> handles = {};
  std::vector<std::shared_ptr<OpenDataset>> handles_below = {};
  int64_t kept_steps = 0;
};

// A dataset that libzarr has neither declared nor stepped is no output of the run, and may be its input.
std::vector<TimeAxis> find_time_axes(const std::shared_ptr<Hierarchy>& hierarchy) {
  const Catalog catalog = hierarchy->catalog_for_listing();
  std::vector<std::string> paths = catalog.descendants("");
  paths.insert(paths.begin(), "");
  std::vector<TimeAxis> axes;
  for (const std::string& path : paths) {
    const auto record = catalog.find_declared(path);
    if (!record || record->kind != NodeKind::group) continue;
    const std::string growing = growing_among(recorded_dimensions(record->attributes));
    if (growing.empty()) continue;
    auto dataset = std::make_unique<Dataset>(hierarchy, path);
    // One that is named so but has no dates is refused later, and not passed over.
    if (growing == "time" || dataset->grows_in_time()) axes.push_back({std::move(dataset)});
  }
  return axes;
}

// They may belong to other open stores on the same place.
void find_handles(std::vector<TimeAxis>& axes) {
  const auto location_of = [](Dataset& dataset) {
    return dataset.group().store().location(dataset.group().path());
  };
  std::map<std::string, TimeAxis*, std::less<>> by_location;
  for (TimeAxis& axis : axes) by_location[location_of(*axis.own)] = &axis;
  for (const auto& handle : open_datasets()) {
    handle->use([&](Dataset& dataset) {
      const std::string location = location_of(dataset);
      for (std::string_view above = location; !above.empty(); above = parent_of(above)) {
        const auto found = by_location.find(above);
        if (found == by_location.end() || found->second->own.get() == &dataset) continue;
        (above == location ? found->second->handles : found->second->handles_below).push_back(handle);
      }
    });
  }
}

}  // namespace

bool Dataset::is_stepping() {
  const Shared lock(mutex_.get());
  return appender_.has_turn() || group_.is_follower;
}

bool Dataset::grows_in_time() {
  const Shared lock(mutex_.get());
  const std::string path = join_key(group_.path(), contents_.growing);
  if (const auto found = contents_.unreadable.find(path); found != contents_.unreadable.end())
    throw Error(found->second);
  const auto found = contents_.variables.find(path);
  return found != contents_.variables.end() && found->second->is_index() && found->second->holds_times();
}

int64_t Dataset::steps_until(FunctionRef<Instant(Variable&)> limit_in) {
  const Exclusive lock(mutex_.get());
  require_leader();
  require_growing();
  if (appender_.open_steps() == 0) appender_.give_up_turn();
  require_own_steps();
  const auto coordinate = contents_.variables.find(join_key(group_.path(), contents_.growing));
  if (coordinate == contents_.variables.end() || !coordinate->second->is_index() ||
      !(coordinate->second->holds_times() || coordinate->second->duration_code()))
    group_.store().fail(Kind::invalid_argument, group_.path(), quote(contents_.growing),
                        " has no coordinate with units of time, so truncate by a number of steps");
  Variable& times = *coordinate->second;
  const Instant limit = times.with_error_context([&] { return limit_in(times); });

  // A mean is committed when its period has ended, whatever its label.
  std::vector<std::optional<Instant>> ends(appender_.steps());
  const std::string bounds = join_key(group_.path(), bounds_name(*times.attributes()));
  for (const Stepped& one : contents_.stepped) {
    if (one.variable.get() == &times || one.variable->path() == bounds)
      extend_ends(ends, *one.variable, one.axis, times);
  }
  const auto is_later = [&](const std::optional<Instant>& end) { return end && *end > limit; };
  const auto first_cut = std::find_if(ends.begin(), ends.end(), is_later);
  if (std::any_of(first_cut, ends.end(), [&](const auto& end) { return end && !is_later(end); }))
    group_.store().fail(Kind::invalid_argument, times.path(),
                        "its times do not rise, so truncate by a number of steps");
  // Steps that only some variables have may lie before the date too.
  if (first_cut == ends.end() && appender_.open_steps() == 0) contents_.require_agreement(group_.store());
  return first_cut - ends.begin();
}

void Dataset::truncate_after(const Label& time) {
  truncate(steps_until([&](Variable& times) {
    const auto durations = times.duration_code();
    if (const auto* text = std::get_if<std::string>(&time))
      return durations ? parse_duration(*text) : parse_date(*text, times.time_code().calendar()).begin;
    const auto& number = std::get<Number>(time);
    if (!std::isfinite(number.real()))
      throw Error(Kind::invalid_argument, "the time cannot be ", number.text());
    return durations ? durations->duration(number) : ordering_of(times, times).instant(number);
  }));
}

void Dataset::follow_cut(bool was_above) {
  const Exclusive lock(mutex_.get());
  if (group_.is_follower || (was_above && !contents_.stepped_above)) return;
  forget_open_steps();
  group_.reload_after_commits();
  load();
}

void truncate_after(const std::shared_ptr<Hierarchy>& hierarchy, std::string_view date) {
  hierarchy->store().require_writable("");
  std::vector<TimeAxis> axes = find_time_axes(hierarchy);
  if (axes.empty())
    hierarchy->store().fail(Kind::not_found, "",
                            "no dataset in it has a growing time axis that libzarr declared or stepped; "
                            "truncate a dataset from elsewhere through its own handle");
  find_handles(axes);
  const auto limit_in = [&](Variable& times) { return parse_date(date, times.time_code().calendar()).begin; };
  for (TimeAxis& axis : axes)
    axis.with_cutter([&](Dataset& dataset) { axis.kept_steps = dataset.steps_until(limit_in); });
  for (const TimeAxis& axis : axes) {
    axis.with_cutter([&](Dataset& dataset) { dataset.truncate(axis.kept_steps); });
    axis.own->close();
    for (const auto& handle : axis.handles) handle->use([](Dataset& dataset) { dataset.follow_cut(false); });
    for (const auto& handle : axis.handles_below)
      handle->use([](Dataset& dataset) { dataset.follow_cut(true); });
  }
}

}  // namespace zarr::core
