// What verifying has found, gathered from any thread.
#pragma once

#include <map>

#include "inspect/inspection.h"

namespace zarr::core {

enum class Severity { error, warning, note };

class Findings {
 public:
  Findings(const Store& store, std::string root) : store_(store), root_(std::move(root)) {}

  // `node` and `key` are counted from the store's root.
  void add(Severity severity, const char* kind, const std::string& node, const std::string& key,
           std::string cause, const std::function<void(ReportRow&)>& add_fields = {});
  // For what kept a key from being read.
  void add_failure(const std::string& node, const std::string& key, const Error& error);
  // Runs `body`, and returns whether it did without such a failure.
  bool attempt(const std::string& node, const std::string& key, FunctionRef<void()> body);

  // By key, with chunks in the order of their indices.
  Report report() &&;

 private:
  const Store& store_;
  std::string root_;
  Mutex mutex_;
  Report rows_;
};

}  // namespace zarr::core
