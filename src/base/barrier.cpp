#include "base/barrier.h"

#include <algorithm>
#include <cfenv>
#include <stdexcept>

namespace zarr::core {
namespace {

thread_local char last_in_c_order[4096];
thread_local char last_in_fortran_order[sizeof last_in_c_order];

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
  constexpr size_t half = sizeof last_in_c_order / 2 - 4;
  const bool is_cut = length >= sizeof last_in_c_order;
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

Kind keep_failure(Kind kind, std::string_view message) noexcept {
  keep_message(message, AxisOrder::c, last_in_c_order);
  keep_message(message, AxisOrder::fortran, last_in_fortran_order);
  return kind;
}

}  // namespace

std::optional<Kind> run_behind_barrier(FunctionRef<void()> body) noexcept {
  const DefaultFloatingPoint environment;
  try {
    body();
    return std::nullopt;
  } catch (const Error& error) {
    return keep_failure(error.kind(), error.in_both_orders());
  } catch (const std::bad_alloc&) {
    return keep_failure(Kind::no_memory, "out of memory");
  } catch (const std::length_error&) {
    return keep_failure(Kind::no_memory, "out of memory");
  } catch (const std::exception& error) {
    return keep_failure(Kind::internal, error.what());
  } catch (...) {
    return keep_failure(Kind::internal, "unknown exception");
  }
}

const char* last_error(AxisOrder order) noexcept {
  return order == AxisOrder::c ? last_in_c_order : last_in_fortran_order;
}

}  // namespace zarr::core
