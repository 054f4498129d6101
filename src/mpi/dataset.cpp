// The collective calls on datasets.
#include <zarr_mpi.h>

#include <set>

#include "mpi/handles.h"
#include "mpi/streams.h"
#include "mpi/transfer.h"

using namespace zarr::mpi;
using zarr::check;

namespace {

enum class Tell : int32_t { steps = 0, metadata = 1 };

std::string state_of(zarr_dataset* dataset, Tell what) {
  return take(get<char*>(zarr_dataset_state, dataset, static_cast<int32_t>(what)));
}

template <class Open, class... Arguments>
zarr_status open_dataset(MPI_Comm comm, const char* call, zarr_store* store, const char* path,
                         zarr_dataset** out, Open open, Arguments... arguments) {
  clear(out);
  return collective(comm, [&](Session& session) {
    open_together<zarr_dataset_close>(
        session.ranks, call, store, path, out,
        [&] { return get<zarr_dataset*>(open, store, path, arguments...); },
        [](zarr_dataset* dataset) { return state_of(dataset, Tell::metadata); },
        [&](const std::string& state) {
          return get<zarr_dataset*>(zarr_dataset_open_state, store, path, state.c_str());
        });
    session.failed_writes.erase(*out);
    session.sampled.erase(*out);
  });
}

// The root runs `change`, and the others follow it, also after a failure that changed something.
template <class Change>
void lead(Ranks& ranks, zarr_dataset* dataset, Tell what, const Change& change) {
  Outcome changed;
  Outcome told;
  std::string state;
  if (ranks.is_root()) {
    changed.attempt([&] { check(change()); });
    told.attempt([&] { state = state_of(dataset, what); });
  }
  ranks.broadcast(told.ok() || changed.ok() ? told : changed, state);
  if (!ranks.is_root()) changed.attempt([&] { check(zarr_dataset_follow(dataset, state.c_str())); });
  ranks.agree(changed);
}

template <class Change>
zarr_status change_dataset(MPI_Comm comm, const char* call, zarr_dataset* dataset, const Digest& arguments,
                           const Change& change) {
  return collective(comm, [&](Session& session) {
    flush_together<zarr_dataset_flush>(session.ranks, call, dataset, arguments);
    lead(session.ranks, dataset, Tell::metadata, change);
  });
}

// The variable's growing axis with the steps that were begun last, if it has one.
std::optional<Steps> steps_of(zarr_dataset* dataset, const char* name) {
  int32_t axis = 0;
  Steps steps{};
  check(zarr_dataset_step_axis(dataset, name, &axis, &steps.first, &steps.count));
  steps.axis = static_cast<size_t>(axis);
  return axis >= 0 ? std::optional(steps) : std::nullopt;
}

bool has_open_steps(zarr_dataset* dataset, const char* name) {
  int32_t axis = 0;
  int64_t count = 0;
  return zarr_dataset_step_axis(dataset, name, &axis, nullptr, &count) == ZARR_OK && axis >= 0 && count > 0;
}

// Failures in steps that have been dropped since do not count.
void require_no_failed_write(Session& session, zarr_dataset* dataset) {
  const auto failed = session.failed_writes.find(dataset);
  if (failed == session.failed_writes.end()) return;
  std::erase_if(failed->second,
                [&](const auto& entry) { return !has_open_steps(dataset, entry.first.c_str()); });
  if (failed->second.empty()) return;
  const zarr::Error& error = failed->second.begin()->second;
  fail(static_cast<zarr_status>(error.kind()),
       "the open steps are not committed, since a write failed: ", error.what());
}

// The first step of beginning and of committing.
template <class Prepare>
void meet_at_step(Session& session, const char* call, zarr_dataset* dataset, const Digest& labels,
                  const Prepare& prepare) {
  std::string state;
  Outcome outcome;
  outcome.attempt([&] {
    state = state_of(dataset, Tell::steps);
    require_no_failed_write(session, dataset);
    prepare();
  });
  session.ranks.agree(outcome, {same_call(call),
                                {"name different datasets, or see different steps of one", Digest(state)},
                                {"begin different steps", labels}});
}

template <class Begin>
zarr_status begin_steps(MPI_Comm comm, zarr_dataset* dataset, const Digest& labels, const Begin& begin) {
  return collective(comm, [&](Session& session) {
    meet_at_step(session, "dataset_begin_steps", dataset, labels, [] {});
    lead(session.ranks, dataset, Tell::steps, begin);
  });
}

// Coordinates go through the dataset, which refuses values that its steps were not written with.
void store_coordinates_checked(zarr_dataset* dataset, const char* name, Request& request) {
  const auto coordinates = take(get<zarr_names*>(zarr_dataset_coordinates, dataset));
  if (!std::binary_search(coordinates.begin(), coordinates.end(), name)) return;
  const auto dimensions = take(get<zarr_names*>(zarr_dataset_variable_dimensions, dataset, name));
  if (std::set(dimensions.begin(), dimensions.end()).size() < dimensions.size()) return;
  request.store = [=](const int64_t* start, const int64_t* count, const void* elements, size_t bytes) {
    const Owned<zarr_labels, zarr_labels_free> labels(get<zarr_labels*>(zarr_labels_new));
    for (size_t axis = 0; axis < dimensions.size(); ++axis)
      check(zarr_labels_set_positions(labels.get(), dimensions[axis].c_str(), start[axis], count[axis], 1));
    check(zarr_dataset_write(dataset, name, labels.get(), ZARR_STORED, elements, bytes));
  };
}

void transfer_variable(Session& session, zarr_dataset* dataset, const char* name, Request request) {
  Owned<zarr_array, zarr_array_release> array;
  Outcome outcome;
  outcome.attempt([&] {
    array.reset(request.array = get<zarr_array*>(zarr_dataset_array, dataset, name));
    request.is_variable = true;
    request.steps = steps_of(dataset, name);
    if (!request.is_read) return store_coordinates_checked(dataset, name, request);
    if (request.steps) request.steps = {request.steps->axis, 0, request.steps->first + request.steps->count};
  });
  transfer(session, request, outcome);
}

// Those of an absurd count are not read here, and the root refuses it.
size_t labels_to_compare(const void* labels, size_t count) {
  return labels != nullptr && count <= INT32_MAX ? count : 0;
}

}  // namespace

