#include "dropin/parallel/parallel_storage.h"

#include "base/scope_exit.h"
#include "dropin/parallel/shared_header.h"
#include "dropin/storage/cache_choice.h"
#include "dropin/storage/elements.h"

namespace zarr::core::dropin {
namespace {

// The exchange carries only elements of a fixed size that need no translation.
bool can_be_exchanged(const netcdf::Variable& variable, const ArrayMetadata& array) {
  return array.type == variable.type && !array.type.is_variable() &&
         array.rank() == variable.dimensions.size();
}

// For a rank that writes while others may be writing and reading the rest of its chunks. So it needs the
// store's guard, and must leave an inner chunk's old bytes whole even in a step that is still open.
ArraySnapshot among_others(ArraySnapshot array) {
  array.guard = Guard::required;
  array.open.first = INT64_MAX;
  return array;
}

class ParallelFile final : public ParallelStorage {
 public:
  ParallelFile(const std::string& url, Access access, std::shared_ptr<Ranks> ranks)
      : ranks_(std::move(ranks)), shared_(*ranks_, url, access) {}

  std::unique_lock<std::mutex> lock() override { return {}; }  // It has no thread of its own.
  netcdf::Header& header() override { return shared_.file().header; }
  bool has_mpi_ended() const override { return ranks_->has_mpi_ended(); }

  void note_definitions() override { shared_.note_definitions(); }
  void end_definitions() override { shared_.end_definitions(); }
  void agree_on_lengths() override { shared_.agree_on_lengths(); }
  void sync() override { shared_.sync(); }
  void close() override { shared_.close(); }
  void discard() override { shared_.discard(); }

  void write(size_t place, const Slab& slab, Bytes values) override {
    move(place, Direction::write, {&slab, values}, [&](const ArraySnapshot& array) {
      write_values(among_others(array), header().variables[place].type, slab, values, {.may_wait = false});
    });
  }

  void write_strings(size_t place, const Slab& slab, std::span<const std::string> values) override {
    move(place, Direction::write, {&slab}, [&](const ArraySnapshot& array) {
      write_texts(among_others(array), slab, values, {.may_wait = false});
    });
  }

  void read(size_t place, const Slab& slab, MutableBytes values) override {
    move(place, Direction::read, {&slab, values}, [&](const ArraySnapshot& array) {
      read_values(array, header().variables[place].type, slab, values, policy_for(place, array, slab));
    });
  }

  std::vector<std::string> read_strings(size_t place, const Slab& slab) override {
    std::vector<std::string> values;
    move(place, Direction::read, {&slab}, [&](const ArraySnapshot& array) {
      values = read_texts(array, slab, policy_for(place, array, slab));
    });
    return values;
  }

  CallStatus access_together(std::optional<size_t> variable, Direction direction,
                             FunctionRef<CallStatus()> call) override {
    const Together& together = together_.emplace(Together{variable, direction});
    const ScopeExit leave([&] { together_.reset(); });
    const CallStatus own = call();
    while (!together.result && !together.failure) take_round({}, own, [](const ArraySnapshot&) {});
    if (together.failure) std::rethrow_exception(together.failure);
    return *together.result;
  }

 private:
  using MoveAlone = FunctionRef<void(const ArraySnapshot&)>;

  // A collective call goes in rounds, in each of which a rank has one slab or none. It ends on all ranks in
  // the same round: the first in which one fails, or none has a slab.
  struct Together {
    std::optional<size_t> variable;
    Direction direction;
    std::optional<CallStatus> result = {};
    std::exception_ptr failure = {};
  };

  ReadPolicy policy_for(size_t place, const ArraySnapshot& array, const Slab& slab) {
    return shared_.is_writable() ? ReadPolicy{.uses_cache = false}
                                 : cache_choice_.policy_for(place, array, slab);
  }

  void move(size_t place, Direction direction, const Piece& piece, MoveAlone move_alone) {
    const StoredVariable& variable = shared_.stored(place);
    if (direction == Direction::write) shared_.note_write(variable, *piece.slab);
    if (together_) {
      take_round(piece, {}, move_alone);
      if (together_->result || together_->failure) throw Error(Kind::cancelled, "the call has failed");
      return;
    }
    if (direction == Direction::write) shared_.note_independent_growth(variable, *piece.slab);
    move_alone(shared_.snapshot(variable));
  }

  void take_round(const Piece& piece, const CallStatus& own, MoveAlone move_alone) {
    try {
      if (const auto ends = begin_round(piece, own)) move_together(*ends, piece, move_alone);
    } catch (const std::exception&) {
      together_->failure = std::current_exception();
    }
  }

  // Returns how far the ranks' slabs reach along each axis, unless the call has ended.
  std::optional<Shape> begin_round(const Piece& piece, const CallStatus& own) {
    // All but the first variable are negated, so that the least tells the most that any rank has.
    enum Entry : size_t { has_failure, has_warning, has_slab, last_variable, first_variable, first_end };
    const auto place = static_cast<int64_t>(together_->variable.value_or(0));
    Shape least(first_end + max_rank);
    least[has_failure] = own.code != 0 && !own.is_warning ? -1 : 0;
    least[has_warning] = own.is_warning ? -1 : 0;
    least[has_slab] = piece.slab != nullptr ? -1 : 0;
    least[last_variable] = -place;
    least[first_variable] = place;
    for (size_t axis = 0;
         piece.slab != nullptr && axis < std::min<size_t>(piece.slab->start.size(), max_rank); ++axis)
      least[first_end + axis] = -piece.slab->end(axis);
    ranks_->agree(together_->direction == Direction::write ? "put" : "get", least);

    if (least[has_failure] != 0) {
      together_->result = ranks_->first_status(own.is_warning ? CallStatus() : own);
    } else if (least[first_variable] != -least[last_variable]) {
      shared_.file().store().fail(Kind::invalid_argument, "", "the ranks name different variables");
    } else if (least[has_slab] == 0) {
      together_->result = least[has_warning] != 0 ? ranks_->first_status(own) : CallStatus();
    }
    if (together_->result) return std::nullopt;
    Shape ends;
    for (const int64_t negated : ShapeView(least).subspan(first_end)) ends.push_back(-negated);
    return ends;
  }

  void move_together(const Shape& ends, const Piece& piece, MoveAlone move_alone) {
    const size_t place = *together_->variable;
    const StoredVariable& variable = shared_.stored(place);
    if (together_->direction == Direction::write) shared_.grow(variable, ends);
    std::optional<ArraySnapshot> array;
    bool is_exchanged = false;
    ranks_->all("slab", [&] {
      array = shared_.snapshot(variable);
      is_exchanged = can_be_exchanged(header().variables[place], array->layout->metadata);
      if (!is_exchanged) move_alone(*array);
    });
    if (is_exchanged) ranks_->exchange(variable.array, *array, together_->direction, piece);
  }

  const std::shared_ptr<Ranks> ranks_;
  SharedHeader shared_;
  CacheChoice cache_choice_{rank_cache_capacity};
  std::optional<Together> together_;  // during a collective write or read
};

}  // namespace

std::unique_ptr<ParallelStorage> ParallelStorage::open(const std::string& url, Access access,
                                                       std::shared_ptr<Ranks> ranks) {
  return std::make_unique<ParallelFile>(url, access, std::move(ranks));
}

}  // namespace zarr::core::dropin
