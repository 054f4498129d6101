#include "call.h"
#include "copy/choices.h"
#include "handles.h"
#include "netcdf/jobs/jobs.h"
#include "store/url.h"

using namespace zarr::capi;

struct zarr_copy {
  Guarded<CopyRequest> state;
  mutable Guarded<std::vector<std::string>> notes{};  // of the last run
};

namespace {

template <class Change>
zarr_status change_copy(zarr_copy* copy, const Change& change) {
  return guard([&] { not_null(copy, "copy")->state.change(change); });
}

Shape to_lengths(int32_t rank, const int64_t* lengths, const char* name) {
  return checked_lengths(to_shape(rank, lengths, name), to_rank(rank));
}

}  // namespace

zarr_status zarr_copy_new(zarr_store* source, const char* path, zarr_copy** out) {
  return produce(out, [&] {
    std::string node = to_path(not_null(source, "source"), path);
    return new zarr_copy{Guarded(CopyRequest{source->hierarchy, std::move(node)})};
  });
}

zarr_status zarr_copy_set_target(zarr_copy* copy, zarr_store* target, const char* path) {
  return change_copy(copy, [&](CopyRequest& request) {
    request.target_path = to_path(not_null(target, "target"), path);
    request.target = target->hierarchy;
  });
}

zarr_status zarr_copy_set_target_url(zarr_copy* copy, const char* url, const zarr_options* options,
                                     const char* path) {
  return change_copy(copy, [&](CopyRequest& request) {
    request.target = nullptr;
    request.target_url = not_null(url, "url");
    request.target_options = options != nullptr ? *options->list.get() : OptionList();
    request.target_path =
        in_context(without_secrets(url), [&] { return normal_path(not_null(path, "path")); });
  });
}

zarr_status zarr_copy_set(zarr_copy* copy, const char* key, const char* value) {
  return change_copy(
      copy, [&](CopyRequest& request) { request.set(not_null(key, "key"), not_null(value, "value")); });
}

zarr_status zarr_copy_set_dimension_chunk(zarr_copy* copy, const char* dimension, int64_t length) {
  return change_copy(copy, [&](CopyRequest& request) {
    choose_length(request.chunks, not_null(dimension, "dimension"), length);
  });
}

zarr_status zarr_copy_set_dimension_shard(zarr_copy* copy, const char* dimension, int64_t length) {
  return change_copy(copy, [&](CopyRequest& request) {
    choose_length(request.shards, not_null(dimension, "dimension"), length);
  });
}

zarr_status zarr_copy_set_dimension_region(zarr_copy* copy, const char* dimension, int64_t start,
                                           int64_t stop) {
  return change_copy(copy, [&](CopyRequest& request) {
    request.region.named[checked_dimension(not_null(dimension, "dimension"))] = {start, stop};
  });
}

zarr_status zarr_copy_set_chunks(zarr_copy* copy, int32_t rank, const int64_t* chunks) {
  return change_copy(
      copy, [&](CopyRequest& request) { request.chunks.placed = to_lengths(rank, chunks, "chunks"); });
}

zarr_status zarr_copy_set_shards(zarr_copy* copy, int32_t rank, const int64_t* shards) {
  return change_copy(
      copy, [&](CopyRequest& request) { request.shards.placed = to_lengths(rank, shards, "shards"); });
}

zarr_status zarr_copy_set_region(zarr_copy* copy, int32_t rank, const int64_t* start, const int64_t* stop) {
  return change_copy(copy, [&](CopyRequest& request) {
    const ShapeView starts = to_view(rank, start, "start");
    const ShapeView stops = to_view(rank, stop, "stop");
    auto& stretches = request.region.placed.emplace();
    for (size_t axis = 0; axis < starts.size(); ++axis) stretches.push_back({starts[axis], stops[axis]});
  });
}

zarr_status zarr_copy_add_variable(zarr_copy* copy, const char* name) {
  return change_copy(copy, [&](CopyRequest& request) { choose_variable(request, not_null(name, "name")); });
}

zarr_status zarr_copy_set_progress(zarr_copy* copy, zarr_progress_fn progress, void* user,
                                   zarr_destroy_fn destroy) {
  return guard([&] {
    const Progress report = to_progress(progress, user, destroy);
    not_null(copy, "copy")->state.change([&](CopyRequest& request) { request.progress = report; });
  });
}

zarr_status zarr_copy_set_workers(zarr_copy* copy, int32_t worker, int32_t workers, zarr_gather_fn gather,
                                  void* user, zarr_destroy_fn destroy) {
  return guard([&] {
    const auto data = own_user_data(user, destroy);
    const WorkerGroup group = to_workers(worker, workers, gather, data);
    not_null(copy, "copy")->state.change([&](CopyRequest& request) { request.workers = group; });
  });
}

zarr_status zarr_copy_plan(const zarr_copy* copy, char** out) {
  return produce(
      out, [&] { return new_text(netcdf::describe_any_copy(*not_null(copy, "copy")->state.get(), {})); });
}

zarr_status zarr_copy_run(const zarr_copy* copy) {
  return guard([&] {
    const auto request = not_null(copy, "copy")->state.get();
    std::vector<std::string> notes;
    FirstFailure failure;
    failure.attempt(
        [&] { netcdf::run_any_copy(*request, {[&](const std::string& note) { notes.push_back(note); }}); });
    copy->notes.change([&](std::vector<std::string>& kept) { kept = std::move(notes); });
    failure.rethrow();
  });
}

zarr_status zarr_copy_notes(const zarr_copy* copy, zarr_names** out) {
  return produce(out, [&] { return new zarr_names{*not_null(copy, "copy")->notes.get()}; });
}

void zarr_copy_free(zarr_copy* copy) { delete copy; }
