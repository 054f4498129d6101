#include "chunks/chunk_set.h"

#include <bit>
#include <numeric>

namespace zarr::core {
namespace {

// The start and count of what a chunk has of the window, along one axis.
std::pair<int64_t, int64_t> stretch_of_chunk(const Tiling& tiling, size_t axis, int64_t chunk) {
  const GridAxis& grid = tiling.grid.axis(axis);
  const int64_t start = grid.start(chunk) - tiling.window.start[axis];
  const int64_t length = std::min(grid.length(chunk), tiling.window.count[axis] - start);
  return {std::max<int64_t>(start, 0), std::max<int64_t>(length + std::min<int64_t>(start, 0), 0)};
}

std::pair<int64_t, int64_t> chunks_of_stretch(const Tiling& tiling, size_t axis, int64_t start,
                                              int64_t count) {
  if (count == 0) return {0, 0};
  const GridAxis& grid = tiling.grid.axis(axis);
  const int64_t first = grid.chunk_at(tiling.window.start[axis] + start);
  return {first, grid.chunk_at(tiling.window.start[axis] + start + count - 1) - first + 1};
}

}  // namespace

ChunkSet::ChunkSet(Shape counts) : counts_(std::move(counts)), leading_(counts_.size()) {
  int64_t places = 1;
  while (leading_ > 0 &&
         !__builtin_mul_overflow(places, std::max<int64_t>(counts_[leading_ - 1], 1), &places))
    --leading_;
}

std::pair<ChunkSet::PageKey, int64_t> ChunkSet::locate(ShapeView index) const {
  const ShapeView leading = index.first(leading_);
  const int64_t place = flatten_index(index.subspan(leading_), ShapeView(counts_).subspan(leading_));
  return {{Shape(leading.begin(), leading.end()), place / page_bits}, place % page_bits};
}

void ChunkSet::insert(ShapeView index) {
  const auto [key, bit] = locate(index);
  const bool is_last = !pages_.empty() && pages_.rbegin()->first == key;  // most come in order
  uint64_t& word = (is_last ? pages_.rbegin()->second : pages_[key])[bit / 64];
  const uint64_t mask = uint64_t{1} << (bit % 64);
  size_ += (word & mask) == 0 ? 1 : 0;
  word |= mask;
}

void ChunkSet::insert(const Box& indices) {
  if (element_count(indices.count) > int64_t{1} << 30)
    throw Error(Kind::limit, "a grid of ", indices.count, " chunks is too large to go through one by one");
  visit_box(indices, [&](const Shape& index) { insert(index); });
}

bool ChunkSet::contains(ShapeView index) const {
  if (!std::equal(index.begin(), index.end(), counts_.begin(), std::less<>())) return false;
  const auto [key, bit] = locate(index);
  const auto page = pages_.find(key);
  return page != pages_.end() && (page->second[bit / 64] >> (bit % 64) & 1) != 0;
}

void ChunkSet::visit_page(const PageKey& key, const Page& words,
                          FunctionRef<void(const Shape&)> visit) const {
  Shape index = key.first;
  index.resize(counts_.size());
  for (size_t number = 0; number < words.size(); ++number) {
    for (uint64_t word = words[number]; word != 0; word &= word - 1) {
      int64_t place = key.second * page_bits + static_cast<int64_t>(number) * 64 + std::countr_zero(word);
      for (size_t axis = index.size(); axis-- > leading_; place /= counts_[axis])
        index[axis] = place % counts_[axis];
      visit(index);
    }
  }
}

void ChunkSet::for_each(FunctionRef<void(const Shape&)> visit) const {
  for (const auto& [key, words] : pages_) visit_page(key, words, visit);
}

std::vector<Shape> ChunkSet::ends() const {
  std::vector<Shape> found;
  const auto note = [&](const Shape& index) {
    if (found.size() < 2) {
      found.push_back(index);
    } else {
      found.back() = index;
    }
  };
  if (!pages_.empty()) visit_page(pages_.begin()->first, pages_.begin()->second, note);
  if (pages_.size() > 1) visit_page(pages_.rbegin()->first, pages_.rbegin()->second, note);
  return found;
}

ChunkSet ChunkSet::filtered(FunctionRef<bool(const Shape&)> keep) const {
  ChunkSet kept(counts_);
  for_each([&](const Shape& index) {
    if (keep(index)) kept.insert(index);
  });
  return kept;
}

ChunkSet ChunkSet::masked(const ChunkSet& other, uint64_t flip) const {
  ChunkSet kept(counts_);
  for (const auto& [key, words] : pages_) {
    const auto found = other.pages_.find(key);
    Page page = found == other.pages_.end() ? Page() : found->second;
    const int64_t before = kept.size_;
    for (size_t i = 0; i < page.size(); ++i) {
      page[i] = words[i] & (page[i] ^ flip);
      kept.size_ += std::popcount(page[i]);
    }
    if (kept.size_ > before) kept.pages_.emplace_hint(kept.pages_.end(), key, page);
  }
  return kept;
}

int64_t Tiling::elements_of(ShapeView index) const {
  int64_t count = 1;
  for (size_t axis = 0; axis < index.size(); ++axis)
    count = checked_multiply(count, stretch_of_chunk(*this, axis, index[axis]).second);
  return count;
}

Box Tiling::box_of(ShapeView index) const {
  Box box{Shape(index.size()), Shape(index.size())};
  for (size_t axis = 0; axis < index.size(); ++axis)
    std::tie(box.start[axis], box.count[axis]) = stretch_of_chunk(*this, axis, index[axis]);
  return box;
}

Box Tiling::chunks_touching(const Box& box) const {
  Box indices = box;
  for (size_t axis = 0; axis < box.start.size(); ++axis) {
    std::tie(indices.start[axis], indices.count[axis]) =
        chunks_of_stretch(*this, axis, box.start[axis], box.count[axis]);
  }
  return indices;
}

// Axis by axis, and first those along which chunks merge. Chunk by chunk, maps to series would take the
// product of their numbers.
ChunkSet overlapping(const ChunkSet& set, const Tiling& from, const Tiling& to) {
  const Shape counts = to.counts();
  if (set.empty()) return ChunkSet(counts);
  const Shape before = from.all_chunks().count;
  const Shape after = to.all_chunks().count;
  std::vector<size_t> axes(counts.size());
  std::iota(axes.begin(), axes.end(), 0);
  std::stable_partition(axes.begin(), axes.end(), [&](size_t axis) { return after[axis] <= before[axis]; });

  ChunkSet current = set;
  for (const size_t axis : axes) {
    Shape next_counts = current.counts();
    next_counts[axis] = counts[axis];
    ChunkSet next(next_counts);
    Shape moved;
    current.for_each([&](const Shape& index) {
      const auto [start, count] = stretch_of_chunk(from, axis, index[axis]);
      const auto [first, chunks] = chunks_of_stretch(to, axis, start, count);
      moved = index;
      for (moved[axis] = first; moved[axis] < first + chunks; ++moved[axis]) next.insert(moved);
    });
    current = std::move(next);
  }
  return current;
}

}  // namespace zarr::core
