#include "mpi/transfer.h"

#include <algorithm>

#include "mpi/exchange.h"

namespace zarr::mpi {
namespace {

constexpr size_t most_plans = 32;
constexpr size_t most_claims = 256;
constexpr size_t most_message_bytes = size_t{1} << 20;
constexpr int64_t conversion_count = 8192;

Shape per_axis(zarr_status (*getter)(zarr_array*, int32_t, int64_t*), zarr_array* array) {
  Shape values(get<int32_t>(zarr_array_rank, array));
  check(getter(array, static_cast<int32_t>(values.size()), values.data()));
  return values;
}

// Of the stored chunks; not positive where they differ.
Shape stored_lengths(zarr_array* array) {
  const Shape shards = per_axis(zarr_array_shards, array);
  return !shards.empty() && shards[0] != 0 ? shards : per_axis(zarr_array_chunks, array);
}

// The chunks that lie along [begin, end) of an axis. `first` becomes the number of the first.
Cuts cuts_along(zarr_array* array, const Shape& lengths, size_t axis, int64_t begin, int64_t end,
                int64_t& first) {
  Cuts cuts{end - begin};
  if (lengths[axis] > 0) {
    first = begin / lengths[axis];
    cuts.length = lengths[axis];
    cuts.phase = begin % lengths[axis];
  } else {
    Shape index(lengths.size());
    Shape start(lengths.size());
    Shape shape(lengths.size());
    for (first = 0; start[axis] + shape[axis] < end; ++index[axis]) {
      check(zarr_array_chunk_box(array, static_cast<int32_t>(index.size()), index.data(), start.data(),
                                 shape.data()));
      const int64_t chunk_end = std::min(end, start[axis] + shape[axis]);
      if (chunk_end <= begin) {
        ++first;
      } else {
        cuts.ends.push_back(chunk_end - begin);
      }
    }
  }
  // Where in a chunk of many steps this step lies is nothing to the plan.
  return cuts.count() == 1 ? Cuts{cuts.extent, cuts.extent} : cuts;
}

bool overlap(const Claim& a, const Claim& b) {
  for (size_t axis = 0; axis < std::min(a.first.size(), b.first.size()); ++axis) {
    if (a.last[axis] < b.first[axis] || b.last[axis] < a.first[axis]) return false;
  }
  return true;
}

// Converts on the way, so that messages hold the array's own type.
class CallersBuffer final : public Terminal {
 public:
  CallersBuffer(const Request& request, Outcome& outcome) : request_(request), outcome_(outcome) {}

  void prepare() {
    raw_ = !request_.is_variable || (request_.part != nullptr && request_.part->raw) ? 1 : 0;
    if (request_.is_read) {
      unpack(0, nullptr);
    } else {
      pack(0, nullptr);
    }
    stored_bytes_ = get<size_t>(zarr_array_element_bytes, request_.array);
    element_bytes_ = zarr_dtype_bytes(request_.memory_type);
    if (element_bytes_ == 0) element_bytes_ = stored_bytes_;
    if (stored_bytes_ == 0 || stored_bytes_ > INT32_MAX)
      fail(ZARR_UNSUPPORTED, "elements of ", stored_bytes_, " bytes cannot be sent");
    if (is_copy_ == 0) staged_.resize(conversion_count * element_bytes_);
  }

  size_t element_bytes() const { return element_bytes_; }
  size_t stored_bytes() const { return stored_bytes_; }

  void check_values_fit(const Plan& plan) {
    if (is_copy_ != 0) return;
    for (const auto& round : plan.rounds) {
      for (const Stream& stream : round.second.held) {
        Cursor cursor(stream);
        gather_and_pack(cursor, stream.count, nullptr);
      }
    }
  }

  bool gather(Cursor& cursor, int64_t count, std::byte* message) noexcept override {
    bool is_filled = false;
    outcome_.attempt_anyway([&] {
      if (is_copy_ != 0) {
        cursor.gather(memory(), element_bytes_, count, message);
      } else {
        gather_and_pack(cursor, count, message);
      }
      is_filled = true;
    });
    return is_filled;
  }

