#include "dataset/streams/streams.h"

#include <chrono>

#include "base/first_failure.h"
#include "dataset/streams/resumption.h"

namespace zarr::core {

Streams::Streams(std::shared_ptr<Hierarchy> hierarchy, std::string path, StreamPlan plan)
    : hierarchy_(std::move(hierarchy)),
      path_(std::move(path)),
      plan_(std::move(plan)),
      // Without streams the time means nothing.
      code_(plan_.streams.empty() ? "days since 2000-01-01" : plan_.units, plan_.calendar) {
  for (const StreamPlan::Field& field : plan_.fields) fields_.try_emplace(field.path, field);
  std::map<std::string, Stream::Statistic*> sources;
  for (const StreamPlan::Stream& planned : plan_.streams) {
    Stream& stream = streams_.emplace_back(hierarchy_, path_, plan_, planned, code_);
    for (Stream::Statistic& statistic : stream.statistics()) {
      fields_.at(statistic.plan.field).note_use();
      if (const auto source = sources.find(statistic.plan.declared.source); source != sources.end())
        source->second->users.emplace_back(&stream, &statistic);
      sources[join_key(planned.path, statistic.plan.name)] = &statistic;
    }
  }
}

void Streams::lend(std::optional<StreamWorkers> workers) {
  const Exclusive lock(mutex_.get());
  if (workers && !is_shared_ && phase_ != Phase::before_run)
    refuse("its run has begun in one process, and cannot be shared now");
  is_shared_ = is_shared_ || workers;
  workers_ = workers ? std::move(*workers) : StreamWorkers();
}

SampledField& Streams::field(std::string_view name) {
  if (const auto found = fields_.find(name); found != fields_.end()) return found->second;
  std::vector<std::string> names;
  for (const auto& field : fields_) names.push_back(field.first);
  hierarchy_->store().fail(Kind::not_found, path_, "there is no field ", quote(name),
                           (names.size() <= 12 ? suggest : did_you_mean)(name, names));
}

void Streams::require_workers() const {
  if (is_shared_ && !workers_.move) refuse("its streams are shared among processes; use the collective call");
}

void Streams::require_running() const {
  if (phase_ == Phase::before_run) refuse("the run has not begun; advance to the time of its first step");
  if (phase_ == Phase::ended)
    refuse("its periods were ended at ", date(clock_.now), ", so the run cannot go on");
}

// Returns what `look` gave, which must be the same for all.
std::string Streams::meet(std::string_view purpose, FunctionRef<std::string()> look) {
  std::string seen;
  const auto texts = workers_.group.share([&] {
    if (skipped_) throw Error(*skipped_);
    seen = look();
    return concat(purpose, " at ", date(clock_.now), seen);
  });
  if (const auto other = std::adjacent_find(texts.begin(), texts.end(), std::not_equal_to<>());
      other != texts.end())
    refuse("the processes are out of step: one is at \"", escape_controls(other[0]), "\" and another at \"",
           escape_controls(other[1]), '"');
  return seen;
}

void Streams::start(Instant time) {
  hierarchy_->store().require_writable(path_);
  clock_ = {};
  clock_.set_now(time);
  clock_.origin = clock_.now + clock_.slack();
  job_ = std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
  meet("the start");
  const WorkerGroup& group = workers_.group;
  const std::string told = group.share([&] {
    if (!group.leads()) return std::string();
    for (Stream& stream : streams_) {
      // From then on it knows that others write its steps too.
      if (is_shared_) stream.open().state(false);
    }
    const Json checkpoints = rewind_streams(streams_, clock_.now, code_.calendar());
    Json::List datasets;
    for (Stream& stream : streams_) datasets.push_back(group.size > 1 ? stream.open().state(true) : Json());
    return Json(Json::List{checkpoints, datasets}).compact();
  })[0];
  group.together([&] {
    const Json parts = Json::parse(told);
    const Json::List& checkpoints = parts.list()[0].list();
    for (const Json& checkpoint : checkpoints) {
      if (!checkpoint.is_null()) clock_ = ModelClock::parse(checkpoint.at("clock"));
    }
    for (size_t i = 0; i < streams_.size(); ++i) {
      if (!group.leads()) streams_[i].follow(parts.list()[1].list()[i]);
      streams_[i].start(clock_, checkpoints[i]);
    }
  });
  for (auto& [name, field] : fields_) {
    if (field.is_used() && !is_shared_) hold_cells(field, element_count(field.plan().shape));
  }
  started_in_ = fork_generation();
  phase_ = Phase::between_steps;
}

void Streams::hold(std::string_view name, size_t cells) {
  const Exclusive lock(mutex_.get());
  require_workers();
  require_running();
  SampledField& field = this->field(name);
  if (field.held_cells()) refuse("the cells of ", quote(name), " are known already");
  meet(concat("the first sample of ", name));
  hold_cells(field, cells);
}

void Streams::hold_cells(SampledField& field, size_t cells) {
  std::vector<Accumulator*> users;
  workers_.group.together([&] { results_.resize(std::max(results_.size(), cells)); });
  for (Stream& stream : streams_) {
    for (Stream::Statistic& statistic : stream.statistics()) {
      if (statistic.plan.field != field.plan().path) continue;
      stream.hold(statistic, cells, workers_);
      if (statistic.plan.declared.source == statistic.plan.field) users.push_back(&statistic.sums.value());
    }
  }
  field.hold(cells, std::move(users));
}

bool Streams::has_any_sample() const {
  return std::any_of(fields_.begin(), fields_.end(),
                     [](const auto& field) { return field.second.is_sampled.load(); });
}

void Streams::require_all_samples() const {
  for (const auto& [name, field] : fields_) {
    if (field.is_used() && !field.is_sampled) refuse(quote(name), " was not sampled at ", date(clock_.now));
  }
}

void Streams::end_step() {
  for (Stream& stream : streams_) stream.count_step(clock_);
  for (auto& field : fields_) field.second.is_sampled = false;
  clock_.set_now(clock_.now + clock_.step);
  ++clock_.steps;
  phase_ = Phase::between_steps;
  is_saved_ = false;
}

void Streams::store_due_periods() {
  const auto is_due = [&](const Stream& stream) { return stream.is_due(clock_); };
  if (std::none_of(streams_.begin(), streams_.end(), is_due)) return;
  meet("the end of a period");
  for (Stream& stream : streams_) {
    if (is_due(stream)) stream.end_period(clock_, results_, workers_);
  }
}

void Streams::advance(double time, double step) {
  const Exclusive lock(mutex_.get());
  if (streams_.empty()) return;
  require_workers();
  const auto [instant, given] = hierarchy_->store().with_error_context(path_, [&] {
    return std::pair(ModelClock::instant_of(time, code_), ModelClock::step_of(step, code_));
  });
  if (phase_ == Phase::before_run) start(instant);
  require_running();

  const bool is_again = phase_ == Phase::in_step && clock_.is_at(instant) && !has_any_sample();
  if (phase_ == Phase::in_step && !is_again) {
    if (instant <= clock_.now + clock_.slack())
      refuse("the step at ", date(instant), " is repeated, since that at ", date(clock_.now), " has begun");
    ModelClock last = clock_;
    if (last.step == 0) last.set_step(instant - last.now, false);
    ModelClock next = last;
    next.now += last.step;
    require_next(next, instant);
    for (const Stream& stream : streams_) stream.check_step(last);
    try {
      require_all_samples();
    } catch (const Error& error) {
      // The others do not know, and would wait for this one at the period's end.
      if (workers_.group.size == 1) throw;
      if (!skipped_) skipped_ = error;
    }
    clock_ = last;
    end_step();
  }
  require_next(clock_, instant);
  store_due_periods();
  ModelClock next = clock_;
  if (given > 0) next.set_step(given, true);
  next.set_now(instant);
  for (const Stream& stream : streams_) stream.check_step(next);
  clock_ = next;
  phase_ = Phase::in_step;
}

void Streams::require_next(const ModelClock& clock, Instant instant) const {
  if (clock.is_at(instant)) return;
  refuse("the next step begins at ", date(clock.now), " and not at ", date(instant), ", so ",
         instant > clock.now ? "a sample was skipped" : "some time would be sampled twice",
         "; give times in double precision, and if the steps are uneven, the length of each as it begins");
}

void Streams::sample(std::string_view name, const Sample& sample) {
  const std::shared_lock lock(mutex_.get());
  SampledField& field = this->field(name);
  if (!field.is_used()) return;
  require_running();
  if (is_shared_ != (sample.form == Sample::Form::blocks) || !field.held_cells())
    refuse("its fields are ", is_shared_ ? "spread over processes; sample through the collective library"
                                         : "not spread over processes");
  if (phase_ != Phase::in_step)
    refuse(quote(name), " is sampled again in the step that ended at ", date(clock_.now), "; advance first");
  if (field.is_sampled.exchange(true)) refuse(quote(name), " is sampled twice at ", date(clock_.now));
  try {
    field.take(sample, clock_.weight());
  } catch (Error& error) {
    field.is_sampled = false;
    error.locate(hierarchy_->store().name(), join_key(path_, name));
    throw;
  } catch (...) {
    field.is_sampled = false;
    throw;
  }
}

// Ends the step if it has its samples. Afterwards the phase is still in_step if it has none, or no length.
void Streams::finish_step(std::string_view purpose) {
  const std::string samples = meet(purpose, [&] {
    if (!has_any_sample()) return "";
    require_all_samples();
    return ", after its samples";
  });
  if (!samples.empty() && clock_.step > 0) end_step();
  store_due_periods();
}

void Streams::require_step_length() const {
  if (has_any_sample())
    refuse("the length of the step at ", date(clock_.now), " is not known yet; give it when advancing");
}

void Streams::store_checkpoint(bool is_last) {
  if (!is_saved_) {
    for (Stream& stream : streams_) stream.store_sums(clock_, workers_);
  }
  workers_.group.by_leader([&] {
    for (Stream& stream : streams_) {
      if (!is_saved_) stream.store_state(clock_, job_);
    }
    for (Stream& stream : streams_) stream.checkpoints().tidy(kept_checkpoints_, is_last, stream.claim());
    // Until then a zip has nothing that outlasts the process.
    if (hierarchy_->store().traits().is_private) hierarchy_->store().flush();
  });
  is_saved_ = true;
}

void Streams::checkpoint(size_t keep) {
  const Exclusive lock(mutex_.get());
  if (keep == 1)
    refuse("keep at least 2 checkpoints, since the model's restart file may still be that of the one before");
  if (streams_.empty()) return;
  if (hierarchy_->settings().all_or_nothing)
    refuse(
        "no run could resume from a checkpoint, since the option all_or_nothing drops an unfinished store");
  require_workers();
  require_running();
  finish_step("a checkpoint");
  require_step_length();
  kept_checkpoints_ = keep;
  store_checkpoint(false);
}

std::vector<std::string> Streams::checkpoints() {
  const Exclusive lock(mutex_.get());
  std::vector<std::string> dates;
  for (const Instant time : resumable_times(streams_)) dates.push_back(date(time));
  return dates;
}

// A run of one sample has no step, so it has nothing to show but its points.
void Streams::finish_run(std::string_view purpose) {
  finish_step(purpose);
  if (!has_any_sample()) return store_checkpoint(true);
  phase_ = Phase::ended;
  for (Stream& stream : streams_) {
    if (!stream.plan().holds_points()) continue;
    stream.count_step(clock_);
    stream.end_period(clock_, results_, workers_);
  }
}

void Streams::end_periods() {
  const Exclusive lock(mutex_.get());
  if (streams_.empty()) return;
  require_workers();
  if (phase_ == Phase::before_run) require_running();
  if (phase_ != Phase::ended) finish_run("the end of the run");
  for (const Stream& stream : streams_) {
    if (!stream.plan().holds_points()) require_step_length();
  }
  for (const auto& [name, field] : fields_) {
    if (field.is_used() && !field.held_cells())
      refuse("a resumed run needs a sample of ", quote(name), " before it can end");
  }
  phase_ = Phase::ended;
  for (Stream& stream : streams_) {
    if (stream.has_samples()) stream.end_period(clock_, results_, workers_);
  }
}

void Streams::close() {
  const Exclusive lock(mutex_.get());
  FirstFailure failure;
  // In a forked child the run is the parent's.
  if ((phase_ == Phase::in_step || phase_ == Phase::between_steps) && started_in_ == fork_generation()) {
    failure.attempt([&] {
      require_workers();
      finish_run("the close");
    });
  }
  for (Stream& stream : streams_) failure.attempt([&] { stream.close(); });
  failure.rethrow();
}

}  // namespace zarr::core
