// Standard output, buffered and checked, and messages on standard error.
#pragma once

#include <string>
#include <string_view>

namespace zarrctl {

// Throws std::system_error when a write fails. What is still buffered when a command fails is dropped, so an
// early error leaves no header or opening bracket behind.
class Output {
 public:
  Output& operator<<(std::string_view bytes);
  Output& operator<<(char byte) { return *this << std::string_view(&byte, 1); }

  void flush();
  // Also closes the descriptor, since network file systems report a full disk only then.
  void finish();

 private:
  std::string buffer_;
};

bool output_is_terminal();
bool output_is_file();

// `what` names the binary output in the message.
void refuse_terminal(std::string_view what);

void print_error(std::string_view message);

}  // namespace zarrctl
