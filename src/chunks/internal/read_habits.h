// Learns from a store's last reads what is worth keeping, and what will be wanted next.
#pragma once

#include <map>

#include "chunks/array_snapshot.h"

namespace zarr::core {

// How one read uses the cache.
struct ReadPlan {
  enum class Keeping {
    none,
    repeated,  // the units of which ReadHabits::is_repeated() says so
    all,
  };

  bool uses_cache() const { return keeping != Keeping::none || is_read_ahead; }

  Keeping keeping = Keeping::none;
  Shape unit_shape = {};
  size_t unit_bytes = 0;
  size_t part_cost =
      0;  // of reading only this read's share of a unit, in bytes that could be decoded instead

  bool is_read_ahead = false;  // Its units may be there already, or on their way.
  // To be read ahead now: the selection, moved along `axis` by 1 to `rounds` times `jump`.
  size_t axis = 0;
  int64_t jump = 0;
  int64_t rounds = 0;
};

// A unit is decoded whole once reading it in parts has cost as much. So a single read is as fast and as small
// as without a cache, and a loop pays at most twice for its first units.
class ReadHabits {
 public:
  // `is_asked_for` tells that the user chose the capacity, and then all that fits is kept.
  struct Room {
    size_t capacity_bytes;
    bool is_asked_for;
    bool may_read_ahead;
  };
  ReadPlan plan(const ArraySnapshot& array, const Selection& selection, const Room& room);

  // Counts a read of a part of this unit. Returns whether earlier ones have repaid keeping it.
  bool is_repeated(std::string_view name, const ReadPlan& plan, size_t capacity_bytes);

  // After a read of a remote store. If it had to wait, the next ones look further ahead.
  void note_end(const std::string& path, bool has_waited);

 private:
  // The reads of one array. They are a loop while they have the same shape and move along one axis.
  struct Loop {
    void follow(const Selection& selection, ShapeView unit_shape);

    Shape start;  // of the last read
    Shape count;
    size_t axis = 0;
    int64_t stride = 0;    // of the last move
    int64_t moves = 0;     // so far
    bool is_even = false;  // The last two moves were the same.

    double bytes = 0;          // of the whole units that one read touches
    double company_bytes = 0;  // the same for the loops that take turns with this one
    uint64_t read_at = 0;      // in reads of the store
    uint64_t company_seen_at = 0;

    int64_t remote_rounds = 2;
    std::optional<std::chrono::steady_clock::time_point> ended_at;  // of the last read, if that was remote
    double idle_seconds = 0;                                        // between two reads, smoothed
    std::optional<int64_t> read_ahead_from;
  };
  // A unit that was read in part.
  struct Trace {
    size_t name_hash = 0;
    size_t cost = 0;
    uint64_t traffic_bytes = 0;
  };

  Loop& loop_of(const std::string& path);
  static void plan_ahead(const ArraySnapshot& array, Loop& loop, double units, double share, ReadPlan& plan);

  Mutex mutex_;
  std::map<std::string, Loop> loops_;  // by path
  uint64_t reads_ = 0;
  std::vector<Trace> traces_;
  uint64_t traffic_bytes_ = 0;  // that the cache would have taken, if it had kept each of those units
};

}  // namespace zarr::core
