#include "dataset/step_guard.h"

#include "base/threads/process_wide.h"

namespace zarr::core {
namespace {

struct Protection {
  const StepGuard* owner;
  std::shared_ptr<const StepGuard::Axes> axes;
  int64_t steps;
};

// Of two handles on one dataset, the one that began a step last counts.
constinit ProcessWide<std::map<StepGuard::Place, Protection>> protections;

struct ProtectedSteps {
  size_t axis;
  int64_t count;
};

std::optional<ProtectedSteps> protected_steps(Array& array) {
  if (array.hierarchy().settings().rewrite_steps) return std::nullopt;
  return protections.use([&](const auto& all) -> std::optional<ProtectedSteps> {
    for (std::string_view above = array.path(); !above.empty() && !all.empty();) {
      above = parent_of(above);
      const auto found = all.find({&array.hierarchy(), std::string(above)});
      if (found == all.end()) continue;
      const Protection& protection = found->second;
      if (const auto axis = protection.axes->find(array.path()); axis != protection.axes->end())
        return ProtectedSteps{axis->second, protection.steps};
    }
    return std::nullopt;
  });
}

// The query must select something, and lie within the array.
int64_t lowest_position(const Query& query, size_t axis) {
  if (query.points) {
    int64_t lowest = INT64_MAX;
    for (size_t i = 0; i < query.points->count; ++i)
      lowest = std::min(lowest, query.points->coordinates[i * query.axes.size() + axis]);
    return lowest;
  }
  if (const auto* list = std::get_if<Shape>(&query.axes[axis]))
    return *std::min_element(list->begin(), list->end());
  const auto* range = std::get_if<Range>(&query.axes[axis]);
  return range != nullptr ? std::min(range->start, range->start + (range->count - 1) * range->step) : 0;
}

void require_open(Array& array, const ProtectedSteps& committed, int64_t step) {
  if (step >= committed.count) return;
  array.store().fail(Kind::invalid_argument, array.path(), "the write reaches the committed ",
                     shown_step(step), " while step ", shown_position(committed.count),
                     " is open; to write the open step, give the dataset no position along the growing "
                     "dimension, or the open step's; to change committed steps, commit first, or open the "
                     "store with the option rewrite_steps=true");
}

}  // namespace

void StepGuard::set_variables(const std::vector<Stepped>& stepped) {
  auto axes = std::make_shared<Axes>();
  for (const Stepped& one : stepped) axes->emplace(one.variable->path(), one.axis);
  axes_ = std::move(axes);
}

void StepGuard::add_variable(const Stepped& one) {
  protections.use([&](auto&) { axes_->emplace(one.variable->path(), one.axis); });
}

void StepGuard::protect(int64_t committed_steps) {
  protections.use([&](auto& all) { all[place_] = {this, axes_, committed_steps}; });
  has_protected_ = true;
}

void StepGuard::lift() {
  if (!std::exchange(has_protected_, false)) return;
  protections.use([&](auto& all) {
    if (const auto found = all.find(place_); found != all.end() && found->second.owner == this)
      all.erase(found);
  });
}

std::optional<std::string> dataset_with_open_steps(const Hierarchy& hierarchy) {
  return protections.use([&](const auto& all) {
    const auto found = all.lower_bound({&hierarchy, ""});
    return found != all.end() && found->first.first == &hierarchy ? std::optional(found->first.second)
                                                                  : std::nullopt;
  });
}

void require_no_committed_step(Array& array, const Query* query) {
  const auto committed = protected_steps(array);
  if (!committed) return;
  const auto layout = array.layout();
  const Shape shape = query != nullptr
                          ? array.with_error_context([&] { return result_shape(*query, layout->bounds()); })
                          : layout->metadata.shape;
  if (committed->axis >= layout->metadata.rank() || std::count(shape.begin(), shape.end(), 0) > 0) return;
  require_open(array, *committed, query != nullptr ? lowest_position(*query, committed->axis) : 0);
}

void require_no_committed_step_in_chunk(Array& array, ShapeView index) {
  const auto committed = protected_steps(array);
  if (!committed) return;
  const auto layout = array.layout();
  array.with_error_context([&] { layout->check_index(index); });
  if (committed->axis >= index.size()) return;
  require_open(array, *committed, layout->grid.axis(committed->axis).start(index[committed->axis]));
}

}  // namespace zarr::core
