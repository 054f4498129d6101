// sharding_indexed: core specification. Inner chunks, each coded on its own, and an index of their
// offsets and lengths at the start or the end.
#include <algorithm>
#include <array>

#include "base/pieces.h"
#include "codec/chain.h"
#include "codec/codec_type.h"
#include "index/split.h"
#include "metadata/array_metadata.h"

namespace zarr::core {
namespace {

// How many entries around its own an append reads to avoid twins. That spans a dataset's default shard.
constexpr size_t twin_reach = 1024;

// Fewer bytes stay in the processor's cache, so reading and writing them costs no more than a copy.
constexpr uint64_t least_copied_bytes = 1 << 20;

// So many decoded bytes repay a call of the system.
constexpr size_t streamed_batch_bytes = 512 << 10;

// Whether the old chunks lie between `first` and `end`, and each has bytes of its own.
bool lie_apart(std::span<const InnerChunk> chunks, uint64_t first, uint64_t end) {
  std::vector<Stored> places;
  for (const InnerChunk& chunk : chunks) {
    if (chunk.before.exists()) places.push_back(chunk.before);
  }
  std::sort(places.begin(), places.end(), [](Stored a, Stored b) { return a.offset < b.offset; });
  for (const Stored place : places) {
    if (place.offset < first || place.bytes == 0 || !place.lies_within(end)) return false;
    first = place.end();
  }
  return true;
}

// Once whole() has been called on a shard without parts, any thread may do this.
template <class Use>
void open_inner(Source& shard, Stored stored, const Use& use) {
  if (shard.has_parts()) {
    SliceSource slice(shard, stored.offset, stored.bytes);
    use(slice);
  } else {
    MemorySource slice(shard.whole().subspan(stored.offset, stored.bytes));
    use(slice);
  }
}

template <class Body>
void in_inner_chunk(const Shape& index, const Body& body) {
  try {
    body();
  } catch (Error& error) {
    error.add_context(concat("inner chunk ", index));
    throw;
  }
}

class Sharding final : public Container {
 public:
  Sharding(Shape inner_shape, Chain inner, Chain index, bool index_first, size_t element_bytes)
      : inner_shape_(std::move(inner_shape)),
        grid_(Grid::regular(inner_shape_)),
        inner_(std::move(inner)),
        index_(std::move(index)),
        index_first_(index_first),
        element_bytes_(element_bytes),
        has_bare_index_(index_.strict_specs().size() == 1 &&
                        index_.strict_specs()[0].configuration.get("endian") != "big") {}

  const Shape& inner_shape() const override { return inner_shape_; }
  const Chain& inner_chain() const override { return inner_; }

  SizeBound encoded_size(ShapeView shape, size_t max_chunk_bytes) const override {
    for (size_t i = 0; i < shape.size(); ++i) {
      if (shape[i] % inner_shape_[i] != 0)
        throw Error(Kind::corrupt, "the shard shape ", shape, " is not a multiple of the chunk shape ",
                    inner_shape_);
    }
    byte_count(shape, element_bytes_);
    inner_.encoded_size(inner_shape_, max_chunk_bytes);
    in_context("the shard's index", [&] { index_bytes(shape, max_chunk_bytes); });
    // This matters only under an outer bytes codec, which decodes the shard whole.
    return SizeBound::at_most(max_chunk_bytes);
  }

  FirstRead first_read(ShapeView shape) const override {
    return {index_first_ ? FirstRead::Part::prefix : FirstRead::Part::suffix, index_bytes(shape, SIZE_MAX),
            true};
  }

