// The progress bar of long commands, and Ctrl-C.
#pragma once

#include <zarr.h>

#include <chrono>
#include <string>

namespace zarrctl {

// Draws on standard error if that is a terminal, and leaves nothing behind. While one lives, SIGINT, SIGTERM
// and SIGHUP cancel the work at its next report, so that it can clean up.
class ProgressBar {
 public:
  // A bar that is not `shown` only cancels.
  explicit ProgressBar(std::string label, bool shown = true);
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  // A zarr_progress_fn that counts bytes. Its `user` is the bar.
  static zarr_status report(void* user, int64_t done, int64_t total, zarr_call* call);

  // The same for the tool's own loops. Throws Failure after a signal.
  void update(double done_bytes, double total_bytes);

 private:
  using Clock = std::chrono::steady_clock;
  void draw(double done, double total);

  std::string label_;
  bool shown_;
  bool drawn_ = false;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_ = start_;
};

// If a signal cancelled the work, ends the process by it, so that a calling script stops too.
void end_if_interrupted();

}  // namespace zarrctl
