// The one way to read or write the chunks of a store.
#pragma once

#include "chunks/checked_write.h"
#include "chunks/chunk_set.h"
#include "chunks/meter.h"
#include "chunks/threads.h"

namespace zarr::core {

class OpenChunk;

// What a job that has listed an array's chunks knows before it reads them.
struct KnownChunks {
  const ChunkSet& stored;
  Bytes fill;                     // The other chunks hold this, and the store is not asked for them.
  bool must_still_exist = false;  // A listed chunk that is gone is an error.
  bool is_memory_tight = false;   // A shard is never fetched whole.
  bool fetches_ahead = false;     // A large file is read while another thread decodes.
  Meter* meter = nullptr;         // It is asked after each chunk whether to go on.
};

// For a chunk that such a job has listed, and now cannot find.
[[noreturn]] void fail_vanished_chunk();

struct ReadPolicy {
  bool uses_cache = true;
  bool absent_is_fill = false;  // whatever the option missing_chunks says
  const KnownChunks* known = nullptr;
  MutableBytes fresh_memory = {};  // what the read fills, if the system may have yet to map it
  Progress progress = {};          // in stored chunks
  Team* team = nullptr;            // of the job that the read is part of
};

// Elements in the array's type and in C order, in stored chunks that no other process writes.
struct OwnedBox {
  Query query;
  Byte* elements;
};

// Each open store has one. It alone knows of the cache, the write buffer and the background. Any number of
// threads may call it. A `prefix` is a key, or a folder with all below it.
//
// Invariant: whatever reads, lists or replaces chunks through it sees all earlier writes, wherever those
// wait.
class ChunkIO {
 public:
  // Both arguments must outlive it.
  ChunkIO(Store& store, const Settings& settings);
  ~ChunkIO();

  Store& store() const { return store_; }
  const Settings& settings() const { return settings_; }

  // Elements.

  void read(const ArraySnapshot& array, const Selection& selection, const Target& target,
            const ReadPolicy& policy = {});
  // `part` is counted from the chunk's start, and may reach past the array's edge.
  void read_chunk(const ArraySnapshot& array, const Shape& index, const Selection& part, const Target& target,
                  const ReadPolicy& policy = {});
  void write(const CheckedWrite& write);
  // Stores the `wanted` chunks of an array that nobody can open yet, without a look at what is there. Calls
  // done(index, whether it was stored) for each, since one that holds only the fill value is left out.
  void create_chunks(const ArraySnapshot& array, const Selection& selection, const Origin& origin,
                     const ChunkSet& wanted, Team& team, FunctionRef<void(const Shape&, bool)> done);

  // For one of `sharers` processes on the same cores, each with chunks of its own. The cache would miss what
  // the others write, so it is not used.
  void write_owned(const ArraySnapshot& array, std::span<const OwnedBox> boxes, size_t sharers);
  void read_owned(const ArraySnapshot& array, std::span<const OwnedBox> boxes, size_t sharers,
                  bool absent_is_fill);

  // Stored bytes.

  // Runs `body` on one version of the chunk, and again if it is replaced meanwhile. Returns false if the
  // chunk is absent.
  bool with_chunk(const ArraySnapshot& array, const Shape& index, Team& team,
                  FunctionRef<void(OpenChunk&)> body);
  // The same for any key, undecoded.
  bool with_stored(const std::string& key, FirstRead first, FunctionRef<void(Value&)> body);
  std::optional<int64_t> stored_bytes(const ArraySnapshot& array, ShapeView index);
  void put_stored(const ArraySnapshot& array, ShapeView index, Bytes encoded);

  // What waits, and what is cached.

  // Stores all that waits within `prefix`.
  void settle(std::string_view prefix);
  // As settle(), but what an open step has gathered by default stays, since nobody sees it before the commit.
  void settle_visible(std::string_view prefix);
  // As settle(), where other processes may be storing their own delayed writes at the same moment.
  void settle_with_others(std::string_view prefix);
  // Runs `erase`, which deletes all within `prefix`, and sees that no waiting write brings it back.
  void discard(const std::string& prefix, FunctionRef<void()> erase);
  // Has the next reads ask the store again.
  void refresh(std::string_view prefix);

  // Commits, which change metadata once the writes before them are stored. They are for the Appender.

  using Ticket = uint64_t;
  // Runs `commit` now or later. If the same `committer` queues another meanwhile, only that one may run.
  Ticket run_commit(const void* committer, size_t held_bytes, std::function<void()> commit);
  bool has_run(Ticket commit);
  // Whether small writes gather in memory, so that a commit after each would waste the gathering.
  bool gathers_writes() const { return settings_.write_buffer_bytes > 0; }
  // Both throw if a queued write or commit has failed. Call the first before relying on stored metadata.
  void wait_for_commits();
  void check_for_failure();

  // What this process has written to the array at `path`.

  // Counts its writes, failed ones too.
  uint64_t write_count(const std::string& path);
  // These are kept only while it grows, and if its codecs cannot store the fill value.
  std::vector<Box> written_boxes(const std::string& path);
  void forget_written_boxes(const std::string& path);

  // Remembers that a shard has just got all inner chunks of these of its steps, until it is asked once.
  void note_whole_steps(const std::string& key, Range steps);
  bool has_whole_steps(const std::string& key, Range steps);

  // Whether a write that may wait can be stored after its call has returned.
  bool delays_writes() const;

 private:
  struct State;

  class Reader;

  bool queue_write(const CheckedWrite& write);
  void settle_shared_writes(const std::string& path);

  Store& store_;
  const Settings& settings_;
  const std::unique_ptr<State> state_;
};

}  // namespace zarr::core
