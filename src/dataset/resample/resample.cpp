#include "dataset/resample/resample.h"

#include "base/size_text.h"
#include "dataset/block.h"
#include "dataset/store_commit.h"
#include "dataset/streams/stream_plan.h"

namespace zarr::core {
namespace {

// A float64 of finer units would round the middle of a period.
TimeCode code_of_result(const VariablePart& times) {
  const TimeCode& code = times.encoding.time.value();
  return code.unit() < one_second || times.encoding.type().is_time() ? code.counted_in("seconds") : code;
}

Bytes bytes_of_numbers(const std::vector<double>& numbers) {
  return {reinterpret_cast<const Byte*>(numbers.data()), numbers.size() * sizeof(double)};
}

std::string first_of(std::vector<std::string> names) {
  constexpr size_t most = 4;
  const size_t more = names.size() - std::min(most, names.size());
  names.resize(names.size() - more);
  return escape_controls(join(names, ", ")) + (more > 0 ? concat(" and ", more, " more") : "");
}

std::vector<std::string> subgroups_of(Node& group) {
  const Catalog catalog = group.hierarchy().catalog_for_listing();
  std::vector<std::string> paths;
  for (const std::string& name : catalog.members(group.path())) {
    const auto record =
        unless_refused([&] { return catalog.find(join_key(group.path(), name)); }).value_or(std::nullopt);
    if (record && record->kind == NodeKind::group) paths.push_back(join_key(group.path(), name));
  }
  return paths;
}

}  // namespace

Resampling::Resampling(ResampleRequest request)
    : request_(std::move(request)),
      source_(request_.source, request_.path),
      variables_(open_source(), request_.variables),
      periods_(SourcePeriods::find(variables_.axis(), request_.every, request_.method)),
      code_(code_of_result(variables_.times())) {
  plan_memory();
}

Dataset& Resampling::open_source() {
  if (!request_.time.empty()) source_.set_growing(request_.time);
  if (unless_refused([&] { return source_.growing(); })) return source_;
  const std::vector<std::string> groups = subgroups_of(source_.group());
  source_.group().store().fail(Kind::invalid_argument, request_.path,
                               "no dimension here is evidently the time; name it",
                               groups.empty() ? "" : concat(", or one of the groups: ", first_of(groups)));
}

void Resampling::plan_memory() {
  const size_t budget = request_.max_memory - std::min(request_.reserved_memory, request_.max_memory);
  const size_t threads = request_.source->settings().threads;
  size_t neediest = 1;
  workload_.spare_bytes = 0;
  for (const VariablePart* variable : variables_.reduced()) {
    const size_t axis = variable->axis_of(variables_.time()).value();
    const Reduction& job =
        reductions_.emplace_back(*variable, axis, periods_, request_.method, budget / threads, threads);
    neediest = std::max(neediest, job.memory_bytes());
    workload_.spare_bytes = std::max(workload_.spare_bytes, job.scratch_bytes());
    if (job.memory_bytes() <= budget) continue;
    size_t least = 0;
    for (const VariablePart* any : variables_.reduced()) {
      const Reduction frugal(*any, any->axis_of(variables_.time()).value(), periods_, request_.method,
                             SIZE_MAX, 1);
      least = std::max(least, frugal.memory_bytes());
    }
    variable->array.store().fail(Kind::limit, variable->path, "max_memory of ",
                                 size_text(request_.max_memory), " is too small for its chunks; ",
                                 divide_up<size_t>(least + request_.reserved_memory, 1 << 20), "M would do");
  }
  const size_t lanes =
      std::min(budget / neediest, std::max(threads, request_.source->store().traits().requests_in_flight));
  workload_.threads = std::min(threads, lanes);
  workload_.chunks_in_flight = lanes;
}

bool Resampling::has_gaps() const {
  return std::any_of(periods_.periods.begin(), periods_.periods.end(),
                     [](const SourcePeriod& period) { return period.coverage < 1; });
}

std::vector<std::string> Resampling::notes() {
  std::vector<std::string> notes;
  const auto note = [&](std::vector<std::string> names, std::string_view text) {
    if (!names.empty()) notes.push_back(concat(text, ": ", first_of(std::move(names))));
  };
  note({variables_.left_out().begin(), variables_.left_out().end()},
       "these change with time but have no statistic, and are left out");
  if (request_.variables.empty())
    note(subgroups_of(source_.group()), "these groups are left out, and can each be resampled alone");
  std::vector<std::string> cut_short;
  std::vector<std::string> with_gaps;
  for (const SourcePeriod& period : periods_.periods) {
    const std::string date = print_instant(period.span.begin, code_.calendar());
    if (period.fraction < 1)
      cut_short.push_back(concat(date, " to ", print_instant(period.span.end, code_.calendar())));
    if (period.coverage < 1) with_gaps.push_back(date);
  }
  note(std::move(cut_short), "these periods are not whole, as their time bounds show");
  note(std::move(with_gaps),
       concat("steps are missing within the periods from these dates, as ", quote(coverage_name), " shows"));
  return notes;
}

std::string Resampling::bounds_name() const {
  if (!has_bounds()) return "";
  return variables_.bounds() != nullptr ? std::string(name_of(variables_.bounds()->path))
                                        : time_bounds_name(variables_.time());
}

Schema Resampling::describe_result() {
  const std::string& time = variables_.time();
  Schema schema;
  schema.format = request_.format != 0 ? request_.format : source_.group().record()->format;
  schema.encoding("") = request_.encoding;
  schema.attributes("") = variables_.carried(*source_.group().attributes());
  const auto add = [&](const VariablePart& variable, DeclaredVariable declared) {
    for (size_t axis = 0; axis < variable.dimensions.size(); ++axis) {
      const std::string& name = variable.dimensions[axis];
      if (name != time && !schema.groups().at("").dimensions.contains(name))
        schema.add_dimension(name, {variable.window.count[axis]});
    }
    schema.add_variable(name_of(variable.path), std::move(declared));
  };
  for (const VariablePart* variable : variables_.copied()) {
    DeclaredVariable declared = variables_.declare(*variable, request_.method);
    declared.encoding.codecs = {{"blosc"}};  // A lossy codec is meant for the statistics.
    add(*variable, std::move(declared));
  }
  for (const Reduction& job : reductions_) {
    DeclaredVariable declared = variables_.declare(job.source(), request_.method);
    declared.chunks = job.result_chunks();
    // A step with bounds stays what it was, if it is only picked.
    if (request_.method != CellMethod::point || !has_bounds())
      add_cell_method(declared.attributes, time, request_.method, periods_.are_steps_days);
    add(job.source(), std::move(declared));
  }
  Json::Object attributes{{"units", code_.units()}, {"calendar", calendar_name(code_.calendar())}};
  for (const char* key : {"standard_name", "long_name", "axis"}) {
    if (const Json* const value = variables_.times().attributes.find(key))
      attributes.emplace_back(key, *value);
  }
  declare_period_times(schema, "", time, std::move(attributes), {.shard = Dimension::no_shards},
                       bounds_name());
  if (has_gaps()) {
    schema.add_variable(coverage_name,
                        {.type = Type::float64,
                         .dimensions = {time},
                         .attributes = Json::Object{
                             {"long_name", "fraction of the time bounds that has steps"}, {"units", "1"}}});
  }
  return schema;
}

void Resampling::begin_steps(Dataset& result) const {
  std::vector<Label> labels;
  std::vector<double> bounds;
  std::vector<double> coverage;
  for (const SourcePeriod& period : periods_.periods) {
    labels.emplace_back(Number::of_real(code_.nearest(period.label).real()));
    for (const Instant end : {period.span.begin, period.span.end})
      bounds.push_back(code_.nearest(end).real());
    coverage.push_back(period.coverage);
  }
  result.begin_steps(labels.size(), &labels, Dataset::Unwritten::none);
  if (has_bounds()) result.write(bounds_name(), {}, Type::float64, bytes_of_numbers(bounds));
  if (has_gaps()) result.write(coverage_name, {}, Type::float64, bytes_of_numbers(coverage));
}

void Resampling::copy_whole(const VariablePart& from, Variable& to) const {
  const VariablePart target = VariablePart::whole(to.array().snapshot(), Json::Object());
  const Layout& layout = *target.array.layout;
  Team team = choose_team(std::array{&from.array, &target.array}, workload_);
  Block block;
  visit_box({Shape(layout.metadata.rank()), layout.grid.counts(layout.metadata.shape)},
            [&](const Shape& index) {
              const Box box = layout.box_of_chunk(index);
              write_block(target, box, block.read(from, box, team), box, team);
            });
}

void Resampling::run(const std::shared_ptr<Hierarchy>& target, const Progress& progress) {
  declare(target, "", describe_result(), IfDeclared::fail);
  Dataset result(target, "");
  for (const VariablePart* variable : variables_.copied())
    copy_whole(*variable, *result.variable(name_of(variable->path)));
  begin_steps(result);

  int64_t steps = 0;
  for (const SourcePeriod& period : periods_.periods) steps += period.count;
  std::vector<std::shared_ptr<Variable>> results;
  std::vector<const ArraySnapshot*> arrays;
  std::vector<size_t> task_ends;
  int64_t bytes = 0;
  for (const Reduction& job : reductions_) {
    results.push_back(result.variable(name_of(job.source().path)));
    arrays.push_back(&job.source().array);
    task_ends.push_back((task_ends.empty() ? 0 : task_ends.back()) + job.task_count());
    bytes += job.source().bytes() /
             job.source().window.count[job.source().axis_of(variables_.time()).value()] * steps;
  }
  const ArraySnapshot written = results[0]->array().snapshot();
  arrays.push_back(&written);
  Meter meter(progress, bytes, bytes / 1000);
  Team team = choose_team(arrays, workload_);
  team.for_each(task_ends.back(), [&](size_t task) {
    const size_t i = std::upper_bound(task_ends.begin(), task_ends.end(), task) - task_ends.begin();
    reductions_[i].run(task - (i > 0 ? task_ends[i - 1] : 0), *results[i], request_.least_valid, team, meter);
  });
  meter.finish();
  commit_dataset(result);
  result.close();
  target->flush();
}

}  // namespace zarr::core
