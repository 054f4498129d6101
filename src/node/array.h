// An open array: its current layout and the keys of its chunks.
#pragma once

#include <atomic>

#include "node/layout.h"
#include "node/node.h"

namespace zarr::core {

class Array : public Node {
 public:
  Array(std::shared_ptr<Hierarchy> hierarchy, std::string path);

  // Follows this process's changes, and throws Kind::not_found if they replaced the array.
  std::shared_ptr<const Layout> layout();
  // Follows any change.
  void refresh();

  // As the chunks are really stored, which old metadata may not say.
  KeyStyle key_style(const Layout& layout);

  std::string document_key(const Layout& layout) const;

 private:
  struct Built {
    std::shared_ptr<const NodeRecord> record;
    Layout layout;
  };
  std::shared_ptr<const Built> build(std::shared_ptr<const NodeRecord> record);
  bool holds_netcdf_chars(const ArrayMetadata& metadata);

  Mutex mutex_;
  std::shared_ptr<const Built> built_;
  std::atomic<char> found_separator_{0};
};

// Calls visit(index, stored bytes) for each stored chunk of the grid, in no order. The bytes are -1
// unless `with_sizes`.
void visit_stored_chunks(Array& array, const Layout& layout, bool with_sizes,
                         FunctionRef<void(const Shape&, int64_t)> visit);

}  // namespace zarr::core
