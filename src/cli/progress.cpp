// Draws the progress bar, and turns signals into cancellation.
#include "cli/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>

#include "index/box.h"

namespace zarrctl {
namespace {

volatile std::sig_atomic_t caught_signal = 0;

void note_signal(int number) { caught_signal = number; }

// A signal that the parent ignores, as nohup does, stays ignored.
void handle_signals(void (*handler)(int)) {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;
    action.sa_handler = handler;
    action.sa_flags = SA_RESTART | SA_RESETHAND;  // a second Ctrl-C ends the process at once
    sigaction(number, &action, nullptr);
  }
}

std::string time_left_text(double seconds) {
  const auto whole = static_cast<int64_t>(std::min(seconds + 0.999, 1e9));
  if (whole < 60) return concat(whole, " s");
  if (whole < 3600) return concat(whole / 60, " min ", whole % 60, " s");
  return concat(whole / 3600, " h ", whole / 60 % 60, " min");
}

int error_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

void replace_line(const std::string& line) { (void)std::fputs(("\r" + line + "\x1b[K").c_str(), stderr); }

}  // namespace

ProgressBar::ProgressBar(std::string label, bool shown)
    : label_(std::move(label)), shown_(shown && isatty(STDERR_FILENO) != 0) {
  handle_signals(note_signal);
}

ProgressBar::~ProgressBar() {
  handle_signals(SIG_DFL);
  if (drawn_) replace_line("");
}

Progress ProgressBar::progress() {
  return
      [this](int64_t done, int64_t total) { update(static_cast<double>(done), static_cast<double>(total)); };
}

void ProgressBar::update(double done_bytes, double total_bytes) {
  if (caught_signal != 0) throw Error(Kind::cancelled, "interrupted");
  const Clock::time_point now = Clock::now();
  if (!shown_ || done_bytes <= 0 || (drawn_ && now - last_ < std::chrono::milliseconds(100))) return;
  last_ = now;
  drawn_ = true;
  const double share = done_bytes / std::max(done_bytes, total_bytes);
  const double seconds = std::max(std::chrono::duration<double>(now - start_).count(), 1e-6);
  const std::string figures =
      concat(' ', static_cast<int>(100 * share), "%  ", size_text(capped(done_bytes / seconds)), "/s  ",
             time_left_text(seconds / share - seconds), " left");
  constexpr int room_for_figures = 42;
  const int columns = error_columns() - 1;
  const int width = std::min(columns - room_for_figures - static_cast<int>(label_.size()), 40);
  std::string line = label_;
  if (width >= 5) {
    const auto full = static_cast<size_t>(share * width);
    line += " [" + std::string(full, '#') + std::string(static_cast<size_t>(width) - full, '.') + ']';
  }
  replace_line(
      (line + figures).substr(0, static_cast<size_t>(columns)));  // a line that wraps cannot be redrawn
}

void end_if_interrupted() {
  if (caught_signal != 0) (void)std::raise(caught_signal);
}

}  // namespace zarrctl
