// Cuts a slice into slabs that follow each other in C order and end where chunks end.
#include "cli/formats/array_values.h"

#include <algorithm>

#include "cli/progress.h"

namespace zarrctl {
namespace {

constexpr int64_t usual_slab_bytes = int64_t{16} << 20;
constexpr int64_t largest_slab_bytes = int64_t{256} << 20;
constexpr int64_t most_slab_chunks = int64_t{1} << 18;  // each costs the library some memory
constexpr int64_t string_overhead_bytes = 48;

Shape result_shape(const std::vector<Range>& ranges) {
  Shape shape;
  for (const Range& range : ranges) {
    if (range.keeps_axis) shape.push_back(range.count);
  }
  return shape;
}

Shape after(const Shape& shape, size_t axis) {
  return {shape.begin() + static_cast<ptrdiff_t>(axis) + 1, shape.end()};
}

}  // namespace

ArrayValues::ArrayValues(zarr_array* array, const std::vector<Range>& ranges, const char* progress)
    : Values(element_type_of(array), result_shape(ranges)),
      array_(array),
      ranges_(ranges),
      chunks_(per_axis(zarr_array_chunks, array)),
      progress_(progress) {
  for (const Range& range : ranges) counts_.push_back(range.count);
  std::replace(chunks_.begin(), chunks_.end(), int64_t{ZARR_IRREGULAR}, int64_t{0});
}

// The most elements in the first slab.
int64_t ArrayValues::first_limit() const {
  // Nothing is known yet about the strings' lengths, but one chunk has to fit in memory anyway.
  if (type().is_variable())
    return std::clamp<int64_t>(element_count(chunks_), 1, usual_slab_bytes / string_overhead_bytes);
  // A slab thinner than a row of chunks decodes each of them several times, so grow towards that.
  const auto width = static_cast<int64_t>(type().bytes);
  int64_t row_bytes = 0;
  Shape in_one_chunk;
  for (size_t axis = 0; axis < counts_.size(); ++axis) {
    const Range& range = ranges_[axis];
    const int64_t thickness =
        std::min(range.count, (chunk_around(axis, range.start).count - 1) / std::abs(range.step) + 1);
    in_one_chunk.push_back(thickness);
    if (thickness > 1 && row_bytes == 0)
      row_bytes = element_count({thickness, element_count(after(counts_, axis)), width});
  }
  return std::clamp<int64_t>(std::clamp(row_bytes, usual_slab_bytes, largest_slab_bytes) / width, 1,
                             element_count({element_count(in_one_chunk), most_slab_chunks}));
}

// The indices of the chunk that holds `index`.
Range ArrayValues::chunk_around(size_t axis, int64_t index) const {
  if (const int64_t length = chunks_[axis]; length > 0) return {index / length * length, length};
  // The chunks differ in length, so search for it.
  const size_t rank = chunks_.size();
  Shape chunk(rank);
  Shape start(rank);
  Shape shape(rank);
  for (int64_t low = 0, high = per_axis(zarr_array_grid_shape, array_)[axis]; low < high;) {
    chunk[axis] = low + (high - low) / 2;
    check(zarr_array_chunk_box(array_, rank_of(chunk), chunk.data(), start.data(), shape.data()));
    if (index >= start[axis] && index - start[axis] < shape[axis]) break;
    if (index < start[axis]) {
      high = chunk[axis];
    } else {
      low = chunk[axis] + 1;
    }
  }
  return {start[axis], shape[axis]};
}

// Shortens `count` positions so that they share no chunk with the next one, unless none would be left.
int64_t ArrayValues::aligned_count(size_t axis, int64_t position, int64_t count) const {
  const Range& range = ranges_[axis];
  if (count >= range.count - position) return range.count - position;
  const int64_t next = range.at(position + count);
  const Range chunk = chunk_around(axis, next);
  const int64_t depth = range.step > 0 ? next - chunk.start : chunk.count - 1 - (next - chunk.start);
  const int64_t shared = depth / std::abs(range.step);
  return shared < count ? count - shared : count;
}

// The largest box at `position` that is contiguous in C order and has at most `limit` elements.
Shape ArrayValues::next_extent(const Shape& position, int64_t limit) const {
  Shape extent(counts_.size(), 1);
  for (size_t axis = counts_.size(); axis-- > 0;) {
    extent[axis] = aligned_count(axis, position[axis], limit);
    if (extent[axis] < counts_[axis]) break;
    limit /= counts_[axis];
  }
  return extent;
}

void ArrayValues::read(const zarr_selection* selection, int64_t count, Slab& slab) const {
  if (type().is_variable()) {
    slab = Slab::of(get<zarr_strings*>(zarr_array_read_strings, array_, selection));
    return;
  }
  slab.count = static_cast<size_t>(count);
  const size_t bytes = slab.count * type().bytes;
  if (bytes > slab.data.capacity()) std::string().swap(slab.data);  // growing in place would hold both
  slab.data.resize(bytes);
  check(zarr_array_read_selection(array_, selection, ZARR_STORED, slab.data.data(), bytes));
}

void ArrayValues::stream(const std::function<void(const Slab&)>& visit) const {
  if (element_count(counts_) == 0) return;
  const Selection selection(get<zarr_selection*>(zarr_selection_new, rank_of(counts_)));
  Shape position(counts_.size());
  int64_t limit = first_limit();
  Slab slab;
  std::optional<ProgressBar> bar;
  if (progress_ != nullptr) bar.emplace(progress_);
  double bytes = 0;
  double share = 0;
  for (bool done = false; !done;) {
    if (bar && share > 0) bar->update(bytes, bytes / share);
    const Shape extent = next_extent(position, limit);
    for (size_t axis = 0; axis < extent.size(); ++axis) {
      const Range& range = ranges_[axis];
      check(zarr_selection_set_range(selection.get(), static_cast<int32_t>(axis), range.at(position[axis]),
                                     extent[axis], range.step));
      position[axis] += extent[axis] - 1;
    }
    read(selection.get(), element_count(extent), slab);
    visit(slab);
    bytes += static_cast<double>(slab.data.size());
    share += static_cast<double>(slab.count) / static_cast<double>(element_count(counts_));
    done = advance(position, counts_) == counts_.size();
    if (type().is_variable()) {
      const int64_t each = static_cast<int64_t>(slab.data.size() / slab.count) + string_overhead_bytes;
      limit = std::clamp<int64_t>(usual_slab_bytes / each, 1, 2 * limit);
    }
  }
}

Slab ArrayValues::pick(const std::vector<Shape>& positions) const {
  const Selection selection(get<zarr_selection*>(zarr_selection_new, rank_of(counts_)));
  auto wanted = positions.begin();
  int64_t count = 1;
  for (size_t axis = 0; axis < ranges_.size(); ++axis) {
    Shape indices = ranges_[axis].keeps_axis ? *wanted++ : Shape{0};
    for (int64_t& index : indices) index = ranges_[axis].at(index);
    check(zarr_selection_set_indices(selection.get(), static_cast<int32_t>(axis), indices.size(),
                                     indices.data()));
    count *= static_cast<int64_t>(indices.size());
  }
  Slab slab;
  read(selection.get(), count, slab);
  return slab;
}

}  // namespace zarrctl
