#include "netcdf/draft.h"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

namespace zarr::core::netcdf {

Draft::Draft(std::string target) : name_(std::move(target)) {
  std::error_code fault;
  target_ = std::filesystem::weakly_canonical(std::filesystem::absolute(name_), fault);
  if (!fault) std::filesystem::create_directories(std::filesystem::path(target_).parent_path(), fault);
  if (fault) fail(fault.value());
  path_ = temporary_beside(target_);
  file_ = File(open(path_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (file_.descriptor() < 0) fail(errno);
}

Draft::~Draft() { unlink(path_.c_str()); }

void Draft::publish(bool replace) {
  if (const auto old = file_info(target_)) {
    if (!replace) fail(EEXIST);
    file_.set_permissions(old->permissions);
    in_context(name_, [&] { file_.sync(); });  // or a power loss could take both the old and the new
  }
  if (!replace) {
    if (link(path_.c_str(), target_.c_str()) == 0) return;
    if (errno == EEXIST) fail(errno);  // any other cause may be a file system without links
  }
  if (std::rename(path_.c_str(), target_.c_str()) != 0) fail(errno);
}

void Draft::fail(int cause) const {
  throw Error(cause == EEXIST ? Kind::exists : Kind::io, name_, ": ", std::generic_category().message(cause));
}

}  // namespace zarr::core::netcdf
