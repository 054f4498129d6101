#include "copy/values.h"

#include "base/size_text.h"
#include "codec/registry.h"
#include "copy/intact.h"

namespace zarr::core {
namespace {

// Each codec holds its input and its output, and a chunk may have to be gathered first.
size_t scratch_bytes_of(const Layout& layout, size_t element_bytes, Direction direction, bool is_remote) {
  const size_t copies = std::min<size_t>(1 + working_codecs(layout.codecs()).size(), 3) + (is_remote ? 1 : 0);
  const size_t unit_bytes = checked_multiply(byte_count(layout.largest_unit(), element_bytes), copies);
  if (!layout.has_inner_chunks()) return unit_bytes;
  // Its entry in the index, and what is known of it. A writer also holds its header, and its place among the
  // pieces.
  const size_t per_inner_chunk = direction == Direction::read ? 64 : 192;
  const size_t inner_chunks = element_count(layout.unit_grid().counts(layout.largest_shape()));
  return checked_add(
      unit_bytes, checked_multiply(inner_chunks, per_inner_chunk) + (is_remote ? 16 * round_trip_bytes : 0));
}

// An upper estimate, for those whose tables are large. None makes them much larger than a chunk needs.
size_t compressor_bytes_of(const std::vector<CodecSpec>& codecs, size_t unit_bytes) {
  size_t bytes = 0;
  for (const CodecSpec& codec : working_codecs(codecs)) {
    if (const auto encoder_bytes = codec_type(codec.name).encoder_bytes)
      bytes += encoder_bytes(codec.configuration);
  }
  return std::min(bytes / 32, unit_bytes) * 32;
}

// The average length of the strings in one unit.
size_t sample_text_bytes(const ArraySnapshot& source, const ChunkSet& stored, const Shape& unit) {
  const Grid units = source.layout->unit_grid();
  const Box box{units.chunk_start(unit), units.chunk_extent(unit, source.layout->metadata.shape)};
  const Buffer cells = Buffer::exactly(byte_count(box.count, sizeof(StringCell)));
  Arena text;
  const StringKeeper keeper(text);
  const KnownChunks known{.stored = stored, .fill = source.layout->fill.bytes(), .is_memory_tight = true};
  source.io->read(source, select_box(box, sizeof(StringCell)), {cells.data(), &keeper},
                  {.absent_is_fill = true, .known = &known});
  return text.held_bytes() / std::max<size_t>(element_count(box.count), 1);
}

// Up to `most` members, evenly spread, with the first and the last.
std::vector<Shape> spread_over(const ChunkSet& set, int64_t most) {
  const int64_t step = std::max<int64_t>(divide_up(set.size() - 1, most - 1), 1);
  std::vector<Shape> chosen;
  int64_t place = 0;
  set.for_each([&](const Shape& index) {
    if (place % step == 0 || place == set.size() - 1) chosen.push_back(index);
    ++place;
  });
  return chosen;
}

// Without a fill value: every chunk is stored, so an absent one is yet to be made.
std::shared_ptr<const Layout> temporary_layout(const ArrayMetadata& like, const Shape& chunk) {
  ArrayMetadata metadata;
  metadata.shape = like.shape;
  metadata.type = like.type.is_variable() ? DataType(Type::bytes) : DataType(Type::raw, like.type.size);
  for (const int64_t length : chunk) metadata.edges.push_back({{length, 1}});
  metadata.keys = {false, '.'};
  metadata.codecs = {{like.type.is_variable() ? "vlen-bytes" : "bytes"}};
  // It costs about what the page cache saves, and much less than a disk.
  if (byte_count(chunk, like.type.size) < 1 << 30)
    metadata.codecs.push_back({"blosc", Json::Object{{"cname", "lz4"}}});
  metadata.dimension_names.resize(chunk.size());
  return std::make_shared<const Layout>(metadata, SIZE_MAX);
}

void erase_temporary(const PassSource& array) {
  Store& store = array.snapshot.store();
  if (store.traits().is_folder) {
    in_batches(array.stored, 4096, [&](const std::vector<Shape>& chunks) {
      std::vector<std::string> keys;
      keys.reserve(chunks.size());
      for (const Shape& index : chunks) keys.push_back(array.snapshot.key_of(index));
      erase_at_once(store, keys);
    });
  }
  store.erase_folder(array.snapshot.path);
}

}  // namespace

ValueCopy::ValueCopy(const CopiedNode& node, size_t number, CopyTarget& target)
    : node_(node),
      number_(number),
      target_(target),
      source_{*node.source, {node.array->offset, node.array->layout->metadata.shape}},
      stored_(find_stored_chunks(source_.snapshot, source_.window)) {
  const ArrayMetadata& metadata = source_.snapshot.layout->metadata;
  source_.snapshot.require_readable_absence(stored_.chunks.size(),
                                            capped(size_of_shape(source_.chunks().all_chunks().count)));
  stores_absent_ = target.settings().store_fill_chunks ||
                   metadata.absent_element() != node.array->layout->metadata.absent_element();
  source_.snapshot.with_error_context([&] { choose_chunks(); });
}

PassSide ValueCopy::target_side() const {
  return {target_.snapshot_of(node_), {Shape(source_.window.count.size()), source_.window.count}};
}

// The source's stored chunks that reach past an end at which a writer may have been at work.
ChunkSet ValueCopy::open_ended_chunks() const {
  const Layout& from = *source_.snapshot.layout;
  const bool any_axis = !node_.growth && from.has_chain() && from.chain().grows_in_place();
  if (!from.has_chain() || !(any_axis || node_.growth)) return ChunkSet(stored_.chunks.counts());
  return stored_.chunks.filtered([&](const Shape& index) {
    const Shape inside = from.box_of_chunk(index).count;
    const Shape whole = from.grid.chunk_shape(index);
    return node_.growth ? inside[node_.growth->axis] < whole[node_.growth->axis] : inside != whole;
  });
}

void ValueCopy::choose_chunks() {
  const PassSide target = target_side();
  const Tiling chunks = target.chunks();
  const Layout& from = *source_.snapshot.layout;
  const bool is_verbatim = node_.array->same_encoding && (stored_.is_exact || !stores_absent_);
  const ChunkSet open_ended = open_ended_chunks();
  const auto units_in = [&](const ChunkSet& stored) {
    ChunkSet units = find_stored_units(source_.snapshot, source_.window, stored.without(open_ended));
    // Past the end their indexes may promise bytes that are yet to come, so those are not gone through.
    overlapping(stored.shared_with(open_ended), source_.chunks(), source_.units())
        .for_each([&](const Shape& unit) { units.insert(unit); });
    return units;
  };
  source_units_ = is_verbatim ? ChunkSet(source_.units().counts()) : units_in(stored_.chunks);
  verbatim_ = damaged_ = ChunkSet(chunks.counts());
  recoded_ = is_verbatim ? overlapping(stored_.chunks, source_.chunks(), chunks)
                         : overlapping(source_units_, source_.units(), chunks);
  if (is_verbatim) {
    // What the region or the committed length cuts off a chunk would show again if the copy grew.
    const Shape first = source_.chunks().all_chunks().start;
    verbatim_ = recoded_.filtered([&](const Shape& index) {
      const Shape there = moved_by(index, first);
      return !open_ended.contains(there) && chunks.box_of(index).count == from.box_of_chunk(there).count;
    });
  }
  if (stores_absent_) recoded_.insert(chunks.all_chunks());
  recoded_ = recoded_.without(verbatim_);
  if (recoded_.empty()) return;

  from.chain();
  if (is_verbatim) {
    const ChunkSet cut = overlapping(recoded_, chunks, source_.chunks());
    source_units_ = units_in(cut.shared_with(stored_.chunks));
  }
  recoded_units_ = recoded_;
  if (target.snapshot.layout->has_inner_chunks()) {
    recoded_units_ = stores_absent_ ? overlapping(recoded_, chunks, target.units())
                                    : overlapping(source_units_, source_.units(), target.units());
  }
  // A shard may be stored without any chunk in the region.
  if (is_verbatim && !stores_absent_)
    recoded_ = recoded_.shared_with(overlapping(source_units_, source_.units(), chunks));
  if (!from.metadata.type.is_variable()) return;
  std::vector<Shape> sample = spread_over(source_units_, 8);
  if (!from.has_inner_chunks() && !sample.empty()) sample.push_back(stored_.largest);
  for (const Shape& unit : sample)
    text_bytes_ = std::max(text_bytes_, sample_text_bytes(source_.snapshot, stored_.chunks, unit));
}

ChunkSet ValueCopy::passed() const {
  const Watermark& reached = target_.journal().reached;
  Shape block;
  return recoded_.filtered([&](const Shape& index) {
    if (damaged_.contains(index)) return false;
    if (number_ != reached.node) return number_ < reached.node;
    if (reached.block.empty() || reached.block.size() != index.size()) return false;
    block = index;
    for (size_t axis = 0; axis < block.size(); ++axis) block[axis] /= reached.block[axis];
    return block <= reached.last;
  });
}

int64_t ValueCopy::drop_stored(size_t threads) {
  for (ArraySnapshot& place : target_.places_of(node_)) {
    const PassSide side{std::move(place), target_side().window};
    verbatim_ = verbatim_.without(find_intact_copies(side, verbatim_, source_, threads, damaged_));
    recoded_ = recoded_.without(find_intact(side, recoded_, threads, damaged_));
  }
  return passed().size();
}

void ValueCopy::drop_passed() { recoded_ = recoded_.without(passed()); }

RechunkProblem ValueCopy::problem() const {
  const Layout& from = *source_.snapshot.layout;
  const Layout& to = *node_.array->layout;
  const size_t element_bytes = from.metadata.type.size + text_bytes_;
  const bool is_remote = source_.snapshot.store().traits().requests_in_flight > 0;
  return {source_.window.count,
          element_bytes,
          {from.largest_unit(), source_.window.start,
           scratch_bytes_of(*node_.stored().layout, element_bytes, Direction::read, is_remote) +
               (node_.view ? from.largest_chunk_bytes : 0)},
          {to.largest_shape(), Shape(to.metadata.rank()),
           scratch_bytes_of(to, element_bytes, Direction::write, false), to.has_inner_chunks()}};
}

size_t ValueCopy::least_memory() const {
  return std::max<size_t>(verbatim_.empty() ? 0 : stored_.largest_bytes,
                          recoded_.empty() ? 0 : core::least_memory(problem()));
}

size_t ValueCopy::compressor_bytes() const {
  if (recoded_.empty()) return 0;
  const Layout& to = *node_.array->layout;
  return compressor_bytes_of(to.codecs(), byte_count(to.largest_unit(), to.metadata.type.size + text_bytes_));
}

void ValueCopy::plan(const Budget& budget) {
  budget_ = budget;
  if (recoded_.empty()) return;
  passes_ = plan_rechunk(problem(), budget);
  const PassSide target = target_side();
  // Backwards: a temporary chunk is needed if it has values, and something that is needed wants them.
  stages_.resize(passes_.size() - 1);
  Tiling later = target.chunks();
  const ChunkSet* wanted = &recoded_;
  for (size_t i = stages_.size(); i-- > 0;) {
    stages_[i].layout = temporary_layout(target.snapshot.layout->metadata, passes_[i].chunk);
    const Tiling tiling{stages_[i].layout->grid, target.window};
    const ChunkSet asked = overlapping(*wanted, later, tiling);
    stages_[i].needed = overlapping(source_units_, source_.units(), tiling).shared_with(asked);
    later = tiling;
    wanted = &stages_[i].needed;
  }
}

PassSide ValueCopy::side_of(const Stage& stage, const Scratch& scratch) const {
  // With its chunks in the name, what a killed run has left is used only if the plan is the same.
  const std::string name = concat(number_, '-', digest_of(concat(stage.layout->largest_shape())));
  return {{scratch.hierarchy ? &scratch.hierarchy->chunks() : nullptr, join_key(scratch.folder, name),
           stage.layout, stage.layout->metadata.keys},
          target_side().window};
}

int64_t ValueCopy::bytes() const {
  const PassSide target = target_side();
  int64_t total = checked_add(bytes_in(target, verbatim_), bytes_in(target, recoded_));
  for (const Stage& stage : stages_) total = checked_add(total, bytes_in(side_of(stage, {}), stage.needed));
  return total;
}

std::vector<std::string> ValueCopy::describe() const {
  const char* noun = node_.array->layout->inner_shape() ? "shard" : "chunk";
  std::vector<std::string> lines;
  if (!verbatim_.empty())
    lines.push_back(concat(count_text(verbatim_.size(), noun), " copied as stored bytes"));
  if (stores_absent_ && !target_.settings().store_fill_chunks)
    lines.emplace_back(
        "the fill value changes, so as to mask the same values in xarray; absent chunks are stored with the "
        "old one");
  for (size_t i = 0; i < passes_.size(); ++i) {
    const Pass& pass = passes_[i];
    Shape block = pass.chunk;
    for (size_t axis = 0; axis < block.size(); ++axis)
      block[axis] = std::min(block[axis] * pass.block[axis], source_.window.count[axis]);
    const auto tenths = static_cast<int64_t>(pass.reads * 10 + 0.49);
    lines.push_back(concat(
        passes_.size() == 1 ? "one pass" : concat("pass ", i + 1, " of ", passes_.size()), ": ",
        i == stages_.size()
            ? count_text(recoded_.size(), noun)
            : concat(
                  count_text(stages_[i].needed.size(), "temporary chunk"), " of ", pass.chunk, ", at most ",
                  size_text(stages_[i].needed.size() * stages_[i].layout->largest_chunk_bytes), " in all,"),
        " from blocks of ", block, ", ", size_text(pass.block_bytes), " each",
        tenths > 10 ? concat("; each chunk is read ", tenths / 10, '.', tenths % 10, " times") : ""));
  }
  if (verbatim_.empty() && passes_.empty()) lines.emplace_back("no chunks to copy");
  return lines;
}

void ValueCopy::run(const WorkerGroup& workers, size_t threads, Meter& meter) const {
  const auto checkpoint = [&] { target_.checkpoint(); };
  const PassSetting setting{workers, number_, threads, meter, checkpoint};
  const Bytes fill = source_.snapshot.layout->fill.bytes();
  const PassSide target = target_side();
  std::optional<PassSource> from(PassSource{source_, stored_.chunks, stored_.is_exact, fill});
  const size_t stored_bytes = stored_.largest_bytes;
  copy_stored(*from, target, verbatim_, budget_.lanes_for(stored_bytes), budget_.spare_bytes(stored_bytes),
              setting);

  Scratch scratch;
  if (needs_scratch()) workers.together([&] { scratch = target_.scratch(); });
  const auto erase_source = [&] { workers.by_leader([&] { erase_temporary(*from); }); };
  // Backwards, since what a killed run has left of a stage spares its part of all before it.
  std::vector<ChunkSet> wanted(stages_.size());
  std::vector<ChunkSet> missing(stages_.size());
  for (size_t i = stages_.size(); i-- > 0;) {
    const PassSide side = side_of(stages_[i], scratch);
    workers.together([&] {
      wanted[i] = stages_[i].needed;
      if (i + 1 < stages_.size()) {
        wanted[i] = wanted[i].shared_with(
            overlapping(missing[i + 1], side_of(stages_[i + 1], scratch).chunks(), side.chunks()));
      }
      missing[i] = wanted[i];
      ChunkSet damaged(wanted[i].counts());
      const size_t checkers = std::min(threads, passes_[i].lanes);
      if (target_.resumes()) missing[i] = wanted[i].without(find_intact(side, wanted[i], checkers, damaged));
    });
  }
  for (size_t i = 0; i < stages_.size(); ++i) {
    const PassSide to = side_of(stages_[i], scratch);
    recode(*from, to, missing[i], missing[i], passes_[i], setting, [](const Shape&, int64_t) {});
    if (i > 0) erase_source();
    from.emplace(PassSource{to, wanted[i], true, fill});
  }
  if (passes_.empty()) return;
  // The last pass frees temporary chunks as it goes.
  from->is_used_up = needs_scratch() && from->snapshot.store().traits().is_folder;
  int64_t blank_chunks = target_.journal().reached.blank_chunks;
  recode(*from, target, recoded_, recoded_units_, passes_.back(), setting,
         [&](const Shape& last, int64_t blank) {
           blank_chunks += blank;
           target_.note({number_, passes_.back().block, last, blank_chunks});
         });
  target_.note({number_ + 1, {}, {}, blank_chunks});
  if (needs_scratch()) erase_source();
}

}  // namespace zarr::core
