// Reads elements from the write buffer, the cache or the store.
#include "base/memory/fresh_memory.h"
#include "chunks/internal/chunk_work.h"
#include "chunks/internal/state.h"

namespace zarr::core {
namespace {

constexpr size_t most_fetched_ahead = 128 << 20;

// One read, which its threads share.
class Reader {
 public:
  Reader(const ChunkWork& work, ChunkCache& cache, WriteBuffer& write_buffer, const Selection& selection,
         const Target& target, const ReadPolicy& policy)
      : work_(work),
        cache_(cache),
        write_buffer_(write_buffer),
        target_(target),
        policy_(policy),
        element_bytes_(work.layout.metadata.type.size) {
    if (cache_.capacity_bytes() == 0 || !policy.uses_cache || policy.known != nullptr) return;
    if (work.layout.has_inner_chunks()) inner_shape_ = work.chain.inner_shape();
    const size_t unit_bytes =
        inner_shape_ ? byte_count(*inner_shape_, element_bytes_) : work.layout.largest_chunk_bytes;
    // A read larger than the cache would only push out what is of use.
    is_cached_ = unit_bytes < cache_.capacity_bytes() &&
                 static_cast<size_t>(selection.count()) <= cache_.capacity_bytes() / element_bytes_;
  }

  // Runs `read_all`, which calls read() for so many chunks.
  void run(size_t chunks, FunctionRef<void()> read_all) {
    // A job within a memory bound, or within a larger read, leaves it to the store how much to fetch ahead.
    if (policy_.team == nullptr && policy_.known == nullptr)
      fetched_bytes_ = most_fetched_ahead / std::max<size_t>(chunks, 1);
    try {
      fill(read_all);
    } catch (const Error& error) {
      if (error.is_unreadable()) work_.array.check_current();  // which would explain it better
      throw;
    }
    // What was found, or not found, counts only if the array is still the one that the handle knows.
    if (has_asked_store_) work_.array.check_current(met_absent_ ? Occasion::write : Occasion::read);
  }

  void read(const Shape& index, Selection part) {
    const KnownChunks* const known = policy_.known;
    if (known != nullptr && !known->stored.contains(index)) return fill_selection(known->fill, part, target_);
    const std::string key = work_.array.key_of(index);
    const Patch wanted = work_.patch_of(index, std::move(part), {});
    work_.store.retry_if_replaced(key, [&] {
      write_buffer_.read(work_, key, wanted, target_, [&] {
        if (is_cached_) return read_cached(key, wanted.shape, wanted.extent, wanted.selection);
        read_stored(key, wanted.shape, wanted.selection, wanted.covers_extent());
      });
    });
    if (known != nullptr && known->meter != nullptr) known->meter->add(0);
  }

 private:
  using Occasion = ArrayWatch::Occasion;

  void fill(FunctionRef<void()> read_all) {
    if (policy_.progress) {
      prepare_fresh(policy_.fresh_memory);
      return read_all();
    }
    const ArraySnapshot& array = work_.array;
    const bool checks_meanwhile = work_.store.traits().requests_in_flight > 0 && !is_cached_ &&
                                  work_.layout.runs_on_any_thread() && array.watch &&
                                  array.watch->is_due(Occasion::read);
    work_.store.for_each(checks_meanwhile ? 2 : 1, [&](size_t task) {
      if (task == 1) return array.check_current(Occasion::read);
      fill_fresh(policy_.fresh_memory, work_.team, read_all);
    });
  }

  std::unique_ptr<Value> open(const std::string& key, const Shape& shape, bool wants_all) {
    FirstRead first = work_.chain.first_read(shape, wants_all);
    if (first.part == FirstRead::Part::whole && fetched_bytes_ > 0) first.bytes = fetched_bytes_;
    has_asked_store_ = true;
    auto value = work_.store.open(key, first);
    if (value) return value;
    if (policy_.known != nullptr && policy_.known->must_still_exist) fail_vanished_chunk();
    met_absent_ = policy_.known == nullptr;
    work_.array.require_fill_value();
    return value;
  }

  void read_stored(const std::string& key, const Shape& shape, const Selection& part, bool wants_all) {
    const KnownChunks* const known = policy_.known;
    if (known != nullptr && known->is_memory_tight && work_.layout.has_inner_chunks()) wants_all = false;
    const auto value = open(key, shape, wants_all);
    if (!value) return work_.chain.read_absent(part, target_, work_.context);
    // A chunk of an impossible size is for the codecs to refuse.
    const bool fetches_first =
        known != nullptr && known->fetches_ahead && wants_all && !work_.layout.has_inner_chunks() &&
        may_wait_for_disk(work_.store, value->size()) &&
        value->size() <= work_.chain.encoded_size(shape, work_.context.max_chunk_bytes).bytes;
    if (!fetches_first) return work_.chain.read(*value, shape, part, target_, work_.context);
    std::optional<Waiting> waiting(std::in_place);
    MemorySource fetched(value->whole());
    waiting.reset();
    work_.chain.read(fetched, shape, part, target_, work_.context);
  }

