// While a step is open, a write into a committed one is most likely a slip, such as netCDF's start=[1,1,1].
#pragma once

#include "dataset/contents.h"

namespace zarr::core {

// Tells all handles of one open store about the open steps of a dataset.
class StepGuard {
 public:
  StepGuard(const Hierarchy& hierarchy, std::string dataset) : place_(&hierarchy, std::move(dataset)) {}
  ~StepGuard() { lift(); }
  StepGuard(const StepGuard&) = delete;
  StepGuard& operator=(const StepGuard&) = delete;

  // The variables take effect with the next protect().
  void set_variables(const std::vector<Stepped>& stepped);
  // This one takes effect at once.
  void add_variable(const Stepped& one);
  void protect(int64_t committed_steps);
  void lift();

  using Place = std::pair<const Hierarchy*, std::string>;
  using Axes = std::map<std::string, size_t>;  // by the variable's path

 private:
  const Place place_;
  bool has_protected_ = false;
  std::shared_ptr<Axes> axes_ = std::make_shared<Axes>();
};

// The path of a dataset in which steps are open, if there is one.
std::optional<std::string> dataset_with_open_steps(const Hierarchy& hierarchy);

// These throw Kind::invalid_argument if a write would reach a protected step, unless the option rewrite_steps
// is set. A null query is the whole array.
void require_no_committed_step(Array& array, const Query* query);
void require_no_committed_step_in_chunk(Array& array, ShapeView index);

}  // namespace zarr::core
