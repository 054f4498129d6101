// Opening and closing a handle on all ranks.
#pragma once

#include "mpi/session.h"

namespace zarr::mpi {

// The root opens with lead() and tells describe(its handle); the others open with follow(that text).
template <auto Close, class Handle, class Lead, class Describe, class Follow>
void open_together(Ranks& ranks, const char* call, zarr_store* store, const char* path, Handle** out,
                   const Lead& lead, const Describe& describe, const Follow& follow) {
  Outcome outcome;
  outcome.attempt([&] {
    not_null(out, "out");
    not_null(store, "store");
    not_null(path, "path");
  });
  ranks.agree(outcome, {same_call(call), {"name different paths", Digest(path)}});
  Owned<Handle, Close> handle;
  std::string text;
  if (ranks.is_root()) {
    outcome.attempt([&] {
      handle.reset(lead());
      if (ranks.size() > 1) text = describe(handle.get());
    });
  }
  ranks.broadcast(outcome, text);
  ranks.all([&] {
    if (!ranks.is_root()) handle.reset(follow(text));
  });
  *out = handle.release();
}

// The first step of a call that needs every rank's chunks to be stored.
template <auto Flush, class Handle>
void flush_together(Ranks& ranks, const char* call, Handle* handle, const Digest& arguments = Digest()) {
  Outcome outcome;
  outcome.attempt([&] { check(Flush(handle)); });
  ranks.agree(outcome, {same_call(call), {"give different arguments", arguments}});
}

// The handle is released whatever happens.
template <auto Flush, auto Close, class Handle>
zarr_status close_together(MPI_Comm comm, const char* call, Handle* handle) noexcept {
  return guard([&] {
    Owned<Handle, Close> owned(handle);
    Ranks& ranks = Session::of(comm).ranks;
    Outcome outcome;
    if (handle != nullptr) outcome.attempt([&] { check(Flush(handle)); });
    ranks.agree(outcome, {same_call(call)});
    ranks.all([&] { check(Close(owned.release())); });
  });
}

// So that the caller can close it after any failure.
template <class Handle>
void clear(Handle** out) {
  if (out != nullptr) *out = nullptr;
}

}  // namespace zarr::mpi
