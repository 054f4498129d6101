#include "dataset/forcing/forcing.h"

#include "base/first_failure.h"
#include "base/threads/at_exit.h"
#include "base/threads/thread.h"
#include "cf/cell_methods.h"
#include "cf/conventions.h"
#include "dataset/streams/model_clock.h"
#include "dataset/variable_set.h"
#include "tree/read.h"

namespace zarr::core {
namespace {

Shape positions_of(const Query::AxisQuery& axis, int64_t length) {
  if (const auto* list = std::get_if<Shape>(&axis)) return *list;
  const Range range = std::holds_alternative<Range>(axis) ? std::get<Range>(axis) : Range{0, length};
  Shape positions(range.count);
  for (int64_t i = 0; i < range.count; ++i) positions[i] = range.start + i * range.step;
  return positions;
}

// A model must never be forced with netCDF's default fill value, or another that is invalid.
Packing packing_of_valid(Dataset& dataset, Variable& variable) {
  variable.packing();  // It throws for a scale or an offset that is no number.
  const VariableSet alone(dataset.group().shared_hierarchy(), std::string(parent_of(variable.path())),
                          {VariablePart::whole(variable.array().snapshot(), *variable.attributes())});
  return alone.members().begin()->second.encoding.packing_of_valid();
}

}  // namespace

Forcing::Forcing(Dataset& dataset, const Request& request)
    : variable_(dataset.variable(request.name)),
      packing_(packing_of_valid(dataset, *variable_)),
      query_(dataset.query(request.name, request.labels)) {
  variable_->with_error_context([&] {
    const std::vector<std::string> methods{"nearest", "linear"};
    if (request.method != methods[0] && request.method != methods[1])
      throw Error(Kind::invalid_argument, "unknown method ", quote(request.method),
                  suggest(request.method, methods));
    interpolates_ = request.method == methods[1];
    if (const DataType type = variable_->type(); !type.is_integer() && !type.is_real())
      throw Error(Kind::invalid_argument, "it holds ", type.name(), ", and a forcing must hold numbers");
    if (request.labels.raw || request.labels.memory)
      throw Error(Kind::invalid_argument,
                  "the labels of a forcing only select; they cannot be raw, or lay out memory");
    ForcingTimes::Steps steps = find_steps(dataset);
    const TimeCode own = model_code_.value();
    model_code_.emplace(request.units.value_or(own.units()),
                        request.calendar.value_or(calendar_name(own.calendar())));
    if (!request.units && !request.calendar) model_code_ = own;
    times_.emplace(std::move(steps),
                   request.cycle ? std::optional(Frequency::parse(*request.cycle)) : std::nullopt,
                   model_code_->calendar());
  });
}

Forcing::~Forcing() {
  if (const State* const state = state_.find(); state != nullptr && state->ahead) state->ahead->wait();
}

ForcingTimes::Steps Forcing::find_steps(Dataset& dataset) {
  std::shared_ptr<Variable> coordinate;
  dimensions_ = variable_->dimensions();
  for (size_t axis = 0; axis < dimensions_.size(); ++axis) {
    const auto labels = dataset.labels_of(*variable_, axis);
    if (!labels || !labels->holds_times()) continue;
    if (coordinate)
      throw Error(Kind::invalid_argument, "both ", quote(coordinate->name()), " and ", quote(labels->name()),
                  " are times");
    coordinate = labels;
    time_axis_ = axis;
  }
  if (!coordinate)
    throw Error(Kind::invalid_argument,
                R"(none of its dimensions has a coordinate with units such as "days since 2000-01-01")");
  shape_ = result_shape(query_, variable_->array().layout()->bounds());
  shape_.erase(shape_.begin() + static_cast<ptrdiff_t>(time_axis_));
  dimensions_.erase(dimensions_.begin() + static_cast<ptrdiff_t>(time_axis_));
  positions_ = positions_of(query_.axes[time_axis_], variable_->shape()[time_axis_]);

  const TimeCode& code = model_code_.emplace(coordinate->time_code());
  ForcingTimes::Steps steps{{},
                            {},
                            holds_points(*variable_->attributes(), coordinate->name()),
                            ModelClock().slack(),
                            code.calendar()};
  for (const Number& time : coordinate->read_numbers({{positions_}, {}, {}})) {
    if (time.is_nan())
      throw Error(Kind::invalid_argument, "its time is missing at ",
                  shown_step(positions_[steps.times.size()]));
    steps.times.push_back(code.instant(time));
    steps.slack = std::max(steps.slack, code.rounding(time, coordinate->type().code));
  }
  if (steps.times.empty()) return steps;
  const std::string bounds = join_key(parent_of(coordinate->path()), bounds_name(*coordinate->attributes()));
  const auto ends =
      coordinate->attributes()->find("bounds") != nullptr && is_within(bounds, dataset.group().path())
          ? unless_refused([&] { return dataset.variable(relative_to(bounds, dataset.group().path())); },
                           Kind::not_found)
          : std::nullopt;
  if (!ends || (*ends)->shape() != Shape{coordinate->shape()[0], 2}) return steps;
  const TimeCode ends_code = (*ends)->time_code();
  const std::vector<Number> numbers = (*ends)->read_numbers({{positions_, WholeAxis()}, {}, {}});
  for (size_t i = 0; i < steps.times.size(); ++i) {
    const auto end = [&](const Number& number) {
      return number.is_nan() ? steps.times[i] : ends_code.instant(number);
    };
    const Instant one = end(numbers[2 * i]);
    const Instant other = end(numbers[2 * i + 1]);
    steps.bounds.push_back({std::min(one, other), std::max(one, other)});
  }
  return steps;
}

ForcingTimes::Place Forcing::place_of(Instant time) const {
  const ForcingTimes::Place place = times_.value().place_of(time);
  if (interpolates_) return place;
  const size_t nearest = place.is_nearer_after ? place.after : place.before;
  return {nearest, nearest, 0};
}

void Forcing::load(size_t number, Step& into) const {
  into.number.reset();
  into.values.resize(element_count(shape_));
  Query query = query_;
  query.axes[time_axis_] = Range{positions_[number], 1};
  const MutableBytes bytes(reinterpret_cast<Byte*>(into.values.data()), into.values.size() * sizeof(double));
  BufferDestination destination(Type::float64, bytes, packing_.unpacker(Type::float64));
  read_array(variable_->array(), &query, destination);
  into.number = number;
}

const Forcing::Step& Forcing::hold(State& state, size_t number, size_t also_wanted) const {
  for (const Step& step : state.held) {
    if (step.number == number) return step;
  }
  Step& spare = state.held[state.held[0].number == also_wanted ? 1 : 0];
  if (state.asked_ahead == number) {
    state.ahead->wait();
    state.asked_ahead.reset();
    std::swap(spare, state.ahead->step);
  }
  // A fetch that failed is done again here, where its error can be told.
  if (spare.number != number) load(number, spare);
  return spare;
}

void Forcing::fetch_ahead(State& state, Instant time, const ForcingTimes::Place& place) const {
  const Duration moved = time - std::exchange(state.last_time, time).value_or(time);
  const auto is_held = [&](size_t number) {
    return state.held[0].number == number || state.held[1].number == number;
  };
  std::optional<size_t> next = times_.value().neighbour(moved < 0 ? place.before : place.after, moved >= 0);
  // The model's steps may be longer than the variable's.
  if (const auto later = unless_refused([&] { return place_of(time + moved); })) {
    for (const size_t number : {later->after, later->before}) {
      if (!is_held(number)) next = number;
    }
  }
  const Array& array = variable_->array();
  if (!next || is_held(*next) || next == state.asked_ahead || !array.store().traits().any_thread ||
      !variable_->array().layout()->runs_on_any_thread())
    return;
  if (!state.ahead) AtExit<Fetch>::add(state.ahead = std::make_shared<Fetch>());
  AtExit<Fetch>::arm();
  const std::lock_guard lock(state.ahead->mutex);
  if (state.ahead->is_running) return;
  state.ahead->is_running = start_thread([this, fetch = state.ahead, number = *next] {
    FirstFailure().attempt([&] { load(number, fetch->step); });
    const std::lock_guard ended(fetch->mutex);
    fetch->is_running = false;
    fetch->ended.notify_all();
  });
  state.asked_ahead = state.ahead->is_running ? next : std::nullopt;
}

void Forcing::read(double time, const std::optional<MemoryLayout>& memory, std::optional<Type> type,
                   MutableBytes buffer) {
  State& state = state_.get();
  const std::lock_guard lock(state.mutex);
  variable_->with_error_context([&] {
    if (type != Type::float32 && type != Type::float64)
      throw Error(Kind::invalid_argument, "the memory type of a forcing must be float32 or float64");
    Query all = Query::all(shape_.size());
    if (memory) all.strides = memory->strides_for(shape_, dimensions_);
    BufferDestination destination(type, buffer);
    const auto bound = destination.bind(Type::float64, all, {shape_, dimensions_});

    const Instant instant = ModelClock::instant_of(time, model_code_.value());
    const ForcingTimes::Place place = place_of(instant);
    const std::vector<double>* values = &hold(state, place.before, place.after).values;
    const std::vector<double>& after = hold(state, place.after, place.before).values;
    fetch_ahead(state, instant, place);
    if (place.weight > 0) {
      state.blended.resize(after.size());
      std::transform(
          values->begin(), values->end(), after.begin(), state.blended.begin(),
          [weight = place.weight](double first, double second) { return first + weight * (second - first); });
      values = &state.blended;
    }
    if (!values->empty())
      copy_out(reinterpret_cast<const Byte*>(values->data()), shape_, sizeof(double), bound.selection,
               bound.memory);
  });
}

void Forcing::Fetch::wait() {
  std::unique_lock lock(mutex);
  ended.wait(lock, [&] { return !is_running; });
}

void Forcing::Fetch::finish_at_exit() {
  const auto deadline = std::chrono::steady_clock::now() + patience_at_exit();
  std::unique_lock lock(mutex, std::defer_lock);
  if (lock_until(lock, deadline)) ended.wait_until(lock, deadline, [&] { return !is_running; });
}

}  // namespace zarr::core