  void read(Source& shard, ShapeView shape, const Selection& selection, const Target& target,
            const Context& outer) const override {
    const auto index = find_index(shard, shape, outer);
    Context context = outer;
    context.shard_index = nullptr;
    const Shape counts = grid_.counts(shape);
    const Split split(grid_, selection);
    std::vector<Wanted> wanted(split.size());
    for (size_t i = 0; i < wanted.size(); ++i) {
      const Shape at = split.index(i);
      wanted[i] = {i, look_up(*index, flatten_index(at, counts))};
      in_inner_chunk(at, [&] { check_bounds(wanted[i].stored, shard); });
    }
    std::stable_sort(wanted.begin(), wanted.end(),
                     [](const Wanted& a, const Wanted& b) { return a.stored.offset < b.stored.offset; });

    const auto read_one = [&](Source& source, size_t number, Stored stored) {
      in_inner_chunk(split.index(number), [&] {
        if (!stored.exists()) return inner_.read_absent(split.part(number), target, context);
        open_inner(source, stored, [&](Source& chunk) {
          const Selection part = split.part(number);
          if (!is_better_fetched_whole(chunk, part))
            return inner_.read(chunk, inner_shape_, part, target, context);
          MemorySource fetched(chunk.whole());
          inner_.read(fetched, inner_shape_, part, target, context);
        });
      });
    };
    const std::vector<Batch> batches = batch_small_neighbours(wanted, shard);
    const size_t inner_bytes = byte_count(inner_shape_, element_bytes_);
    context.team.for_each(
        batches.size(), wanted.size() * inner_bytes / std::max<size_t>(1, batches.size()),
        [&](size_t number) {
          const Batch& batch = batches[number];
          if (batch.chunks.size() == 1)
            return read_one(shard, batch.chunks[0].number, batch.chunks[0].stored);
          SliceSource fetched(shard, batch.stored.offset, batch.stored.bytes);
          MemorySource bytes(fetched.whole());
          context.team.for_each(batch.chunks.size(), inner_bytes, [&](size_t i) {
            const Wanted& chunk = batch.chunks[i];
            read_one(bytes, chunk.number, {chunk.stored.offset - batch.stored.offset, chunk.stored.bytes});
          });
        });
  }

  void visit_stored(Source& shard, ShapeView shape, const Context& context, VisitBox visit) const override {
    const ShardIndex index = read_index(shard, shape, context);
    const Shape counts = grid_.counts(shape);
    for (size_t place = 0; place < index.size() / 2; ++place) {
      const Stored stored = look_up(index, place);
      if (!stored.exists()) continue;
      // No read finds this past the array's edge, but the next write would.
      if (context.audit != nullptr && (stored.offset == Stored::absent || stored.bytes == Stored::absent)) {
        in_inner_chunk(unflatten_index(static_cast<int64_t>(place), counts),
                       [&] { check_bounds(stored, shard); });
      }
      const Shape corner = grid_.chunk_start(unflatten_index(static_cast<int64_t>(place), counts));
      // Reading it tells what is wrong. It may also be an open step, which was added after the shard was
      // opened.
      if (!stored.lies_within(shard.size())) {
        visit(corner, inner_shape_);
        continue;
      }
      open_inner(shard, stored, [&](Source& chunk) {
        inner_.visit_stored(chunk, inner_shape_, context, [&](Shape start, Shape inner) {
          visit(moved_by(std::move(start), corner), std::move(inner));
        });
      });
    }
  }

  void encode(Bytes elements, ShapeView shape, Encoded& out, const Context& context) const override {
    const Shape whole(shape.begin(), shape.end());
    // Here a filter came before, and libraries differ on what an absent inner chunk then means.
    Context all = context;
    all.store_fill_chunks = true;
    write({whole, whole, Selection::whole(shape, element_bytes_), {elements.data()}}, nullptr, out, all);
  }

