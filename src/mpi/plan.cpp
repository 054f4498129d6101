#include "mpi/plan.h"

#include <algorithm>
#include <bit>

#include "mpi/digest.h"
#include "mpi/outcome.h"

namespace zarr::mpi {
namespace {

// a x b / c, rounded down or up.
int64_t scale_down(int64_t a, int64_t b, int64_t c) { return static_cast<int64_t>(__int128_t{a} * b / c); }
int64_t scale_up(int64_t a, int64_t b, int64_t c) {
  return static_cast<int64_t>((__int128_t{a} * b + c - 1) / c);
}

// Which of `count` things that are spread evenly over `places` lies at `place`; -1 if none does.
int64_t spread_at(int64_t place, int64_t count, int64_t places) {
  const int64_t thing = scale_up(place, count, places);
  return thing < count && scale_down(thing, places, count) == place ? thing : -1;
}

int64_t chunk_count(const Setting& setting) {
  int64_t count = 1;
  for (const Cuts& cuts : setting.cuts) {
    if (__builtin_mul_overflow(count, cuts.count(), &count) || count > INT64_MAX / 2)
      fail(ZARR_LIMIT, "the ranks' elements are spread over more than 2^62 chunks");
  }
  return count;
}

// Keeps the bitmap within 128 KiB.
int run_bits(const Setting& setting) {
  return static_cast<int>(std::bit_width(static_cast<uint64_t>(chunk_count(setting) - 1) >> 20));
}

// What one chunk has of one axis of a block.
struct Share {
  int64_t chunk;
  Positions positions;
  int64_t offset;
  Pattern::Axis memory;
};

std::vector<Share> split_axis(const Positions& positions, int64_t stride, const Cuts& cuts) {
  std::vector<Share> shares;
  if (positions.list.empty()) {
    for (int64_t at = positions.start, end = at + positions.count; at < end;) {
      const int64_t chunk = cuts.chunk_at(at);
      const int64_t count = std::min(end, cuts.end_of(chunk)) - at;
      shares.push_back({chunk, {at, count}, (at - positions.start) * stride, {count, stride}});
      at += count;
    }
    return shares;
  }
  std::map<int64_t, size_t> numbers;
  for (int64_t i = 0; i < positions.count; ++i) {
    const auto [number, is_new] = numbers.try_emplace(cuts.chunk_at(positions.list[i]), shares.size());
    if (is_new) shares.push_back({number->first, {}, 0, {0, 0}});
    Share& share = shares[number->second];
    share.positions.list.push_back(positions.list[i]);
    share.memory.offsets.push_back(i * stride);
    share.memory.count = ++share.positions.count;
  }
  return shares;
}

void describe(int64_t chunk, const Block& block, Shape& message) {
  message.insert(message.end(), {chunk, block.pointwise});
  for (const Positions& positions : block.axes) {
    message.insert(message.end(), {positions.count, positions.list.empty() ? positions.start : -1});
    message.insert(message.end(), positions.list.begin(), positions.list.end());
  }
}

struct Arrival {
  int holder;
  Block block;
};

void read_message(int holder, const Shape& message, size_t rank,
                  std::map<int64_t, std::vector<Arrival>>& by_chunk) {
  for (auto at = message.begin(); at != message.end();) {
    const int64_t chunk = *at++;
    Block block{std::vector<Positions>(rank), *at++ != 0};
    for (Positions& positions : block.axes) {
      positions.count = *at++;
      positions.start = *at++;
      if (positions.start >= 0) continue;
      positions.list.assign(at, at + positions.count);
      at += positions.count;
    }
    by_chunk[chunk].push_back({holder, std::move(block)});
  }
}

OwnedBox box_around(const std::vector<Arrival>& arrivals, size_t rank) {
  OwnedBox box{Shape(rank, INT64_MAX), Shape(rank)};
  for (size_t axis = 0; axis < rank; ++axis) {
    int64_t end = 0;
    for (const Arrival& arrival : arrivals) {
      const auto bounds = arrival.block.axes[axis].bounds();
      box.start[axis] = std::min(box.start[axis], bounds.first);
      end = std::max(end, bounds.second);
    }
    box.count[axis] = end - box.start[axis];
  }
  return box;
}

// Where a block lies in a box that is laid out in C order from `base`.
Pattern pattern_in(const OwnedBox& box, int64_t base, size_t element_bytes, const Block& block) {
  std::vector<Pattern::Axis> axes(block.pointwise ? 1 : block.axes.size());
  auto stride = static_cast<int64_t>(element_bytes);
  for (size_t axis = block.axes.size(); axis-- > 0; stride *= box.count[axis]) {
    const Positions& positions = block.axes[axis];
    Pattern::Axis& memory = axes[block.pointwise ? 0 : axis];
    memory.count = positions.count;
    memory.stride = stride;
    memory.offsets.resize(positions.list.size());
    for (size_t i = 0; i < positions.list.size(); ++i)
      memory.offsets[i] += (positions.list[i] - box.start[axis]) * stride;
    if (positions.list.empty()) base += (positions.start - box.start[axis]) * stride;
  }
  return {base, std::move(axes)};
}

bool are_apart(const Block& a, const Block& b) {
  for (size_t axis = 0; axis < a.axes.size(); ++axis) {
    const auto first = a.axes[axis].bounds();
    const auto second = b.axes[axis].bounds();
    if (first.second <= second.first || second.second <= first.first) return true;
  }
  return false;
}

bool are_boxes_apart(const std::vector<Arrival>& arrivals) {
  for (auto one = arrivals.begin(); one != arrivals.end(); ++one) {
    const auto& axes = one->block.axes;
    if (std::any_of(axes.begin(), axes.end(), [](const Positions& each) { return !each.list.empty(); }) ||
        !std::all_of(arrivals.begin(), one,
                     [&](const Arrival& other) { return are_apart(one->block, other.block); }))
      return false;
  }
  return true;
}

// How the arrivals cover their box.
struct Coverage {
  bool has_gaps;
  std::vector<std::vector<Run>> outranked;  // of each arrival
};

// The arrivals are in the order of their holders.
Coverage find_coverage(const std::vector<Arrival>& arrivals, const OwnedBox& box) {
  const int64_t volume = volume_of(box.count);
  int64_t given = 0;
  for (const Arrival& arrival : arrivals) given += volume_of(arrival.block.shape());
  Coverage coverage{given < volume, std::vector<std::vector<Run>>(arrivals.size())};
  const bool has_one_holder = arrivals.front().holder == arrivals.back().holder;
  if ((has_one_holder && coverage.has_gaps) || (arrivals.size() <= 256 && are_boxes_apart(arrivals)))
    return coverage;

  std::vector<bool> is_covered(volume);
  const auto visit_places = [&](const Arrival& arrival, const auto& visit) {
    const Pattern pattern = pattern_in(box, 0, 1, arrival.block);
    pattern.visit_rows(0, pattern.count(),
                       [&](int64_t offset, const Pattern::Axis& row, int64_t, int64_t count) {
                         for (int64_t i = 0; i < count; ++i) visit(offset + row.offset(i));
                       });
  };
  for (size_t first = 0, end = 0; first < arrivals.size(); first = end) {
    for (; end < arrivals.size() && arrivals[end].holder == arrivals[first].holder; ++end) {
      std::vector<Run>& runs = coverage.outranked[end];
      int64_t number = 0;
      visit_places(arrivals[end], [&](int64_t place) {
        if (is_covered[place]) {
          if (runs.empty() || runs.back().end != number) runs.push_back({number, number});
          ++runs.back().end;
        }
        ++number;
      });
    }
    // Only now, so that of the elements which one rank repeats the last is kept.
    for (size_t i = first; i < end; ++i)
      visit_places(arrivals[i], [&](int64_t place) { is_covered[place] = true; });
  }
  coverage.has_gaps = std::find(is_covered.begin(), is_covered.end(), false) != is_covered.end();
  return coverage;
}

// Streams, by their round and the distance from holder to owner.
class StreamTable {
 public:
  explicit StreamTable(int ranks) : ranks_(ranks) {}

