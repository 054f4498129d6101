#include "mpi/ranks.h"

#include <algorithm>
#include <array>
#include <climits>
#include <fstream>
#include <thread>

namespace zarr::mpi {
namespace {

// Runs start(&request), and waits for that.
template <class Start>
void complete(const Start& start) {
  MPI_Request request = MPI_REQUEST_NULL;
  check_mpi(start(&request));
  wait_for_any({&request, 1});
}

// The same for ranks that may run on the same cores. Where the system does not tell, all of a node do.
std::string affinity_text() {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("Cpus_allowed:")) return line;
  }
  return "";
}

}  // namespace

void check_mpi(int code) {
  if (code == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING] = {};
  int length = 0;
  MPI_Error_string(code, text, &length);
  fail(ZARR_IO, "MPI failed: ", text);
}

void Patience::pause() {
  using namespace std::chrono_literals;
  const auto waited = std::chrono::steady_clock::now() - since_;
  if (waited > 40us) std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(waited / 32, 250us));
}

int wait_for_any(std::span<MPI_Request> requests, MPI_Status* status) {
  for (Patience patience;; patience.pause()) {
    int place = 0;
    int finished = 0;
    check_mpi(MPI_Testany(static_cast<int>(requests.size()), requests.data(), &place, &finished, status));
    if (finished != 0) return place;
  }
}

Ranks::Ranks(MPI_Comm comm) {
  check_mpi(MPI_Comm_rank(comm, &rank_));
  check_mpi(MPI_Comm_size(comm, &size_));
}

void Ranks::connect(MPI_Comm comm) {
  if (comm_ != MPI_COMM_NULL) return;
  complete([&](MPI_Request* request) { return MPI_Comm_idup(comm, &comm_, request); });
  find_sharers();
}

// Some MPIs drop the attributes of MPI_COMM_WORLD only once they take no more calls.
Ranks::~Ranks() {
  int has_ended = 0;
  MPI_Finalized(&has_ended);
  if (has_ended == 0 && comm_ != MPI_COMM_NULL) MPI_Comm_free(&comm_);
}

void Ranks::find_sharers() {
  MPI_Comm node = MPI_COMM_NULL;
  int neighbours = 0;
  check_mpi(MPI_Comm_split_type(comm_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node));
  check_mpi(MPI_Comm_size(node, &neighbours));
  const std::array<int64_t, 2> own{rank_, Digest(affinity_text()).value()};
  std::vector<std::array<int64_t, 2>> all(neighbours);
  complete([&](MPI_Request* request) {
    return MPI_Iallgather(own.data(), 2, MPI_INT64_T, all.data(), 2, MPI_INT64_T, node, request);
  });
  check_mpi(MPI_Comm_free(&node));
  for (const auto& [rank, cores] : all) {
    if (cores == own[1]) sharers_.push_back(static_cast<int>(rank));
  }
}

int32_t Ranks::sharers(const std::function<bool(int)>& counted) const {
  return std::max(static_cast<int32_t>(std::count_if(sharers_.begin(), sharers_.end(), counted)), 1);
}

void Ranks::agree(const Outcome& outcome, std::initializer_list<Fact> facts, std::span<int64_t> numbers) {
  if (!raised_.ok()) return agree(std::exchange(raised_, {}), facts, numbers);
  struct {
    int64_t failed_rank;
    int64_t succeeded_rank;
    int64_t facts[most_facts][2];  // with their negatives, whose least gives the greatest
    int64_t numbers[most_numbers];
  } least{outcome.ok() ? size_ : rank_, outcome.ok() ? rank_ : size_, {}, {}};
  for (size_t i = 0; i < facts.size(); ++i)
    least.facts[i][1] = -(least.facts[i][0] = facts.begin()[i].digest.value());
  std::copy(numbers.begin(), numbers.end(), least.numbers);
  complete([&](MPI_Request* request) {
    return MPI_Iallreduce(MPI_IN_PLACE, &least, sizeof least / sizeof(int64_t), MPI_INT64_T, MPI_MIN, comm_,
                          request);
  });
  if (least.failed_rank < size_) {
    Outcome first = outcome;
    broadcast_bytes(&first, sizeof first, static_cast<int>(least.failed_rank));
    if (least.succeeded_rank == size_) fail(first.status, first.message);
    fail(first.status, first.message, " (on rank ", least.failed_rank, ')');
  }
  for (size_t i = 0; i < facts.size(); ++i) {
    if (least.facts[i][0] != -least.facts[i][1])
      fail(ZARR_INVALID_ARGUMENT, "the ranks ", facts.begin()[i].difference);
  }
  std::copy_n(least.numbers, numbers.size(), numbers.begin());
}

