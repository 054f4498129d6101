#include "copy/rechunk_plan.h"

#include <cmath>
#include <numeric>

namespace zarr::core {
namespace {

constexpr size_t most_passes = 5;
constexpr double largest_temporary_chunk = 2 << 20;

// Costs, in bytes that could be decoded in the same time.
constexpr double temporary_write_cost = 1;
constexpr double temporary_read_cost = 0.5;
constexpr double request_cost = 32 << 10;

double real(int64_t number) { return static_cast<double>(number); }

class Planner {
 public:
  Planner(const RechunkProblem& problem, const Budget& budget) : problem_(problem), budget_(budget) {
    if (budget.workers == 1) return;
    // So that each worker gets a block.
    most_block_bytes_ = std::max({bytes_of(problem.shape) / static_cast<double>(budget.workers),
                                  bytes_of(problem.source.chunk), bytes_of(problem.target.chunk)});
  }

  // Of the part that lies in the array.
  double bytes_of(ShapeView block) const {
    auto bytes = static_cast<double>(problem_.element_bytes);
    for (size_t axis = 0; axis < block.size(); ++axis)
      bytes *= real(std::min(block[axis], problem_.shape[axis]));
    return bytes;
  }

  // With less room than either side's chunk, each would be read once for every piece of it.
  double least(const Chunking& from, const Chunking& to) const {
    return static_cast<double>(std::max(from.scratch_bytes, to.scratch_bytes)) +
           std::max(bytes_of(from.chunk), bytes_of(to.chunk) * (to.is_held ? 2 : 1));
  }

  std::vector<Pass> best() {
    consider({}, 0, problem_.source);
    const double room = room_for_temporary(problem_.source);
    for (double bytes = std::min(largest_temporary_chunk, room / 4); bytes >= 16; bytes /= 4) {
      std::vector<Pass> passes;
      double cost = 0;
      Chunking from = problem_.source;
      while (passes.size() + 1 < most_passes) {
        const Chunking next = step_towards_target(from, bytes);
        if (next.chunk == from.chunk || least(from, next) > static_cast<double>(budget_.bytes)) break;
        passes.push_back(plan_pass(from, next));
        cost += read_cost(from, passes.back(), passes.size() > 1) + sweep_cost(next, temporary_write_cost);
        from = next;
        consider(passes, cost, from);
      }
    }
    return best_;
  }

 private:
  // Finishes a plan with a pass to the target.
  void consider(std::vector<Pass> passes, double cost, const Chunking& from) {
    if (!passes.empty() && least(from, problem_.target) > static_cast<double>(budget_.bytes)) return;
    passes.push_back(plan_pass(from, problem_.target));
    cost += read_cost(from, passes.back(), passes.size() > 1);
    if (!best_.empty() && cost >= best_cost_) return;
    best_ = std::move(passes);
    best_cost_ = cost;
  }

  double sweep_cost(const Chunking& side, double per_byte) const {
    double chunks = 1;
    for (size_t axis = 0; axis < side.chunk.size(); ++axis) chunks *= real(chunks_along(side, axis));
    return bytes_of(problem_.shape) * per_byte + chunks * request_cost;
  }

  double read_cost(const Chunking& from, const Pass& pass, bool is_temporary) const {
    return pass.reads * sweep_cost(from, is_temporary ? temporary_read_cost : 1);
  }

  int64_t chunks_along(const Chunking& side, size_t axis) const {
    return divide_up(side.offset[axis] % side.chunk[axis] + problem_.shape[axis], side.chunk[axis]);
  }

  // A chunk is read once more for each edge between blocks that cuts it.
  double reads_along(const Chunking& from, size_t axis, int64_t block_length) const {
    const int64_t common = std::gcd(block_length, from.chunk[axis]);
    const double share_aligned = from.offset[axis] % common == 0 ? real(common) / real(from.chunk[axis]) : 0;
    const double edges = real(divide_up(problem_.shape[axis], block_length) - 1);
    return 1 + edges * (1 - share_aligned) / real(chunks_along(from, axis));
  }

  // Threads may take half of what the least block leaves.
  Pass share_out(const Chunking& from, const Chunking& to, double& room) const {
    const size_t scratch = std::max<size_t>({from.scratch_bytes, to.scratch_bytes, 1});
    const auto needed = static_cast<size_t>(least(from, to));
    // A lane that cannot keep its scratch gets fresh pages for each chunk.
    const size_t usual_spare = budget_.spare_bytes(needed);
    const size_t spare = std::clamp(scratch + scratch / 4, usual_spare, 2 * usual_spare);
    const size_t free = budget_.bytes - spare * budget_.lanes;
    const size_t lanes = std::min(budget_.lanes, 1 + std::min(free - needed, free / 2) / scratch);
    room = static_cast<double>(free - lanes * scratch) / (to.is_held ? 2 : 1);
    return {to.chunk, Shape(to.chunk.size(), 1), 0, 1, lanes, spare, 1};
  }

