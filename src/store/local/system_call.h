// What every call of the file system needs.
#pragma once

#include <cerrno>
#include <system_error>
#include <type_traits>

#include "base/error.h"

namespace zarr::core {

// Throws for the errno `code`, as "cannot <action>: <reason>".
[[noreturn]] inline void fail_system(int code, std::string_view action) {
  const bool denied = code == EACCES || code == EPERM || code == EROFS;
  const Kind kind = denied ? Kind::denied : code == ENOMEM ? Kind::no_memory : Kind::io;
  throw Error(kind, "cannot ", action, ": ", std::generic_category().message(code));
}

inline bool means_absent(int code) { return code == ENOENT || code == ENOTDIR; }

// On network and FUSE file systems, the host's signals can interrupt any call.
template <class Function, class... Arguments>
auto uninterrupted(Function function, Arguments&&... arguments) {
  for (;;) {
    const auto result = function(arguments...);
    if constexpr (std::is_pointer_v<decltype(result)>) {
      if (result != nullptr || errno != EINTR) return result;
    } else {
      if (result >= 0 || errno != EINTR) return result;
    }
  }
}

}  // namespace zarr::core
