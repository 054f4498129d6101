// Opening and closing a handle on all ranks.
#pragma once

#include "mpi/session.h"

namespace zarr::mpi {

// So that the caller can close it after any failure.
template <class Handle>
void clear(Handle** out) {
  if (out != nullptr) *out = nullptr;
}

// The root runs lead(), which returns a text. If that succeeds, the others run follow(that text).
template <class Lead, class Follow>
void follow_root(Ranks& ranks, const Lead& lead, const Follow& follow) {
  Outcome outcome;
  std::string text;
  if (ranks.is_root()) outcome.attempt([&] { text = lead(); });
  ranks.broadcast(outcome, text);
  ranks.all([&] {
    if (!ranks.is_root()) follow(text);
  });
}

// The root opens with open() and tells describe(its handle); the others open with follow(that text).
template <auto Close, class Handle, class Open, class Describe, class Follow>
void open_together(Ranks& ranks, const char* call, zarr_store* store, const char* path, Handle** out,
                   const Open& open, const Describe& describe, const Follow& follow) {
  const auto check_arguments = [&] {
    not_null(out, "out");
    not_null(store, "store");
    not_null(path, "path");
  };
  ranks.all(check_arguments, {same_call(call), {"name different paths", Digest(path)}});
  Owned<Handle, Close> handle;
  const auto lead = [&] {
    handle.reset(open());
    return ranks.size() > 1 ? describe(handle.get()) : "";
  };
  follow_root(ranks, lead, [&](const std::string& text) { handle.reset(follow(text)); });
  *out = handle.release();
}

// The first step of a call that needs every rank's chunks to be stored.
template <auto Flush, class Handle>
void flush_together(Ranks& ranks, const char* call, Handle* handle, const Digest& arguments = Digest()) {
  ranks.all([&] { check(Flush(handle)); }, {same_call(call), {"give different arguments", arguments}});
}

// The handle is released whatever happens. What prepare(the session) returns lives until it is closed.
template <auto Flush, auto Close, class Handle, class Prepare = int (*)(Session&)>
zarr_status close_together(
    MPI_Comm comm, const char* call, Handle* handle,
    const Prepare& prepare = [](Session&) { return 0; }) noexcept {
  return guard([&] {
    Owned<Handle, Close> owned(handle);
    Session& session = Session::of(comm);
    session.ranks.all([&] { check(owned ? Flush(handle) : ZARR_OK); }, {same_call(call)});
    session.ranks.all([&] {
      [[maybe_unused]] const auto prepared = prepare(session);
      check(Close(owned.release()));
    });
  });
}

}  // namespace zarr::mpi
