#include "codec/output.h"

#include <algorithm>

#include "base/error.h"

namespace zarr::core {

MutableBytes Output::room(size_t wanted) {
  wanted = std::min(wanted, limit_ - size_);
  if (space_.size() - size_ < wanted) {
    Buffer larger(std::min(limit_, std::max(size_ + wanted, 2 * space_.size())));
    copy_bytes(space_.first(size_), larger.data());
    buffer_ = std::move(larger);
    space_ = buffer_.span();
  }
  return space_.subspan(size_);
}

MutableBytes Output::take(size_t count) {
  if (count > limit_ - size_) overflow();
  const MutableBytes taken = room(count).first(count);
  size_ += count;
  return taken;
}

void Output::borrow(Bytes bytes) {
  if (exact_) return copy_bytes(bytes, take(bytes.size()).data());
  borrowed_ = bytes;
}

void Output::pump(size_t first_guess, FunctionRef<bool(MutableBytes&)> step) {
  for (bool finished = false; !finished;) {
    // At the limit the library may still have a trailer to read, so it gets a byte that must stay unused.
    Byte spare = 0;
    const MutableBytes space = room(size_ == 0 ? std::max<size_t>(first_guess, 1024) : 1);
    const MutableBytes offered =
        space.empty() ? MutableBytes(&spare, 1) : space.first(std::min<size_t>(space.size(), 1 << 30));
    MutableBytes rest = offered;
    finished = step(rest);
    if (space.empty() && rest.empty()) overflow();
    size_ += offered.size() - rest.size();
  }
}

void Output::overflow() const {
  if (exact_) throw Error(Kind::corrupt, "the chunk decodes to more than its size of ", limit_, " bytes");
  throw Error(Kind::limit, "the chunk decodes to more than the size limit of ", limit_, " bytes");
}

Bytes Output::finish() const {
  if (exact_ && size_ != limit_)
    throw Error(Kind::corrupt, "the chunk decodes to ", size_, " bytes, but its size should be ", limit_);
  return borrowed_.empty() ? space_.first(size_) : borrowed_;
}

}  // namespace zarr::core