  void scatter(Cursor& cursor, int64_t count, const std::byte* message) noexcept override {
    outcome_.attempt([&] {
      if (is_copy_ != 0) return cursor.scatter(message, element_bytes_, count, memory());
      for (int64_t done = 0; done < count; done += conversion_count) {
        const int64_t now = std::min(conversion_count, count - done);
        unpack(now, message + done * stored_bytes_);
        cursor.scatter(staged_.data(), element_bytes_, now, memory());
      }
    });
  }

 private:
  std::byte* memory() const { return static_cast<std::byte*>(const_cast<void*>(request_.buffer)); }

  void pack(size_t count, std::byte* stored) {
    check(zarr_array_pack(request_.array, raw_, count, request_.memory_type, staged_.data(), stored,
                          &is_copy_));
  }
  void unpack(size_t count, const std::byte* stored) {
    check(zarr_array_unpack(request_.array, raw_, count, stored, request_.memory_type, staged_.data(),
                            &is_copy_));
  }

  void gather_and_pack(Cursor& cursor, int64_t count, std::byte* message) {
    for (int64_t done = 0; done < count; done += conversion_count) {
      const int64_t now = std::min(conversion_count, count - done);
      cursor.gather(memory(), element_bytes_, now, staged_.data());
      pack(now, message != nullptr ? message + done * stored_bytes_ : nullptr);
    }
  }

  const Request& request_;
  Outcome& outcome_;
  int32_t raw_ = 1;
  int32_t is_copy_ = 1;
  size_t element_bytes_ = 0;
  size_t stored_bytes_ = 0;
  std::vector<std::byte> staged_;
};

class Assembly final : public Terminal {
 public:
  Assembly(std::byte* memory, size_t element_bytes, const Outcome& outcome)
      : memory_(memory), element_bytes_(element_bytes), outcome_(outcome) {}

  bool gather(Cursor& cursor, int64_t count, std::byte* message) noexcept override {
    if (outcome_.ok()) cursor.gather(memory_, element_bytes_, count, message);
    return outcome_.ok();
  }
  void scatter(Cursor& cursor, int64_t count, const std::byte* message) noexcept override {
    cursor.scatter(message, element_bytes_, count, memory_);
  }

 private:
  std::byte* memory_;
  size_t element_bytes_;
  const Outcome& outcome_;
};

// A rank that fails goes on to the next agreement, and keeps up its end of any exchange before that.
class Transfer {
 public:
  Transfer(Session& session, const Request& request, Outcome& outcome)
      : session_(session),
        ranks_(session.ranks),
        request_(request),
        outcome_(outcome),
        buffer_(request, outcome) {}

  void run() {
    if (!find_bounds()) return;
    const Plan& plan = find_plan();
    const size_t message_room = 2 * Exchange::window * message_count_ * setting_.element_bytes;
    std::byte* room = nullptr;
    outcome_.attempt_anyway([&] { settle_claims(plan); });
    outcome_.attempt([&] {
      room = session_.room.reserve(plan.assembly_bytes + message_room);
      sharers_ = ranks_.sharers([&](int rank) { return plan.owners.owns_any(rank); });
      if (!request_.is_read) buffer_.check_values_fit(plan);
    });
    ranks_.agree(outcome_);
    if (is_flushed_) session_.claims[place_].clear();
    if (!request_.is_read && is_new_claim()) session_.claims[place_].push_back(claim_);

    assembly_ = room + message_room;
    const Exchange exchange(ranks_, setting_.element_bytes, message_count_, room);
    for (const auto& round : plan.rounds) run_round(exchange, round.second);
    ranks_.agree(outcome_);
  }

 private:
  // Such a rank's types matter only if another has elements.
  bool gives_nothing() const { return request_.part == nullptr && request_.bytes == 0; }

  void check_request() {
    zarr_array* const array = not_null(request_.array, "array");
    bool is_private = false;
    place_ = place_of(array, &is_private);
    if (is_private && ranks_.size() > 1)
      fail(ZARR_UNSUPPORTED, place_,
           ": ranks cannot share a store in memory, or a zip that is being written");
    // Even without boxes these store what this rank has written alone, and a write empties its cache.
    check(request_.is_read ? zarr_array_read_boxes(array, 1, 0, 0, nullptr, nullptr)
                           : zarr_array_write_boxes(array, 1, 0, nullptr, nullptr));
    if (!gives_nothing()) buffer_.prepare();
    shape_ = request_.shape ? *request_.shape : per_axis(zarr_array_shape, array);
    lengths_ = stored_lengths(array);
    type_ = take(get<char*>(zarr_array_data_type, array));
    const Frame frame{shape_,         take(get<zarr_names*>(zarr_array_dimension_names, array)),
                      request_.steps, buffer_.element_bytes(),
                      request_.bytes, request_.is_read};
    with_place(place_, [&] {
      if (checked_count(request_.bytes, 1, "buffer") > 0) not_null(request_.buffer, "buffer");
      const Part nothing;
      blocks_ = resolve(request_.part != nullptr ? *request_.part : nothing, frame);
    });
  }

