#include "dataset/new_steps.h"

#include "dataset/block.h"

namespace zarr::core {

std::vector<Label> read_stored_labels(const VariablePart& variable, const Encoding& to) {
  Team team = choose_team(variable.array);
  Block block;
  const Box all{{0}, variable.window.count};
  std::vector<Label> labels;
  if (to.type().is_text()) {
    const Bytes cells = block.read_as(variable, all, {.packing = {Type::bytes}}, team);
    for (size_t at = 0; at < cells.size(); at += sizeof(StringCell))
      labels.emplace_back(std::string(load<StringCell>(&cells[at])));
    return labels;
  }
  if (!to.holds_numbers() && !to.type().is_time())
    throw Error(Kind::unsupported, "elements of the type ", to.type().name(), " cannot be labels");
  const std::vector<Number> numbers =
      Number::load_all(to.type().code, block.read_as(variable, all, to, team));
  return {numbers.begin(), numbers.end()};
}

StepSequence::StepSequence(const VariablePart& coordinate)
    : encoding_(coordinate.encoding),
      rises_(!encoding_.type().is_text() &&
             (encoding_.time || encoding_.units.find(" since ") != std::string::npos ||
              lower_case(name_of(coordinate.path)) == "time")) {
  for (const Label& label : read_stored_labels(coordinate, encoding_)) {
    if (const auto* number = std::get_if<Number>(&label); number != nullptr && number->is_nan()) continue;
    keys_.insert(key_of(label));
    last_ = label;
  }
  rises_ = rises_ && (!last_ || key_of(*last_) == *keys_.rbegin());
}

// One instant may be two neighbouring reals, if they were converted from other units.
Label StepSequence::key_of(const Label& stored) const {
  return encoding_.time ? Number::of_whole(encoding_.time->instant(std::get<Number>(stored))) : stored;
}

std::string StepSequence::describe(const Label& stored) const {
  const auto& time = encoding_.time;
  const auto date =
      time ? unless_refused([&] { return time->date(std::get<Number>(stored)); }) : std::nullopt;
  return date ? print_date(*date) : label_text(stored);
}

int64_t StepSequence::add(const std::vector<Label>& stored, bool skips_present) {
  int64_t skipped = 0;
  bool has_added = false;
  for (const Label& label : stored) {
    const auto* number = std::get_if<Number>(&label);
    if (number != nullptr && (number->is_nan() || (encoding_.time && *number == Number::of_whole(INT64_MIN))))
      throw Error(Kind::invalid_argument, "a step of the source has no label");
    const Label key = key_of(label);
    if (keys_.contains(key) && has_added)
      throw Error(Kind::invalid_argument, "there already is a step at ", describe(label),
                  ", and in the source it follows a new one");
    if (keys_.contains(key) && !skips_present)
      throw Error(Kind::invalid_argument, "there already is a step at ", describe(label),
                  "; to add only the new steps, copy with --append --if-exists skip");
    if (keys_.contains(key)) {
      ++skipped;
      continue;
    }
    if (rises_ && last_ && key < key_of(*last_))
      throw Error(
          Kind::invalid_argument, "the time ", describe(label), " is before the last, ", describe(*last_),
          "; select only the later steps, since --if-exists skip leaves out only those that are there");
    keys_.insert(key);
    last_ = label;
    has_added = true;
  }
  return skipped;
}

}  // namespace zarr::core
