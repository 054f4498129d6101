#include "dropin/api/status.h"

#include <cerrno>

#include "base/barrier.h"
#include "dropin/api/table.h"

namespace zarr::core::dropin {
namespace {

// Of this thread's last failure, if last_error() explains it.
thread_local int explained_status = NC_NOERR;

// Never NC_ERANGE, after which programs go on as if the call had worked.
int status_of(Kind kind) {
  switch (kind) {
    case Kind::invalid_argument:
    case Kind::out_of_range:
      return NC_EINVAL;
    case Kind::not_found:
      return ENOENT;
    case Kind::exists:
      return NC_EEXIST;
    case Kind::wrong_kind:
    case Kind::corrupt:
      return NC_ENOTNC;
    case Kind::read_only:
      return NC_EPERM;
    case Kind::denied:
      return EACCES;
    case Kind::io:
    case Kind::cancelled:
      return NC_EIO;
    case Kind::unsupported:
      return NC_ENOTBUILT;
    case Kind::limit:
      return NC_EVARSIZE;
    case Kind::no_memory:
      return NC_ENOMEM;
    case Kind::internal:
      break;
  }
  return NC_EINTERNAL;
}

}  // namespace

int api::answer(FunctionRef<void()> body) noexcept {
  int status = NC_NOERR;
  const std::optional<Kind> failure = run_behind_barrier([&] {
    try {
      body();
    } catch (const Refusal& refusal) {
      status = refusal.status;
    } catch (const Limitation& limitation) {
      status = limitation.status;
      throw;
    }
  });
  if (failure && status == NC_NOERR) status = status_of(*failure);
  if (status != NC_NOERR) explained_status = failure ? status : NC_NOERR;
  return status;
}

const char* message_for(int status) {
  return status != NC_NOERR && status == explained_status ? last_error(AxisOrder::c) : nullptr;
}

}  // namespace zarr::core::dropin