  void add(int64_t round, int holder, int owner, int peer, Pattern pattern,
           std::span<const Run> outranked = {}) {
    Stream& stream = streams_[{round, owner >= holder ? owner - holder : owner - holder + ranks_}];
    stream.peer = peer;
    for (const Run& run : outranked)
      stream.outranked.push_back({stream.count + run.begin, stream.count + run.end});
    stream.count += pattern.count();
    stream.patterns.push_back(std::move(pattern));
  }

  void move_to(Plan& plan, std::vector<Stream> Round::*side) {
    for (auto& [key, stream] : streams_) (plan.rounds[key.first].*side).push_back(std::move(stream));
  }

 private:
  int ranks_;
  std::map<std::pair<int64_t, int>, Stream> streams_;
};

}  // namespace

int64_t Cuts::chunk_at(int64_t position) const {
  return ends.empty() ? (position + phase) / length
                      : std::upper_bound(ends.begin(), ends.end(), position) - ends.begin();
}

int64_t Cuts::end_of(int64_t chunk) const {
  if (!ends.empty()) return ends[chunk];
  return chunk + 1 == count() ? extent : (chunk + 1) * length - phase;
}

int64_t Cuts::longest() const {
  int64_t most = ends.empty() ? length : ends[0];
  for (size_t i = 1; i < ends.size(); ++i) most = std::max(most, ends[i] - ends[i - 1]);
  return std::min(most, extent);
}

bool is_writer(int rank, int ranks, int writers) { return spread_at(rank, writers, ranks) >= 0; }

Owners::Owners(const Setting& setting, Touched touched)
    : touched_(std::move(touched)),
      run_bits_(run_bits(setting)),
      ranks_(setting.ranks),
      writers_(setting.writers) {
  for (const uint64_t word : touched_) {
    touched_before_.push_back(total_);
    total_ += std::popcount(word);
  }
  total_ <<= run_bits_;
  owners_ = std::min(writers_, total_);
  size_t chunk_bytes = setting.element_bytes;
  for (const Cuts& cuts : setting.cuts) chunk_bytes *= cuts.longest();
  chunks_per_round_ = static_cast<int64_t>(std::max<size_t>(setting.round_bytes / chunk_bytes, 1));
}

Owners::Turn Owners::turn_of(int64_t chunk) const {
  const int64_t run = chunk >> run_bits_;
  const int64_t runs_before =
      touched_before_[run / 64] + std::popcount(touched_[run / 64] & ((uint64_t{1} << run % 64) - 1));
  const int64_t place = chunk - ((run - runs_before) << run_bits_);
  const int64_t owner = scale_down(place, owners_, total_);
  return {static_cast<int>(scale_down(scale_down(owner, writers_, owners_), ranks_, writers_)),
          (place - scale_up(owner, total_, owners_)) / chunks_per_round_};
}

bool Owners::owns_any(int rank) const {
  const int64_t writer = spread_at(rank, writers_, ranks_);
  return writer >= 0 && spread_at(writer, owners_, writers_) >= 0;
}

int64_t Owners::signature() const { return Digest(touched_, writers_).value(); }

Planner::Planner(Setting setting, int rank, const std::vector<Block>& blocks)
    : setting_(std::move(setting)), rank_(rank) {
  chunk_count(setting_);
  for (const Block& block : blocks) {
    if (block.pointwise) {
      split_points(block);
    } else {
      split_box(block);
    }
  }
  // Stable, so that of repeated elements the last is kept.
  std::stable_sort(pieces_.begin(), pieces_.end(),
                   [](const Piece& a, const Piece& b) { return a.chunk < b.chunk; });
}

void Planner::split_box(const Block& block) {
  const size_t rank = block.axes.size();
  const Shape strides = block.strides.value_or(Shape());
  std::vector<std::vector<Share>> shares;
  size_t count = 1;
  for (size_t axis = 0; axis < rank; ++axis)
    count *= shares.emplace_back(split_axis(block.axes[axis], strides[axis], setting_.cuts[axis])).size();
  for (size_t number = 0; number < count; ++number) {
    Block piece{std::vector<Positions>(rank)};
    std::vector<Pattern::Axis> memory(rank);
    int64_t chunk = 0;
    int64_t offset = block.offset;
    for (size_t axis = 0, rest = count; axis < rank; ++axis) {
      rest /= shares[axis].size();
      const Share& share = shares[axis][number / rest % shares[axis].size()];
      chunk = chunk * setting_.cuts[axis].count() + share.chunk;
      offset += share.offset;
      piece.axes[axis] = share.positions;
      memory[axis] = share.memory;
    }
    pieces_.push_back({chunk, std::move(piece), {offset, std::move(memory)}});
  }
}

void Planner::split_points(const Block& block) {
  const size_t rank = block.axes.size();
  const int64_t stride = block.strides.value_or(Shape())[0];
  Shape chunks(block.axes[0].count);
  for (size_t axis = 0; axis < rank; ++axis) {
    const Cuts& cuts = setting_.cuts[axis];
    const int64_t count = cuts.count();
    for (size_t i = 0; i < chunks.size(); ++i)
      chunks[i] = chunks[i] * count + cuts.chunk_at(block.axes[axis].list[i]);
  }
  std::map<int64_t, Shape> by_chunk;
  for (size_t i = 0; i < chunks.size(); ++i) by_chunk[chunks[i]].push_back(static_cast<int64_t>(i));
  for (auto& [chunk, numbers] : by_chunk) {
    const auto count = std::ssize(numbers);
    Block piece{std::vector<Positions>(rank, {0, count}), true};
    for (int64_t& number : numbers) {
      for (size_t axis = 0; axis < rank; ++axis)
        piece.axes[axis].list.push_back(block.axes[axis].list[number]);
      number *= stride;
    }
    pieces_.push_back({chunk, std::move(piece), {block.offset, {{count, 0, std::move(numbers)}}}});
  }
}

Touched Planner::touched() const {
  const int bits = run_bits(setting_);
  Touched touched(((chunk_count(setting_) - 1) >> bits) / 64 + 1);
  for (const Piece& piece : pieces_)
    touched[(piece.chunk >> bits) / 64] |= uint64_t{1} << (piece.chunk >> bits) % 64;
  return touched;
}

PlanMessages Planner::assign(Touched touched) {
  plan_.owners = Owners(setting_, std::move(touched));
  PlanMessages messages;
  StreamTable held(setting_.ranks);
  for (Piece& piece : pieces_) {
    const Owners::Turn turn = plan_.owners.turn_of(piece.chunk);
    describe(piece.chunk, piece.block, messages[turn.rank]);
    held.add(turn.round, rank_, turn.rank, turn.rank, std::move(piece.memory));
  }
  pieces_ = {};
  held.move_to(plan_, &Round::held);
  return messages;
}

Plan Planner::finish(const PlanMessages& received) {
  const size_t rank = setting_.cuts.size();
  std::map<int64_t, std::vector<Arrival>> by_chunk;
  for (const auto& [holder, message] : received) read_message(holder, message, rank, by_chunk);
  StreamTable owned(setting_.ranks);
  size_t used_bytes = 0;
  for (const auto& [chunk, arrivals] : by_chunk) {
    const int64_t round = plan_.owners.turn_of(chunk).round;
    std::vector<OwnedBox>& boxes = plan_.rounds[round].boxes;
    if (boxes.empty()) used_bytes = 0;
    OwnedBox& box = boxes.emplace_back(box_around(arrivals, rank));
    const Coverage coverage = find_coverage(arrivals, box);
    box.has_gaps = coverage.has_gaps;
    box.offset = used_bytes;
    used_bytes += volume_of(box.count) * setting_.element_bytes;
    plan_.assembly_bytes = std::max(plan_.assembly_bytes, used_bytes);
    for (size_t i = 0; i < arrivals.size(); ++i) {
      const Arrival& arrival = arrivals[i];
      owned.add(round, arrival.holder, rank_, arrival.holder,
                pattern_in(box, static_cast<int64_t>(box.offset), setting_.element_bytes, arrival.block),
                coverage.outranked[i]);
    }
  }
  owned.move_to(plan_, &Round::owned);
  return std::move(plan_);
}

}  // namespace zarr::mpi
