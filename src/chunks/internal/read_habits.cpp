#include "chunks/internal/read_habits.h"

#include <algorithm>
#include <cmath>

#include "chunks/chunk_io.h"
#include "chunks/internal/cache.h"

namespace zarr::core {
namespace {

constexpr size_t most_loops = 256;
// A loop that has not had its turn for so many reads has ended.
constexpr uint64_t longest_turn = 256;
constexpr size_t trace_count = 4096;
// What the cache needs for a unit, beside its elements.
constexpr double entry_bytes = 512;
// A smaller unit is decoded sooner than handed from one thread to another.
constexpr size_t least_handed_bytes = 64 << 10;
// The threads of one call share the blocks of a larger unit.
constexpr size_t most_unshared_bytes = 1 << 20;
constexpr int64_t most_remote_rounds = 128;

// What a read of a part of a unit costs beyond its own bytes.
size_t overhead_of_part(const ArraySnapshot& array, size_t unit_bytes) {
  const Chain::Parts parts = array.chain().parts();
  if (parts == Chain::Parts::none) return unit_bytes;
  if (array.store().traits().requests_in_flight > 0) return 16 * round_trip_bytes;
  return parts == Chain::Parts::blocks ? 256 << 10 : 8 << 10;
}

// The units that a selection touches, or more.
struct Footprint {
  Footprint(const Layout& layout, const Selection& selection, ShapeView unit_shape) {
    for (size_t i = 0; i < unit_shape.size(); ++i) {
      const Axis& axis = selection.axes[i];
      const int64_t length = layout.metadata.shape[i];
      const int64_t first = selection.pointwise ? 0 : axis.position(0);
      const int64_t last = selection.pointwise ? length - 1 : axis.position(axis.count - 1);
      const auto along =
          static_cast<double>(std::min(axis.count, last / unit_shape[i] - first / unit_shape[i] + 1));
      units *= along;
      elements_inside *= std::min(along * static_cast<double>(unit_shape[i]), static_cast<double>(length));
    }
    units = std::min(units, static_cast<double>(selection.count()));
  }

