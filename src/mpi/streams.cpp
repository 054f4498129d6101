#include "mpi/streams.h"

#include <zarr_mpi.h>

#include "mpi/transfer.h"

namespace zarr::mpi {
namespace {

zarr_status gather_for_streams(void* user, const void* data, size_t bytes, zarr_call* call) {
  Ranks& ranks = static_cast<SampledParts*>(user)->session->ranks;
  return answer(call, [&] {
    ranks.agree({}, {same_call("streams")});
    const auto gathered = ranks.gather_all({static_cast<const char*>(data), bytes});
    check(zarr_call_append(call, gathered.data(), gathered.size()));
  });
}

zarr_status move_cells(void* user, zarr_array* array, const char* name, int32_t is_read, int64_t first,
                       int64_t count, size_t length, double* values,
                       zarr_call* call) {  // NOLINT(readability-non-const-parameter): a read writes them
  SampledParts& parts = *static_cast<SampledParts*>(user);
  return answer(call, [&] {
    Request request{
        is_read != 0,          array, nullptr, ZARR_FLOAT64, values, length * sizeof(double), true,
        Steps{0, first, count}};
    std::string place;
    Outcome outcome;
    outcome.attempt([&] {
      if (length > 0) request.part = &parts.fields.at(name).cells;
      place = place_of(array);
    });
    transfer(*parts.session, request, outcome);
    // The streams store all that waits before they write to an array again, and each checkpoint has new ones.
    parts.session->claims.erase(place);
  });
}

void lend_ranks(zarr_dataset* dataset, SampledParts& parts) {
  const Ranks& ranks = parts.session->ranks;
  check(zarr_dataset_set_workers(dataset, ranks.rank(), ranks.size(), gather_for_streams, move_cells, &parts,
                                 nullptr));
}

// They are taken back afterwards, so that no plain call on the handle waits for the others.
template <class Call>
zarr_status with_ranks(MPI_Comm comm, zarr_dataset* dataset, const Call& call) {
  return collective(comm, [&](Session& session) {
    lend_ranks(dataset, session.sampled.try_emplace(dataset, SampledParts{&session}).first->second);
    Outcome outcome;
    outcome.attempt([&] { call(session); });
    check(zarr_dataset_set_workers(dataset, 0, 1, nullptr, nullptr, nullptr, nullptr));
    check(zarr_set_last_error(outcome.status, outcome.message));
  });
}

bool names_same_cells(const Part& one, const Part& other) {
  return std::equal(
      one.blocks.begin(), one.blocks.end(), other.blocks.begin(), other.blocks.end(),
      [](const Block& a, const Block& b) { return a.axes == b.axes && a.pointwise == b.pointwise; });
}

// Returns the number of cells. It needs no other rank.
int64_t lay_out(SampledPart& field, const char* name, const Part& part, zarr_dtype memory_type,
                size_t bytes) {
  const size_t element_bytes = zarr_dtype_bytes(memory_type == ZARR_STORED ? field.type : memory_type);
  Shape layouts;
  int64_t cells = 0;
  with_place(name, [&] {
    if (element_bytes == 0)
      fail(ZARR_INVALID_ARGUMENT, "the memory type of a sample must be an integer or a real type");
    if (part.raw) fail(ZARR_INVALID_ARGUMENT, "a sample holds plain values, so its part cannot be raw");
    const size_t rank = field.shape.size();
    for (const Block& block :
         resolve(part, {field.shape, std::vector<std::string>(rank), {}, element_bytes, bytes, false})) {
      Shape shape = block.shape();
      Shape strides = block.strides.value_or(Shape());
      shape.resize(rank, 1);
      strides.resize(rank, 0);
      cells += volume_of(shape);
      layouts.push_back(block.offset);
      for (const Shape* numbers : {&shape, &strides})
        layouts.insert(layouts.end(), numbers->begin(), numbers->end());
    }
  });
  field.given = part;
  field.layouts = std::move(layouts);
  field.memory_type = memory_type;
  field.bytes = bytes;
  return cells;
}

// The first sample of a field tells which cells this rank holds.
void hold_part(Session& session, zarr_dataset* dataset, const char* name, SampledPart field, const Part& part,
               zarr_dtype memory_type, size_t bytes) {
  int64_t cells = 0;
  session.ranks.all(
      [&] {
        cells = lay_out(field, name, part, memory_type, bytes);
        field.cells = part;
        for (Block& block : field.cells.blocks) block = {block.axes, block.pointwise};
      },
      {same_call("dataset_sample"), {"sample different fields first", Digest(name)}});
  auto& fields = session.sampled.at(dataset).fields;
  const auto added = fields.insert_or_assign(name, std::move(field)).first;
  const zarr_status status = zarr_dataset_hold_cells(dataset, name, cells);
  if (status != ZARR_OK) fields.erase(added);
  check(status);
}

}  // namespace

std::unique_ptr<SampledParts> lend_ranks_for_close(Session& session, zarr_dataset* dataset) {
  const auto known = session.sampled.extract(dataset);
  if (!known) return nullptr;
  auto parts = std::make_unique<SampledParts>(std::move(known.mapped()));
  lend_ranks(dataset, *parts);
  return parts;
}

}  // namespace zarr::mpi

