// A store made of the application's callbacks.
#pragma once

#include "base/settings.h"
#include "call.h"

namespace zarr::capi {

struct StoreCallbacks {
  std::string name;
  std::string identity = unique_identity();
  std::shared_ptr<void> user = {};
  zarr_get_fn get = nullptr;
  zarr_open_fn open = nullptr;
  zarr_read_fn read = nullptr;
  zarr_release_fn release = nullptr;
  zarr_put_fn put = nullptr;
  zarr_key_fn erase = nullptr;
  zarr_list_fn list = nullptr;
  zarr_key_fn lock = nullptr;
  zarr_key_fn unlock = nullptr;
  size_t concurrency = 0;
};

std::shared_ptr<Store> open_callback_store(std::shared_ptr<const StoreCallbacks> callbacks, Mode mode,
                                           const Settings& settings);

}  // namespace zarr::capi