  double units = 1;
  double elements_inside = 1;  // of the array
};

// Cuts units to about `share` of their size: first to the one position that a loop reads of another axis, and
// then to fewer of its steps. Each chunk is then decoded a few times, and not for every step.
Shape slice_of(const Layout& layout, Shape shape, const Selection& selection, size_t axis, double share) {
  for (size_t other = 0; other < shape.size() && share < 1; ++other) {
    if (other != axis && selection.axes[other].count == 1)
      share *= static_cast<double>(std::exchange(shape[other], 1));
  }
  if (share >= 1) return shape;
  const int64_t whole = shape[axis];
  const int64_t most = std::max<int64_t>(static_cast<int64_t>(share * static_cast<double>(whole)), 1);
  shape[axis] = divide_up(whole, divide_up(whole, most));
  // A slice must not reach into the next inner chunk.
  while (layout.has_inner_chunks() && whole % shape[axis] != 0) --shape[axis];
  return shape;
}

}  // namespace

void ReadHabits::Loop::follow(const Selection& selection, ShapeView unit_shape) {
  if (const auto last = std::exchange(ended_at, std::nullopt))
    idle_seconds =
        (idle_seconds + std::chrono::duration<double>(std::chrono::steady_clock::now() - *last).count()) / 2;
  const size_t rank = selection.axes.size();
  bool goes_on = start.size() == rank && !selection.pointwise;
  start.resize(rank);
  count.resize(rank);
  int64_t move = 0;
  size_t moved_axis = axis;
  for (size_t i = 0; i < rank; ++i) {
    const Axis& along = selection.axes[i];
    const int64_t moved = along.position(0) - std::exchange(start[i], along.position(0));
    const bool has_same_count = std::exchange(count[i], along.count) == along.count;
    // The last read of a loop may be cut short.
    if (moved != 0 ? move != 0 : !has_same_count) goes_on = false;
    if (moved != 0) std::tie(move, moved_axis) = std::pair(moved, i);
  }
  if (goes_on && move == 0) return;
  is_even = goes_on && moved_axis == axis && move == stride;
  const bool stays_near = goes_on && std::abs(move) < unit_shape[moved_axis];
  moves = is_even || (stays_near && moved_axis == axis) ? moves + 1 : stays_near ? 1 : 0;
  axis = moved_axis;
  stride = goes_on ? move : 0;
  if (is_even) return;
  remote_rounds = Loop().remote_rounds;
  read_ahead_from.reset();
}

ReadHabits::Loop& ReadHabits::loop_of(const std::string& path) {
  if (loops_.size() >= 2 * most_loops)
    std::erase_if(loops_, [&](const auto& other) { return reads_ - other.second.read_at >= most_loops; });
  Loop& loop = loops_[path];
  if (loop.read_at != 0 && loop.read_at != reads_) {
    loop.company_bytes = 0;
    for (const auto& [name, other] : loops_) {
      if (other.read_at > loop.read_at && other.moves > 0) loop.company_bytes += other.bytes;
    }
    loop.company_seen_at = reads_;
  }
  if (reads_ - loop.company_seen_at > longest_turn) loop.company_bytes = 0;
  loop.read_at = ++reads_;
  return loop;
}

ReadPlan ReadHabits::plan(const ArraySnapshot& array, const Selection& selection, const Room& room) {
  using Keeping = ReadPlan::Keeping;
  const Layout& layout = *array.layout;
  if (selection.count() == 0 || (!room.is_asked_for && selection.covers(layout.metadata.shape))) return {};
  const size_t element_bytes = layout.metadata.type.size;
  ReadPlan plan{.unit_shape = layout.largest_unit()};
  plan.unit_bytes = byte_count(plan.unit_shape, element_bytes);
  const Footprint touched(layout, selection, plan.unit_shape);
  const auto elements = static_cast<double>(selection.count());
  const auto capacity = static_cast<double>(room.capacity_bytes);
  const auto part_bytes = static_cast<size_t>(elements / touched.units) * element_bytes;
  const size_t overhead = overhead_of_part(array, plan.unit_bytes);
  const bool is_partial = 2 * elements <= touched.elements_inside && part_bytes < overhead;
  plan.part_cost = part_bytes + overhead;

  const std::lock_guard lock(mutex_);
  Loop& loop = loop_of(array.path);
  loop.follow(selection, plan.unit_shape);
  loop.bytes = touched.units * (static_cast<double>(plan.unit_bytes) + entry_bytes);
  // Loops that take turns share the room, and leave some for other reads.
  const double share = 0.9 * capacity / (loop.bytes + loop.company_bytes);

  if (room.is_asked_for) {
    // A read larger than the cache would only push out what is of use.
    if (plan.unit_bytes < room.capacity_bytes && elements * static_cast<double>(element_bytes) <= capacity)
      plan.keeping = Keeping::all;
  } else if (is_partial && loop.bytes <= capacity && 4 * touched.units <= trace_count) {
    plan.keeping = Keeping::repeated;
  }
  if (loop.moves > 0 && is_partial) {
    const Shape slice = slice_of(layout, plan.unit_shape, selection, loop.axis, share);
    const size_t slice_bytes = byte_count(slice, element_bytes);
    const bool is_reused =
        2 * std::abs(loop.stride) <= slice[loop.axis] && loop.count[loop.axis] < slice[loop.axis];
    const bool is_repaid = room.is_asked_for || slice_bytes <= loop.moves * plan.part_cost;
    if (is_reused && is_repaid) {
      plan.keeping = Keeping::all;
      plan.unit_shape = slice;
      plan.unit_bytes = slice_bytes;
    }
  }
  const bool is_whole_as_cheap =
      plan.keeping == Keeping::all || plan.unit_bytes <= part_bytes + plan.part_cost;
  if (room.may_read_ahead && loop.is_even && share >= 2 && is_whole_as_cheap)
    plan_ahead(array, loop, touched.units, share, plan);
  return plan;
}

void ReadHabits::plan_ahead(const ArraySnapshot& array, Loop& loop, double units, double share,
                            ReadPlan& plan) {
  const size_t in_flight = array.store().traits().requests_in_flight;
  const auto threads = static_cast<double>(array.io->settings().threads);
  double rounds = std::min(static_cast<double>(loop.remote_rounds), static_cast<double>(in_flight) / units);
  if (in_flight == 0) {
    // Here it gains only by giving work to threads that the calls themselves leave idle.
    const Chain::Parts parts = array.chain().parts();
    const bool is_shared = parts == Chain::Parts::blocks && plan.unit_bytes > most_unshared_bytes;
    const bool leaves_idle =
        (units < threads && !is_shared) || std::abs(loop.stride) < plan.unit_shape[loop.axis];
    if (threads < 2 || parts == Chain::Parts::elements || plan.unit_bytes < least_handed_bytes ||
        !leaves_idle)
      return;
    rounds = 2 * threads / units;
  }
  plan.is_read_ahead = true;
  plan.axis = loop.axis;
  const int64_t jump = std::max(std::abs(loop.stride), plan.unit_shape[loop.axis]);
  plan.jump = loop.stride < 0 ? -jump : jump;
  // What waits too long for its call must be checked again, which takes the round trip that was to be spared.
  const double round_seconds =
      loop.idle_seconds * static_cast<double>(jump) / static_cast<double>(std::abs(loop.stride));
  if (round_seconds > 0)
    rounds = std::min(rounds, 0.75 * std::chrono::duration<double>(longest_lag).count() / round_seconds);
  const auto wanted = static_cast<int64_t>(std::clamp(rounds, 1., std::floor(share) - 1));
  // It is topped up now and then, since each time all rounds are looked through.
  const int64_t position = loop.start[loop.axis];
  const auto gone = static_cast<double>(std::abs(position - loop.read_ahead_from.value_or(position)));
  if (loop.read_ahead_from && 4 * gone / static_cast<double>(jump) < static_cast<double>(wanted)) return;
  loop.read_ahead_from = position;
  plan.rounds = wanted;
}

bool ReadHabits::is_repeated(std::string_view name, const ReadPlan& plan, size_t capacity_bytes) {
  const size_t hash = std::hash<std::string_view>()(name);
  const std::lock_guard lock(mutex_);
  traces_.resize(trace_count);
  Trace& trace = traces_[hash % trace_count];
  // Reads count only if the unit would have stayed in the cache between them.
  if (trace.name_hash != hash || traffic_bytes_ - trace.traffic_bytes + plan.unit_bytes > capacity_bytes) {
    trace = {hash};
    traffic_bytes_ += plan.unit_bytes;
  }
  trace.traffic_bytes = traffic_bytes_;
  return std::exchange(trace.cost, trace.cost + plan.part_cost) >= plan.unit_bytes;
}

void ReadHabits::note_end(const std::string& path, bool has_waited) {
  const std::lock_guard lock(mutex_);
  const auto found = loops_.find(path);
  if (found == loops_.end()) return;
  Loop& loop = found->second;
  loop.ended_at = std::chrono::steady_clock::now();
  if (!has_waited || loop.remote_rounds >= most_remote_rounds) return;
  loop.remote_rounds *= 2;
  loop.read_ahead_from.reset();
}

}  // namespace zarr::core