using namespace zarr::mpi;

zarr_status zarr_mpi_dataset_advance(MPI_Comm comm, zarr_dataset* dataset, double time, double step) {
  return with_ranks(comm, dataset, [&](Session&) { zarr::check(zarr_dataset_advance(dataset, time, step)); });
}

zarr_status zarr_mpi_dataset_checkpoint(MPI_Comm comm, zarr_dataset* dataset, int32_t keep) {
  return with_ranks(comm, dataset, [&](Session&) { zarr::check(zarr_dataset_checkpoint(dataset, keep)); });
}

zarr_status zarr_mpi_dataset_end_periods(MPI_Comm comm, zarr_dataset* dataset) {
  return with_ranks(comm, dataset, [&](Session&) { zarr::check(zarr_dataset_end_periods(dataset)); });
}

zarr_status zarr_mpi_dataset_sample(MPI_Comm comm, zarr_dataset* dataset, const char* name,
                                    const zarr_mpi_part* part, zarr_dtype memory_type, const void* buffer,
                                    size_t bytes) {
  return collective(comm, [&](Session& session) {
    const Part nothing;
    const Part& given = part != nullptr ? *part : nothing;
    const auto find = [&]() -> SampledPart* {
      const auto parts = session.sampled.find(dataset);
      if (parts == session.sampled.end() || name == nullptr) return nullptr;
      const auto field = parts->second.fields.find(std::string_view(name));
      return field != parts->second.fields.end() ? &field->second : nullptr;
    };
    if (find() == nullptr) {
      // A misspelt name must fail at once, since the others are not waiting.
      zarr_dtype type = 0;
      int32_t rank = 0;
      int64_t shape[ZARR_MAX_RANK];
      zarr::check(zarr_dataset_field(dataset, name, &type, &rank, shape));
      if (rank < 0) return session.ranks.fail_if_raised();
      zarr::check(with_ranks(comm, dataset, [&](Session&) {
        hold_part(session, dataset, name, {type, Shape(shape, shape + rank)}, given, memory_type, bytes);
      }));
    }
    session.ranks.fail_if_raised();
    SampledPart& field = *find();
    if (given.blocks != field.given.blocks || given.raw || memory_type != field.memory_type ||
        bytes != field.bytes) {
      if (!names_same_cells(given, field.cells))
        fail(ZARR_INVALID_ARGUMENT, name, ": the part names other cells than in the field's first sample");
      lay_out(field, name, given, memory_type, bytes);
    }
    const size_t rank = field.shape.size();
    zarr::check(zarr_dataset_sample_blocks(dataset, name, static_cast<int32_t>(rank),
                                           field.layouts.size() / (1 + 2 * rank), field.layouts.data(),
                                           memory_type, buffer, bytes));
  });
}