zarr_status zarr_mpi_dataset_create(MPI_Comm comm, zarr_store* store, const char* path,
                                    const zarr_schema* schema, zarr_dataset** out) {
  return open_dataset(comm, "dataset_create", store, path, out, zarr_dataset_create, schema);
}

zarr_status zarr_mpi_dataset_open_or_create(MPI_Comm comm, zarr_store* store, const char* path,
                                            const zarr_schema* schema, zarr_dataset** out) {
  return open_dataset(comm, "dataset_open_or_create", store, path, out, zarr_dataset_open_or_create, schema);
}

zarr_status zarr_mpi_dataset_open(MPI_Comm comm, zarr_store* store, const char* path, zarr_dataset** out) {
  return open_dataset(comm, "dataset_open", store, path, out, zarr_dataset_open);
}

zarr_status zarr_mpi_dataset_add(MPI_Comm comm, zarr_dataset* dataset, const zarr_schema* schema,
                                 int32_t replace) {
  return change_dataset(comm, "dataset_add", dataset, Digest(replace != 0),
                        [&] { return zarr_dataset_add(dataset, schema, replace); });
}

zarr_status zarr_mpi_dataset_refresh(MPI_Comm comm, zarr_dataset* dataset) {
  return change_dataset(comm, "dataset_refresh", dataset, Digest(),
                        [&] { return zarr_dataset_refresh(dataset); });
}

zarr_status zarr_mpi_dataset_set_growing(MPI_Comm comm, zarr_dataset* dataset, const char* dimension) {
  return change_dataset(comm, "dataset_set_growing", dataset, Digest(dimension),
                        [&] { return zarr_dataset_set_growing(dataset, dimension); });
}

zarr_status zarr_mpi_dataset_truncate(MPI_Comm comm, zarr_dataset* dataset, int64_t steps) {
  return change_dataset(comm, "dataset_truncate", dataset, Digest(steps),
                        [&] { return zarr_dataset_truncate(dataset, steps); });
}

zarr_status zarr_mpi_dataset_begin_step(MPI_Comm comm, zarr_dataset* dataset, double time) {
  return zarr_mpi_dataset_begin_steps(comm, dataset, 1, ZARR_FLOAT64, &time);
}

zarr_status zarr_mpi_dataset_begin_steps(MPI_Comm comm, zarr_dataset* dataset, size_t count,
                                         zarr_dtype memory_type, const void* labels) {
  const std::span bytes(static_cast<const char*>(labels),
                        labels_to_compare(labels, count) * zarr_dtype_bytes(memory_type));
  return begin_steps(comm, dataset, Digest(count, bytes),
                     [&] { return zarr_dataset_begin_steps(dataset, count, memory_type, labels); });
}

zarr_status zarr_mpi_dataset_begin_steps_strings(MPI_Comm comm, zarr_dataset* dataset, size_t count,
                                                 const char* const* labels) {
  Digest digest(count);
  for (size_t i = 0; i < labels_to_compare(labels, count); ++i) digest.add(labels[i]);
  return begin_steps(comm, dataset, digest,
                     [&] { return zarr_dataset_begin_steps_strings(dataset, count, labels); });
}

zarr_status zarr_mpi_dataset_commit(MPI_Comm comm, zarr_dataset* dataset) {
  return collective(comm, [&](Session& session) {
    meet_at_step(session, "dataset_commit", dataset, Digest(), [&] { check(zarr_dataset_flush(dataset)); });
    lead(session.ranks, dataset, Tell::steps, [&] { return zarr_dataset_commit(dataset); });
  });
}

zarr_status zarr_mpi_dataset_flush(MPI_Comm comm, zarr_dataset* dataset) {
  return collective(comm, [&](Session& session) {
    flush_together<zarr_dataset_flush>(session.ranks, "dataset_flush", dataset);
  });
}

zarr_status zarr_mpi_dataset_close(MPI_Comm comm, zarr_dataset* dataset) {
  return close_together<zarr_dataset_flush, zarr_dataset_close>(
      comm, "dataset_close", dataset,
      [&](Session& session) { return lend_ranks_for_close(session, dataset); });
}

zarr_status zarr_mpi_dataset_write(MPI_Comm comm, zarr_dataset* dataset, const char* name,
                                   const zarr_mpi_part* part, zarr_dtype memory_type, const void* buffer,
                                   size_t bytes) {
  return collective(comm, [&](Session& session) {
    try {
      transfer_variable(session, dataset, name, {false, nullptr, part, memory_type, buffer, bytes});
    } catch (const zarr::Error& error) {
      if (has_open_steps(dataset, name)) session.failed_writes[dataset].insert_or_assign(name, error);
      throw;
    }
    if (const auto failed = session.failed_writes.find(dataset); failed != session.failed_writes.end())
      failed->second.erase(name);
  });
}

zarr_status zarr_mpi_dataset_read(MPI_Comm comm, zarr_dataset* dataset, const char* name,
                                  const zarr_mpi_part* part, zarr_dtype memory_type, void* buffer,
                                  size_t bytes) {
  return collective(comm, [&](Session& session) {
    transfer_variable(session, dataset, name, {true, nullptr, part, memory_type, buffer, bytes});
  });
}
