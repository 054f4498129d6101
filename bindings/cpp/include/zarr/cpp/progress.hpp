// Being told how far a long call has come.
#ifndef ZARR_CPP_PROGRESS_HPP
#define ZARR_CPP_PROGRESS_HPP

#include <cstdint>
#include <exception>
#include <functional>

#include "zarr/cpp/error.hpp"

namespace zarr {

// Runs on the caller's thread. It cancels the call by throwing, and the call then throws that same exception.
using Progress = std::function<void(std::int64_t done, std::int64_t total)>;

namespace detail {

struct Reporter {
  const Progress& progress;
  std::exception_ptr thrown;

  // An exception must not pass through C.
  static zarr_status tell(void* user, std::int64_t done, std::int64_t total, zarr_call*) noexcept {
    auto& reporter = *static_cast<Reporter*>(user);
    try {
      reporter.progress(done, total);
      return ZARR_OK;
    } catch (...) {
      reporter.thrown = std::current_exception();
      return ZARR_CANCELLED;
    }
  }
};

// Runs `call()` with reports from `handle`, which must be given new ones before it is used again.
template <class Setter, class Handle, class Call>
void with_progress(Setter set, Handle* handle, const Progress& progress, const Call& call) {
  Reporter reporter{progress, nullptr};
  check(set(handle, progress ? Reporter::tell : nullptr, &reporter, nullptr));
  try {
    call();
  } catch (const Error&) {
    if (!reporter.thrown) throw;
  }
  if (reporter.thrown) std::rethrow_exception(reporter.thrown);
}

}  // namespace detail
}  // namespace zarr

#endif