  bool write(const Patch& patch, Source* old, Encoded& out, const Context& context) const override {
    const Shape counts = grid_.counts(patch.shape);
    const ShardIndex index = old != nullptr ? read_index(*old, patch.shape, context)
                                            : ShardIndex(2 * element_count(counts), Stored::absent);
    std::vector<InnerChunk> chunks(index.size() / 2);
    for (size_t place = 0; old != nullptr && place < chunks.size(); ++place) {
      if (const Stored stored = look_up(index, place); stored.exists() && stored.lies_within(old->size()))
        chunks[place].before = stored;
    }

    const Split split(grid_, patch.selection);
    const auto write_inner = [&](size_t number) {
      const size_t place = flatten_index(split.index(number), counts);
      chunks[place].bytes = keep_inner(patch, split, number, old, look_up(index, place), out.arena, context);
    };
    std::vector<Request> kept;
    if (old != nullptr) kept = plan_untouched(*old, index, split, counts, chunks, out.arena);
    context.team.for_each(split.size() + (kept.empty() ? 0 : 1), [&](size_t task) {
      if (!kept.empty() && task == 0) return old->read(kept);
      write_inner(kept.empty() ? task : task - 1);
    });
    const std::vector<Bytes> pieces = std::move(assemble(chunks, patch.shape, out.arena, context)[0].pieces);
    out.pieces.insert(out.pieces.end(), pieces.begin(), pieces.end());
    return std::any_of(chunks.begin(), chunks.end(),
                       [](const auto& chunk) { return chunk.bytes.has_value(); });
  }

  bool write_in_parts(const Patch& patch, PartSink sink, const Context& context) const override {
    const Shape counts = grid_.counts(patch.shape);
    const Buffer stored_index(index_bytes(patch.shape, SIZE_MAX));
    const uint64_t first = index_first_ ? stored_index.size() : 0;
    ShardStream stream(element_count(counts), first, has_bare_index_, sink);
    const Split split(grid_, patch.selection);
    const size_t in_batch = divide_up(streamed_batch_bytes, byte_count(inner_shape_, element_bytes_));
    // Threads take the batches in order, so that few wait for an earlier one.
    std::atomic<size_t> next{0};
    context.team.for_each(divide_up(split.size(), in_batch), [&](size_t) {
      const size_t own = next++;
      auto batch = std::make_unique<ShardStream::Batch>();
      for (size_t number = own * in_batch; number < std::min(split.size(), (own + 1) * in_batch); ++number) {
        if (const auto bytes = keep_inner(patch, split, number, nullptr, {}, batch->arena, context))
          batch->chunks.emplace_back(flatten_index(split.index(number), counts), *bytes);
      }
      stream.add(own, std::move(batch));
    });
    if (stream.end() == first) return false;
    encode_index(stream.index(), patch.shape, stored_index.data(), context);
    sink(index_first_ ? 0 : stream.end(), std::array{Bytes(stored_index.span())});
    return true;
  }

  bool write_over_copy(const Patch& patch, Source& old, ShardEdits& out,
                       const Context& context) const override {
    if (old.size() < least_copied_bytes || context.old_bytes == OldBytes::dropped) return false;
    const Shape counts = grid_.counts(patch.shape);
    const ShardIndex index = read_index(old, patch.shape, context);
    std::vector<InnerChunk> chunks(index.size() / 2);
    for (size_t place = 0; place < chunks.size(); ++place) {
      const Stored stored = look_up(index, place);
      chunks[place] = {.before = stored, .is_copied = stored.exists()};
    }
    if (!lie_apart(chunks, index_first_ ? index_bytes(patch.shape, SIZE_MAX) : 0, old.size())) return false;
    const Split split(grid_, patch.selection);
    const auto chunk_of = [&](size_t number) -> InnerChunk& {
      return chunks[flatten_index(split.index(number), counts)];
    };
    for (size_t number = 0; number < split.size(); ++number) chunk_of(number).is_copied = false;
    // Each run of copied chunks takes a call of the system.
    uint64_t copied_bytes = 0;
    for (const InnerChunk& chunk : chunks) copied_bytes += chunk.is_copied ? chunk.before.bytes : 0;
    if (copied_bytes < std::max<uint64_t>(least_copied_bytes, split.size() * 8 * old.request_cost()))
      return false;

    context.team.for_each(split.size(), [&](size_t number) {
      InnerChunk& chunk = chunk_of(number);
      chunk.bytes = keep_inner(patch, split, number, &old, chunk.before, out.arena, context);
    });
    out.edits = assemble(chunks, patch.shape, out.arena, context);
    out.new_size = out.edits.back().offset + total_bytes(out.edits.back().pieces);
    std::erase_if(out.edits, [](const Edit& edit) { return edit.pieces.empty(); });
    return true;
  }

