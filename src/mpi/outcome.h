// Failures: thrown within a rank, and kept until the ranks can agree on one.
#pragma once

#include <algorithm>
#include <new>
#include <sstream>
#include <zarr/cpp/handle.hpp>

namespace zarr::mpi {

using detail::get;
using detail::Owned;

template <class... Parts>
[[noreturn]] void fail(zarr_status status, const Parts&... parts) {
  std::ostringstream message;
  message.imbue(std::locale::classic());
  (message << ... << parts);
  throw Error(static_cast<ErrorKind>(status), message.str());
}

// Both wordings of a part of a message, as zarr_set_last_error() takes them.
inline std::string either_order(const std::string& c, const std::string& fortran) {
  return '\x1c' + c + '\x1d' + fortran + '\x1e';
}

// Runs `body`, and puts `place` before the message of its error.
template <class Body>
void with_place(const std::string& place, const Body& body) try {
  body();
} catch (const Error& error) {
  fail(static_cast<zarr_status>(error.kind()), place, ": ", error.what());
}

template <class T>
T* not_null(T* pointer, const char* name) {
  if (pointer == nullptr) fail(ZARR_INVALID_ARGUMENT, "the argument ", name, " is NULL");
  return pointer;
}

// The limit is that of the C API. A negative count has become a huge one.
inline size_t checked_count(size_t count, size_t item_bytes, const char* name) {
  if (count > (uint64_t{1} << 47) / std::max<size_t>(item_bytes, 1)) {
    const auto given = static_cast<ptrdiff_t>(count);
    fail(ZARR_INVALID_ARGUMENT, "the length of ", name, ", ", given, ", is ",
         given < 0 ? "negative" : "more than any memory holds");
  }
  return count;
}

inline std::string take(char* text) { return Owned<char, zarr_free>(text).get(); }

inline std::vector<std::string> take(zarr_names* list) {
  const Owned<zarr_names, zarr_names_free> owned(list);
  std::vector<std::string> names;
  for (size_t i = 0; i < zarr_names_count(list); ++i) names.emplace_back(zarr_names_at(list, i));
  return names;
}

// Keeps the first failure, without allocating.
struct Outcome {
  bool ok() const { return status == ZARR_OK; }

  template <class Body>
  void attempt(const Body& body) noexcept {
    if (ok()) attempt_anyway(body);
  }

  template <class Body>
  void attempt_anyway(const Body& body) noexcept {
    attempt_without_libzarr([&] {
      try {
        body();
      } catch (const Error& error) {
        keep_in_both_orders(static_cast<zarr_status>(error.kind()), error.what());
      }
    });
  }

  // As attempt_anyway(), for the code that zarrctl-mpi shares, which is not linked with the C API.
  template <class Body>
  void attempt_without_libzarr(const Body& body) noexcept {
    try {
      body();
    } catch (const Error& error) {
      keep(static_cast<zarr_status>(error.kind()), error.what());
    } catch (const std::bad_alloc&) {
      keep(ZARR_NO_MEMORY, "out of memory");
    } catch (const std::length_error&) {
      keep(ZARR_NO_MEMORY, "out of memory");
    } catch (const std::exception& error) {
      keep(ZARR_INTERNAL, error.what());
    }
  }

  void keep(zarr_status failure, std::string_view text) noexcept {
    if (!ok()) return;
    status = failure;
    message[text.copy(message, sizeof message - 1)] = '\0';
  }

  // A failure of libzarr comes here in C's wording alone, at the end of `text`.
  void keep_in_both_orders(zarr_status failure, std::string_view text) noexcept {
    const std::string_view c = zarr_last_error();
    const std::string_view fortran = zarr_last_error_fortran();
    const size_t place = text.size() - std::min(c.size(), text.size());
    if (!ok() || c == fortran || text.substr(place) != c ||
        text.size() + fortran.size() + 3 >= sizeof message)
      return keep(failure, text);
    status = failure;
    char* end = message;
    for (const std::string_view part :
         std::initializer_list<std::string_view>{text.substr(0, place), "\x1c", c, "\x1d", fortran, "\x1e"})
      end = std::copy(part.begin(), part.end(), end);
    *end = '\0';
  }

  zarr_status status = ZARR_OK;
  char message[4096] = {};
};

// The barrier between this library, which throws, and C.
template <class Body>
zarr_status guard(const Body& body) noexcept {
  Outcome outcome;
  outcome.attempt(body);
  return zarr_set_last_error(outcome.status, outcome.message);
}

// The same for a callback of libzarr.
template <class Body>
zarr_status answer(zarr_call* call, const Body& body) noexcept {
  Outcome outcome;
  outcome.attempt(body);
  if (!outcome.ok()) zarr_call_set_message(call, outcome.message);
  return outcome.status;
}

}  // namespace zarr::mpi
