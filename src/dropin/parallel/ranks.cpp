#include "dropin/parallel/ranks.h"

#include "chunks/chunk_io.h"
#include "store/url.h"

namespace zarr::core::dropin {
namespace {

void check_result(zarr_mpi_result result) {
  if (result.status != 0)
    throw Error(static_cast<Kind>(result.status), wording(result.message, AxisOrder::c));
}

// The result's words lie in `failure`.
zarr_mpi_result result_of_step(FunctionRef<void()> body, std::optional<Error>& failure) noexcept {
  try {
    body();
    return {0, ""};
  } catch (const std::exception&) {
    failure = current_error();
    return {static_cast<int32_t>(failure->kind()), failure->what()};
  }
}

// Stores and fetches the chunks that the exchange gives to this rank.
struct ChunkOwner {
  static zarr_mpi_result move_boxes(void* context, bool stores, int32_t sharers, size_t count,
                                    const int64_t* boxes, void* const* buffers) {
    ChunkOwner& owner = *static_cast<ChunkOwner*>(context);
    const ArraySnapshot& array = owner.array;
    const auto move = [&] {
      const size_t rank = array.layout->metadata.rank();
      std::vector<OwnedBox> owned;
      for (size_t i = 0; i < count; ++i) {
        const ShapeView box(boxes + 2 * rank * i, 2 * rank);
        owned.push_back({Query::box(box.first(rank), box.last(rank)), static_cast<Byte*>(buffers[i])});
      }
      if (!stores) return array.io->read_owned(array, owned, sharers, owner.direction == Direction::write);
      array.io->write_owned(array, owned, sharers);
      array.io->settle(array.path);  // Any rank may read them next.
    };
    return result_of_step(move, owner.failure);
  }

  const ArraySnapshot& array;
  Direction direction;
  std::optional<Error> failure = {};
};

}  // namespace

Ranks::Ranks(const zarr_mpi_layer& layer, uintptr_t communicator, bool is_fortran, const std::string& url)
    : layer_(layer), difference_(concat("make different collective calls on ", without_secrets(url))) {
  in_context(without_secrets(url), [&] { check_result(layer_.join(communicator, is_fortran, &member_)); });
}

void Ranks::agree(const char* call, std::span<int64_t> numbers) {
  constexpr size_t most_at_once = 64;
  do {
    const size_t count = std::min(numbers.size(), most_at_once);
    check_result(layer_.agree(member_.session, {0, ""}, call, difference_.c_str(), count, numbers.data()));
    numbers = numbers.subspan(count);
  } while (!numbers.empty());
}

void Ranks::all(const char* call, FunctionRef<void()> body) {
  std::optional<Error> failure;
  const zarr_mpi_result own = result_of_step(body, failure);
  check_result(layer_.agree(member_.session, own, call, difference_.c_str(), 0, nullptr));
}

void Ranks::follow_root(const char* call, FunctionRef<Json()> lead, FunctionRef<void(const Json&)> follow) {
  std::string own;
  all(call, [&] {
    if (is_root()) own = lead().compact();
  });
  const char* text = own.data();
  size_t bytes = own.size();
  check_result(layer_.broadcast(member_.session, &text, &bytes));
  all(call, [&] {
    if (!is_root()) follow(Json::parse(std::string_view(text, bytes)));
  });
}

CallStatus Ranks::first_status(const CallStatus& own) {
  const zarr_mpi_result first = layer_.agree(member_.session, {own.code, own.message.c_str()}, "status",
                                             difference_.c_str(), 0, nullptr);
  return {first.status, first.status != 0 ? first.message : ""};
}

void Ranks::exchange(const std::shared_ptr<Array>& array, const ArraySnapshot& snapshot, Direction direction,
                     const Piece& piece) {
  const Shape& shape = snapshot.layout->metadata.shape;
  ChunkOwner owner{snapshot, direction};
  const Slab nothing;
  const Slab& slab = piece.slab != nullptr ? *piece.slab : nothing;
  const zarr_mpi_slab_transfer transfer{.array = &array,
                                        .is_read = direction == Direction::read,
                                        .rank = shape.size(),
                                        .shape = shape.data(),
                                        .start = slab.start.data(),
                                        .count = slab.count.data(),
                                        .stride = slab.stride.data(),
                                        .elements = piece.values.data(),
                                        .bytes = piece.values.size(),
                                        .move_boxes = ChunkOwner::move_boxes,
                                        .context = &owner};
  check_result(layer_.transfer(member_.session, &transfer));
}

}  // namespace zarr::core::dropin
