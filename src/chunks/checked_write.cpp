#include "chunks/checked_write.h"

#include "base/scope_exit.h"
#include "chunks/patch_chunk.h"
#include "index/split.h"
#include "tree/owned_boxes.h"

namespace zarr::core {
namespace {

// A write with its own copy of the values, in the array's type and in C order.
class DetachedWrite {
 public:
  DetachedWrite(ArraySnapshot array, Query query, const Bound<Origin>& values)
      : array_(std::move(array)), query_(std::move(query)) {
    const DataType& type = array_.layout->metadata.type;
    const Shape shape = result_shape(query_, array_.layout->bounds());
    const StringKeeper keeper(text_);
    elements_ = Buffer(byte_count(shape, type.size));
    copy_in(elements_.data(), shape, type.size, values.layout,
            {values.memory.base, type.is_variable() ? &keeper : values.memory.converter});
    query_.strides.reset();
  }

  void run(Team* team) const {
    const Layout& layout = *array_.layout;
    const Resolved resolved(query_, layout.bounds(), layout.metadata.type.size, elements_.size(),
                            Direction::write);
    ChunkWork work(array_, Direction::write, team);
    write_selection(work, {resolved.selection(), resolved.layout(), {elements_.data()}},
                    layout.metadata.shape, Route::through_buffer);
  }

 private:
  ArraySnapshot array_;
  Query query_;
  Buffer elements_;
  Arena text_;
};

size_t text_bytes(const Bound<Origin>& strings) {
  size_t bytes = 0;
  for (int64_t i = 0; i < strings.layout.count(); ++i)
    bytes += load<StringCell>(strings.memory.base + i * sizeof(StringCell)).size();
  return bytes;
}

}  // namespace

void write_selection(ChunkWork& work, const Bound<Origin>& values, ShapeView shape, Route route,
                     const Progress& progress) {
  const Split split =
      work.array.with_error_context([&] { return Split(work.layout->grid, values.selection); });
  work.for_each(split.size(), progress, [&](size_t number) {
    const Grid& grid = work.layout->grid;
    const Shape index = split.index(number);
    const std::string key = work.array.key_of(index);
    const Patch patch{grid.chunk_shape(index), grid.chunk_extent(index, shape), split.part(number),
                      values.memory};
    route == Route::direct ? store_patch(work, key, patch)
                           : work.array.hierarchy->write_buffer().write(work, key, patch);
  });
}

CheckedWrite::CheckedWrite(ArraySnapshot array, const Query* query, WriteInput& input)
    : array_(std::move(array)),
      query_(query),
      all_(query == nullptr ? Query::all(array_.layout->metadata.rank()) : Query()),
      values_(bind(input)) {
  // Or a filter's refusal would come later, and fail other writes.
  if (array_.hierarchy->delays_writes()) array_.with_error_context([&] { check_filters(); });
}

Bound<Origin> CheckedWrite::bind(WriteInput& input) const {
  array_.store().require_writable(array_.path);
  const ChunkWork work(array_);
  const auto values = array_.with_error_context(
      [&] { return input.bind(work.layout->metadata.type, query(), work.layout->bounds(), work.team); });
  work.array.check_exists();
  return values;
}

void CheckedWrite::check_filters() const {
  const Chain& chain = array_.layout->chain();
  if (!chain.checks_values() || values_.layout.count() == 0) return;
  const Shape shape = result_shape(query(), array_.layout->bounds());
  const size_t element_bytes = array_.layout->metadata.type.size;
  Shape block = shape;
  int64_t room = 1 << 15;
  for (size_t i = block.size(); i-- > 0; room /= block[i]) block[i] = std::min(block[i], room);
  const Grid blocks = Grid::regular(block);
  const Split split(blocks, values_.layout);
  ChunkWork(array_).team.for_each(split.size(), [&](size_t number) {
    const Shape extent = blocks.chunk_extent(split.index(number), shape);
    const Buffer elements(byte_count(extent, element_bytes));
    copy_in(elements.data(), extent, element_bytes, split.part(number), values_.memory);
    chain.check_values(elements.span());
  });
}

void CheckedWrite::rehearse() const {
  const Layout& layout = *array_.layout;
  if (!layout.chain().may_refuse_values()) return;
  ChunkWork work(array_);
  array_.with_error_context([&] {
    const Split split(layout.grid, values_.selection);
    work.team.for_each(split.size(), [&](size_t number) {
      const Shape index = split.index(number);
      const Patch patch{layout.grid.chunk_shape(index),
                        layout.grid.chunk_extent(index, layout.metadata.shape), split.part(number),
                        values_.memory};
      Encoded unused;
      work.chain.write(patch, nullptr, unused, work.context);
    });
  });
}

bool CheckedWrite::run_in_background() {
  const DataType& type = array_.layout->metadata.type;
  if (!array_.hierarchy->has_background() || !array_.layout->chain().runs_on_any_thread()) return false;
  if (values_.layout.count() == 0) return false;
  const size_t bytes = checked_multiply<size_t>(values_.layout.count(), type.size) +
                       (type.is_variable() ? text_bytes(values_) : 0);
  Background& background = array_.hierarchy->background();
  if (!background.can_take(bytes)) return false;
  background.submit(bytes, [&]() -> Background::Task {
    const Split split =
        array_.with_error_context([&] { return Split(array_.layout->grid, values_.selection); });
    return {
        [write = std::make_shared<DetachedWrite>(array_, query(), values_)](Team* team) { write->run(team); },
        split.size() == 1 ? array_.key_of(split.index(0)) : "", array_.hierarchy->settings().threads,
        array_.hierarchy->lanes(array_.layout->largest_chunk_bytes)};
  });
  return true;
}

void CheckedWrite::run(const Progress& progress) {
  note_unowned_write(array_);
  const ScopeExit note([&] { array_.note_write(); });
  if (progress || !run_in_background()) {
    array_.hierarchy->background().wait();
    ChunkWork work(array_);
    write_selection(work, values_, work.layout->metadata.shape, Route::through_buffer, progress);
  }
  array_.note_written(values_.selection);
}

void write_array(ArraySnapshot array, const Query* query, WriteInput& input, const Progress& progress) {
  CheckedWrite(std::move(array), query, input).run(progress);
}

void write_chunk(ArraySnapshot array, ShapeView index, WriteInput& input) {
  array.store().require_writable(array.path);
  ChunkWork work(std::move(array));
  const Layout& layout = *work.layout;
  const auto values = work.array.with_error_context([&] {
    layout.check_index(index);
    return input.bind(layout.metadata.type, Query::all(index.size()), {layout.grid.chunk_shape(index), {}},
                      work.team);
  });
  const Shape extent = layout.grid.chunk_extent(index, layout.metadata.shape);
  Selection inside = values.selection;
  for (size_t axis = 0; axis < extent.size(); ++axis) inside.axes[axis].count = extent[axis];
  work.array.check_exists();
  const std::string key = work.array.key_of(index);
  work.array.hierarchy->flush_chunks(key);
  const ScopeExit note([&] { work.array.note_write(); });
  replace_chunk(work, key, {layout.grid.chunk_shape(index), extent, inside, values.memory});
  work.array.note_written_chunk(index);
}

}  // namespace zarr::core