  bool grows_in_place() const override { return index_first_ && has_bare_index_; }

  bool write_in_place(const Patch& patch, Source& old, FunctionRef<bool()> may_replace, ShardEdits& out,
                      const Context& context) const override {
    const Shape counts = grid_.counts(patch.shape);
    const auto places = static_cast<size_t>(element_count(counts));
    require_room_for_index(old, places * shard_entry_bytes);
    const Split split(grid_, patch.selection);
    std::vector<NewChunk> chunks(split.size());
    for (size_t i = 0; i < chunks.size(); ++i) chunks[i].place = flatten_index(split.index(i), counts);
    const size_t first = chunks.front().place - std::min(chunks.front().place, twin_reach);
    std::vector<Stored> entries =
        read_shard_entries(old, first, std::min(places, chunks.back().place + twin_reach) - first);
    for (NewChunk& chunk : chunks) chunk.before = entries[chunk.place - first];
    const auto is_stored = [](const NewChunk& chunk) { return chunk.before.exists(); };
    if (std::any_of(chunks.begin(), chunks.end(), is_stored) && !may_replace()) return false;
    if (context.old_bytes == OldBytes::kept && would_waste_room(old, places, chunks)) return false;

    out.encoded = std::vector<Encoded>(chunks.size());
    context.team.for_each(chunks.size(), byte_count(inner_shape_, element_bytes_), [&](size_t i) {
      if (encode_inner(patch, split, i, &old, chunks[i].before, out.encoded[i], context))
        chunks[i].pieces = out.encoded[i].pieces;
    });
    plan_shard_edits(old, places, std::move(entries), chunks, context.old_bytes, out);
    return true;
  }

 private:
  struct Wanted {
    size_t number;  // in the split
    Stored stored;
  };

  // Inner chunks that are fetched with one request.
  struct Batch {
    std::span<const Wanted> chunks;
    Stored stored;
  };

  // Finding the parts of a compressed chunk takes a request of its own, which they must repay.
  bool is_better_fetched_whole(const Source& chunk, const Selection& part) const {
    if (!chunk.has_parts() || chunk.request_cost() < round_trip_bytes) return false;
    if (inner_.first_read(inner_shape_, false).bytes == 0) return false;  // it has no table to read first
    const double unwanted =
        1 - static_cast<double>(part.count()) / static_cast<double>(element_count(inner_shape_));
    return unwanted * static_cast<double>(chunk.size()) <= 4.0 * round_trip_bytes;
  }

  static std::vector<Batch> batch_small_neighbours(std::span<const Wanted> wanted, const Source& shard) {
    const size_t cost = shard.request_cost();
    const auto is_small = [&](const Wanted& chunk) {
      return shard.has_parts() && chunk.stored.exists() && chunk.stored.bytes <= 2 * cost;
    };
    std::vector<Batch> batches;
    while (!wanted.empty()) {
      Stored span = wanted[0].stored;
      size_t count = 1;
      for (; count < wanted.size() && is_small(wanted[0]) && is_small(wanted[count]); ++count) {
        const Stored next = wanted[count].stored;
        if (next.offset > span.end() + cost || next.end() - span.offset > 16 * cost) break;
        span.bytes = std::max(span.bytes, next.end() - span.offset);
      }
      batches.push_back({wanted.first(count), span});
      wanted = wanted.subspan(count);
    }
    return batches;
  }