  // Of all ranks' blocks. Returns false if there are none.
  bool find_bounds() {
    std::fill(std::begin(bounds_), std::end(bounds_), INT64_MAX);
    outcome_.attempt([&] {
      check_request();
      for (const Block& block : blocks_) {
        if (shape_.empty()) bounds_[0] = 0;
        for (size_t axis = 0; axis < shape_.size(); ++axis) {
          const auto [begin, end] = block.axes[axis].bounds();
          bounds_[2 * axis] = std::min(bounds_[2 * axis], begin);
          bounds_[2 * axis + 1] = std::min(bounds_[2 * axis + 1], -end);
        }
      }
    });
    ranks_.agree(outcome_,
                 {same_call(request_.is_read ? "read" : "write"),
                  {"name different stores or arrays", Digest(place_)},
                  {"see different shapes of the array; resize or refresh it on all of them", Digest(shape_)},
                  {"see different types or chunks of the array", Digest(type_, lengths_)}},
                 bounds_);
    return bounds_[0] != INT64_MAX;
  }

  int64_t corner(size_t axis) const { return bounds_[2 * axis]; }

  void make_setting() {
    if (gives_nothing()) buffer_.prepare();
    const size_t element_bytes = buffer_.stored_bytes();
    const size_t message_bytes =
        std::min(session_.exchange_bytes / (16 * Exchange::window), most_message_bytes);
    message_count_ = static_cast<int64_t>(std::max<size_t>(message_bytes / element_bytes, 1));
    setting_ = {{},
                element_bytes,
                session_.exchange_bytes - 2 * Exchange::window * message_bytes,
                ranks_.size(),
                session_.writers};
    for (size_t axis = 0; axis < shape_.size(); ++axis) {
      int64_t& first = claim_.first.emplace_back();
      const Cuts& cuts = setting_.cuts.emplace_back(
          cuts_along(request_.array, lengths_, axis, corner(axis), -bounds_[2 * axis + 1], first));
      claim_.last.push_back(first + cuts.count() - 1);
      for (Block& block : blocks_) {
        Positions& positions = block.axes[axis];
        if (positions.list.empty()) positions.start -= corner(axis);
        for (int64_t& position : positions.list) position -= corner(axis);
      }
    }
  }

  const Plan& find_plan() {
    std::list<KeptPlan>& plans = session_.plans;
    int64_t fits[most_plans] = {};
    Digest cuts_digest;
    outcome_.attempt([&] {
      make_setting();
      for (const Cuts& cuts : setting_.cuts) cuts_digest.add(cuts.ends);
      std::transform(plans.begin(), plans.end(), fits, [&](const KeptPlan& kept) {
        return kept.setting == setting_ && kept.blocks == blocks_;
      });
    });
    ranks_.agree(outcome_, {{"see different chunks of the array", cuts_digest}}, fits);
    if (const auto* fit = std::find(std::begin(fits), std::end(fits), 1); fit != std::end(fits)) {
      plans.splice(plans.begin(), plans, std::next(plans.begin(), fit - fits));
    } else {
      plans.splice(plans.begin(), make_plan());
      if (plans.size() > most_plans) plans.pop_back();
    }
    return plans.front().plan;
  }

  // In a list, which joins the others without a chance to fail.
  std::list<KeptPlan> make_plan() {
    std::optional<Planner> planner;
    Touched touched;
    ranks_.all([&] { touched = planner.emplace(setting_, ranks_.rank(), blocks_).touched(); });
    ranks_.unite(touched);
    PlanMessages messages;
    outcome_.attempt([&] { messages = planner.value().assign(std::move(touched)); });
    messages = ranks_.deliver(messages, outcome_);
    ranks_.agree(outcome_);
    std::list<KeptPlan> made;
    ranks_.all([&] { made.push_back({setting_, std::move(blocks_), planner.value().finish(messages)}); });
    return made;
  }

