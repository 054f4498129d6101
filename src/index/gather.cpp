// The axes are cut in two. Each combination of the outer ones makes one request, for the span that
// the inner ones reach over. Where that span is dense on both sides it lands in the caller's memory;
// otherwise it lands in scratch and is picked from there.
#include "index/gather.h"

#include <algorithm>

namespace zarr::core {
namespace {

// Making and serving a request costs about as much as copying this many bytes.
constexpr int64_t request_bytes = 128;

struct Cut {
  size_t outer_axes = 0;
  int64_t requests = 1;
  int64_t start = 0;  // of the inner span
  int64_t bytes = 0;
  bool direct = false;

  double cost() const {
    return static_cast<double>(requests) * static_cast<double>(request_bytes + (direct ? bytes / 2 : bytes));
  }
};

Cut cheapest_cut(const Selection& selection, ShapeView strides, size_t element_bytes, bool converts) {
  Cut cut{selection.axes.size(), selection.count(), 0, static_cast<int64_t>(element_bytes), !converts};
  Cut best = cut;
  while (cut.outer_axes > 0) {
    const Axis& axis = selection.axes[--cut.outer_axes];
    const int64_t stride = strides[cut.outer_axes];
    cut.direct =
        cut.direct && axis.is_dense() && (axis.count == 1 || (stride == cut.bytes && axis.stride == stride));
    cut.requests /= axis.count;
    cut.start += axis.position(0) * stride;
    cut.bytes += (axis.position(axis.count - 1) - axis.position(0)) * stride;
    if (cut.cost() <= best.cost()) best = cut;
  }
  return best;
}

// Calls visit(offset in the block, offset in memory) for each combination of the axes.
template <class Visit>
void for_each_outer(std::span<const Axis> axes, ShapeView strides, int64_t in_block, int64_t in_memory,
                    const Visit& visit) {
  if (axes.empty()) return visit(in_block, in_memory);
  for (int64_t i = 0; i < axes[0].count; ++i) {
    for_each_outer(axes.subspan(1), strides.subspan(1), in_block + axes[0].position(i) * strides[0],
                   in_memory + axes[0].offset(i), visit);
  }
}

void gather_combinations(Source& elements, ShapeView strides, size_t element_bytes,
                         const Selection& selection, const Target& target) {
  const Cut cut = cheapest_cut(selection, strides, element_bytes, target.converter != nullptr);
  const std::span<const Axis> axes = selection.axes;
  const auto outer = axes.first(cut.outer_axes);
  const Buffer scratch = cut.direct ? Buffer() : Buffer(cut.requests * cut.bytes);

  std::vector<Request> requests;
  requests.reserve(cut.requests);
  for_each_outer(outer, strides, cut.start, selection.offset, [&](int64_t in_block, int64_t in_memory) {
    Byte* into = cut.direct ? target.base + in_memory : scratch.data() + requests.size() * cut.bytes;
    requests.push_back({static_cast<uint64_t>(in_block), MutableBytes(into, cut.bytes)});
  });
  elements.read(requests);
  if (cut.direct) return;

  const Transfer inner(axes.subspan(cut.outer_axes), false, strides.subspan(cut.outer_axes), element_bytes,
                       target.converter, Direction::read);
  const Byte* span = scratch.data();
  for_each_outer(outer, strides, 0, selection.offset, [&](int64_t, int64_t in_memory) {
    inner.run(span, target.base, -cut.start, in_memory);
    span += cut.bytes;
  });
}

void gather_points(Source& elements, ShapeView strides, size_t element_bytes, const Selection& selection,
                   const Target& target) {
  const int64_t count = selection.count();
  const Buffer scratch(count * element_bytes);
  std::vector<Request> requests(count);
  for (int64_t i = 0; i < count; ++i) {
    requests[i].into = scratch.span().subspan(i * element_bytes, element_bytes);
    for (size_t axis = 0; axis < strides.size(); ++axis)
      requests[i].offset += selection.axes[axis].position(i) * strides[axis];
  }
  elements.read(requests);
  const StridedCopy one({}, element_bytes, target.converter);
  for (int64_t i = 0; i < count; ++i) {
    one.run(scratch.data() + i * element_bytes,
            target.base + (selection.offset + selection.axes[0].offset(i)));
  }
}

}  // namespace

void gather(Source& elements, ShapeView shape, size_t element_bytes, const Selection& selection,
            const Target& target) {
  if (target.converter == nullptr && selection.is_whole(shape, element_bytes)) {
    return elements.read(0, MutableBytes(target.base + selection.offset, elements.size()));
  }
  const bool dense_points = selection.pointwise &&
                            static_cast<uint64_t>(selection.count()) >= elements.size() / (8 * request_bytes);
  if (!elements.has_parts() || dense_points)
    return copy_out(elements.whole().data(), shape, element_bytes, selection, target);
  (selection.pointwise ? gather_points : gather_combinations)(elements, c_strides(shape, element_bytes),
                                                              element_bytes, selection, target);
}

}  // namespace zarr::core
