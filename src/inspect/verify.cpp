// Decodes every stored chunk, and runs the checks of the metadata.
#include "dataset/lost_steps.h"
#include "inspect/leftovers.h"
#include "inspect/reference_check.h"
#include "inspect/stale_check.h"
#include "inspect/xarray_check.h"

namespace zarr::core {
namespace {

// Each key of a service that is down would go through all its retries.
constexpr int most_remote_failures = 100;

// Returns what keeps each damaged unit of a tile from being decoded. Its part past the array's edge counts
// too, since other readers decode that.
std::vector<Error> decode_units(OpenChunk& chunk, const Box& tile, const Layout& layout) {
  const auto fault_in = [&](const Box& box) -> std::optional<Error> {
    try {
      chunk.read(box, [](Bytes) {});
      return std::nullopt;
    } catch (const Error& error) {
      if (error.kind() != Kind::corrupt || !layout.has_inner_chunks()) throw;
      return error;
    }
  };
  std::vector<Error> faults;
  if (!fault_in(tile)) return faults;
  const Tiling units{layout.unit_grid(), tile};
  visit_box(units.all_chunks(), [&](const Shape& index) {
    if (const auto fault = fault_in({units.grid.chunk_start(index), units.grid.chunk_shape(index)}))
      faults.push_back(*fault);
  });
  return faults;
}

void verify_chunks(const ListedArray& array, Findings& findings, Meter& meter) {
  const std::string& path = array.snapshot.path;
  if (!findings.attempt(path, array.snapshot.metadata_key(), [&] { array.snapshot.layout->chain(); })) return;
  std::atomic<int64_t> found{0};
  std::atomic<int64_t> bytes{0};
  std::atomic<int64_t> without_checksum{0};
  std::atomic<int> remote_failures{0};
  array.for_each([&](const Shape& index, Team& team) {
    std::vector<Error> faults;
    std::optional<uint64_t> stored_bytes;
    std::optional<Audit> audit;
    Mutex mutex;
    const auto start = [&](OpenChunk& chunk) {
      stored_bytes = chunk.stored_bytes();
      faults.clear();
      chunk.set_audit(audit.emplace());
    };
    const auto check_tile = [&](OpenChunk& chunk, const Box& tile) {
      const std::vector<Error> of_tile = decode_units(chunk, tile, *array.snapshot.layout);
      const std::lock_guard lock(mutex);
      faults.insert(faults.end(), of_tile.begin(), of_tile.end());
    };
    const auto failure = failure_of([&] { array.scan_chunk(index, team, meter, start, check_tile); });
    if (failure) {
      const bool is_remote =
          failure->kind() == Kind::io && array.snapshot.store().traits().requests_in_flight > 0;
      if (is_remote && ++remote_failures > most_remote_failures) throw Error(*failure);
      faults.push_back(*failure);
      meter.add(0);
    }
    for (const Error& fault : faults) findings.add_failure(path, array.snapshot.key_of(index), fault);
    found += stored_bytes || failure ? 1 : 0;
    without_checksum += audit && audit->lacks_checksum ? 1 : 0;
    bytes += static_cast<int64_t>(stored_bytes.value_or(0));
  });
  findings.attempt(path, path, [&] { array.require_readable_absence(found); });
  const std::string cause =
      concat("its stored chunks were decoded",
             without_checksum == 0 ? "" : concat(", but ", without_checksum.load(), " had no checksum"));
  findings.add(Severity::note, "checked", path, path, cause, [&](ReportRow& row) {
    row.integer("chunks", found)
        .count("absent", size_of_shape(array.chunks.counts()) - static_cast<long double>(found));
    row.integer("bytes", bytes).integer("without_checksum", without_checksum);
  });
}

void verify_for_xarray(const Survey& survey, Findings& findings) {
  DescribedNodes nodes;
  for (const auto& [path, node] : survey.nodes) {
    if (node.is_sound && (node.array || node.record->kind == NodeKind::group))
      nodes.emplace(path,
                    DescribedNode{*node.record, node.array ? node.array->snapshot.layout.get() : nullptr});
  }
  check_for_xarray(nodes, [&](const std::string& path, const std::string& cause) {
    findings.add(Severity::warning, "xarray", path, path, cause);
  });
}

// An absent chunk reads as the fill value, so only the writer's log tells that it was lost.
void verify_steps(const Inspection& inspection, const Survey& survey, Findings& findings) {
  Store& store = inspection.hierarchy->store();
  for (const auto& [path, node] : survey.nodes) {
    if (!store.traits().is_folder || !node.is_sound || node.record->kind != NodeKind::group ||
        growing_among(recorded_dimensions(node.record->attributes)).empty())
      continue;
    try {
      Node group(inspection.hierarchy, path, NodeKind::group);
      const Contents contents = Contents::load(group);
      const int64_t whole = count_whole_steps(store, contents);
      if (whole == contents.steps) continue;
      findings.add(
          Severity::error, "lost", path, path,
          concat("step ", whole,
                 " (counted from 0) did not reach the disk, as after a node's crash, so steps ", whole,
                 " to ", contents.steps - 1, " are lost; a resumed run makes them again"),
          [&](ReportRow& row) { row.integer("first", whole).integer("steps", contents.steps - whole); });
    } catch (const Error& error) {
      // The other checks name the key.
      if (!error.is_unreadable() && error.kind() != Kind::io && error.kind() != Kind::denied) throw;
    }
  }
}

}  // namespace

Report run_verify(const Inspection& inspection) {
  Hierarchy& hierarchy = *inspection.hierarchy;
  Store& store = hierarchy.store();
  if (inspection.clean) store.require_writable(inspection.path);
  // What this process has yet to store is no fault.
  hierarchy.chunks().settle(inspection.path);
  hierarchy.consolidated().refresh();
  return run_metered(inspection.progress, [&](Meter& meter) {
    Findings findings(store, inspection.path);
    const Survey survey = survey_store(inspection.hierarchy, inspection.path, findings, meter);
    check_consolidated(hierarchy, inspection.path, survey, findings);
    verify_for_xarray(survey, findings);
    check_references(inspection.hierarchy, inspection.path, survey, findings);
    verify_steps(inspection, survey, findings);
    check_leftovers(store, inspection.path, survey, inspection.clean, findings);
    for (const auto& [path, node] : survey.nodes) meter.expect(node.array ? node.array->bytes : 0);
    for (const auto& [path, node] : survey.nodes) {
      if (node.array) verify_chunks(*node.array, findings, meter);
    }
    return std::move(findings).report();
  });
}

}  // namespace zarr::core
