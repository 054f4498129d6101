// Reading and writing a dataset by label.
#include <list>

#include "chunks/checked_write.h"
#include "dataset/dataset.h"
#include "tree/read.h"

namespace zarr::core {
namespace {

std::vector<std::string> variables_named_by(const Labels& labels) {
  const auto choice = labels.choices.find(Labels::variables);
  const auto* list = choice != labels.choices.end() ? std::get_if<LabelList>(&choice->second) : nullptr;
  if (list == nullptr || list->labels.empty() || !std::holds_alternative<std::string>(list->labels[0]))
    throw Error(Kind::invalid_argument,
                "no variable was named, neither by itself nor by strings for the label ",
                quote(Labels::variables));
  std::vector<std::string> names;
  for (const Label& label : list->labels) names.push_back(std::get<std::string>(label));
  return names;
}

}  // namespace

Query::AxisQuery Dataset::select_axis(std::string_view group, const std::string& dimension, int64_t length,
                                      const Labels& labels) {
  const auto choice = labels.choices.find(dimension);
  if (choice == labels.choices.end()) return WholeAxis();
  if (const auto* positions = std::get_if<Range>(&choice->second)) return *positions;
  const auto coordinate = find_coordinate(group, dimension, length);
  if (!coordinate)
    group_.store().fail(Kind::not_found, group, "the dimension ", quote(dimension),
                        " has no coordinate, so select by position");
  return coordinate->variable().with_error_context([&] {
    if (const auto* range = std::get_if<LabelRange>(&choice->second)) return coordinate->select(*range);
    const auto tolerance = labels.tolerances.find(dimension);
    return coordinate->select(std::get<LabelList>(choice->second), tolerance != labels.tolerances.end()
                                                                       ? std::optional(tolerance->second)
                                                                       : std::nullopt);
  });
}

// The open steps of another group's dataset are unknown here, and all its steps are hardly meant.
void Dataset::require_steps_named(Variable& variable, const Labels& labels) {
  const std::string group(parent_of(variable.path()));
  if (group == group_.path()) return;
  std::unique_lock lock(cache_mutex_);
  if (!growing_elsewhere_.contains(group)) {
    lock.unlock();
    auto found = growing_from(hierarchy(), group);
    lock.lock();
    growing_elsewhere_.emplace(group, std::move(found));
  }
  const auto growing = growing_elsewhere_.at(group);
  lock.unlock();
  for (const auto& [dimension, owner] : growing) {
    if (owner != group_.path() && variable.axis_of(dimension) && !variable.array().growing_axis() &&
        !labels.choices.contains(dimension))
      group_.store().fail(Kind::invalid_argument, variable.path(), "its steps belong to the dataset ",
                          quote(owner), "; write through that, or select along ", quote(dimension));
  }
}

Dataset::Parts Dataset::select(Name name, const Labels& labels, Direction direction) {
  appender_.check();
  Parts result{{}, {}, {}, !name};
  for (const std::string& one : name ? std::vector{std::string(*name)} : group_.with_error_context([&] {
         return variables_named_by(labels);
       })) {
    Part part{find_variable(one), {}};
    Variable& variable = *part.variable;
    if (direction == Direction::write) require_steps_named(variable, labels);
    const auto layout = variable.array().layout();
    const std::vector<std::string>& dimensions = layout->metadata.dimension_names;
    const auto require_known = [&](const std::string& dimension) {
      const bool names_variables = !name && dimension == Labels::variables;
      if (names_variables && variable.axis_of(dimension))
        group_.store().fail(Kind::invalid_argument, variable.path(), "it has a dimension ", quote(dimension),
                            ", so it must be named by itself");
      if (!names_variables && !variable.axis_of(dimension)) find_dimension(dimension);
    };
    for (const auto& choice : labels.choices) require_known(choice.first);
    for (const auto& tolerance : labels.tolerances) require_known(tolerance.first);
    for (size_t axis = 0; axis < dimensions.size(); ++axis) {
      auto& positions = part.query.axes.emplace_back(
          select_axis(parent_of(variable.path()), dimensions[axis], layout->metadata.shape[axis], labels));
      if (direction == Direction::read || dimensions[axis] != contents_.growing ||
          !variable.array().growing_axis() || !std::holds_alternative<WholeAxis>(positions))
        continue;
      if (appender_.open_steps() == 0)
        group_.store().fail(Kind::invalid_argument, variable.path(),
                            "no step is open; begin one, or select along ", quote(contents_.growing));
      positions = appender_.last_begun();
    }
    const Shape shape =
        variable.with_error_context([&] { return result_shape(part.query, layout->bounds()); });
    if (!result.parts.empty() && (dimensions != result.axis_names || shape != result.shape))
      group_.store().fail(Kind::invalid_argument, variable.path(), "its dimensions are \"",
                          shown_per_axis(dimensions), "\" ", shape, ", but those of ",
                          quote(result.parts[0].variable->name()), " are \"",
                          shown_per_axis(result.axis_names), "\" ", result.shape);
    result.shape = shape;
    result.axis_names = dimensions;
    result.parts.push_back(std::move(part));
  }
  if (!result.are_stacked) return result;
  result.shape.insert(result.shape.begin(), static_cast<int64_t>(result.parts.size()));
  result.axis_names.emplace(result.axis_names.begin(), Labels::variables);
  return result;
}

void Dataset::lay_out(Parts& parts, const Labels& labels, std::optional<Type> type, size_t bytes) const {
  if (!labels.memory && !parts.are_stacked) return;
  Variable& first = *parts.parts[0].variable;
  first.with_error_context([&] {
    const size_t element_bytes = type && type != first.type().code ? implied_size(*type) : first.type().size;
    const Query::Strides strides = labels.memory ? labels.memory->strides_for(parts.shape, parts.axis_names)
                                                 : Query::Strides{c_strides(parts.shape, element_bytes), 0};
    if (const size_t needed = byte_count(parts.shape, element_bytes); !labels.memory && bytes != needed)
      throw Error(Kind::invalid_argument, "the buffer's size is ", bytes, " bytes, but shape ", parts.shape,
                  " with elements of ", element_bytes, " bytes needs ", needed);
    for (size_t i = 0; i < parts.parts.size(); ++i) {
      Part& part = parts.parts[i];
      if (!type && part.variable->type() != first.type())
        throw Error(Kind::invalid_argument, quote(part.variable->name()),
                    " has another type, so name a memory type");
      part.query.strides = strides;
      if (!parts.are_stacked) continue;
      part.query.strides->offset =
          checked_add(strides.offset, checked_multiply<int64_t>(i, strides.bytes[0]));
      part.query.strides->bytes.erase(part.query.strides->bytes.begin());
    }
  });
}

Shape Dataset::shape(Name name, const Labels& labels) {
  const Shared lock(mutex_.get());
  return select(name, labels, Direction::read).shape;
}

Query Dataset::query(std::string_view name, const Labels& labels) {
  const Shared lock(mutex_.get());
  return select(name, labels, Direction::read).parts[0].query;
}

Shape Dataset::positions(std::string_view dimension, const Labels& labels) {
  const Shared lock(mutex_.get());
  const Shape length{dimension == contents_.growing ? appender_.length() : find_dimension(dimension).length};
  const std::string name(dimension);
  const Query query{{select_axis(group_.path(), name, length[0], labels)}, {}, {}};
  if (const auto* list = std::get_if<Shape>(query.axes.data())) return *list;
  Shape positions(group_.with_error_context([&] { return result_shape(query, {length, {&name, 1}})[0]; }));
  const auto* range = std::get_if<Range>(query.axes.data());
  for (int64_t i = 0; i < std::ssize(positions); ++i)
    positions[i] = range != nullptr ? range->start + i * range->step : i;
  return positions;
}

void Dataset::read(Name name, const Labels& labels, std::optional<Type> type, MutableBytes buffer) {
  const Shared lock(mutex_.get());
  Parts parts = select(name, labels, Direction::read);
  lay_out(parts, labels, type, buffer.size());
  for (const Part& part : parts.parts)
    read_array(part.variable->array(), &part.query, *part.variable->destination(type, buffer, labels.raw));
}

std::vector<std::string> Dataset::read_texts(std::string_view name, const Labels& labels) {
  const Shared lock(mutex_.get());
  const Parts parts = select(name, labels, Direction::read);
  Variable& variable = *parts.parts[0].variable;
  if (labels.memory)
    variable.with_error_context([&] { labels.memory->strides_for(parts.shape, parts.axis_names); });
  return variable.read_texts(parts.parts[0].query);
}

void Dataset::read_durations(std::string_view name, const Labels& labels, std::string_view unit,
                             std::span<int64_t> counts) {
  const Shared lock(mutex_.get());
  const Parts parts = select(name, labels, Direction::read);
  Variable& variable = *parts.parts[0].variable;
  variable.with_error_context([&] {
    const Duration length = parse_duration(unit);
    if (length <= 0) throw Error(Kind::invalid_argument, "the unit cannot be ", quote(unit));
    if (std::ssize(counts) != element_count(parts.shape))
      throw Error(Kind::invalid_argument, element_count(parts.shape), " durations are selected, not ",
                  counts.size());
    auto count = counts.begin();
    for (const auto& duration : variable.read_durations(parts.parts[0].query)) {
      *count = duration ? static_cast<int64_t>(*duration / length) : INT64_MIN;
      if (duration && (*count == INT64_MIN || *count * length != *duration))
        throw Error(Kind::out_of_range, print_duration(*duration, one_day), " cannot be counted in units of ",
                    print_duration(length, one_day), " exactly, in 64 bits");
      ++count;
    }
  });
}

void Dataset::write(Name name, const Labels& labels, std::optional<Type> type, Bytes buffer) {
  group_.store().require_writable(group_.path());
  const Shared lock(mutex_.get());
  Parts parts = select(name, labels, Direction::write);
  lay_out(parts, labels, type, buffer.size());
  write_parts(parts, [&](Variable& variable) { return variable.input(type, buffer, labels.raw); });
}

void Dataset::write_texts(std::string_view name, const Labels& labels, std::span<const std::string> texts) {
  group_.store().require_writable(group_.path());
  const Shared lock(mutex_.get());
  const Parts parts = select(name, labels, Direction::write);
  if (labels.memory)
    parts.parts[0].variable->with_error_context(
        [&] { labels.memory->strides_for(parts.shape, parts.axis_names); });
  write_parts(parts, [&](Variable& variable) { return variable.input(texts); });
}

void Dataset::check_coordinate_write(const Part& part, WriteInput& input) {
  Variable& variable = *part.variable;
  if (variable.array().growing_axis()) {
    if (variable.is_index())
      group_.store().fail(Kind::invalid_argument, variable.path(),
                          "these labels are given when a step is begun");
    return;
  }
  if (appender_.steps() == 0) return;
  const auto coordinates = contents_.coordinate_names(*group_.attributes());
  const bool is_coordinate =
      variable.is_index() || (parent_of(variable.path()) == group_.path() &&
                              std::binary_search(coordinates.begin(), coordinates.end(), variable.name()));
  if (is_coordinate && variable.compare(part.query, input) == Variable::Likeness::different)
    group_.store().fail(
        Kind::invalid_argument, variable.path(), "the values differ from those that the ", appender_.steps(),
        " steps so far were written with; to change them all the same, replace the coordinate");
}

void Dataset::note_written_times(const Part& part) {
  const auto growing = part.variable->array().growing_axis();
  if (!growing || !part.variable->holds_times()) return;
  const Shape shape = part.variable->shape();
  Range steps{0, shape[*growing]};
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (std::holds_alternative<WholeAxis>(part.query.axes[axis])) continue;
    const Range* range = std::get_if<Range>(&part.query.axes[axis]);
    if (range == nullptr || range->step != 1 || (axis != *growing && range->count != shape[axis])) return;
    if (axis == *growing) steps = *range;
  }
  const std::lock_guard lock(cache_mutex_);
  int64_t& written = times_written_[part.variable->path()];
  if (steps.start <= std::max(written, appender_.steps()))
    written = std::max(written, steps.start + steps.count);
}

void Dataset::write_parts(const Parts& parts, FunctionRef<std::unique_ptr<WriteInput>(Variable&)> input) {
  std::vector<std::unique_ptr<WriteInput>> inputs;
  std::list<CheckedWrite> writes;
  for (const Part& part : parts.parts) {
    WriteInput& values = *inputs.emplace_back(input(*part.variable));
    check_coordinate_write(part, values);
    require_no_committed_step(part.variable->array(), &part.query);
    writes.emplace_back(appender_.snapshot_for_writing(part.variable->array()), &part.query, values);
  }
  for (const Part& part : parts.parts) {
    hierarchy().chunks().write(writes.front());
    writes.pop_front();
    note_written_times(part);
  }
}

}  // namespace zarr::core
