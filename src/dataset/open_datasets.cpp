#include "dataset/open_datasets.h"

#include <set>

#include "base/threads/process_wide.h"

namespace zarr::core {
namespace {

constinit ProcessWide<std::set<std::shared_ptr<OpenDataset>>> listed_datasets;

}  // namespace

void OpenDataset::use(FunctionRef<void(Dataset&)> body) {
  const std::lock_guard lock(mutex_.get());
  if (dataset_ != nullptr) body(*dataset_);
}

std::vector<std::shared_ptr<OpenDataset>> open_datasets() {
  return listed_datasets.use([](const auto& all) { return std::vector(all.begin(), all.end()); });
}

DatasetListing::DatasetListing(Dataset& dataset) : entry_(std::make_shared<OpenDataset>(dataset)) {
  entry_->mutex_.get();  // so that the destructor allocates nothing
  listed_datasets.use([&](auto& all) { all.insert(entry_); });
}

DatasetListing::~DatasetListing() {
  listed_datasets.use([&](auto& all) { all.erase(entry_); });
  const std::lock_guard lock(entry_->mutex_.get());
  entry_->dataset_ = nullptr;
}

}  // namespace zarr::core
