// Cuts a slice into slabs that follow each other in C order and end where chunks end.
#include "cli/formats/array_values.h"

#include "cli/progress.h"
#include "index/box.h"
#include "tree/read.h"

namespace zarrctl {
namespace {

constexpr int64_t usual_slab_bytes = int64_t{16} << 20;
constexpr int64_t largest_slab_bytes = int64_t{256} << 20;
constexpr int64_t most_slab_chunks = int64_t{1} << 18;  // Each costs the core some memory.
constexpr int64_t string_overhead_bytes = 48;

}  // namespace

ArrayValues::ArrayValues(Array& array, const Slice& slice, const Cut& cut, const char* progress)
    : array_(array),
      layout_(array.layout()),
      chunks_(layout_->unit_grid()),
      ranges_(slice.resolve(layout_->metadata.shape, layout_->metadata.dimension_names)),
      kept_axes_(slice.kept_axes(layout_->metadata.shape)),
      progress_(progress) {
  const Cut rearranging = rearranging_part(cut, array.path());
  narrow_to(cut, rearranging);
  if (!rearranging.empty()) {
    layout_ = view_.emplace(array.snapshot(), *array.attributes(), rearranging).snapshot().layout;
    chunks_ = layout_->grid;
  }
  for (const Range& range : ranges_) counts_.push_back(range.count);
}

void ArrayValues::narrow_to(const Cut& cut, const Cut& rearranging) {
  const ArrayMetadata& array = layout_->metadata;
  for (size_t axis = 0; axis < array.rank(); ++axis) {
    const std::string& name = array.dimension_names[axis];
    if (!cut.contains(name)) continue;
    if (ranges_[axis].count != array.shape[axis] || ranges_[axis].step != 1)
      throw usage_error("both --slice and --select choose along ", quote(name),
                        "; write \":\" for it in the slice");
    const DimensionCut& found = *cut.at(name);
    ranges_[axis] = {rearranging.contains(name) ? 0 : found.positions[0], std::ssize(found.positions)};
    if (found.is_single) std::erase(kept_axes_, axis);
  }
}

Shape ArrayValues::shape() const {
  Shape kept;
  for (const size_t axis : kept_axes_) kept.push_back(counts_[axis]);
  return kept;
}

// The most elements in the first slab.
int64_t ArrayValues::first_limit() const {
  // Nothing is known yet about the strings' lengths, but one chunk has to fit in memory anyway.
  if (type().is_variable())
    return std::min(element_count(layout_->largest_unit()), usual_slab_bytes / string_overhead_bytes);
  // A slab thinner than a row of chunks decodes each of them several times, so grow towards that.
  const auto width = static_cast<int64_t>(type().size);
  int64_t row_bytes = 0;
  long double in_one_chunk = 1;
  for (size_t axis = 0; axis < counts_.size(); ++axis) {
    const Range& range = ranges_[axis];
    const GridAxis& chunks = chunks_.axis(axis);
    const int64_t chunk_length = chunks.length(chunks.chunk_at(range.start));
    const int64_t thickness = std::min(range.count, divide_up(chunk_length, std::abs(range.step)));
    in_one_chunk *= thickness;
    if (thickness > 1 && row_bytes == 0)
      row_bytes = capped(size_of_shape(std::span(counts_).subspan(axis + 1)) * thickness * width);
  }
  return std::clamp<int64_t>(std::clamp(row_bytes, usual_slab_bytes, largest_slab_bytes) / width, 1,
                             capped(in_one_chunk * most_slab_chunks));
}

// Shortens `count` positions so that they share no chunk with the next one, unless none would be left.
int64_t ArrayValues::aligned_count(size_t axis, int64_t position, int64_t count) const {
  const Range& range = ranges_[axis];
  if (count >= range.count - position) return range.count - position;
  const GridAxis& chunks = chunks_.axis(axis);
  const int64_t next = index_at(range, position + count);
  const int64_t chunk = chunks.chunk_at(next);
  const int64_t before_next = next - chunks.start(chunk);
  const int64_t depth = range.step > 0 ? before_next : chunks.length(chunk) - 1 - before_next;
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

void ArrayValues::read(const Query& query, Slab& slab) const {
  slab.load(type(), element_count(result_shape(query, layout_->bounds())), [&](Destination& destination) {
    read_array(view_ ? view_->snapshot() : array_.snapshot_for_reading(), &query, destination);
  });
}

void ArrayValues::stream(FunctionRef<void(const Slab&)> visit) const {
  const long double elements = size_of_shape(counts_);
  if (elements == 0) return;
  Shape position(counts_.size());
  int64_t limit = first_limit();
  std::optional<ProgressBar> bar;
  if (progress_ != nullptr) bar.emplace(progress_);
  Slab slab;
  double bytes = 0;
  double share = 0;
  do {
    if (bar && share > 0) bar->update(bytes, bytes / share);
    const Shape extent = next_extent(position, limit);
    Query query;
    for (size_t axis = 0; axis < extent.size(); ++axis) {
      const Range& range = ranges_[axis];
      query.axes.emplace_back(Range{index_at(range, position[axis]), extent[axis], range.step});
      position[axis] += extent[axis] - 1;
    }
    read(query, slab);
    visit(slab);
    bytes += static_cast<double>(slab.bytes().size());
    share += static_cast<double>(slab.count() / elements);
    if (type().is_variable()) {
      const int64_t each = static_cast<int64_t>(slab.bytes().size() / slab.count()) + string_overhead_bytes;
      limit = std::clamp<int64_t>(usual_slab_bytes / each, 1, 2 * limit);
    }
  } while (advance(position, counts_) < counts_.size());
}

std::vector<std::string> ArrayValues::pick(const std::vector<Shape>& positions) const {
  Query query;
  query.axes.assign(ranges_.begin(), ranges_.end());
  for (size_t i = 0; i < kept_axes_.size(); ++i) {
    const size_t axis = kept_axes_[i];
    Shape indices;
    for (const int64_t position : positions[i]) indices.push_back(index_at(ranges_[axis], position));
    query.axes[axis] = indices;
  }
  Slab slab;
  read(query, slab);
  std::vector<std::string> elements;
  for (size_t i = 0; i < slab.count(); ++i) elements.emplace_back(slab.at(i));
  return elements;
}

}  // namespace zarrctl
