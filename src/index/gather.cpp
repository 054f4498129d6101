// The axes are cut in two. Each combination of the outer ones makes one request, for the span that
// the inner ones reach over. Where that span is dense on both sides it lands in the caller's memory;
// otherwise it lands in scratch and is picked from there.
#include "index/gather.h"

#include <algorithm>
#include <numeric>

#include "index/window.h"

namespace zarr::core {
namespace {

// Making and serving a request costs about as much as copying this many bytes.
constexpr int64_t request_bytes = 512;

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

class Gatherer {
 public:
  Gatherer(Source& elements, ShapeView shape, size_t element_bytes, const Target& target)
      : elements_(elements),
        strides_(c_strides(shape, element_bytes)),
        element_bytes_(element_bytes),
        target_(target) {}

  // Much is read window by window, so that scratch stays in the cache and idle threads can help.
  void read_combinations(const Selection& selection, Team& team) const {
    const Cut cut = cut_of(selection);
    const int64_t window = selection.axes.empty() ? INT64_MAX : window_bytes(selection);
    const bool is_plain = cut.direct && cut.requests * request_bytes < window &&
                          (elements_.request_cost() >= round_trip_bytes || !team.has_idle_threads());
    if (is_plain || cut.cost() <= static_cast<double>(window)) return read_parts({&selection, 1}, {&cut, 1});
    const auto size = static_cast<int64_t>(elements_.size());
    team.for_each(divide_up(size, window), [&](size_t number) {
      const int64_t begin = static_cast<int64_t>(number) * window;
      const std::vector<Selection> parts =
          parts_in_window(selection, strides_, begin, std::min(size, begin + window));
      std::vector<Cut> cuts(parts.size());
      std::transform(parts.begin(), parts.end(), cuts.begin(),
                     [&](const Selection& part) { return cut_of(part); });
      read_parts(parts, cuts);
    });
  }

  void read_points(const Selection& selection) const {
    const int64_t count = selection.count();
    const Buffer scratch(count * element_bytes_);
    std::vector<Request> requests(count);
    for (int64_t i = 0; i < count; ++i) {
      requests[i].into = scratch.span().subspan(i * element_bytes_, element_bytes_);
      for (size_t axis = 0; axis < strides_.size(); ++axis)
        requests[i].offset += selection.axes[axis].position(i) * strides_[axis];
    }
    elements_.read(requests);
    const StridedCopy one({}, element_bytes_, target_.converter);
    for (int64_t i = 0; i < count; ++i) {
      one.run(scratch.data() + i * element_bytes_,
              target_.base + (selection.offset + selection.axes[0].offset(i)));
    }
  }

 private:
  Cut cut_of(const Selection& selection) const {
    return cheapest_cut(selection, strides_, element_bytes_, target_.converter != nullptr);
  }

  int64_t window_bytes(const Selection& selection) const {
    auto window = static_cast<int64_t>(64 * elements_.request_cost());
    // In a transpose a window must give the caller's memory more than a few bytes of each cache line.
    for (size_t i = 0; i < strides_.size(); ++i) {
      const Axis& axis = selection.axes[i];
      const int64_t in_run = axis.stride == 0 ? 0 : std::min(axis.count, 256 / std::abs(axis.stride));
      if (in_run > 1) window = std::max(window, in_run * axis.step * strides_[i]);
    }
    // It ends with a block of the source, unless decoding one twice costs little beside it.
    auto unit = static_cast<int64_t>(std::lcm(elements_.block_bytes(), element_bytes_));
    if (window >= 32 * unit)
      unit =
          *std::find_if(strides_.begin(), strides_.end(), [&](int64_t stride) { return stride <= window; });
    return std::max(unit, window / unit * unit);
  }

  // With one batch of requests, since the parts may share blocks.
  void read_parts(std::span<const Selection> parts, std::span<const Cut> cuts) const {
    size_t count = 0;
    size_t scratch_bytes = 0;
    for (const Cut& cut : cuts) {
      count += cut.requests;
      if (!cut.direct) scratch_bytes += cut.requests * cut.bytes;
    }
    const Buffer scratch = scratch_bytes == 0 ? Buffer() : Buffer(scratch_bytes);
    std::vector<Request> requests;
    requests.reserve(count);
    Byte* span = scratch.data();
    for (size_t i = 0; i < parts.size(); ++i) {
      const Cut& cut = cuts[i];
      for_each_outer(outer_axes(parts[i], cut), strides_, cut.start, parts[i].offset,
                     [&](int64_t in_block, int64_t in_memory) {
                       Byte* const into =
                           cut.direct ? target_.base + in_memory : std::exchange(span, span + cut.bytes);
                       requests.push_back({static_cast<uint64_t>(in_block), MutableBytes(into, cut.bytes)});
                     });
    }
    elements_.read(requests);

    span = scratch.data();
    for (size_t i = 0; i < parts.size(); ++i) {
      const Cut& cut = cuts[i];
      if (cut.direct) continue;
      const Transfer inner(std::span(parts[i].axes).subspan(cut.outer_axes), false,
                           std::span(strides_).subspan(cut.outer_axes), element_bytes_, target_.converter,
                           Direction::read);
      for_each_outer(outer_axes(parts[i], cut), strides_, 0, parts[i].offset,
                     [&](int64_t, int64_t in_memory) {
                       inner.run(std::exchange(span, span + cut.bytes), target_.base, -cut.start, in_memory);
                     });
    }
  }

  static std::span<const Axis> outer_axes(const Selection& selection, const Cut& cut) {
    return std::span(selection.axes).first(cut.outer_axes);
  }

  Source& elements_;
  const Shape strides_;
  const size_t element_bytes_;
  const Target target_;
};

}  // namespace

void gather(Source& elements, ShapeView shape, size_t element_bytes, const Selection& selection,
            const Target& target, Team& team) {
  const bool may_be_shared = elements.has_parts() && elements.size() > 1 << 20 && team.has_idle_threads();
  if (target.converter == nullptr && selection.is_whole(shape, element_bytes) && !may_be_shared)
    return elements.read(0, MutableBytes(target.base + selection.offset, elements.size()));
  const bool dense_points = selection.pointwise &&
                            static_cast<uint64_t>(selection.count()) >= elements.size() / (2 * request_bytes);
  if (!elements.has_parts() || dense_points) {
    const Byte* const block = elements.whole().data();
    return share_copy(selection, shape, element_bytes, team,
                      [&](const Selection& part) { copy_out(block, shape, element_bytes, part, target); });
  }
  const Gatherer gatherer(elements, shape, element_bytes, target);
  if (selection.pointwise) {
    gatherer.read_points(selection);
  } else {
    gatherer.read_combinations(selection, team);
  }
}

}  // namespace zarr::core
