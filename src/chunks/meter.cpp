#include "chunks/meter.h"

namespace zarr::core {

void Meter::expect(int64_t amount) {
  int64_t total = 0;
  total_ = __builtin_add_overflow(total_.value_or(0), amount, &total) ? INT64_MAX : total;
}

void Meter::add(int64_t amount) {
  if (!progress_) return;
  const uint64_t own = done_ += amount;
  if (std::this_thread::get_id() != caller_ || total_ == 0) return;
  const int64_t total = total_.value_or(1);
  const int64_t done =
      own < static_cast<uint64_t>(total / workers_) ? static_cast<int64_t>(own) * workers_ : total - 1;
  const auto now = std::chrono::steady_clock::now();
  if (reported_at_ && done - reported_ <= least_advance_ &&
      now - *reported_at_ < std::chrono::milliseconds(50))
    return;
  reported_ = done;
  reported_at_ = now;
  progress_(done, total);
}

void Meter::finish() const {
  if (progress_) progress_(total_.value_or(0), total_.value_or(0));
}

}  // namespace zarr::core
