// Writes to standard output and standard error.
#include "cli/output.h"

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "cli/escape.h"
#include "cli/wording.h"

namespace zarrctl {
namespace {

constexpr size_t buffer_bytes = size_t{1} << 16;

// It is no core::Error, since that would be given the name of the array that is being printed.
[[noreturn]] void fail_to_write() {
  throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
}

void write_all(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(STDOUT_FILENO, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<size_t>(written));
    } else if (errno == EAGAIN) {  // the parent process left its pipe non-blocking
      pollfd wanted{STDOUT_FILENO, POLLOUT, 0};
      poll(&wanted, 1, -1);
    } else if (errno != EINTR) {
      fail_to_write();
    }
  }
}

}  // namespace

Output& Output::operator<<(std::string_view bytes) {
  if (buffer_.size() + bytes.size() > buffer_bytes) flush();
  if (bytes.size() > buffer_bytes) {
    write_all(bytes);
  } else {
    buffer_ += bytes;
  }
  return *this;
}

void Output::flush() {
  write_all(buffer_);
  buffer_.clear();
}

void Output::finish() {
  flush();
  if (close(STDOUT_FILENO) != 0 && errno != EBADF && errno != EINTR) fail_to_write();
}

bool output_is_terminal() { return isatty(STDOUT_FILENO) == 1; }

bool output_is_file() {
  struct stat status {};
  return fstat(STDOUT_FILENO, &status) == 0 && S_ISREG(status.st_mode);
}

void refuse_terminal(std::string_view what) {
  if (output_is_terminal())
    throw usage_error(what, " is binary and would garble the terminal; send it to a file or pipe");
}

void print_error(std::string_view message) {
  (void)std::fputs(("zarrctl: " + printable(message) + '\n').c_str(), stderr);
}

}  // namespace zarrctl
