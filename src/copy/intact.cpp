#include "copy/intact.h"

#include "chunks/open_chunk.h"

namespace zarr::core {
namespace {

constexpr size_t sector_bytes = 512;

bool is_zeros(Bytes bytes) {
  return std::all_of(bytes.begin(), bytes.end(), [](Byte byte) { return byte == Byte{}; });
}

// Zeros may decode without an error, so they are looked for.
bool may_have_lost_bytes(Value& value) {
  const uint64_t size = value.size();
  if (size == 0) return true;
  const Buffer buffer = Buffer::exactly(std::min<uint64_t>(size, 256 * sector_bytes));
  for (uint64_t offset = 0; offset < size; offset += buffer.size()) {
    const MutableBytes part = buffer.span().first(std::min<uint64_t>(buffer.size(), size - offset));
    value.read(offset, part);
    for (size_t at = 0; at < part.size(); at += sector_bytes) {
      if (is_zeros(part.subspan(at, std::min(sector_bytes, part.size() - at)))) return true;
    }
  }
  const MutableBytes tail = buffer.span().first(std::min<uint64_t>(size, 8));
  value.read(size - tail.size(), tail);
  return is_zeros(tail);
}

bool decodes(const ArraySnapshot& array, const Shape& index, Team& team) {
  try {
    return array.io->with_chunk(array, index, team, [](OpenChunk& chunk) {
      chunk.visit_units([&](const Box& unit) { chunk.read(unit, [](Bytes) {}); });
    });
  } catch (const Error& error) {
    if (!error.is_unreadable() && error.kind() != Kind::limit) throw;
    return false;
  }
}

// is_whole(index, stored bytes, team) tells whether a chunk has its full length.
ChunkSet sort_out(const PassSide& side, const ChunkSet& wanted, size_t threads, ChunkSet& damaged,
                  FunctionRef<bool(const Shape&, int64_t, Team&)> is_whole) {
  if (wanted.empty()) return wanted;
  const ArraySnapshot& array = side.snapshot;
  const StoreTraits& traits = array.store().traits();
  if (!traits.can_list)
    return wanted.filtered(
        [&](const Shape& index) { return array.io->stored_bytes(array, index).has_value(); });
  ChunkSet stored = wanted.shared_with(find_stored_chunks(array, side.window).chunks);
  if (!traits.is_folder) return stored;

  ChunkSet intact(wanted.counts());
  Team team = choose_team(array, {.threads = threads, .chunks_in_flight = threads, .spare_bytes = 0});
  in_batches(stored, 4096, [&](const std::vector<Shape>& chunks) {
    std::vector<char> is_intact(chunks.size());
    team.for_each(chunks.size(), [&](size_t i) {
      int64_t bytes = 0;
      array.io->with_stored(array.key_of(chunks[i]), size_only, [&](Value& value) {
        bytes = may_have_lost_bytes(value) ? 0 : static_cast<int64_t>(value.size());
      });
      is_intact[i] = bytes > 0 && is_whole(chunks[i], bytes, team) ? 1 : 0;
    });
    for (size_t i = 0; i < chunks.size(); ++i) (is_intact[i] != 0 ? intact : damaged).insert(chunks[i]);
  });
  return intact;
}

}  // namespace

ChunkSet find_intact(const PassSide& side, const ChunkSet& wanted, size_t threads, ChunkSet& damaged) {
  return sort_out(side, wanted, threads, damaged, [&](const Shape& index, int64_t, Team& team) {
    return decodes(side.snapshot, index, team);
  });
}

ChunkSet find_intact_copies(const PassSide& side, const ChunkSet& wanted, const PassSide& source,
                            size_t threads, ChunkSet& damaged) {
  const ArraySnapshot& from = source.snapshot;
  const Shape first = source.chunks().all_chunks().start;
  return sort_out(side, wanted, from.store().traits().any_thread ? threads : 1, damaged,
                  [&](const Shape& index, int64_t bytes, Team&) {
                    return from.io->stored_bytes(from, moved_by(index, first)) == bytes;
                  });
}

}  // namespace zarr::core
