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
    refuse(target, quote(ours.name()), " is over \"", shown_per_axis(ours.dimensions()), "\" ", ours.shape(),
           ", but in the source over \"", shown_per_axis(theirs.dimensions()), "\" ", theirs.shape());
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

// Carries a variable's numbers from the source to the dataset.
class Carrier {
 public:
  Carrier(Variable& ours, Variable& theirs) : ours_(ours), mine_(ours.packing()), other_(theirs.packing()) {
    const bool is_scaled = mine_.is_scaled() || other_.is_scaled();
    const bool has_missing = !mine_.missing.empty() || !other_.missing.empty();
    if (mine_ == other_) return;  // the stored numbers mean the same on both sides
    maps_integers_ = !is_scaled && mine_.stored.is_integer() && other_.stored.is_integer();
    if (maps_integers_) return;
    type_ = (is_scaled || has_missing) && !other_.stored.is_complex() ? Type::float64 : other_.stored.code;
  }

  // Of what read() gives; empty for the stored type of the dataset's variable.
  std::optional<Type> type() const { return type_; }
  size_t element_bytes() const {
    return type_ && type_ != other_.stored.code ? implied_size(*type_) : other_.stored.size;
  }

  Buffer read(Dataset& source, const std::string& name, const Labels& labels) const {
    Buffer values(byte_count(source.shape(name, labels), element_bytes()));
    source.read(name, labels, type_, values.span());
    if (!maps_integers_) return values;
    return ours_.with_error_context([&] { return map_integers(values.span()); });
  }

 private:
  // Not through float64, which cannot hold every 64-bit integer.
  Buffer map_integers(MutableBytes values) const {
    const size_t from = other_.stored.size, to = mine_.stored.size, count = values.size() / from;
    std::vector<bool> is_missing(count);
    for (size_t i = 0; i < count; ++i) {
      const MutableBytes element = values.subspan(i * from, from);
      is_missing[i] = std::count(other_.missing.begin(), other_.missing.end(), as_text(element)) > 0;
      if (is_missing[i] && mine_.missing.empty())
        throw Error(Kind::out_of_range, "the source has missing values, but it has no missing value");
      if (is_missing[i]) std::fill(element.begin(), element.end(), Byte{0});
    }
    Buffer mapped(count * to);
    const auto converter = make_numeric_converter(other_.stored, mine_.stored);
    if (converter) {
      converter->convert(values.data(), mapped.data(), count);
    } else {
      copy_bytes(values, mapped.data());
    }
    for (size_t i = 0; i < count; ++i) {
      const MutableBytes element = mapped.span().subspan(i * to, to);
      if (is_missing[i]) {
        copy_bytes(as_bytes(mine_.missing[0]), element.data());
      } else if (std::count(mine_.missing.begin(), mine_.missing.end(), as_text(element)) > 0) {
        throw Error(Kind::out_of_range, "a value of the source would be stored as the missing value");
      }
    }
    return mapped;
  }

  Variable& ours_;
  const Packing mine_;
  const Packing other_;
  std::optional<Type> type_;
  bool maps_integers_ = false;
};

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
    const Carrier carrier(*ours, *theirs);
    const Buffer values = travels_as_text(*ours) ? Buffer() : carrier.read(source, name, {});
    const auto input = travels_as_text(*ours) ? ours->input(source.read_texts(name, {}))
                                              : ours->input(carrier.type(), values.span(), false);
    if (ours->compare(Query::all(ours->shape().size()), *input) != Variable::Likeness::same)
      refuse(target, "the coordinate ", quote(name), " has other values in the source");
  }
}

void copy_steps(Dataset& target, Dataset& source, const std::string& name, const std::string& growing,
                int64_t first, int64_t count) {
  const auto ours = target.variable(name);
  const auto theirs = source.variable(name);
  const Carrier carrier(*ours, *theirs);
  Shape step_shape = theirs->shape();
  step_shape[*theirs->axis_of(growing)] = 1;
  const size_t step_bytes = byte_count(step_shape, carrier.element_bytes());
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
    target.write(name, to, carrier.type(), carrier.read(source, name, from).span());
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
  } catch (...) {
    target.drop_open_steps();
    throw;
  }
  try {
    target.commit();
  } catch (Error& error) {
    // Any other failure may have stored the lengths, and then a second append would double the steps.
    const bool was_refused = error.kind() == Kind::invalid_argument || error.kind() == Kind::exists;
    if (was_refused) {
      target.drop_open_steps();
    } else {
      error.append("; the appended steps are still open, so commit again");
    }
    throw;
  }
}

}  // namespace zarr::core
