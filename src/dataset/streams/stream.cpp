#include "dataset/streams/stream.h"

#include "chunks/checked_write.h"
#include "tree/create.h"
#include "tree/read.h"

namespace zarr::core {
namespace {

MutableBytes bytes_of_reals(std::span<double> values) {
  return {reinterpret_cast<Byte*>(values.data()), values.size_bytes()};
}

}  // namespace

Stream::Stream(std::shared_ptr<Hierarchy> hierarchy, const std::string& dataset, const StreamPlan& all,
               const StreamPlan::Stream& plan, const TimeCode& code)
    : hierarchy_(std::move(hierarchy)),
      plan_(plan),
      path_(join_key(dataset, plan.path)),
      time_name_(all.time),
      code_(code),
      checkpoints_(*hierarchy_, join_key(path_, all.time)) {
  for (const StreamPlan::Statistic& one : plan.statistics) {
    for (const StreamPlan::Field& field : all.fields) {
      if (field.path == one.field) statistics_.push_back({one, field.shape});
    }
  }
}

Dataset& Stream::open() { return dataset_ ? *dataset_ : dataset_.emplace(hierarchy_, path_); }

void Stream::follow(const Json& state) { dataset_.emplace(hierarchy_, path_, state); }

const Claim* Stream::claim() {
  // The dataset would take a new claim, and then this run would cut back the newer one's steps.
  const Claim* const held = open().claim();
  if (held == nullptr || held->is_lost())
    fail(Kind::exists, "another run has taken it over, so this one cannot go on");
  return held;
}

void Stream::require_same_statistics(const Json& checkpoint) const {
  for (const Statistic& statistic : statistics_) {
    const Json* const kept = checkpoint.at("statistics").find(statistic.plan.name);
    const DeclaredStatistic& declared = statistic.plan.declared;
    if (kept != nullptr &&
        (kept->at("from") != declared.source || kept->at("method") != cell_method_name(declared.method)))
      hierarchy_->store().fail(Kind::exists, join_key(path_, statistic.plan.name), "so far it is the ",
                               kept->at("method").brief(), " of ", kept->at("from").brief(),
                               ", unlike in the schema; give the new statistic another name");
  }
}

void Stream::start(const ModelClock& clock, Json checkpoint) {
  resumed_ = std::move(checkpoint);
  if (resumed_.is_null()) {
    progress_ = {clock.now};
    if (plan_.every.steps == 0) progress_.period = period_at(clock.now + clock.slack(), clock);
    return;
  }
  const auto instant = [&](const char* key) { return parse_nanoseconds(resumed_.at(key)); };
  progress_ = {instant("sampled_from"),
               {instant("begin"), instant("end")},
               resumed_.at("steps").integer(),
               steps_stored_at(resumed_),
               resumed_.at("is_stored").boolean()};
}

void Stream::hold(Statistic& statistic, size_t cells, const StreamWorkers& workers) {
  workers.group.together([&] { statistic.sums.emplace(statistic.plan.declared.method, cells); });
  if (!has_sums()) return;
  Accumulator& sums = statistic.sums.value();
  const Json* const kept = resumed_.at("statistics").find(statistic.plan.name);
  // It is new, or was left out for a while, so it has missed the period's first samples.
  if (kept == nullptr || kept->find("array") == nullptr) return sums.make_missing();
  move_sums(statistic, ModelClock::parse(resumed_.at("clock")).now, kept->at("array"), Direction::read,
            workers);
  sums.restore(kept->at("weight").real());
}

Period Stream::period_at(Instant instant, const ModelClock& clock) const {
  return plan_.every.period_at(instant, clock.origin, code_.calendar());
}

void Stream::check_step(const ModelClock& clock) const {
  const Instant end = clock.now + clock.step + clock.slack();
  if (plan_.every.steps > 0 || end < progress_.period.end ||
      end < period_at(period_at(clock.now + clock.slack(), clock).end, clock).end)
    return;
  fail(Kind::invalid_argument, "the step of ", print_duration(clock.step, one_day), " from ",
       print_instant(clock.now, code_.calendar()), " passes over a whole period of ",
       quote(plan_.every.text()));
}

void Stream::count_step(const ModelClock& clock) {
  // A model may sample in the middle of its steps. Then no earlier sample would have been in this period.
  const bool is_first = progress_.stored == 0 && progress_.steps == 0 && plan_.every.steps == 0;
  const Duration lead = clock.is_step_given ? clock.slack() : clock.step - clock.slack();
  if (plan_.holds_points() && progress_.steps == 0) {
    progress_.begin = clock.now;
  } else if (is_first && clock.now - progress_.period.begin <= lead) {
    progress_.begin = progress_.period.begin;
  }
  ++progress_.steps;
}

bool Stream::has_ended(const ModelClock& clock) const {
  return plan_.every.steps > 0 ? progress_.steps > 0 && clock.steps % plan_.every.steps == 0
                               : clock.has_reached(progress_.period.end);
}

bool Stream::is_due(const ModelClock& clock) const {
  return has_ended(clock) || (plan_.holds_points() && has_samples());
}

void Stream::end_period(const ModelClock& clock, std::span<double> results, const StreamWorkers& workers) {
  const bool counts_steps = plan_.every.steps > 0;
  const bool is_over = has_ended(clock);
  const Period span{progress_.begin, is_over && !counts_steps ? progress_.period.end : clock.now};
  const Period next = is_over && !counts_steps ? period_at(span.end, clock) : progress_.period;
  if (has_samples()) {
    store(span, results, workers);
    feed_users(span, results);
    ++progress_.stored;
    progress_.is_stored = true;
  }
  if (!is_over) return;
  for (Statistic& statistic : statistics_) {
    if (statistic.sums) statistic.sums->clear();
  }
  progress_ = {span.end, next, 0, progress_.stored, false};
}

void Stream::feed_users(Period span, std::span<double> results) {
  const Period stands_for = plan_.holds_points() && plan_.every.steps == 0 ? progress_.period : span;
  const double seconds = static_cast<double>(stands_for.end - stands_for.begin) / one_second;
  for (const Statistic& statistic : statistics_) {
    if (statistic.users.empty()) continue;
    const std::span<double> values = finish(statistic, span, results);
    for (const auto& [stream, user] : statistic.users) {
      Accumulator& sums = user->sums.value();
      Progress& theirs = stream->progress_;
      sums.take({bytes_of_reals(values).data(), values.size(), false}, seconds);
      if (theirs.steps < progress_.steps) {
        // That stream has joined the run within this period, so the result has samples from before its
        // bounds.
        sums.make_missing();
      } else if (theirs.stored == 0) {
        theirs.begin = std::min(theirs.begin, span.begin);
      }
    }
  }
}

double Stream::sampled_fraction(Period span) const {
  if (plan_.every.steps > 0)
    return static_cast<double>(progress_.steps) / static_cast<double>(plan_.every.steps);
  return static_cast<double>(span.end - span.begin) /
         static_cast<double>(progress_.period.end - progress_.period.begin);
}

std::span<double> Stream::finish(const Statistic& statistic, Period span, std::span<double> results) const {
  const Accumulator& sums = statistic.sums.value();
  // The part of the period that the run did not reach counts as missing.
  sums.finish(plan_.holds_points() ? 0 : statistic.plan.declared.least_valid / sampled_fraction(span),
              results);
  return results.first(sums.cells());
}

void Stream::lead(const StreamWorkers& workers, FunctionRef<void()> change) {
  if (!workers.move) return change();
  const std::string state = workers.group.share([&] {
    if (!workers.group.leads()) return std::string();
    change();
    return open().state(false).compact();
  })[0];
  workers.group.together([&] {
    if (!workers.group.leads()) open().follow(Json::parse(state));
  });
}

void Stream::store(Period span, std::span<double> results, const StreamWorkers& workers) {
  Dataset& dataset = open();
  const bool must_cut = std::exchange(has_failed_, true);
  const auto number = [&](Instant instant) { return code_.nearest(instant).real(); };
  lead(workers, [&] {
    claim();
    if (must_cut || dataset.steps() != progress_.stored) dataset.truncate(progress_.stored);
    const Instant label = plan_.holds_points() ? span.begin : span.begin + (span.end - span.begin) / 2;
    const std::vector<Label> labels{Number::of_real(number(label))};
    dataset.begin_steps(1, &labels);
    double bounds[] = {number(span.begin), number(span.end)};
    if (!plan_.holds_points())
      dataset.write(time_bounds_name(time_name_), {}, Type::float64, bytes_of_reals(bounds));
  });
  for (const Statistic& statistic : statistics_) {
    const std::string& name = statistic.plan.name;
    const std::span<double> values = finish(statistic, span, results);
    if (workers.move) {
      workers.move(
          {dataset.variable(name), statistic.plan.field, Direction::write, {progress_.stored, 1}, values});
    } else {
      dataset.write(name, {}, Type::float64, bytes_of_reals(values));
    }
  }
  if (workers.move) workers.group.together([&] { hierarchy_->chunks().settle_with_others(path_); });
  lead(workers, [&] { dataset.commit(); });
  has_failed_ = false;
}

Json Stream::sums_metadata(const Statistic& statistic) const {
  ArrayBuilder builder;
  builder.type = Type::float64;
  builder.shape = statistic.shape;
  builder.chunks = default_chunks(statistic.shape, sizeof(double), false);
  builder.shape.insert(builder.shape.begin(),
                       static_cast<int64_t>(Accumulator::planes_of(statistic.plan.declared.method)));
  builder.chunks->insert(builder.chunks->begin(), 1);
  builder.keys = KeyStyle{true, '.'};
  return builder_record(*hierarchy_, builder, 3).document;
}

void Stream::move_sums(Statistic& statistic, Instant time, const Json& metadata, Direction direction,
                       const StreamWorkers& workers) {
  const auto variable =
      std::make_shared<Variable>(hierarchy_, checkpoints_.array_path(time, statistic.plan.name),
                                 array_record(metadata, Json::Object()), Follow::only_its_own);
  const std::span<double> planes = statistic.sums.value().planes();
  const auto count = static_cast<int64_t>(Accumulator::planes_of(statistic.plan.declared.method));
  if (workers.move) return workers.move({variable, statistic.plan.field, direction, {0, count}, planes});
  if (direction == Direction::read) {
    BufferDestination destination(Type::float64, bytes_of_reals(planes));
    return read_array(variable->array().snapshot(), nullptr, destination,
                      ReadPolicy{.uses_cache = false, .absent_is_fill = true});
  }
  BufferInput input(Type::float64, bytes_of_reals(planes));
  write_array(variable->array().snapshot(), nullptr, input, {.may_wait = false, .is_exclusive = true});
}

void Stream::store_sums(const ModelClock& clock, const StreamWorkers& workers) {
  // An attempt that failed may have left chunks, and a job that was displaced must leave none.
  workers.group.by_leader([&] { checkpoints_.erase(clock.now, claim()); });
  for (Statistic& statistic : statistics_) {
    if (has_sums()) move_sums(statistic, clock.now, sums_metadata(statistic), Direction::write, workers);
  }
  workers.group.together([&] { hierarchy_->chunks().settle_with_others(path_); });
}

void Stream::store_state(const ModelClock& clock, int64_t job) {
  Json statistics = Json::Object();
  // One that is left out now may come back, but only as what it was.
  if (!resumed_.is_null()) {
    for (const auto& [name, kept] : resumed_.at("statistics").object())
      statistics.set(name, Json::Object{{"from", kept.at("from")}, {"method", kept.at("method")}});
  }
  for (const Statistic& statistic : statistics_) {
    const DeclaredStatistic& declared = statistic.plan.declared;
    Json kept = Json::Object{{"from", declared.source}, {"method", cell_method_name(declared.method)}};
    if (has_sums()) {
      kept.set("weight", statistic.sums.value().weight());
      kept.set("array", sums_metadata(statistic));
    }
    statistics.set(statistic.plan.name, std::move(kept));
  }
  hierarchy_->chunks().wait_for_commits();
  checkpoints_.store_state(clock.now,
                           Json::Object{{"clock", clock.print()},
                                        {"job", job},
                                        {"sampled_from", print_nanoseconds(progress_.begin)},
                                        {"begin", print_nanoseconds(progress_.period.begin)},
                                        {"end", print_nanoseconds(progress_.period.end)},
                                        {"steps", progress_.steps},
                                        {"stored", progress_.stored},
                                        {"is_stored", progress_.is_stored},
                                        {"statistics", std::move(statistics)}},
                           claim());
}

void Stream::close() {
  if (dataset_) dataset_->close();
}

}  // namespace zarr::core
