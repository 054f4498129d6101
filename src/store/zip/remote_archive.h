// A zip archive across a network, with its directory kept in memory.
#pragma once

#include "store/store.h"

namespace zarr::core {

// libzip reads the directory in small steps, and again for each thread's handle.
class RemoteArchive final : public Source {
 public:
  explicit RemoteArchive(std::unique_ptr<Value> object) : object_(std::move(object)) {}

  uint64_t size() const override { return object_->size(); }
  size_t request_cost() const override { return object_->request_cost(); }

  // Until this is called, one thread reads, and each read fetches and keeps all from there to the end.
  void directory_was_read() { keeps_tail_ = false; }

 private:
  static constexpr size_t most_tail_bytes = size_t{256} << 20;

  void read_sorted(std::span<const Request> requests) override {
    try {
      for (const Request& request : requests) serve(request);
    } catch (const Replaced&) {
      // Opening the entry again would not help.
      throw Error(Kind::io,
                  "the archive was replaced since it was opened; refresh the node, or open the store again");
    }
  }

  void serve(const Request& request) {
    const uint64_t to_end = size() - request.offset;
    if (keeps_tail_ && object_->has_parts() && to_end > tail_.size() && to_end <= most_tail_bytes) {
      Buffer longer = Buffer::exactly(to_end);
      object_->read(request.offset, longer.span().first(to_end - tail_.size()));
      copy_bytes(tail_.span(), longer.data() + (to_end - tail_.size()));
      tail_ = std::move(longer);
    }
    to_end <= tail_.size() ? serve_overlap(request, size() - tail_.size(), tail_.span())
                           : object_->read(request.offset, request.into);
  }

  const std::unique_ptr<Value> object_;
  Buffer tail_;
  bool keeps_tail_ = true;
};

}  // namespace zarr::core
