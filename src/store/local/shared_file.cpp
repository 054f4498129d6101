#include "store/local/shared_file.h"

#include <fcntl.h>

#include <ctime>

#include "store/buffer_value.h"
#include "store/local/folder.h"
#include "store/local/system_call.h"
#include "store/local/turn.h"

namespace zarr::core {
namespace {

// It allows for the clock of a server that is wrong.
constexpr int64_t quiet_folder_seconds = 3600;

// Opening it makes NFS ask its server, and forget which names were absent if the folder has changed.
std::optional<FileInfo> fresh_folder_info(const std::string& path) {
  const File folder(by_name(open, path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (folder.descriptor() >= 0) return folder.info();
  return means_absent(errno) ? std::nullopt : file_info(path);
}

}  // namespace

std::optional<std::string> outgoing_name(const std::string& path) {
  if (name_of(path).size() > longest_prefixed_name) return std::nullopt;
  return concat(parent_of(path), '/', outgoing_prefix, name_of(path));
}

void remove_outgoing(const std::string& path, FileSystem file_system) {
  if (file_system != FileSystem::nfs_like) return;
  if (const auto outgoing = outgoing_name(path)) remove_file(*outgoing);
}

std::optional<File> open_shared(const std::string& path, FileSystem file_system) {
  if (auto file = File::open(path); file || file_system != FileSystem::nfs_like) return file;
  const auto outgoing = outgoing_name(path);
  // One replacement may end, and the next begin, between two looks. But each changes the folder.
  std::optional<FileInfo> before;
  for (int looks = 0, quiet_looks = 0; outgoing && looks < 16; ++looks) {
    const auto folder = fresh_folder_info(concat(parent_of(path), '/'));
    quiet_looks = folder == std::exchange(before, folder) ? quiet_looks + 1 : 0;
    if (!folder || quiet_looks == 2) break;
    if (auto file = File::open(*outgoing); file && !Turn::has_left_outgoing(path)) return file;
    if (auto file = File::open(path)) return file;
    if (std::time(nullptr) - folder->changed.first > quiet_folder_seconds) break;
  }
  return std::nullopt;
}

std::unique_ptr<Value> open_against_staleness(FirstRead first, FunctionRef<std::unique_ptr<Value>()> open) {
  return until_not_replaced([&]() -> std::unique_ptr<Value> {
    auto value = open();
    if (!value || first.part != FirstRead::Part::whole) return value;
    if (!first.exact && value->size() > round_trip_bytes) return value;
    const auto bytes = std::make_shared<Buffer>(Buffer::exactly(value->size()));
    value->read(0, bytes->span());
    return std::make_unique<BufferValue>(bytes, bytes->span(), *value);
  });
}

}  // namespace zarr::core
