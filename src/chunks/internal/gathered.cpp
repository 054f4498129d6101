#include "chunks/internal/gathered.h"

namespace zarr::core {
namespace {

// Strings have no bound on their size, so a chunk of them gets this much, and is stored when it has more.
size_t room_for_text(const Shape& shape) { return byte_count(shape, 64) + (256 << 10); }

void grow_to(Shape& extent, const Shape& other) {
  for (size_t axis = 0; axis < extent.size(); ++axis) extent[axis] = std::max(extent[axis], other[axis]);
}

}  // namespace

Gathered::Gathered(ArraySnapshot array, Place place, const Patch& first)
    : array_(std::move(array)),
      place_(std::move(place)),
      element_bytes_(array_.layout->metadata.type.size),
      shape_(first.shape),
      extent_(first.extent),
      elements_(byte_count(shape_, element_bytes_)),
      written_(shape_) {}

size_t Gathered::bytes_for(const ChunkWork& work, const Patch& patch) {
  constexpr size_t overhead = 1024;
  const DataType& type = work.layout.metadata.type;
  return byte_count(patch.shape, type.size) + (type.is_variable() ? room_for_text(patch.shape) : 0) +
         Coverage::bytes_for(patch.shape) + overhead;
}

bool Gathered::is_full() const {
  return written_.count() == element_count(array_.final_extent(shape_, extent_)) ||
         (holds_strings() && text_.held_bytes() > room_for_text(shape_));
}

Patch Gathered::in_stored_chunk(const ArraySnapshot& array, const Place& place, Patch patch) {
  if (place.first_step) patch.selection.axes[*array.growing_axis].first += *place.first_step;
  return {place.stored_shape, place.stored_extent, std::move(patch.selection), patch.origin,
          place.first_open};
}

void Gathered::add(const ChunkWork& work, const Place& place, const Patch& patch) {
  const StringKeeper keeper(text_);
  copy_in(elements_.data(), shape_, element_bytes_, patch.selection,
          {patch.origin.base, holds_strings() ? &keeper : patch.origin.converter});
  written_.add(patch.selection);
  grow_to(extent_, patch.extent);
  grow_to(place_.stored_extent, place.stored_extent);
  if (work.array.guard == Guard::required) array_.guard = Guard::required;
  if (work.array.open.claim) array_.open.claim = work.array.open.claim;
}

void Gathered::read(const ChunkWork& work, const Selection& selection, const Target& target) {
  bool has_gaps = false;
  written_.visit_gaps(selection, [&](int64_t, int64_t) { has_gaps = true; });
  if (has_gaps) {
    const auto stored = work.store.open(place_.key, work.chain.first_read(shape_, false));
    fill_gaps(work, bounding_box(selection, shape_, element_bytes_), stored.get());
  }
  copy_out(elements_.data(), shape_, element_bytes_, selection, target);
}

void Gathered::store(Team& team) {
  if (written_.count() == 0) return;
  const ChunkWork work(array_, team);
  const Selection box = written_.box(element_bytes_);
  const Patch patch = in_stored_chunk(array_, place_, {shape_, extent_, box, {elements_.data()}});
  if (box.count() == written_.count()) return work.store_patch(place_.key, patch);
  work.update_chunk(place_.key, patch, [&](Value* old) {
    fill_gaps(work, box, old);
    return true;
  });
}

// Gives the unwritten elements of a box the values that are stored.
void Gathered::fill_gaps(const ChunkWork& work, const Selection& box, Value* stored) {
  const Buffer old(elements_.size());
  Context context = work.context;
  context.missing_chunks_fail = false;
  const Selection wanted = in_stored_chunk(array_, place_, {shape_, extent_, box, {}}).selection;
  const StringKeeper keeper(text_);
  const Target target{old.data(), holds_strings() ? &keeper : nullptr};
  if (stored != nullptr) {
    work.chain.read(*stored, place_.stored_shape, wanted, target, context);
  } else {
    work.chain.read_absent(wanted, target, context);
  }
  written_.visit_gaps(box, [&](int64_t first, int64_t count) {
    copy_bytes(old.span().subspan(first * element_bytes_, count * element_bytes_),
               elements_.data() + first * element_bytes_);
  });
}

}  // namespace zarr::core
