#include "chunks/checked_write.h"

#include "chunks/internal/chunk_work.h"

namespace zarr::core {

CheckedWrite::CheckedWrite(ArraySnapshot array, const Query* query, WriteInput& input, WritePolicy policy)
    : array_(std::move(array)),
      query_(query),
      all_(query == nullptr ? Query::all(array_.layout->metadata.rank()) : Query()),
      policy_(std::move(policy)),
      values_(bind(input)) {
  if (policy_.is_exclusive) array_.guard = Guard::if_available;
}

CheckedWrite::CheckedWrite(ArraySnapshot array, Shape chunk, WriteInput& input)
    : array_(std::move(array)),
      all_(Query::all(chunk.size())),
      policy_{.may_wait = false},
      chunk_(std::move(chunk)),
      values_(bind(input)) {}

Bound<Origin> CheckedWrite::bind(WriteInput& input) const {
  array_.store().require_writable(array_.path);
  const Layout& layout = *array_.layout;
  std::optional<Bound<Origin>> values;
  ChunkWork::in_team(array_, policy_.team, Direction::write, [&](Team& team) {
    array_.with_error_context([&] {
      layout.chain();  // An unknown codec is the first thing to say.
      if (chunk_) layout.check_index(*chunk_);
      const Shape chunk_shape = chunk_ ? layout.grid.chunk_shape(*chunk_) : Shape();
      values.emplace(input.bind(layout.metadata.type, query(),
                                chunk_ ? Bounds{chunk_shape, {}} : layout.bounds(), team));
      // Check now: a delayed write would report a filter's refusal from some later, unrelated call.
      // The range of a small type is checked first too, as that of any other type is.
      if (policy_.may_wait && (array_.io->delays_writes() || layout.metadata.type.small != nullptr))
        check_filters(*values, team);
    });
  });
  array_.check_writable();
  if (chunk_) {
    array_.require_room_for_chunk(*chunk_);
  } else {
    array_.require_room(values->selection);
  }
  return *values;
}

void CheckedWrite::check_filters(const Bound<Origin>& values, Team& team) const {
  const Chain& chain = array_.layout->chain();
  if (!chain.checks_values() || values.layout.count() == 0) return;
  const Shape shape = result_shape(query(), array_.layout->bounds());
  const size_t element_bytes = array_.layout->metadata.type.size;
  Shape block = shape;
  int64_t elements_left = 1 << 15;
  for (size_t i = block.size(); i-- > 0; elements_left /= block[i])
    block[i] = std::min(block[i], elements_left);
  const Grid blocks = Grid::regular(block);
  const Split split(blocks, values.layout);
  team.for_each(split.size(), [&](size_t number) {
    const Shape extent = blocks.chunk_extent(split.index(number), shape);
    const Buffer elements(byte_count(extent, element_bytes));
    copy_in(elements.data(), extent, element_bytes, split.part(number), values.memory);
    chain.check_values(elements.span());
  });
}

void CheckedWrite::rehearse() const {
  if (!array_.layout->chain().may_refuse_values()) return;
  Team team = choose_team(array_, {Direction::write});
  const ChunkWork work(array_, team);
  array_.with_error_context([&] {
    work.for_each_chunk(work.split(values_.selection), {}, [&](const Shape& index, Selection part) {
      Encoded unused;
      work.chain.write(work.patch_of(index, std::move(part), values_.memory), nullptr, unused, work.context);
    });
  });
}

void write_array(ArraySnapshot array, const Query* query, WriteInput& input, WritePolicy policy) {
  ChunkIO& io = *array.io;
  io.write(CheckedWrite(std::move(array), query, input, std::move(policy)));
}

void write_chunk(ArraySnapshot array, ShapeView index, WriteInput& input) {
  ChunkIO& io = *array.io;
  io.write(CheckedWrite(std::move(array), Shape(index.begin(), index.end()), input));
}

}  // namespace zarr::core
