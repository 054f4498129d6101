#include "netcdf/draft.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <random>

#include "cli/escape.h"
#include "cli/failure.h"

namespace zarrctl::netcdf {

Draft::Draft(std::string target) : name_(std::move(target)) {
  std::error_code fault;
  target_ = std::filesystem::weakly_canonical(std::filesystem::absolute(name_), fault);
  if (!fault) std::filesystem::create_directories(target_.parent_path(), fault);
  if (fault) fail(fault.value());
  path_ = target_.parent_path() / (".zarr-tmp-" + hex(std::random_device()(), 8));
  descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor_ < 0) fail(errno);
}

Draft::~Draft() {
  close(descriptor_);
  unlink(path_.c_str());
}

void Draft::publish(bool replace) {
  struct stat old {};
  const bool exists = stat(target_.c_str(), &old) == 0;
  if (exists && !replace) fail(EEXIST);
  if (exists) (void)fchmod(descriptor_, old.st_mode & 0777);
  if (exists && fsync(descriptor_) != 0) fail(errno);  // or a power loss could take both the old and the new
  if (!replace) {
    if (link(path_.c_str(), target_.c_str()) == 0) return;
    if (errno == EEXIST) fail(errno);  // any other cause may be a file system without links
  }
  if (std::rename(path_.c_str(), target_.c_str()) != 0) fail(errno);
}

void Draft::fail(int cause) const { throw Failure(name_ + ": " + std::generic_category().message(cause)); }

}  // namespace zarrctl::netcdf
