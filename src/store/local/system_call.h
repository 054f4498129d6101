// What every call of the file system needs.
#pragma once

#include <cerrno>
#include <system_error>
#include <type_traits>

#include "store/store.h"

namespace zarr::core {

// Throws for the errno `code`, as "cannot <action>: <reason>".
[[noreturn]] inline void fail_system(int code, std::string_view action) {
  if (code == ESTALE) throw Replaced();  // by another node, while it was open here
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

// For a call that takes a path. ESTALE then means that this node remembered a name which has changed since.
template <class Function, class... Arguments>
auto by_name(Function function, Arguments&&... arguments) {
  for (int tries = 1;; ++tries) {
    errno = 0;
    const auto result = uninterrupted(function, arguments...);
    if constexpr (std::is_pointer_v<decltype(result)>) {
      if (result != nullptr) return result;
    } else {
      if (result >= 0) return result;
    }
    if (errno != ESTALE || tries == 10) return result;
  }
}

// Runs `body`, which opens what it reads, again while other nodes replace that.
template <class Body>
auto until_not_replaced(const Body& body) {
  for (int tries = 1;; ++tries) {
    try {
      return body();
    } catch (const Replaced&) {
      if (tries == 200) throw;
    }
  }
}

}  // namespace zarr::core