void Ranks::broadcast_bytes(void* data, size_t bytes, int root) {
  for (size_t done = 0; done < bytes; done += INT_MAX) {
    const auto now = static_cast<int>(std::min<size_t>(bytes - done, INT_MAX));
    complete([&](MPI_Request* request) {
      return MPI_Ibcast(static_cast<char*>(data) + done, now, MPI_BYTE, root, comm_, request);
    });
  }
}

void Ranks::broadcast(const Outcome& outcome, std::string& text) {
  int64_t negative_bytes = is_root() ? -std::ssize(text) : 0;
  agree(outcome, {}, {&negative_bytes, 1});
  allocate_on_all([&] { text.resize(-negative_bytes); });
  broadcast_bytes(text.data(), text.size(), 0);
}

std::vector<char> Ranks::gather_all(std::span<const char> own) {
  const int64_t own_bytes = std::ssize(own);
  Shape sizes(size_);
  complete([&](MPI_Request* request) {
    return MPI_Iallgather(&own_bytes, 1, MPI_INT64_T, sizes.data(), 1, MPI_INT64_T, comm_, request);
  });
  std::vector<int> counts;
  std::vector<int> offsets;
  std::vector<char> gathered;
  allocate_on_all([&] {
    int64_t total = 0;
    for (const int64_t bytes : sizes) {
      offsets.push_back(static_cast<int>(total));
      counts.push_back(static_cast<int>(bytes));
      total += bytes;
    }
    if (total > INT_MAX) fail(ZARR_LIMIT, "the ranks have ", total, " bytes to tell each other, over 2 GiB");
    gathered.resize(total);
  });
  complete([&](MPI_Request* request) {
    return MPI_Iallgatherv(own.data(), counts[rank_], MPI_BYTE, gathered.data(), counts.data(),
                           offsets.data(), MPI_BYTE, comm_, request);
  });
  return gathered;
}

void Ranks::unite(Touched& bits) {
  complete([&](MPI_Request* request) {
    return MPI_Iallreduce(MPI_IN_PLACE, bits.data(), static_cast<int>(bits.size()), MPI_UINT64_T, MPI_BOR,
                          comm_, request);
  });
}

// A synchronous send ends only once it is being received. So when every rank has seen its own sends end, and
// has entered the barrier, no message is left.
PlanMessages Ranks::deliver(const PlanMessages& messages, Outcome& outcome) {
  // Messages go in pages, which can be received whatever memory is left, so no sender waits for ever.
  constexpr size_t page = 4096;
  int64_t arrived[page];
  std::vector<MPI_Request> sends;
  if (outcome.ok())
    outcome.attempt_without_libzarr([&] {
      for (const auto& [rank, message] : messages) {
        for (size_t done = 0; done < message.size(); done += page) {
          check_mpi(MPI_Issend(&message[done], static_cast<int>(std::min(page, message.size() - done)),
                               MPI_INT64_T, rank, plan_tag, comm_, &sends.emplace_back()));
        }
      }
    });
  PlanMessages received;
  MPI_Request barrier = MPI_REQUEST_NULL;
  Patience patience;
  for (size_t sent = 0;;) {
    int found = 0;
    MPI_Status status;
    check_mpi(MPI_Iprobe(MPI_ANY_SOURCE, plan_tag, comm_, &found, &status));
    if (found != 0) {
      int count = 0;
      check_mpi(MPI_Get_count(&status, MPI_INT64_T, &count));
      check_mpi(MPI_Recv(arrived, count, MPI_INT64_T, status.MPI_SOURCE, plan_tag, comm_, MPI_STATUS_IGNORE));
      if (outcome.ok())
        outcome.attempt_without_libzarr([&] {
          Shape& message = received[status.MPI_SOURCE];
          message.insert(message.end(), arrived, arrived + count);
        });
    } else if (sent < sends.size()) {
      check_mpi(MPI_Test(&sends[sent], &found, MPI_STATUS_IGNORE));
      if (found != 0) ++sent;
    } else if (barrier == MPI_REQUEST_NULL) {
      check_mpi(MPI_Ibarrier(comm_, &barrier));
    } else {
      check_mpi(MPI_Test(&barrier, &found, MPI_STATUS_IGNORE));
      if (found != 0) return received;
    }
    if (found != 0) {
      patience = {};
    } else {
      patience.pause();
    }
  }
}

}  // namespace zarr::mpi
