#include "base/source.h"

#include <algorithm>
#include <vector>

#include "base/error.h"

namespace zarr::core {

void Source::read(std::span<Request> requests) {
  const uint64_t total = size();
  for (const Request& request : requests) {
    if (request.offset > total || request.into.size() > total - request.offset) {
      throw Error(Kind::corrupt, "needs ", request.into.size(), " bytes at offset ", request.offset,
                  ", but the stored size is ", total);
    }
  }
  const auto by_offset = [](const Request& a, const Request& b) { return a.offset < b.offset; };
  if (!std::is_sorted(requests.begin(), requests.end(), by_offset))
    std::sort(requests.begin(), requests.end(), by_offset);
  if (!requests.empty()) read_sorted(requests);
}

void Source::read(uint64_t offset, MutableBytes into) {
  Request request{offset, into};
  read({&request, 1});
}

Bytes Source::whole() {
  if (!whole_) {
    Buffer buffer(size());
    read(0, buffer.span());
    whole_ = std::move(buffer);
  }
  return whole_->span();
}

void serve_overlap(const Request& request, uint64_t offset, Bytes bytes) {
  const uint64_t begin = std::max(request.offset, offset);
  const uint64_t end = std::min(request.end(), offset + bytes.size());
  if (begin < end)
    copy_bytes(bytes.subspan(begin - offset, end - begin), request.into.data() + (begin - request.offset));
}

void read_merged(std::span<const Request> requests, size_t gap,
                 FunctionRef<void(uint64_t, MutableBytes)> read_range) {
  // A merged read is copied once more, which pays only for small requests and while it stays in cache.
  const size_t small = 4 * gap;
  const size_t window = 32 * gap;
  while (!requests.empty()) {
    const uint64_t begin = requests[0].offset;
    uint64_t end = requests[0].end();
    size_t count = 1;
    for (; count < requests.size() && requests[0].into.size() <= small; ++count) {
      const Request& next = requests[count];
      if (next.into.size() > small || next.offset > end + gap || next.end() - begin > window) break;
      end = std::max(end, next.end());
    }
    if (count > 1) {
      const Buffer merged(end - begin);
      read_range(begin, merged.span());
      for (const Request& request : requests.first(count)) serve_overlap(request, begin, merged.span());
    } else if (end > begin) {
      read_range(begin, requests[0].into);
    }
    requests = requests.subspan(count);
  }
}

void MemorySource::read_sorted(std::span<const Request> requests) {
  for (const Request& request : requests) serve_overlap(request, 0, bytes_);
}

void SliceSource::read_sorted(std::span<const Request> requests) {
  std::vector<Request> shifted(requests.begin(), requests.end());
  for (Request& request : shifted) request.offset += offset_;
  outer_.read(shifted);
}

}  // namespace zarr::core
