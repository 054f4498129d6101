// Appending one dataset to another.
#include "dataset/dataset.h"

namespace zarr::core {
namespace {

constexpr size_t batch_bytes = size_t{64} << 20;

template <class... Parts>
[[noreturn]] void refuse(Dataset& target, const Parts&... cause) {
  target.group().store().fail(Kind::invalid_argument, target.group().path(), "cannot append: ", cause...);
}

void require_same_names(Dataset& target, std::string_view what, const std::vector<std::string>& ours,
                        const std::vector<std::string>& theirs) {
  std::vector<std::string> unmatched;
  std::set_symmetric_difference(ours.begin(), ours.end(), theirs.begin(), theirs.end(),
                                std::back_inserter(unmatched));
  if (unmatched.empty()) return;
  refuse(target, "only the ",
         std::binary_search(ours.begin(), ours.end(), unmatched[0]) ? "dataset" : "source", " has the ", what,
         ' ', quote(unmatched[0]));
}

bool is_gregorian(Calendar calendar) {
  return calendar == Calendar::standard || calendar == Calendar::proleptic_gregorian;
}

void require_alike(Dataset& target, Variable& ours, Variable& theirs, const std::string& growing) {
  Shape shape = theirs.shape();
  if (const auto axis = ours.axis_of(growing); axis && *axis < shape.size())
    shape[*axis] = ours.shape()[*axis];
  if (ours.dimensions() != theirs.dimensions() || ours.shape() != shape)
    refuse(target, quote(ours.name()), " is over ", quote(join(ours.dimensions(), ", ")), ' ', ours.shape(),
           ", but in the source over ", quote(join(theirs.dimensions(), ", ")), ' ', theirs.shape());
  if (ours.holds_times() && theirs.holds_times()) {
    const Calendar mine = ours.time_code().calendar();
    const Calendar other = theirs.time_code().calendar();
    if (mine != other && !(is_gregorian(mine) && is_gregorian(other)))
      refuse(target, quote(ours.name()), " has the calendar ", calendar_name(mine), ", but in the source ",
             calendar_name(other));
    return;
  }
  if (ours.type().is_integer() && !ours.packing().is_scaled() &&
      (theirs.type().is_real() || theirs.packing().is_scaled()))
    refuse(target, quote(ours.name()), " holds integers, but in the source reals");
  const Json mine = ours.attributes()->get("units");
  const Json other = theirs.attributes()->get("units");
  if (ours.holds_times() || theirs.holds_times() || (!mine.is_null() && !other.is_null() && mine != other))
    refuse(target, quote(ours.name()), " has the units ", mine.brief(), ", but in the source ",
           other.brief());
}

bool travels_as_text(Variable& variable) { return variable.type().is_text() || variable.holds_times(); }

// Stored numbers stay as they are where they mean the same on both sides.
std::optional<Type> travelling_type(Variable& ours, Variable& theirs) {
  const Packing mine = ours.packing();
  const Packing other = theirs.packing();
  if (mine == other) return std::nullopt;
  const bool is_plain =
      !mine.is_scaled() && !other.is_scaled() && mine.missing.empty() && other.missing.empty();
  return is_plain || other.stored.is_complex() ? theirs.type().code : Type::float64;
}

size_t element_bytes(std::optional<Type> type, Variable& variable) {
  return type && type != variable.type().code ? implied_size(*type) : variable.type().size;
}

std::vector<std::string> fixed_coordinates(Dataset& dataset, const std::string& growing) {
  std::vector<std::string> names = dataset.coordinate_names();
  std::erase_if(
      names, [&](const std::string& name) { return dataset.variable(name)->axis_of(growing).has_value(); });
  return names;
}

void require_same_coordinates(Dataset& target, Dataset& source, const std::string& growing) {
  const std::vector<std::string> names = fixed_coordinates(target, growing);
  require_same_names(target, "coordinate", names, fixed_coordinates(source, growing));
  for (const std::string& name : names) {
    const auto ours = target.variable(name);
    const auto theirs = source.variable(name);
    require_alike(target, *ours, *theirs, growing);
    const auto type = travelling_type(*ours, *theirs);
    const Buffer values(travels_as_text(*ours) ? 0 : byte_count(ours->shape(), element_bytes(type, *theirs)));
    if (!travels_as_text(*ours)) source.read(name, {}, type, values.span());
    const auto supply = travels_as_text(*ours) ? ours->supply(source.read_texts(name, {}))
                                               : ours->supply(type, values.span(), false);
    if (ours->compare(Query::all(ours->shape().size()), *supply) != Variable::Likeness::same)
      refuse(target, "the coordinate ", quote(name), " has other values in the source");
  }
}

void copy_steps(Dataset& target, Dataset& source, const std::string& name, const std::string& growing,
                int64_t first, int64_t count) {
  const auto ours = target.variable(name);
  const auto theirs = source.variable(name);
  const auto type = travelling_type(*ours, *theirs);
  Shape step_shape = theirs->shape();
  step_shape[*theirs->axis_of(growing)] = 1;
  const size_t step_bytes = byte_count(step_shape, element_bytes(type, *theirs));
  const auto batch = static_cast<int64_t>(std::max<size_t>(1, batch_bytes / std::max<size_t>(1, step_bytes)));
  for (int64_t done = 0; done < count; done += batch) {
    const int64_t now = std::min(batch, count - done);
    Labels from;
    Labels to;
    from.choices[growing] = Range{done, now};
    to.choices[growing] = Range{first + done, now};
    if (travels_as_text(*ours)) {
      target.write_texts(name, to, source.read_texts(name, from));
      continue;
    }
    const Buffer values(step_bytes * now);
    source.read(name, from, type, values.span());
    target.write(name, to, type, values.span());
  }
}

std::vector<Label> read_labels(Variable& coordinate, int64_t count) {
  const Query query{{Range{0, count}}, {}, {}};
  if (!travels_as_text(coordinate)) {
    const auto numbers = coordinate.read_numbers(query);
    return {numbers.begin(), numbers.end()};
  }
  const auto texts = coordinate.read_texts(query);
  return {texts.begin(), texts.end()};
}

}  // namespace

void append_dataset(Dataset& target, Dataset& source) {
  const std::string growing = target.growing();
  if (target.dimension(growing).length != target.steps()) refuse(target, "steps are open; commit them first");
  const std::vector<std::string> names = target.variables_along(growing);
  require_same_names(target, "variable", names, source.variables_along(growing));
  for (const std::string& name : names)
    require_alike(target, *target.variable(name), *source.variable(name), growing);
  require_same_coordinates(target, source, growing);
  const int64_t count = source.dimension(growing).grows ? source.steps() : source.dimension(growing).length;
  if (count == 0) return;

  const bool has_labels = std::binary_search(names.begin(), names.end(), growing);
  const auto labels = has_labels ? read_labels(*source.variable(growing), count) : std::vector<Label>();
  target.begin_steps(count, has_labels ? &labels : nullptr);
  const int64_t first = target.steps();
  try {
    for (const std::string& name : names) {
      if (name != growing) copy_steps(target, source, name, growing, first, count);
    }
    target.commit();
  } catch (...) {
    target.drop_open_steps();
    throw;
  }
}

}  // namespace zarr::core
