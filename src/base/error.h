// The one exception that the core throws.
#pragma once

#include <new>
#include <stdexcept>
#include <string>
#include <string_view>

#include "base/axis_order.h"
#include "base/text.h"

namespace zarr::core {

// The values are those of zarr_status.
enum class Kind {
  invalid_argument = 1,
  not_found,
  exists,
  wrong_kind,
  read_only,
  denied,
  io,
  corrupt,
  unsupported,
  out_of_range,
  limit,
  no_memory,
  cancelled,
  internal,
};

// The code that finds a fault states the cause. The layer that knows the store and key adds them.
class Error : public std::exception {
 public:
  template <class... Parts>
  explicit Error(Kind kind, const Parts&... parts) : kind_(kind) {
    set_message(concat(shown_part(parts)...));
  }

  Kind kind() const { return kind_; }
  // The store delivered the bytes, but they are damaged or in a form that we do not know.
  bool is_unreadable() const { return kind_ == Kind::corrupt || kind_ == Kind::unsupported; }
  const char* what() const noexcept override { return message_.c_str(); }
  // As either_order() gives it.
  const std::string& in_both_orders() const { return both_; }

  void append(std::string_view remark) { set_message(concat(both_, remark)); }

  // These three leave an error alone once it is located, so the innermost store and key win.
  void add_context(std::string_view context) {
    if (!located_) set_message(concat(context, ": ", both_));
  }
  void locate(std::string_view store, std::string_view key) {
    if (!key.empty()) add_context(escape_controls(key));
    add_context(escape_controls(store));
    located_ = true;
  }
  void reclassify(Kind from, Kind to) {
    if (!located_ && kind_ == from) kind_ = to;
  }

 private:
  void set_message(std::string both) {
    message_ = wording(both, AxisOrder::c);
    both_ = std::move(both);
  }

  Kind kind_;
  std::string both_;
  std::string message_;
  bool located_ = false;
};

// What is being handled, for a failure that must cross to another thread or process.
inline Error current_error() {
  try {
    throw;
  } catch (Error& error) {
    return std::move(error);
  } catch (const std::bad_alloc&) {
    return Error(Kind::no_memory, "out of memory");
  } catch (const std::length_error&) {
    return Error(Kind::no_memory, "out of memory");
  } catch (const std::exception& error) {
    return Error(Kind::internal, error.what());
  }
}

template <class Body>
decltype(auto) in_context(std::string_view context, const Body& body) {
  try {
    return body();
  } catch (Error& error) {
    error.add_context(context);
    throw;
  }
}

// Parsers call bad input corrupt. When the caller supplied it, it is a wrong argument.
template <class Body>
decltype(auto) from_caller(const Body& body) {
  try {
    return body();
  } catch (Error& error) {
    error.reclassify(Kind::corrupt, Kind::invalid_argument);
    throw;
  }
}

// Gives nothing if `body` throws an Error, as a parser does that refuses its input. If `only` is
// given, an error of another kind goes on.
template <class Body>
auto unless_refused(const Body& body, std::optional<Kind> only = {}) -> std::optional<decltype(body())> {
  try {
    return body();
  } catch (const Error& error) {
    if (only && error.kind() != only) throw;
    return std::nullopt;
  }
}

}  // namespace zarr::core