  Pass plan_pass(const Chunking& from, const Chunking& to) const {
    double room = 0;
    Pass pass = share_out(from, to, room);
    Shape block = to.chunk;
    while (grow_block(from, to.chunk, std::min(room, most_block_bytes_), block)) continue;
    for (size_t axis = 0; axis < block.size(); ++axis) {
      pass.block[axis] = block[axis] / to.chunk[axis];
      pass.reads *= reads_along(from, axis, block[axis]);
    }
    pass.block_bytes = static_cast<size_t>(bytes_of(block));
    pass.blocks_at_once = std::clamp<size_t>(static_cast<size_t>(room) / pass.block_bytes, 1, pass.lanes);
    return pass;
  }

  // Takes the step that saves the most reads for the memory. Later axes win a tie, for longer runs in memory.
  bool grow_block(const Chunking& from, const Shape& chunk, double room, Shape& block) const {
    double best_worth = 0;
    Shape grown = block;
    for (size_t axis = 0; axis < block.size(); ++axis) {
      const int64_t now = block[axis] / chunk[axis];
      const int64_t all = divide_up(problem_.shape[axis], chunk[axis]);
      if (now >= all) continue;
      const double fitting = std::floor(real(now) * room / bytes_of(block));
      const int64_t most = fitting < real(all) ? static_cast<int64_t>(fitting) : all;
      const int64_t length = from.chunk[axis];
      for (const int64_t count : {now <= most / 2 ? 2 * now : most, divide_up(length, chunk[axis]),
                                  length / std::gcd(length, chunk[axis]), most, all}) {
        if (count <= now || count > all) continue;
        Shape tried = block;
        tried[axis] = checked_multiply(count, chunk[axis]);
        const double saving = reads_along(from, axis, block[axis]) / reads_along(from, axis, tried[axis]);
        const double worth =
            std::log(saving) / std::log(real(count) / real(now)) * (1 + 0.1 * static_cast<double>(axis));
        if (saving < 1.05 || bytes_of(tried) > room || worth <= best_worth) continue;
        best_worth = worth;
        grown = tried;
      }
    }
    block = grown;
    return best_worth > 0;
  }

  // Half, so that the pass can still widen its blocks where the grids do not line up.
  double room_for_temporary(const Chunking& from) const {
    double room = 0;
    share_out(from, from, room);
    return std::min(room / 2, most_block_bytes_);
  }

  // The chunks of a temporary array: a block that is as much like the target's chunks as memory allows,
  // cut along the other axes into pieces of about `wanted_bytes`.
  Chunking step_towards_target(const Chunking& from, double wanted_bytes) const {
    const size_t rank = problem_.shape.size();
    // Fresh memory is slow, and at this size the blocks of the next pass need be no larger.
    const double room =
        std::min(room_for_temporary(from), std::sqrt(bytes_of(problem_.shape) * wanted_bytes));
    Shape chunk(rank);
    Shape goal(rank);
    for (size_t axis = 0; axis < rank; ++axis) {
      chunk[axis] = std::min(from.chunk[axis], problem_.shape[axis]);
      goal[axis] = std::min(problem_.target.chunk[axis], problem_.shape[axis]);
    }
    for (size_t axis = rank; axis-- > 0;) {
      if (goal[axis] <= chunk[axis]) continue;
      const double times = std::max(1.0, std::floor(room / bytes_of(chunk)));
      chunk[axis] = times * real(chunk[axis]) >= real(goal[axis]) ? goal[axis]
                                                                  : chunk[axis] * static_cast<int64_t>(times);
    }
    for (size_t axis = 0; axis < rank; ++axis) {
      if (goal[axis] >= chunk[axis] || bytes_of(chunk) <= wanted_bytes) continue;
      const double fitting =
          std::floor(real(chunk[axis]) * wanted_bytes / bytes_of(chunk) / real(goal[axis]));
      const int64_t goals = divide_up(chunk[axis], goal[axis]);
      // Evenly, since a short last chunk is coded in full.
      chunk[axis] = goal[axis] *
                    divide_up(goals, divide_up(goals, std::max<int64_t>(1, static_cast<int64_t>(fitting))));
    }
    for (size_t axis = 0; axis < rank; ++axis) {
      const int64_t unit = from.chunk[axis];
      if (chunk[axis] <= unit || chunk[axis] >= goal[axis] || chunk[axis] % unit != 0) continue;
      const int64_t units = divide_up(goal[axis], unit);
      chunk[axis] = unit * divide_up(units, divide_up(units, chunk[axis] / unit));
    }
    return {chunk, Shape(rank), static_cast<size_t>(2 * bytes_of(chunk))};
  }

  const RechunkProblem& problem_;
  const Budget& budget_;
  double most_block_bytes_ = HUGE_VAL;
  std::vector<Pass> best_;
  double best_cost_ = 0;
};

}  // namespace

size_t Budget::spare_bytes(size_t needed_bytes) const {
  return std::min((bytes - std::min(bytes, needed_bytes)) / 8 / lanes, size_t{16} << 20);
}

size_t Budget::lanes_for(size_t task_bytes) const {
  return std::clamp<size_t>((bytes - spare_bytes(task_bytes) * lanes) / std::max<size_t>(task_bytes, 1), 1,
                            lanes);
}

size_t least_memory(const RechunkProblem& problem) {
  const Budget none{0, 1};
  return static_cast<size_t>(std::min(Planner(problem, none).least(problem.source, problem.target), 0x1p62));
}

std::vector<Pass> plan_rechunk(const RechunkProblem& problem, const Budget& budget) {
  return Planner(problem, budget).best();
}

}  // namespace zarr::core