  bool is_new_claim() const {
    const std::vector<Claim>& claims = session_.claims[place_];
    return std::find(claims.begin(), claims.end(), claim_) == claims.end();
  }

  // Before a chunk changes its owner, the old one must store what it has gathered of it.
  void settle_claims(const Plan& plan) {
    claim_.owners = plan.owners.signature();
    std::vector<Claim>& claims = session_.claims[place_];
    claims.reserve(claims.size() + 1);
    is_flushed_ = is_new_claim() && (claims.size() >= most_claims ||
                                     std::any_of(claims.begin(), claims.end(),
                                                 [&](const Claim& other) { return overlap(claim_, other); }));
    if (is_flushed_) check(zarr_array_flush(request_.array));
  }

  Boxes boxes_of(const Round& round, bool only_with_gaps) const {
    Boxes boxes;
    for (const OwnedBox& box : round.boxes) {
      if (only_with_gaps && !box.has_gaps) continue;
      for (size_t axis = 0; axis < shape_.size(); ++axis)
        boxes.numbers.push_back(corner(axis) + box.start[axis]);
      boxes.numbers.insert(boxes.numbers.end(), box.count.begin(), box.count.end());
      boxes.buffers.push_back(assembly_ + box.offset);
    }
    return boxes;
  }

  void fetch(const Round& round) const {
    const Boxes boxes = boxes_of(round, !request_.is_read);
    if (boxes.buffers.empty()) return;
    if (request_.move_boxes) return request_.move_boxes(false, sharers_, boxes);
    check(zarr_array_read_boxes(request_.array, sharers_, request_.is_read ? 0 : 1, boxes.buffers.size(),
                                boxes.numbers.data(), boxes.buffers.data()));
  }

  void store(const Round& round) const {
    const Boxes boxes = boxes_of(round, false);
    if (request_.move_boxes) return request_.move_boxes(true, sharers_, boxes);
    if (!request_.store)
      return check(zarr_array_write_boxes(request_.array, sharers_, boxes.buffers.size(),
                                          boxes.numbers.data(), boxes.buffers.data()));
    for (size_t i = 0; i < round.boxes.size(); ++i) {
      const Shape& count = round.boxes[i].count;
      request_.store(boxes.numbers.data() + 2 * i * count.size(), count.data(), boxes.buffers[i],
                     volume_of(count) * setting_.element_bytes);
    }
  }

  void run_round(const Exchange& exchange, const Round& round) {
    Assembly assembly(assembly_, setting_.element_bytes, outcome_);
    outcome_.attempt([&] { fetch(round); });
    if (request_.is_read) {
      exchange.run(round.owned, assembly, round.held, buffer_);
    } else if (exchange.run(round.held, buffer_, round.owned, assembly) && !round.boxes.empty()) {
      outcome_.attempt([&] { store(round); });
    }
  }

  Session& session_;
  Ranks& ranks_;
  const Request& request_;
  Outcome& outcome_;
  CallersBuffer buffer_;

  std::string place_;
  std::string type_;
  Shape shape_;
  Shape lengths_;
  std::vector<Block> blocks_;
  int64_t bounds_[Ranks::most_numbers] = {};  // of each axis: the begin, and the negative of the end

  Setting setting_;
  int64_t message_count_ = 1;
  Claim claim_{};
  bool is_flushed_ = false;
  int32_t sharers_ = 1;
  std::byte* assembly_ = nullptr;
};

}  // namespace

std::string place_of(zarr_array* array, bool* is_private) {
  char* store = nullptr;
  char* path = nullptr;
  int32_t cannot_be_shared = 0;
  const zarr_status status = zarr_array_location(array, &store, &path, &cannot_be_shared);
  const Owned<char, zarr_free> texts[] = {Owned<char, zarr_free>(store), Owned<char, zarr_free>(path)};
  check(status);
  if (is_private != nullptr) *is_private = cannot_be_shared != 0;
  return *path == '\0' ? store : std::string(store) + ": " + path;
}

void transfer(Session& session, const Request& request, Outcome outcome) {
  Transfer(session, request, outcome).run();
}

}  // namespace zarr::mpi
