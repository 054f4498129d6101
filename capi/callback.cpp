#include "arguments.h"
#include "call.h"

using namespace zarr::capi;

void zarr_call::check(zarr_status status, std::string_view what) const {
  if (failure) std::rethrow_exception(failure);
  if (status == ZARR_OK) return;
  const Kind kind = status > ZARR_OK && status <= ZARR_INTERNAL ? static_cast<Kind>(status) : Kind::io;
  if (!message.empty()) throw Error(kind, message);
  throw Error(kind, kind == Kind::cancelled ? "cancelled: " : "", "the ", what, " callback returned ",
              zarr_status_name(status));
}

WorkerGroup zarr::capi::to_workers(int32_t worker, int32_t workers, zarr_gather_fn gather,
                                   const std::shared_ptr<void>& user) {
  if (worker < 0 || worker >= workers)
    throw Error(Kind::invalid_argument, "there is no worker ", worker, " among ", workers);
  const auto exchange = [gather = not_null(gather, "gather"), user](std::string_view own) {
    Output output;
    zarr_call call{.output = &output};
    call.check(gather(user.get(), own.data(), own.size(), &call), "gather");
    return std::string(as_text(output.finish()));
  };
  return {static_cast<size_t>(worker), static_cast<size_t>(workers), exchange};
}

zarr_status zarr::capi::answer(zarr_call* call, FunctionRef<void()> body) noexcept {
  return guard([&] {
    not_null(call, "call");
    try {
      body();
    } catch (...) {
      call->failure = std::current_exception();
      throw;
    }
  });
}

Progress zarr::capi::to_progress(zarr_progress_fn progress, void* user, zarr_destroy_fn destroy) {
  const auto data = own_user_data(user, destroy);
  if (progress == nullptr) return {};
  return [progress, data](int64_t done, int64_t total) {
    zarr_call call;
    call.check(progress(data.get(), done, total, &call), "progress");
  };
}

void zarr_call_set_message(zarr_call* call, const char* message) {
  if (call != nullptr && message != nullptr) answer(call, [&] { call->message = message; });
}

zarr_status zarr_call_append(zarr_call* call, const void* data, size_t bytes) {
  return answer(call, [&] {
    if (call->output == nullptr)
      throw Error(Kind::invalid_argument, "this callback has no result to append to");
    const Bytes given = to_bytes(data, bytes, "data");
    copy_bytes(given, call->output->take(bytes).data());
  });
}
