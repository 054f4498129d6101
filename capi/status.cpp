#include <algorithm>
#include <cfenv>
#include <stdexcept>

#include "guard.h"

namespace zarr::capi {
namespace {

static_assert(static_cast<int>(Kind::invalid_argument) == ZARR_INVALID_ARGUMENT &&
              static_cast<int>(Kind::internal) == ZARR_INTERNAL);

thread_local char last_error[4096];
thread_local char last_fortran_error[sizeof last_error];

// Models run with floating-point traps on, and perhaps another rounding mode. The pool's threads are
// started from within this scope, and so keep the default environment for good.
class DefaultFloatingPoint {
 public:
  DefaultFloatingPoint() {
    std::fegetenv(&host_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatingPoint() { std::fesetenv(&host_); }
  DefaultFloatingPoint(const DefaultFloatingPoint&) = delete;
  DefaultFloatingPoint& operator=(const DefaultFloatingPoint&) = delete;

 private:
  std::fenv_t host_{};
};

// Works even when no memory is left.
void keep_message(std::string_view both, AxisOrder order, char* end) noexcept {
  size_t length = 0;
  visit_wording(both, order, [&](std::string_view piece) { length += piece.size(); });
  // The cause comes last, so a message that is too long loses its middle.
  constexpr size_t half = sizeof last_error / 2 - 4;
  const bool is_cut = length >= sizeof last_error;
  size_t at = 0;
  visit_wording(both, order, [&](std::string_view piece) {
    for (const char character : piece) {
      if (is_cut && at == half) end = std::fill_n(end, 3, '.');
      if (!is_cut || at < half || at >= length - half) *end++ = character;
      ++at;
    }
  });
  *end = '\0';
}

zarr_status fail(zarr_status status, std::string_view message) noexcept {
  keep_message(message, AxisOrder::c, last_error);
  keep_message(message, AxisOrder::fortran, last_fortran_error);
  return status;
}

}  // namespace

zarr_status guard(FunctionRef<void()> body) noexcept {
  const DefaultFloatingPoint environment;
  try {
    body();
    return ZARR_OK;
  } catch (const Error& error) {
    return fail(static_cast<zarr_status>(error.kind()), error.in_both_orders());
  } catch (const std::bad_alloc&) {
    return fail(ZARR_NO_MEMORY, "out of memory");
  } catch (const std::length_error&) {
    return fail(ZARR_NO_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return fail(ZARR_INTERNAL, error.what());
  } catch (...) {
    return fail(ZARR_INTERNAL, "unknown exception");
  }
}

}  // namespace zarr::capi

const char* zarr_last_error(void) { return zarr::capi::last_error; }

const char* zarr_last_error_fortran(void) { return zarr::capi::last_fortran_error; }

const char* zarr_status_name(zarr_status status) {
  constexpr const char* names[] = {
      "ZARR_OK",         "ZARR_INVALID_ARGUMENT", "ZARR_NOT_FOUND",    "ZARR_EXISTS",
      "ZARR_WRONG_KIND", "ZARR_READ_ONLY",        "ZARR_DENIED",       "ZARR_IO",
      "ZARR_CORRUPT",    "ZARR_UNSUPPORTED",      "ZARR_OUT_OF_RANGE", "ZARR_LIMIT",
      "ZARR_NO_MEMORY",  "ZARR_CANCELLED",        "ZARR_INTERNAL"};
  static_assert(std::size(names) == ZARR_INTERNAL + 1);
  return status >= 0 && status <= ZARR_INTERNAL ? names[status] : "unknown";
}
