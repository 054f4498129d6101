// Reads elements from the write buffer, the cache or the store.
#include "base/memory/fresh_memory.h"
#include "chunks/internal/chunk_work.h"
#include "chunks/internal/state.h"
#include "codec/registry.h"

namespace zarr::core {
namespace {

constexpr size_t most_fetched_ahead = 128 << 20;

}  // namespace

// One read, which its threads share.
class ChunkIO::Reader {
 public:
  Reader(const ChunkWork& work, State& state, const Target& target, const ReadPolicy& policy)
      : work_(work),
        state_(state),
        target_(target),
        policy_(policy),
        is_cache_asked_for_(work.array.io->settings().cache_bytes.has_value()) {}

  // Decides how the cache takes part, and begins to read what is likely to follow.
  void plan(const Selection& selection, bool is_in_array) {
    const ArraySnapshot& array = work_.array;
    if (state_.cache.capacity_bytes() == 0 || !policy_.uses_cache || policy_.known != nullptr) return;
    // A job has planned its memory, and open steps change all the time.
    const bool is_plain = is_in_array && work_.store.traits().may_be_cached && policy_.team == nullptr &&
                          array.open.first == INT64_MAX;
    if (!is_plain && !is_cache_asked_for_) return;
    // The program's own functions are called only while it is in a call.
    const bool may_read_ahead = is_plain && !work_.layout.metadata.type.is_variable() &&
                                !has_custom_codecs() && !array.io->settings().remote.credential_source;
    room_bytes_ = is_cache_asked_for_ ? state_.cache.capacity_bytes() : state_.pooled_cache.take_turn();
    plan_ = state_.habits.plan(array, selection, {room_bytes_, is_cache_asked_for_, may_read_ahead});
    state_.read_ahead.start(array, selection, plan_);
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
    if (plan_.is_read_ahead && work_.is_remote()) state_.habits.note_end(work_.array.path, has_waited_);
    // What was found, or not found, counts only if the array is still the one that the handle knows.
    if (has_asked_store_) work_.array.check_current(met_absent_ ? Occasion::write : Occasion::read);
  }

  void read(const Shape& index, Selection part) {
    const KnownChunks* const known = policy_.known;
    if (known != nullptr && !known->stored.contains(index)) return fill_selection(known->fill, part, target_);
    const std::string key = work_.array.key_of(index);
    const Patch wanted = work_.patch_of(index, std::move(part), {});
    work_.store.retry_if_replaced(key, [&] {
      state_.write_buffer.read(work_, key, wanted, target_, [&] {
        if (plan_.uses_cache() && read_cached(index, wanted.selection)) return;
        read_stored(key, wanted.shape, wanted.selection, wanted.covers_extent());
      });
    });
    if (known != nullptr && known->meter != nullptr) known->meter->add(0);
  }

 private:
  using Occasion = ArrayWatch::Occasion;
  using Keeping = ReadPlan::Keeping;

  void fill(FunctionRef<void()> read_all) {
    if (policy_.progress) {
      prepare_fresh(policy_.fresh_memory);
      return read_all();
    }
    const ArraySnapshot& array = work_.array;
    const bool checks_meanwhile = work_.is_remote() && !(is_cache_asked_for_ && plan_.uses_cache()) &&
                                  work_.layout.runs_on_any_thread() && array.watch &&
                                  array.watch->is_due(Occasion::read);
    work_.store.for_each(checks_meanwhile ? 2 : 1, [&](size_t task) {
      if (task == 1) return array.check_current(Occasion::read);
      fill_fresh(policy_.fresh_memory, work_.team, read_all);
    });
  }

  void read_absent(const Selection& part) {
    if (policy_.known != nullptr && policy_.known->must_still_exist) fail_vanished_chunk();
    met_absent_ = policy_.known == nullptr;
    work_.array.require_fill_value();
    work_.chain.read_absent(part, target_, work_.context);
  }

