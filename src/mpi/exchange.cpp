// All ranks send and receive in one order: by round, by the distance from holder to owner, and along the
// stream. So the first unfinished message of all is at the head of both its queues, and no rank can wait for
// ever.
#include "mpi/exchange.h"

#include <algorithm>
#include <array>

namespace zarr::mpi {
namespace {

// The messages of some streams, of which at most a window are under way.
class Queue {
 public:
  struct Message {
    const Stream* stream = nullptr;
    bool is_first = false;
    int64_t count = 0;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  Queue(std::span<const Stream> streams, int64_t message_count)
      : streams_(streams), message_count_(message_count) {}

  bool can_begin() const { return !streams_.empty() && begun_ - ended_ < Exchange::window; }
  bool is_done() const { return streams_.empty() && begun_ == ended_; }

  // These two return the message's slot.
  size_t begin() {
    const Stream& stream = streams_.front();
    const int64_t count = std::min(message_count_, stream.count - taken_);
    messages_[begun_ % Exchange::window] = {&stream, taken_ == 0, count};
    taken_ += count;
    if (taken_ == stream.count) {
      streams_ = streams_.subspan(1);
      taken_ = 0;
    }
    return begun_++ % Exchange::window;
  }
  size_t end() { return ended_++ % Exchange::window; }

  Message& operator[](size_t slot) { return messages_[slot]; }
  MPI_Request oldest() const {
    return begun_ == ended_ ? MPI_REQUEST_NULL : messages_[ended_ % Exchange::window].request;
  }

  // For the messages in their order.
  Cursor& cursor_at(const Message& message) {
    if (message.is_first) cursor_ = Cursor(*message.stream);
    return cursor_;
  }

 private:
  std::span<const Stream> streams_;
  int64_t message_count_;
  int64_t taken_ = 0;  // of the first stream
  size_t begun_ = 0;
  size_t ended_ = 0;
  std::array<Message, Exchange::window> messages_;
  Cursor cursor_;
};

}  // namespace

bool Exchange::copy_own(const Stream& outgoing, Terminal& source, const Stream& incoming,
                        Terminal& target) const {
  // Small steps stay in the processor's cache.
  const int64_t step = std::clamp<int64_t>((64 << 10) / element_bytes_, 1, message_count_);
  Cursor from(outgoing);
  Cursor to(incoming);
  for (int64_t done = 0; done < outgoing.count; done += step) {
    const int64_t count = std::min(step, outgoing.count - done);
    if (!source.gather(from, count, room_)) return false;
    target.scatter(to, count, room_);
  }
  return true;
}

bool Exchange::run(std::span<const Stream> outgoing, Terminal& source, std::span<const Stream> incoming,
                   Terminal& target) const {
  bool is_whole = true;
  if (!outgoing.empty() && outgoing[0].peer == ranks_.rank()) {
    is_whole = copy_own(outgoing[0], source, incoming[0], target);
    outgoing = outgoing.subspan(1);
    incoming = incoming.subspan(1);
  }
  Queue sends(outgoing, message_count_);
  Queue receives(incoming, message_count_);
  const auto bytes_of = [&](const Queue::Message& message) {
    return static_cast<int>(message.count * element_bytes_);
  };
  while (!sends.is_done() || !receives.is_done()) {
    while (receives.can_begin()) {
      const size_t number = receives.begin();
      Queue::Message& message = receives[number];
      check_mpi(MPI_Irecv(slot(window + number), bytes_of(message), MPI_BYTE, message.stream->peer,
                          values_tag, ranks_.comm(), &message.request));
    }
    while (sends.can_begin()) {
      const size_t number = sends.begin();
      Queue::Message& message = sends[number];
      // An empty message says that this rank has failed.
      const bool is_filled = source.gather(sends.cursor_at(message), message.count, slot(number));
      check_mpi(MPI_Isend(slot(number), is_filled ? bytes_of(message) : 0, MPI_BYTE, message.stream->peer,
                          values_tag, ranks_.comm(), &message.request));
    }
    MPI_Request oldest[] = {sends.oldest(), receives.oldest()};
    MPI_Status status;
    if (wait_for_any(oldest, &status) == 0) {
      sends.end();
      continue;
    }
    const size_t number = receives.end();
    int bytes = 0;
    check_mpi(MPI_Get_count(&status, MPI_BYTE, &bytes));
    is_whole = is_whole && bytes > 0;
    if (is_whole)
      target.scatter(receives.cursor_at(receives[number]), receives[number].count, slot(window + number));
  }
  return is_whole;
}

}  // namespace zarr::mpi