  static void check_bounds(Stored stored, const Source& shard) {
    if (!stored.exists() || stored.lies_within(shard.size())) return;
    throw Error(Kind::corrupt, "the shard's index promises ", stored.bytes, " bytes at offset ",
                stored.offset, ", but its stored size is ", shard.size());
  }

  static void require_room_for_index(const Source& shard, size_t bytes) {
    if (shard.size() < bytes)
      throw Error(Kind::corrupt, "the shard's stored size of ", shard.size(),
                  " bytes cannot hold its chunk index of ", bytes);
  }

  // Inner chunk `number` of the split, with its part of the patch. False if it need not be stored.
  bool encode_inner(const Patch& patch, const Split& split, size_t number, Source* old, Stored stored,
                    Encoded& out, const Context& context) const {
    const Shape at = split.index(number);
    const Patch part{inner_shape_, grid_.chunk_extent(at, patch.extent), split.part(number), patch.origin};
    // Only clearing reaches a whole inner chunk past the array's edge.
    if (element_count(part.extent) == 0 && part.covers_all() && old != nullptr) return false;
    bool is_stored = false;
    const auto write_over = [&](Source* before) { is_stored = inner_.write(part, before, out, context); };
    in_inner_chunk(at, [&] {
      if (old == nullptr || !stored.exists() || part.covers_all()) return write_over(nullptr);
      check_bounds(stored, *old);
      open_inner(*old, stored, [&](Source& before) { write_over(&before); });
    });
    return is_stored;
  }

  // The same, as one piece in `arena`.
  std::optional<Bytes> keep_inner(const Patch& patch, const Split& split, size_t number, Source* old,
                                  Stored stored, Arena& arena, const Context& context) const {
    Encoded encoded;
    if (!encode_inner(patch, split, number, old, stored, encoded, context)) return std::nullopt;
    const MutableBytes kept = arena.allocate(total_bytes(encoded.pieces));
    copy_pieces(encoded.pieces, kept.data());
    return kept;
  }

  // Gives the stored inner chunks that `split` leaves alone their bytes, and returns what fills those.
  static std::vector<Request> plan_untouched(const Source& old, ShardIndex index, const Split& split,
                                             ShapeView counts, std::vector<InnerChunk>& chunks,
                                             Arena& arena) {
    for (size_t number = 0; number < split.size(); ++number)
      enter(index, flatten_index(split.index(number), counts), {});
    size_t total = 0;
    for (size_t place = 0; place < chunks.size(); ++place) {
      const Stored stored = look_up(index, place);
      check_bounds(stored, old);
      if (stored.exists()) total = checked_add(total, stored.bytes);
    }
    Byte* to = arena.allocate(total).data();
    std::vector<Request> requests;
    for (size_t place = 0; place < chunks.size(); ++place) {
      const Stored stored = look_up(index, place);
      if (!stored.exists()) continue;
      if (requests.empty() || requests.back().end() != stored.offset)
        requests.push_back({stored.offset, {to, 0}});
      chunks[place].bytes = Bytes(to, stored.bytes);
      to += stored.bytes;
      requests.back().into = {requests.back().into.data(), to};
    }
    return requests;
  }

  // All bytes of the shard but those of copied chunks.
  std::vector<Edit> assemble(std::span<const InnerChunk> chunks, ShapeView shape, Arena& arena,
                             const Context& outer) const {
    const MutableBytes stored_index = arena.allocate(index_bytes(shape, SIZE_MAX));
    std::vector<Edit> edits{{0, {}}};
    if (index_first_) edits.back().pieces.push_back(stored_index);
    const ShardIndex index = lay_out_shard(chunks, index_first_ ? stored_index.size() : 0, has_bare_index_,
                                           outer.old_bytes, edits);
    if (!index_first_) edits.back().pieces.push_back(stored_index);
    encode_index(index, shape, stored_index.data(), outer);
    return edits;
  }

