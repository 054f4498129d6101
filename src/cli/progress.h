// The progress bar of long commands, and Ctrl-C.
#pragma once

#include <chrono>
#include <string>

#include "cli/wording.h"
#include "tree/read.h"

namespace zarrctl {

// Draws on standard error if that is a terminal, and leaves nothing behind. While one lives, SIGINT, SIGTERM
// and SIGHUP cancel the work at its next report, so that it can clean up. Only one may live at a time.
class ProgressBar {
 public:
  // A bar that is not `shown` only cancels.
  explicit ProgressBar(std::string label, bool shown = true);
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  // Throws Kind::cancelled after a signal.
  void update(double done_bytes, double total_bytes);

  // Calls update() from a job of the core. The bar must outlive the job.
  Progress progress();

 private:
  using Clock = std::chrono::steady_clock;

  std::string label_;
  bool shown_;
  bool drawn_ = false;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_ = start_;
};

// If a signal cancelled the work, ends the process by it, so that a calling script stops too.
void end_if_interrupted();

}  // namespace zarrctl
