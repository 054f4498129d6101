// netCDF's statuses, and the barrier that turns exceptions into them.
#pragma once

#include <netcdf.h>

#include "base/error.h"
#include "base/function_ref.h"

namespace zarr::core::dropin::api {

// A call breaks one of netCDF's rules, for which netCDF has its own words.
struct Refusal : std::exception {
  explicit Refusal(int code) : status(code) {}
  int status;
};

// A call that netCDF would accept asks for what a store cannot do.
struct Limitation : Error {
  template <class... Parts>
  explicit Limitation(int code, const Parts&... parts) : Error(Kind::unsupported, parts...), status(code) {}
  int status;
};

inline void require(bool holds, int status) {
  if (!holds) throw Refusal(status);
}

// Runs `body`, and gives netCDF's status for the way it ended.
int answer(FunctionRef<void()> body) noexcept;

// Callers pass null for a result that they do not want.
template <class Result, class Value>
void give(Result* out, const Value& value) {
  if (out != nullptr) *out = static_cast<Result>(value);
}

// Its length and its items, each raised by `first`.
template <class Count, class Result, class Items>
void give_list(Count* count, Result* out, const Items& items, Result first = 0) {
  give(count, items.size());
  if (out == nullptr) return;
  for (const auto item : items) *out++ = first + static_cast<Result>(item);
}

}  // namespace zarr::core::dropin::api
