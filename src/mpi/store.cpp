// The collective calls on stores.
#include <zarr_mpi.h>

#include <algorithm>

#include "mpi/handles.h"

using namespace zarr::mpi;
using zarr::check;

namespace {

using Options = Owned<zarr_options, zarr_options_free>;

Options with_shared_cores(const Session& session, const zarr_options* options) {
  const int32_t sharers =
      session.ranks.sharers([&](int rank) { return is_writer(rank, session.ranks.size(), session.writers); });
  return Options(get<zarr_options*>(zarr_options_share_cores, options, sharers));
}

// Refuses before the root can replace anything. Returns the mode for the other ranks, which create nothing: a
// folder that they do not find is on another file system.
const char* followers_mode(std::string url, std::string_view mode) {
  std::transform(url.begin(), url.end(), url.begin(),
                 [](char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; });
  if (url.starts_with("memory://") || (url.ends_with(".zip") && mode != "r"))
    fail(ZARR_UNSUPPORTED,
         "ranks cannot share a store in memory, or a zip that is being written; write a "
         "folder, and copy it afterwards");
  const bool is_folder = url.find("://") == std::string::npos || url.starts_with("file://");
  return mode == "r" ? "r" : is_folder ? "r+" : "a";
}

}  // namespace

zarr_status zarr_mpi_share_cores(MPI_Comm comm, const zarr_options* options, zarr_options** out) {
  clear(out);
  return collective(comm, [&](Session& session) {
    Options shared;
    Outcome outcome;
    outcome.attempt([&] {
      not_null(out, "out");
      shared = with_shared_cores(session, options);
    });
    session.ranks.agree(outcome, {same_call("share_cores")});
    *out = shared.release();
  });
}

zarr_status zarr_mpi_store_open(MPI_Comm comm, const char* url, const char* mode, const zarr_options* options,
                                zarr_store** out) {
  clear(out);
  return collective(comm, [&](Session& session) {
    Ranks& ranks = session.ranks;
    Options shared;
    const char* own_mode = mode;
    Outcome outcome;
    outcome.attempt([&] {
      not_null(out, "out");
      if (ranks.size() > 1) own_mode = followers_mode(not_null(url, "url"), not_null(mode, "mode"));
      shared = with_shared_cores(session, options);
      if (!ranks.is_root()) check(zarr_options_set(shared.get(), "assume_exists", "true"));  // the root looks
    });
    ranks.agree(outcome, {same_call("store_open"), {"name different stores or modes", Digest(url, mode)}});
    Owned<zarr_store, zarr_store_close> store;
    for (const bool is_roots_turn : {true, false}) {
      ranks.all([&] {
        if (ranks.is_root() == is_roots_turn)
          store.reset(get<zarr_store*>(zarr_store_open, url, is_roots_turn ? mode : own_mode, shared.get()));
      });
    }
    *out = store.release();
  });
}

zarr_status zarr_mpi_store_close(MPI_Comm comm, zarr_store* store) {
  return close_together<zarr_store_flush_chunks, zarr_store_close>(comm, "store_close", store);
}