  // The cache holds whole units: inner chunks where they can be read alone, or else stored chunks.
  void read_cached(const std::string& key, const Shape& shape, const Shape& extent, const Selection& part) {
    const Shape& unit_shape = inner_shape_ ? *inner_shape_ : shape;
    const Grid units = Grid::regular(unit_shape);
    const Split split(units, part);
    // With the extent in the name, a longer shape is never filled from a chunk of the shorter one.
    const auto name_of_unit = [&](size_t number) {
      return concat(key, '\0', work_.layout.fingerprint, extent, split.index(number));
    };
    const auto serve = [&](const Cached& unit, size_t number) {
      if (unit.elements.size() == 0)
        return work_.chain.read_absent(split.part(number), target_, work_.context);
      copy_out(unit.elements.data(), unit_shape, element_bytes_, split.part(number), target_);
    };
    std::vector<size_t> misses;
    for (size_t number = 0; number < split.size(); ++number) {
      if (const auto unit = cache_.find(name_of_unit(number))) {
        serve(*unit, number);
      } else {
        misses.push_back(number);
      }
    }
    if (misses.empty()) return;

    const Stamp stamp = work_.store.stamp(key);
    const auto value = open(key, shape, !inner_shape_);
    const auto index = value && inner_shape_
                           ? find_shard_index(key, *value, stamp, element_count(units.counts(shape)))
                           : nullptr;
    Context context = work_.context;
    if (index) context.shard_index = &index->shard_index;
    const auto load_and_serve = [&](size_t number) {
      const auto unit = std::make_shared<Cached>(stamp);
      if (value)
        decode_unit(*value, shape, units.chunk_start(split.index(number)), unit_shape, *unit, context);
      serve(*unit, number);
      cache_.insert(name_of_unit(number), unit, unit->elements.size() + unit->text.held_bytes());
    };
    load_and_serve(misses[0]);  // alone, so that the shard's index is fetched once
    work_.team.for_each(misses.size() - 1, [&](size_t i) { load_and_serve(misses[i + 1]); });
  }

  void decode_unit(Value& value, const Shape& shape, const Shape& start, const Shape& unit_shape,
                   Cached& unit, const Context& context) const {
    Selection box = Selection::whole(unit_shape, element_bytes_);
    for (size_t axis = 0; axis < start.size(); ++axis) box.axes[axis].first = start[axis];
    unit.elements = Buffer::exactly(byte_count(unit_shape, element_bytes_));
    const StringKeeper keeper(unit.text);
    const Target target{unit.elements.data(), work_.layout.metadata.type.is_variable() ? &keeper : nullptr};
    prepare_fresh(unit.elements.span());
    work_.chain.read(value, shape, box, target, context);
  }

  // An index is kept under the shard's version, so it is never applied to a shard that replaced it.
  std::shared_ptr<Cached> find_shard_index(const std::string& key, const Value& shard, const Stamp& stamp,
                                           size_t inner_chunks) {
    const std::string version = shard.version();
    if (version.empty()) return std::make_shared<Cached>(stamp);
    const std::string name = concat(key, '\0', work_.layout.fingerprint, " index ", version);
    if (auto index = cache_.find(name)) return index;
    auto index = std::make_shared<Cached>(stamp);
    cache_.insert(name, index, 2 * sizeof(uint64_t) * inner_chunks);
    return index;
  }

  const ChunkWork& work_;
  ChunkCache& cache_;
  WriteBuffer& write_buffer_;
  const Target target_;
  const ReadPolicy& policy_;
  const size_t element_bytes_;
  size_t fetched_bytes_ = 0;  // each chunk's share of what a remote store may fetch ahead
  std::optional<Shape> inner_shape_;
  bool is_cached_ = false;
  std::atomic<bool> has_asked_store_{false};
  std::atomic<bool> met_absent_{false};
};

}  // namespace

void ChunkIO::read(const ArraySnapshot& array, const Selection& selection, const Target& target,
                   const ReadPolicy& policy) {
  state_->background.wait();
  ChunkWork::in_team(array, policy.team, Direction::read, [&](Team& team) {
    const ChunkWork work(array, team, policy.absent_is_fill);
    const Split split = work.split(selection);
    Reader reader(work, state_->cache, state_->write_buffer, selection, target, policy);
    reader.run(split.size(), [&] {
      work.for_each_chunk(split, policy.progress,
                          [&](const Shape& index, Selection part) { reader.read(index, std::move(part)); });
    });
  });
  array.require_room(selection);
}

void ChunkIO::read_chunk(const ArraySnapshot& array, const Shape& index, const Selection& part,
                         const Target& target, const ReadPolicy& policy) {
  state_->background.wait();
  ChunkWork::in_team(array, policy.team, Direction::read, [&](Team& team) {
    const ChunkWork work(array, team, policy.absent_is_fill);
    Reader reader(work, state_->cache, state_->write_buffer, part, target, policy);
    reader.run(1, [&] { reader.read(index, part); });
  });
  array.require_room_for_chunk(index);
}

void fail_vanished_chunk() {
  throw Error(Kind::io,
              "the chunk was there when the copy began, but is gone; the source must not change meanwhile");
}

}  // namespace zarr::core
