#include "dataset/runs.h"

#include "dataset/lost_steps.h"

namespace zarr::core {
namespace {

// Visits those of the groups and the ones above them that have steps.
void visit_stepped_datasets(const std::shared_ptr<Hierarchy>& hierarchy, std::set<std::string> groups,
                            FunctionRef<void(const Contents&)> visit) {
  for (const std::string& path : std::set(groups)) {
    for (std::string_view above = path; !above.empty();) groups.emplace(above = parent_of(above));
  }
  for (const std::string& path : groups) {
    try {
      const auto record = Catalog(hierarchy->store()).find_declared(path);
      if (!record || record->kind != NodeKind::group ||
          growing_among(recorded_dimensions(record->attributes)).empty())
        continue;
      Node group(hierarchy, path, NodeKind::group);
      if (const Contents contents = Contents::load(group); !contents.stepped.empty()) visit(contents);
    } catch (const Error& error) {
      if (!error.is_unreadable()) throw;  // The edit may be meant to mend the dataset.
    }
  }
}

}  // namespace

void require_no_run(const std::shared_ptr<Hierarchy>& hierarchy, const std::set<std::string>& paths) {
  Store& store = hierarchy->store();
  std::set<std::string> homes = paths;
  visit_stepped_datasets(hierarchy, paths,
                         [&](const Contents& contents) { homes.insert(home_of(contents)); });
  const std::vector<std::string> all(homes.begin(), homes.end());
  store.for_each(all.size(), [&](size_t i) {
    if (store.traits().is_folder) return Claim::require_no_other_holder(store, all[i]);
    if (!hierarchy->settings().sole_writer && store.contains(join_key(all[i], claim_name)))
      store.fail(Kind::exists, all[i],
                 "a job appends here, or was killed; if none runs, set the option sole_writer=true");
  });
}

void forget_logged_steps(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& path) {
  if (!hierarchy->store().traits().is_folder) return;
  visit_stepped_datasets(hierarchy, {std::string(parent_of(path))}, [&](const Contents& contents) {
    for (const Stepped& one : contents.stepped) {
      if (is_within(one.variable->path(), path))
        StepLog::forget(hierarchy->store(), contents.path, home_of(contents), one.variable->path());
    }
  });
}

}  // namespace zarr::core
