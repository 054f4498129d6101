#include "dataset/lost_steps.h"

#include "tree/appender.h"

namespace zarr::core {

std::string home_of(const Contents& contents) {
  for (const Stepped& one : contents.stepped) {
    if (Appender::is_home(one.variable->array(), contents.path)) return one.variable->path();
  }
  return contents.stepped[0].variable->path();
}

std::optional<StepLog> read_log_of_ended_run(Store& store, const Contents& contents) {
  if (contents.stepped.empty() || contents.stepped_above || !store.traits().is_folder) return std::nullopt;
  const std::string home = home_of(contents);
  return Claim::is_alive(store, home) ? std::nullopt : StepLog::read(store, contents.path, home);
}

ArraySnapshot stored_snapshot(const Stepped& one) {
  ArraySnapshot array = one.variable->array().snapshot();
  Shape shape = array.layout->metadata.shape;
  shape[one.axis] = one.stored_length;
  array.layout = std::make_shared<const Layout>(*array.layout, std::move(shape));
  array.growing_axis = one.axis;
  return array;
}

int64_t count_whole_steps(Store& store, const Contents& contents) {
  const auto log = read_log_of_ended_run(store, contents);
  if (!log) return contents.steps;
  std::vector<ArraySnapshot> arrays;
  arrays.reserve(contents.stepped.size());
  for (const Stepped& one : contents.stepped) arrays.push_back(stored_snapshot(one));
  return log->count_whole_steps(arrays, contents.steps);
}

}  // namespace zarr::core
