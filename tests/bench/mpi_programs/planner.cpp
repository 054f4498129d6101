// Plans one collective write for each of many ranks in turn, without MPI: planner RANKS_ALONG_LAT
// RANKS_ALONG_LON Prints JSON with the worst rank's cost.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "mpi/plan.h"

using namespace zarr::mpi;

namespace {

size_t heap_bytes = 0;
size_t peak_heap_bytes = 0;
constexpr size_t header_bytes = alignof(std::max_align_t);

// 3 km at the equator, in chunks of 4 MiB of float32.
constexpr int64_t levels = 90, lats = 6672, lons = 13344;

struct Cost {
  double seconds = 0;
  size_t held_bytes = 0;
  size_t peak_bytes = 0;
  size_t messages = 0;

  template <class Body>
  void add(const Body& body) {
    const size_t before = peak_heap_bytes = heap_bytes;
    const auto start = std::chrono::steady_clock::now();
    body();
    seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    peak_bytes = std::max(peak_bytes, held_bytes + peak_heap_bytes - before);
    held_bytes += heap_bytes - before;
  }
};

Block tile_of(int rank, int rows, int columns) {
  const auto span = [](int64_t length, int64_t place, int64_t count) {
    return Positions{length * place / count, length * (place + 1) / count - length * place / count};
  };
  Block block{{{0, levels}, span(lats, rank / columns, rows), span(lons, rank % columns, columns)}};
  block.strides = Shape{4 * block.axes[1].count * block.axes[2].count, 4 * block.axes[2].count, 4};
  return block;
}

}  // namespace

[[gnu::noinline]] void* operator new(size_t bytes) {
  auto* memory = static_cast<size_t*>(std::malloc(header_bytes + bytes));
  if (memory == nullptr) std::abort();
  peak_heap_bytes = std::max(peak_heap_bytes, heap_bytes += * memory = bytes);
  return reinterpret_cast<char*>(memory) + header_bytes;
}
void* operator new(size_t bytes, const std::nothrow_t&) noexcept { return operator new(bytes); }

[[gnu::noinline]] void operator delete(void* pointer) noexcept {
  if (pointer == nullptr) return;
  void* const memory = static_cast<char*>(pointer) - header_bytes;
  heap_bytes -= *static_cast<size_t*>(memory);
  std::free(memory);
}
void operator delete(void* pointer, size_t) noexcept { operator delete(pointer); }

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const int rows = std::stoi(argv[1]);
  const int columns = std::stoi(argv[2]);
  const int ranks = rows * columns;
  const Setting setting{{{levels, 16}, {lats, 256}, {lons, 256}}, 4, size_t{56} << 20, ranks, ranks};

  std::vector<Cost> costs(ranks);
  std::vector<Planner> planners;
  planners.reserve(ranks);
  Touched united;
  for (int rank = 0; rank < ranks; ++rank) {
    Touched touched;
    costs[rank].add([&] {
      touched = planners.emplace_back(setting, rank, std::vector{tile_of(rank, rows, columns)}).touched();
    });
    united.resize(touched.size());
    for (size_t word = 0; word < touched.size(); ++word) united[word] |= touched[word];
  }
  std::vector<PlanMessages> received(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    PlanMessages messages;
    costs[rank].add([&] { messages = planners[rank].assign(united); });
    costs[rank].messages += messages.size();
    for (auto& [owner, message] : messages) received[owner][rank] = std::move(message);
  }

  Cost worst;
  double seconds = 0;
  size_t most_streams = 0, most_chunks = 0, fewest_chunks = SIZE_MAX;
  int64_t sent = 0, arrived = 0;
  for (int rank = 0; rank < ranks; ++rank) {
    Cost& cost = costs[rank];
    Plan plan;
    cost.add([&] { plan = planners[rank].finish(received[rank]); });
    size_t streams = 0, chunks = 0;
    for (const auto& [number, round] : plan.rounds) {
      streams += round.held.size() + round.owned.size();
      chunks += round.boxes.size();
      for (const Stream& stream : round.held) sent += stream.count;
      for (const Stream& stream : round.owned) arrived += stream.count;
    }
    seconds += cost.seconds;
    worst.peak_bytes = std::max(worst.peak_bytes, cost.peak_bytes);
    worst.messages = std::max(worst.messages, cost.messages + received[rank].size());
    most_streams = std::max(most_streams, streams);
    most_chunks = std::max(most_chunks, chunks);
    fewest_chunks = std::min(fewest_chunks, chunks);
  }
  std::printf(R"({"mean_seconds": %g, "bytes": %zu, "messages": %zu, "streams": %zu, "chunks": [%zu, %zu]})"
              "\n",
              seconds / ranks, worst.peak_bytes, worst.messages, most_streams, fewest_chunks, most_chunks);
  return sent == levels * lats * lons && arrived == sent ? 0 : 1;
}
