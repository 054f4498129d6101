// Adds plain data variables to a dataset one call after another, each at a cost that does not grow with the
// dataset. It starts after a declare(), which has checked the whole dataset and told its appenders.
#pragma once

#include "dataset/plan.h"

namespace zarr::core {

// Invariant: since that declare(), no step was committed. So every appender has yet to hear of it, and will
// then find these variables too.
class AdditionRun {
 public:
  // `announced` is what declare() gave.
  AdditionRun(std::shared_ptr<Hierarchy> hierarchy, std::string path, int format,
              std::set<std::string> announced);

  // Empty if the schema does more than add such variables to `contents`, or the store has changed.
  std::optional<Plan> plan(const Schema& schema, const Contents& contents);
  void carry_out(const Plan& plan);

 private:
  size_t count_listed() const;
  bool is_store_unchanged() const;
  bool only_adds(const Plan& plan, const Contents& contents) const;

  std::shared_ptr<Hierarchy> hierarchy_;
  std::string path_;
  int format_;
  std::set<std::string> announced_;
  KnownGroups known_;
  size_t listed_;  // in the consolidated metadata
  size_t additions_ = 0;
};

}  // namespace zarr::core
