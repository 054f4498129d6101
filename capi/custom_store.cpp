#include "callback_store.h"
#include "handles.h"
#include "store/open.h"

using namespace zarr::capi;

struct zarr_backend {
  Guarded<StoreCallbacks> callbacks;
};

namespace {

zarr_status change(zarr_backend* backend, FunctionRef<void(StoreCallbacks&)> apply) {
  return guard([&] { not_null(backend, "backend")->callbacks.change(apply); });
}

}  // namespace

zarr_status zarr_call_add_key(zarr_call* call, const char* key, int64_t bytes) {
  return answer(call, [&] {
    if (call->keys == nullptr) throw Error(Kind::invalid_argument, "only a list callback can add keys");
    call->keys->push_back({not_null(key, "key"), false, bytes});
  });
}

zarr_status zarr_backend_new(const char* name, void* user, zarr_destroy_fn destroy, zarr_backend** out) {
  if (out != nullptr) *out = nullptr;
  return guard([&] {
    const auto data = own_user_data(user, destroy);
    not_null(out, "out");
    *out = new zarr_backend{Guarded(StoreCallbacks{.name = not_null(name, "name"), .user = data})};
  });
}

zarr_status zarr_backend_set_get(zarr_backend* backend, zarr_get_fn get) {
  return change(backend, [&](StoreCallbacks& callbacks) { callbacks.get = not_null(get, "get"); });
}

zarr_status zarr_backend_set_ranges(zarr_backend* backend, zarr_open_fn open, zarr_read_fn read,
                                    zarr_release_fn release) {
  return change(backend, [&](StoreCallbacks& callbacks) {
    callbacks.open = not_null(open, "open");
    callbacks.read = not_null(read, "read");
    callbacks.release = release;
  });
}

zarr_status zarr_backend_set_write(zarr_backend* backend, zarr_put_fn put, zarr_key_fn erase) {
  return change(backend, [&](StoreCallbacks& callbacks) {
    callbacks.put = not_null(put, "put");
    callbacks.erase = not_null(erase, "erase");
  });
}

zarr_status zarr_backend_set_list(zarr_backend* backend, zarr_list_fn list) {
  return change(backend, [&](StoreCallbacks& callbacks) { callbacks.list = not_null(list, "list"); });
}

zarr_status zarr_backend_set_lock(zarr_backend* backend, zarr_key_fn lock, zarr_key_fn unlock) {
  return change(backend, [&](StoreCallbacks& callbacks) {
    callbacks.lock = not_null(lock, "lock");
    callbacks.unlock = not_null(unlock, "unlock");
  });
}

zarr_status zarr_backend_set_concurrency(zarr_backend* backend, int32_t requests) {
  return change(backend, [&](StoreCallbacks& callbacks) {
    if (requests < 0 || requests > 1024)
      throw Error(Kind::invalid_argument, "the concurrency must be 0 to 1024, not ", requests);
    callbacks.concurrency = requests;
  });
}

void zarr_backend_free(zarr_backend* backend) { delete backend; }

zarr_status zarr_store_open_backend(const zarr_backend* backend, const char* mode,
                                    const zarr_options* options, zarr_store** out) {
  return produce(out, [&] {
    const Settings settings = to_settings(options);
    return new_store(open_callback_store(not_null(backend, "backend")->callbacks.get(),
                                         parse_mode(not_null(mode, "mode")), settings),
                     settings);
  });
}
