#include "handles.h"
#include "netcdf/jobs/jobs.h"
#include "store/open.h"
#include "store/pending.h"

using namespace zarr::capi;

zarr_status zarr_store_open(const char* url, const char* mode, const zarr_options* options,
                            zarr_store** out) {
  return produce(out, [&] {
    const Settings settings = to_settings(options);
    const std::string place = not_null(url, "url");
    const Mode access = parse_mode(not_null(mode, "mode"));
    const auto open_zarr = [&] { return open_committable_store(place, access, settings, withdraw_store); };
    return new_store(netcdf::open_files_or(open_zarr, place, access, settings), settings);
  });
}

zarr_status zarr_store_name(zarr_store* store, char** out) {
  return produce(out, [&] { return new_text(hierarchy_of(store).store().name()); });
}

zarr_status zarr_store_flush(zarr_store* store) {
  return guard([&] { hierarchy_of(store).flush(); });
}

zarr_status zarr_store_flush_chunks(zarr_store* store) {
  return guard([&] { hierarchy_of(store).chunks().settle_with_others(""); });
}

zarr_status zarr_store_commit(zarr_store* store) {
  return guard([&] { commit_store(hierarchy_of(store)); });
}

zarr_status zarr_store_close(zarr_store* store) {
  return guard([&] {
    const std::unique_ptr<zarr_store> owned(store);
    if (!owned) return;
    const bool was_last = owned->hierarchy->drop_handle_was_last();
    owned->hierarchy->flush();
    if (was_last) require_committed(*owned->hierarchy);
  });
}
