// Calling the application's callbacks.
#pragma once

#include <exception>
#include <memory>

#include "base/worker_group.h"
#include "codec/output.h"
#include "guard.h"
#include "store/store.h"
#include "tree/hierarchy.h"

struct zarr_call {
  // Throws unless the callback, which returned `status`, succeeded. `what` names it in the message.
  void check(zarr_status status, std::string_view what) const;

  zarr::core::Output* output = nullptr;
  std::vector<zarr::core::Entry>* keys = nullptr;
  std::string message = {};
  std::exception_ptr failure = {};  // of a library function that the callback called with this handle
};

namespace zarr::capi {

// Owns a callback's user data from here on, even if this throws.
inline std::shared_ptr<void> own_user_data(void* user, zarr_destroy_fn destroy) {
  return {user, [destroy](void* data) {
            if (destroy != nullptr) destroy(data);
          }};
}

// Empty for a null `progress`. Owns the user data, as own_user_data() does.
Progress to_progress(zarr_progress_fn progress, void* user, zarr_destroy_fn destroy);

WorkerGroup to_workers(int32_t worker, int32_t workers, zarr_gather_fn gather,
                       const std::shared_ptr<void>& user);

// Runs `body` for a callback, and leaves any failure for check().
zarr_status answer(zarr_call* call, FunctionRef<void()> body) noexcept;

}  // namespace zarr::capi
