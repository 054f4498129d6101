#include "index/transfer.h"

namespace zarr::core {
namespace {

std::span<const Axis> up_to_last_list(std::span<const Axis> axes) {
  while (!axes.empty() && axes.back().picks == nullptr) axes = axes.first(axes.size() - 1);
  return axes;
}

std::vector<Stride> range_strides(std::span<const Axis> axes, ShapeView strides, size_t first, bool reading) {
  std::vector<Stride> result;
  result.reserve(axes.size() - first);
  for (size_t i = first; i < axes.size(); ++i) {
    const int64_t in_block = axes[i].count > 1 ? strides[i] * axes[i].step : 0;
    result.push_back(
        {axes[i].count, reading ? in_block : axes[i].stride, reading ? axes[i].stride : in_block});
  }
  return result;
}

// All is taken by value, since the compiler must assume that a copied byte changes what lies behind a
// reference.
template <class Locate, class Copy>
void for_each_located(int64_t count, const Byte* from, Byte* to, bool reading, Locate locate, Copy copy) {
  for (int64_t i = 0; i < count; ++i) {
    const auto [in_block, in_memory] = locate(i);
    copy(from + (reading ? in_block : in_memory), to + (reading ? in_memory : in_block));
  }
}

}  // namespace

Transfer::Transfer(std::span<const Axis> axes, bool pointwise, ShapeView strides, size_t element_bytes,
                   const Converter* converter, Direction direction)
    : listed_(up_to_last_list(axes)),
      strides_(strides),
      pointwise_(pointwise),
      reading_(direction == Direction::read),
      element_bytes_(element_bytes),
      inner_(range_strides(axes, strides, listed_.size(), reading_),
             converter != nullptr ? converter->from_bytes : element_bytes, converter) {
  for (size_t i = listed_.size(); i < axes.size(); ++i) inner_start_ += axes[i].first * strides[i];
}

// locate(i) gives the offsets in the block and in memory.
template <class Locate>
void Transfer::copy_each(int64_t count, const Byte* from, Byte* to, const Locate& locate) const {
  if (!inner_.is_one_plain_element()) {
    return for_each_located(count, from, to, reading_, locate,
                            [this](const Byte* source, Byte* target) { inner_.run(source, target); });
  }
  with_element_size(element_bytes_, [&](auto size) {
    for_each_located(count, from, to, reading_, locate,
                     [size](const Byte* source, Byte* target) { std::memcpy(target, source, size); });
  });
}

void Transfer::run(const Byte* from, Byte* to, int64_t block_offset, int64_t memory_offset) const {
  block_offset += inner_start_;
  if (listed_.empty()) {
    inner_.run(from + (reading_ ? block_offset : memory_offset),
               to + (reading_ ? memory_offset : block_offset));
  } else if (pointwise_) {
    copy_each(listed_[0].count, from, to, [&](int64_t i) {
      int64_t in_block = block_offset;
      for (size_t axis = 0; axis < listed_.size(); ++axis)
        in_block += listed_[axis].position(i) * strides_[axis];
      return std::pair(in_block, memory_offset + listed_[0].offset(i));
    });
  } else {
    walk(0, from, to, block_offset, memory_offset);
  }
}

void Transfer::walk(size_t axis, const Byte* from, Byte* to, int64_t block_offset,
                    int64_t memory_offset) const {
  const auto locate = [=, along = listed_[axis], stride = strides_[axis]](int64_t i) {
    return std::pair(block_offset + along.position(i) * stride, memory_offset + along.offset(i));
  };
  if (axis + 1 == listed_.size()) return copy_each(listed_[axis].count, from, to, locate);
  for (int64_t i = 0; i < listed_[axis].count; ++i) {
    const auto [in_block, in_memory] = locate(i);
    walk(axis + 1, from, to, in_block, in_memory);
  }
}

void copy_out(const Byte* block, ShapeView shape, size_t element_bytes, const Selection& selection,
              const Target& target) {
  const Shape strides = c_strides(shape, element_bytes);
  Transfer(selection.axes, selection.pointwise, strides, element_bytes, target.converter, Direction::read)
      .run(block, target.base, 0, selection.offset);
}

void copy_in(Byte* block, ShapeView shape, size_t element_bytes, const Selection& selection,
             const Origin& origin) {
  const Shape strides = c_strides(shape, element_bytes);
  Transfer(selection.axes, selection.pointwise, strides, element_bytes, origin.converter, Direction::write)
      .run(origin.base, block, 0, selection.offset);
}

void share_copy(const Selection& selection, ShapeView shape, size_t element_bytes, Team& team,
                FunctionRef<void(const Selection&)> copy) {
  const size_t megabytes = selection.count() * element_bytes >> 20;
  if (megabytes < 2 || !team.has_idle_threads()) return copy(selection);
  // The cut leaves the longest runs on both sides. A list stays whole, since of its repeats the last counts.
  const Shape strides = c_strides(shape, element_bytes);
  size_t cut = 0;
  int64_t longest = 0;
  for (size_t i = 0; i < strides.size(); ++i) {
    const Axis& axis = selection.axes[i];
    const int64_t run = std::min(strides[i], std::abs(axis.stride)) * (axis.count / 2);
    if (axis.picks != nullptr || run <= longest) continue;
    cut = i;
    longest = run;
  }
  if (longest == 0) return copy(selection);
  const int64_t count = selection.axes[cut].count;
  const int64_t length = divide_up<int64_t>(count, std::min(megabytes, 2 * (team.idle_threads() + 1)));
  team.for_each(divide_up(count, length), [&](size_t number) {
    const int64_t begin = static_cast<int64_t>(number) * length;
    Selection part = selection;
    part.narrow(cut, begin, std::min(length, count - begin));
    copy(part);
  });
}

void fill_selection(Bytes element, const Selection& selection, const Target& target) {
  Buffer converted;
  if (target.converter != nullptr) {
    converted = Buffer(target.converter->to_bytes);
    in_context("the fill value", [&] { target.converter->convert(element.data(), converted.data(), 1); });
    element = converted.span();
  }
  const Shape no_strides(selection.axes.size());
  Transfer(selection.axes, selection.pointwise, no_strides, element.size(), nullptr, Direction::read)
      .run(element.data(), target.base, 0, selection.offset);
}

}  // namespace zarr::core
