#include "dataset/compare.h"

#include "cf/recode.h"
#include "dataset/block.h"

namespace zarr::core {
namespace {

// Whole chunks of `variable` where those are small, so that none is decoded twice.
Shape compared_shape(const VariablePart& variable) {
  constexpr size_t compared_bytes = size_t{4} << 20;
  Shape shape = variable.array.layout->largest_unit();
  if (variable.added_axis) shape.insert(shape.begin() + *variable.added_axis, 1);
  const size_t unit_bytes = byte_count(shape, variable.encoding.type().size);
  auto room = static_cast<int64_t>(compared_bytes / std::max<size_t>(unit_bytes, 1));
  for (size_t axis = shape.size(); axis-- > 0;) {
    const int64_t units =
        std::max<int64_t>(std::min(room, divide_up(variable.window.count[axis], shape[axis])), 1);
    shape[axis] *= units;
    room /= units;
  }
  return shape;
}

bool has_same_values(const VariablePart& ours, const VariablePart& source) {
  if (size_of_shape(ours.window.count) == 0) return true;
  Team team = choose_team(std::array{&ours.array, &source.array}, {});
  const Tiling boxes{Grid::regular(compared_shape(ours)), ours.window};
  Block our_block;
  Block their_block;
  bool is_same = true;
  visit_box(boxes.all_chunks(), [&](const Shape& index) {
    if (!is_same) return;
    const Box box = boxes.box_of(index);
    const Bytes held = our_block.read(ours, box, team);
    if (ours.encoding.holds_numbers() &&
        are_same_values(ours.encoding, held, source.encoding, their_block.read(source, box, team)))
      return;
    const auto wanted = unless_refused([&] { return their_block.read_as(source, box, ours.encoding, team); },
                                       Kind::out_of_range);
    is_same = wanted && is_stored_form(ours, box, held, *wanted, team);
  });
  return is_same;
}

}  // namespace

std::string difference_in_form(const VariablePart& ours, const VariablePart& source,
                               std::optional<size_t> open_axis) {
  Shape shape = source.window.count;
  if (open_axis && ours.dimensions == source.dimensions) shape[*open_axis] = ours.window.count[*open_axis];
  if (ours.dimensions != source.dimensions || ours.window.count != shape)
    return concat("is over ", quote(join(ours.dimensions, ", ")), ' ', ours.window.count,
                  ", but in the source over ", quote(join(source.dimensions, ", ")), ' ',
                  source.window.count);
  Encoding theirs = source.encoding;
  // Texts are the same in any type that holds them.
  if (ours.encoding.type().is_text() && theirs.type().is_text()) theirs.packing = ours.encoding.packing;
  const std::string conflict = conflict_between(ours.encoding, theirs);
  return conflict.empty() ? "" : "and that of the source have " + conflict;
}

std::string difference_between(const VariablePart& ours, const VariablePart& source) {
  std::string difference = difference_in_form(ours, source);
  if (!difference.empty() || has_same_values(ours, source)) return difference;
  return "has other values in the source";
}

}  // namespace zarr::core