  void read_stored(const std::string& key, const Shape& shape, const Selection& part, bool wants_all) {
    const KnownChunks* const known = policy_.known;
    if (known != nullptr && known->is_memory_tight && work_.layout.has_inner_chunks()) wants_all = false;
    has_asked_store_ = has_waited_ = true;
    const auto value = work_.open(key, shape, wants_all, fetched_bytes_);
    if (!value) return read_absent(part);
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

  // Returns false if the part is better read from the store.
  bool read_cached(const Shape& index, const Selection& part) {
    const Units units(work_.array, index, plan_.unit_shape);
    const Split split(units.grid, part);
    VersionCheck check(work_, units.key);
    std::vector<std::pair<size_t, std::shared_ptr<Cached>>> hits;
    std::vector<size_t> misses;
    size_t worth_keeping = 0;
    for (size_t number = 0; number < split.size(); ++number) {
      const std::string name = units.name_of(split.index(number));
      if (auto unit = find(name, check)) {
        hits.emplace_back(number, std::move(unit));
      } else {
        misses.push_back(number);
        worth_keeping += is_worth_keeping(name) ? 1 : 0;
      }
    }
    if (2 * (hits.size() + worth_keeping) < split.size()) return false;
    // One read must not mix two versions of a stored chunk, unless the user has asked to keep old ones.
    const Cached* const served = hits.empty() || is_cache_asked_for_ ? nullptr : hits[0].second.get();
    const auto is_other = [&](const auto& hit) { return !hit.second->has_version_of(*served); };
    if (served != nullptr && std::any_of(hits.begin(), hits.end(), is_other)) return false;
    for (const auto& [number, unit] : hits) {
      serve(*unit, units, split, number);
      // A loop over whole units does not come back to them.
      if (plan_.keeping == Keeping::none && split.part(number).covers(plan_.unit_shape))
        state_.cache.retire(units.name_of(split.index(number)));
    }
    try {
      if (!misses.empty()) load(units, split, misses, part, served);
      return true;
    } catch (const Error& error) {
      // The fault may lie in a part that was not asked for.
      if (is_cache_asked_for_ || error.kind() == Kind::io || error.kind() == Kind::denied) throw;
      return false;
    }
  }

  std::shared_ptr<Cached> find(const std::string& name, VersionCheck& check) {
    auto unit = state_.cache.find(name);
    if (!unit && plan_.is_read_ahead) {
      has_waited_ = true;
      state_.read_ahead.await(name);
      unit = state_.cache.find(name);
    }
    if (!unit || unit->is_trusted) return unit;
    has_asked_store_ = true;
    return check.passes(*unit) ? unit : nullptr;
  }

  bool is_worth_keeping(const std::string& name) {
    if (plan_.keeping != Keeping::repeated) return plan_.keeping == Keeping::all;
    return state_.habits.is_repeated(name, plan_, room_bytes_);
  }

  void serve(Cached& unit, const Units& units, const Split& split, size_t number) {
    if (unit.elements.size() > 0) {
      copy_out(unit.elements.data(), units.shape_of(split.index(number)), work_.layout.metadata.type.size,
               split.part(number), target_);
    } else if (unit.is_trusted) {
      work_.chain.read_absent(split.part(number), target_, work_.context);
    } else {
      read_absent(split.part(number));
    }
    if (is_cache_asked_for_) unit.is_trusted = true;
  }

  // If the chunk may no longer have the version of `served`, all of the part is read anew.
  void load(const Units& units, const Split& split, std::span<const size_t> numbers, const Selection& part,
            const Cached* served) {
    has_asked_store_ = has_waited_ = true;
    UnitSource source(work_, units, state_.cache, fetched_bytes_);
    const bool has_changed =
        served != nullptr && (served->version.empty() || source.version() != served->version);
    if (has_changed) state_.cache.forget_names(units.name_prefix());
    if (has_changed || (!is_cache_asked_for_ && !source.can_be_checked())) {
      if (source.value() == nullptr) return read_absent(part);
      return work_.chain.read(*source.value(), units.shape, part, target_, work_.context);
    }
    std::vector<Shape> wanted;
    wanted.reserve(numbers.size());
    for (const size_t number : numbers) wanted.push_back(split.index(number));
    source.decode(wanted, [&](size_t i, const std::shared_ptr<Cached>& unit) {
      serve(*unit, units, split, numbers[i]);
      state_.cache.insert(units.name_of(wanted[i]), unit, unit->bytes());
    });
  }

  const ChunkWork& work_;
  State& state_;
  const Target target_;
  const ReadPolicy& policy_;
  const bool is_cache_asked_for_;
  ReadPlan plan_;
  size_t room_bytes_ = 0;     // in the cache
  size_t fetched_bytes_ = 0;  // each chunk's share of what a remote store may fetch ahead
  std::atomic<bool> has_asked_store_{false};
  std::atomic<bool> has_waited_{false};  // for a chunk's bytes
  std::atomic<bool> met_absent_{false};
};

void ChunkIO::read(const ArraySnapshot& array, const Selection& selection, const Target& target,
                   const ReadPolicy& policy) {
  state_->background.wait();
  ChunkWork::in_team(array, policy.team, Direction::read, [&](Team& team) {
    const ChunkWork work(array, team, policy.absent_is_fill);
    const Split split = work.split(selection);
    Reader reader(work, *state_, target, policy);
    reader.plan(selection, true);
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
    Reader reader(work, *state_, target, policy);
    reader.plan(part, false);
    reader.run(1, [&] { reader.read(index, part); });
  });
  array.require_room_for_chunk(index);
}

void fail_vanished_chunk() {
  throw Error(Kind::io,
              "the chunk was there when the copy began, but is gone; the source must not change meanwhile");
}

}  // namespace zarr::core