  void encode_index(const ShardIndex& index, ShapeView shape, Byte* to, Context context) const {
    const Shape layout = index_shape(shape);
    context.store_fill_chunks = true;
    Encoded encoded;
    index_.write({layout,
                  layout,
                  Selection::whole(layout, sizeof(uint64_t)),
                  {reinterpret_cast<const Byte*>(index.data())}},
                 nullptr, encoded, context);
    copy_pieces(encoded.pieces, to);
  }

  Shape index_shape(ShapeView shape) const {
    Shape layout = grid_.counts(shape);
    layout.push_back(2);
    return layout;
  }

  size_t index_bytes(ShapeView shape, size_t max_chunk_bytes) const {
    const SizeBound size = index_.encoded_size(index_shape(shape), max_chunk_bytes);
    if (!size.exact) throw Error(Kind::corrupt, "its codecs must have a fixed size");
    return size.bytes;
  }

  std::shared_ptr<const ShardIndex> find_index(Source& shard, ShapeView shape, const Context& context) const {
    if (!shard.has_parts()) shard.whole();
    auto index = context.shard_index != nullptr ? context.shard_index->get() : nullptr;
    if (index) return index;
    index = std::make_shared<const ShardIndex>(read_index(shard, shape, context));
    if (context.shard_index != nullptr) context.shard_index->set(index);
    return index;
  }

  // An index needs no checksum where the inner chunks have one, so it takes no part in an audit.
  ShardIndex read_index(Source& shard, ShapeView shape, Context context) const {
    context.audit = nullptr;
    const size_t bytes = index_bytes(shape, SIZE_MAX);
    require_room_for_index(shard, bytes);
    const Shape layout = index_shape(shape);
    ShardIndex index(element_count(layout));
    in_context("the shard's chunk index", [&] {
      open_inner(shard, {index_first_ ? 0 : shard.size() - bytes, bytes}, [&](Source& stored) {
        index_.read(stored, layout, Selection::whole(layout, sizeof(uint64_t)),
                    {reinterpret_cast<Byte*>(index.data())}, context);
      });
    });
    return index;
  }

  Shape inner_shape_;
  Grid grid_;
  Chain inner_;
  Chain index_;
  bool index_first_;
  size_t element_bytes_;
  bool has_bare_index_;
};

Chain make_chain(CodecConfig& config, std::string_view key, const std::vector<CodecSpec>& absent_codecs,
                 const ChunkInfo& chunk) {
  const Json& given = config.raw(key);
  Chain chain(given.is_null() ? absent_codecs : in_context(key, [&] { return parse_codec_list(given); }),
              chunk);
  config.note(key, print_codec_list(chain.strict_specs()));
  return chain;
}

Codec make_sharding(CodecConfig& config, const ChunkInfo& chunk) {
  const Shape shape = in_context("chunk_shape", [&] {
    Shape lengths = parse_shape(config.raw("chunk_shape"));
    require_rank(lengths.size(), chunk.rank);
    if (element_count(lengths) == 0) throw Error(Kind::corrupt, "a chunk length must be at least 1");
    return lengths;
  });
  config.note("chunk_shape", Json::list_of(shape));
  Chain inner = make_chain(config, "codecs", {}, chunk);
  Chain index = make_chain(
      config, "index_codecs", {{"bytes"}, {"crc32c"}},
      {Type::uint64, Element(Type::uint64, std::string(8, '\xff')), chunk.rank + 1, chunk.strictness});
  const bool index_first = config.choice("index_location", {"end", "start"}) == "start";
  return std::make_unique<Sharding>(shape, std::move(inner), std::move(index), index_first, chunk.type.size);
}

}  // namespace

extern constexpr CodecType sharding_codec{
    .name = sharding_name,
    .stage = Stage::serializer,
    .make = make_sharding,
    .v2 = {V2Place::nowhere},
};

}  // namespace zarr::core
