#include "store/remote/environment.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <thread>

#include "base/platform.h"
#include "base/unicode.h"
#include "store/local/file.h"

namespace zarr::core {
namespace {

constexpr size_t most_credentials_bytes = 16 << 20;

// Returns -1 if it could not start.
pid_t start_shell(const std::string& command, int output) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  // Our threads block all signals, which the command must not inherit.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  const char* arguments[] = {"sh", "-c", command.c_str(), nullptr};
  pid_t child = -1;
  if (posix_spawn(&child, "/bin/sh", &actions, &attributes, const_cast<char**>(arguments),
                  environment_variables()) != 0)
    child = -1;
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return child;
}

}  // namespace

std::string given_or_variable(std::string given, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const char* value = std::getenv(name);
    if (given.empty() && value != nullptr) given = trim(value);
  }
  return given;
}

std::optional<std::string> read_user_file(std::string path) {
  if (path.starts_with("~/")) {
    const std::string home = given_or_variable("", {"HOME"});
    if (home.empty()) return std::nullopt;
    path.replace(0, 1, home);
  }
  return in_context(escape_controls(path), [&]() -> std::optional<std::string> {
    const auto info = file_info(path);
    const auto file = info && info->is_regular ? File::open(path) : std::nullopt;
    if (!file) return std::nullopt;
    const uint64_t bytes = file->info().bytes;
    if (bytes > most_credentials_bytes)
      throw Error(Kind::limit, "this file is too large to be one of credentials");
    const Buffer text(bytes);
    file->read(0, text.span());
    return to_plain_utf8(as_text(text.span()));
  });
}

std::string output_of_command(const std::string& command, double timeout_seconds) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(timeout_seconds);
  const Buffer output(most_credentials_bytes / 16);
  int ends[2];
  if (private_pipe(ends) != 0) throw Error(Kind::io, "no pipe could be made for the command");
  const pid_t child = start_shell(command, ends[1]);
  close(ends[1]);
  size_t size = 0;
  int status = 0;
  bool ended = child < 0;
  // Until the command ends, not its output: an agent that it leaves running may hold the pipe.
  while (std::chrono::steady_clock::now() < deadline && size < output.size()) {
    pollfd readable{ends[0], POLLIN, 0};
    const ssize_t count =
        poll(&readable, 1, 0) > 0 ? read(ends[0], output.data() + size, output.size() - size) : 0;
    size += std::max<ssize_t>(count, 0);
    if (count > 0) continue;
    if (ended) break;
    ended = waitpid(child, &status, WNOHANG) != 0;  // fails if the host has reaped it
    if (!ended) std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  close(ends[0]);
  if (child < 0) throw Error(Kind::denied, "the command could not be started");
  if (!ended) {
    kill(child, SIGKILL);
    waitpid(child, &status, 0);
    throw Error(Kind::denied, "the command did not end within ", timeout_seconds, " s, or printed too much");
  }
  if (WIFSIGNALED(status)) throw Error(Kind::denied, "the command was ended by signal ", WTERMSIG(status));
  if (status != 0) throw Error(Kind::denied, "the command failed with status ", WEXITSTATUS(status));
  return std::string(as_text(output.span().first(size)));
}

}  // namespace zarr::core
