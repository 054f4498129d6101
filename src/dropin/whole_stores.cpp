#include "dropin/whole_stores.h"

#include <unistd.h>

#include "store/open.h"
#include "store/url.h"

namespace zarr::core::dropin {

std::string store_url(const std::string& path) {
  return path.find("://") == std::string::npos ? path : path.substr(0, path.find('#'));
}

void delete_store(const std::string& url) {
  const auto store = open_store(url, Mode::update, {});
  if (check_mode(*store, Mode::replace).empty()) store->fail(Kind::not_found, "", "there is no Zarr store");
  apply_mode(*store, Mode::replace);
  if (const auto path = local_path(url)) rmdir(path->c_str());
}

}  // namespace zarr::core::dropin
