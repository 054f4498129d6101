// The dataset handles of this process, so that a cut through a store reaches them.
#pragma once

#include <vector>

#include "base/function_ref.h"
#include "base/threads/fork_safety.h"

namespace zarr::core {

class Dataset;

// A reference that may outlive its dataset.
class OpenDataset {
 public:
  explicit OpenDataset(Dataset& dataset) : dataset_(&dataset) {}

  // Does nothing if the dataset is gone. Otherwise the dataset lasts until `body` returns.
  void use(FunctionRef<void(Dataset&)> body);

 private:
  friend class DatasetListing;

  PerProcess<std::recursive_mutex> mutex_;
  Dataset* dataset_;
};

std::vector<std::shared_ptr<OpenDataset>> open_datasets();

// Keeps a dataset among open_datasets() while it lives.
class DatasetListing {
 public:
  explicit DatasetListing(Dataset& dataset);
  ~DatasetListing();
  DatasetListing(const DatasetListing&) = delete;
  DatasetListing& operator=(const DatasetListing&) = delete;

 private:
  std::shared_ptr<OpenDataset> entry_;
};

}  // namespace zarr::core
