#include "call.h"
#include "inspection_handles.h"

using namespace zarr::capi;

namespace {

zarr_status run_job(const zarr_inspection* inspection, zarr_report** out,
                    FunctionRef<Report(const Inspection&)> job) {
  return produce(out, [&] { return new zarr_report{job(*not_null(inspection, "inspection")->state.get())}; });
}

}  // namespace

zarr_status zarr_inspection_new(zarr_store* store, const char* path, zarr_inspection** out) {
  return produce(out, [&] {
    std::string node = to_path(store, path);
    return new zarr_inspection{Guarded(Inspection{store->hierarchy, std::move(node)})};
  });
}

zarr_status zarr_inspection_set(zarr_inspection* inspection, const char* key, const char* value) {
  return guard([&] {
    not_null(inspection, "inspection")->state.change([&](Inspection& asked) {
      asked.set(not_null(key, "key"), not_null(value, "value"));
    });
  });
}

zarr_status zarr_inspection_set_progress(zarr_inspection* inspection, zarr_progress_fn progress, void* user,
                                         zarr_destroy_fn destroy) {
  return guard([&] {
    const Progress report = to_progress(progress, user, destroy);
    not_null(inspection, "inspection")->state.change([&](Inspection& asked) { asked.progress = report; });
  });
}

zarr_status zarr_inspection_verify(const zarr_inspection* inspection, zarr_report** out) {
  return run_job(inspection, out, [](const Inspection& asked) { return run_verify(asked); });
}

zarr_status zarr_inspection_diff(const zarr_inspection* inspection, zarr_store* other, const char* path,
                                 zarr_report** out) {
  return run_job(inspection, out, [&](const Inspection& asked) {
    const std::string node = to_path(not_null(other, "other"), path);
    return run_diff(asked, other->hierarchy, node);
  });
}

zarr_status zarr_inspection_stats(const zarr_inspection* inspection, zarr_report** out) {
  return run_job(inspection, out, [](const Inspection& asked) { return run_stats(asked); });
}

zarr_status zarr_inspection_tune(const zarr_inspection* inspection, zarr_report** out) {
  return run_job(inspection, out, [](const Inspection& asked) { return run_tune(asked); });
}

void zarr_inspection_free(zarr_inspection* inspection) { delete inspection; }
