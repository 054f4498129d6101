// One page of a bucket's listing, from the XML of each service.
#pragma once

#include "store/store.h"

namespace zarr::core {

struct ListedPage {
  // In full. A folder is a common prefix, or else an object that only stands for one.
  std::vector<Entry> entries;
  std::string next;  // empty on the last page
};

ListedPage parse_s3_listing(Bytes text);
ListedPage parse_azure_listing(Bytes text);

}  // namespace zarr::core
