#include "store/local/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <random>

#include "base/key.h"
#include "base/platform.h"
#include "store/local/folder.h"
#include "store/local/system_call.h"

namespace zarr::core {
namespace {

// Several ticks of the clock that stamps files.
constexpr std::chrono::nanoseconds settling_time = std::chrono::milliseconds(50);

struct TemporaryNames {
  uint32_t process = std::random_device()() ^ static_cast<uint32_t>(getpid());
  std::atomic<uint64_t> next{std::random_device()()};
};
constinit Immortal<PerProcess<TemporaryNames>> temporary_names;

FileInfo describe(const struct stat& status) {
  return {static_cast<uint64_t>(status.st_size),
          S_ISDIR(status.st_mode),
          S_ISREG(status.st_mode),
          {status.st_dev, status.st_ino},
          change_time(status),
          modification_time(status),
          status.st_mode & 0777,
          status.st_nlink};
}

int set_lock(int descriptor, bool locked) { return uninterrupted(set_file_lock, descriptor, locked); }

bool means_unsupported(int code) { return code == ENOSYS || code == EINVAL || code == EOPNOTSUPP; }

void require_regular(const FileInfo& info) {
  if (!info.is_regular)
    throw Error(Kind::io, "expected a file but found a ", info.is_folder ? "folder" : "device or pipe");
}

// A pipe must not hang us. But that flag also fails a file that a server has leased, and this call has asked
// for the lease back.
int open_no_pipe(const std::string& path, int flags) {
  const int descriptor = by_name(::open, path.c_str(), flags | O_NONBLOCK);
  if (descriptor >= 0 || errno != EWOULDBLOCK) return descriptor;
  if (const auto info = file_info(path); info && !info->is_regular) return errno = EWOULDBLOCK, -1;
  return by_name(::open, path.c_str(), flags);
}

[[noreturn]] void fail_to_name(int code, std::string_view action) {
  if (code == EXDEV) throw CrossesDevices();
  fail_system(code, action);
}

}  // namespace

std::optional<FileInfo> file_info(const std::string& path) {
  struct stat status {};
  if (by_name(stat, path.c_str(), &status) == 0) return describe(status);
  if (!means_absent(errno)) fail_system(errno, "examine it");
  return std::nullopt;
}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(locked_, other.locked_);
  return *this;
}

File::~File() {
  if (descriptor_ < 0) return;
  if (locked_) set_lock(descriptor_, false);  // closing is not enough if a forked child shares the descriptor
  ::close(descriptor_);
}

std::optional<File> File::open(const std::string& path, bool writable) {
  const int flags = (writable ? O_RDWR : O_RDONLY) | O_CLOEXEC;
  int descriptor = open_no_pipe(path, flags | O_NOFOLLOW);
  if (descriptor < 0 && means_absent(errno)) return std::nullopt;
  if (descriptor < 0 && errno == ELOOP) {
    // A link to nothing is data that was not fetched, as in git-annex, and must not read as fill.
    descriptor = open_no_pipe(path, flags);
    if (descriptor < 0) fail_system(errno, "follow the symbolic link");
  }
  if (descriptor < 0) fail_system(errno, "open the file");
  return File(descriptor);
}

File File::open_if_possible(const std::string& path) {
  return File(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW));
}

File File::create_exclusively(const std::string& path) {
  return File(by_name(::open, path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
}

FileInfo File::info() const {
  struct stat status {};
  if (uninterrupted(fstat, descriptor_, &status) != 0) fail_system(errno, "examine the file");
  return describe(status);
}

void File::read(uint64_t offset, MutableBytes into) const {
  while (!into.empty()) {
    const ssize_t count =
        uninterrupted(pread, descriptor_, into.data(), into.size(), static_cast<off_t>(offset));
    if (count < 0) fail_system(errno, "read the file");
    if (count == 0) throw Error(Kind::io, "the file was cut short while it was being read");
    offset += count;
    into = into.subspan(count);
  }
}

void File::write(uint64_t offset, Pieces pieces) const {
  size_t written = 0;  // of the first piece
  for (;;) {
    for (; !pieces.empty() && written >= pieces[0].size(); pieces = pieces.subspan(1))
      written -= pieces[0].size();
    if (pieces.empty()) return;
    iovec batch[256];
    const size_t length = std::min(pieces.size(), std::size(batch));
    for (size_t i = 0; i < length; ++i) {
      const Bytes rest = pieces[i].subspan(i == 0 ? written : 0);
      batch[i] = {const_cast<Byte*>(rest.data()), rest.size()};
    }
    const ssize_t count =
        uninterrupted(write_some, descriptor_, std::span(batch, length), static_cast<off_t>(offset));
    if (count <= 0) fail_system(count == 0 ? ENOSPC : errno, "write the file");
    offset += count;
    written += count;
  }
}

void File::copy_range(const File& from, uint64_t offset, uint64_t bytes) const {
  const uint64_t end = offset + bytes;
  while (offset < end) {
    const ssize_t count =
        uninterrupted(copy_some, from.descriptor_, descriptor_, static_cast<off_t>(offset), end - offset);
    if (count <= 0) break;  // Plain calls do the rest, or tell what is wrong.
    offset += count;
  }
  const Buffer room = offset < end ? Buffer(512 << 10) : Buffer();
  for (; offset < end; offset += room.size()) {
    const MutableBytes piece = room.span().first(std::min<uint64_t>(room.size(), end - offset));
    from.read(offset, piece);
    write(offset, std::array{Bytes(piece)});
  }
}

void File::resize(uint64_t bytes) const {
  if (uninterrupted(ftruncate, descriptor_, static_cast<off_t>(bytes)) != 0)
    fail_system(errno, "change the file's size");
}

void File::sync() const {
  if (uninterrupted(sync_to_disk, descriptor_) != 0) fail_system(errno, "sync to the disk");
}

void File::set_permissions(unsigned permissions) const { fchmod(descriptor_, permissions); }

void File::close() {
  unlock();
  if (::close(std::exchange(descriptor_, -1)) != 0 && errno != EINTR) fail_system(errno, "finish the file");
}

bool File::lock() {
  locked_ = set_lock(descriptor_, true) == 0;
  if (!locked_ && errno != ENOLCK && !means_unsupported(errno)) fail_system(errno, "lock the file");
  return locked_;
}

void File::unlock() {
  if (locked_ && set_lock(descriptor_, false) != 0) fail_system(errno, "unlock the file");
  locked_ = false;
}

bool File::is_locked_by_another() const {
  const int result = uninterrupted(test_file_lock, descriptor_);
  if (result < 0 && errno != ENOLCK && !means_unsupported(errno)) fail_system(errno, "test the file's lock");
  return result == 1;
}

FileValue::FileValue(File file) : file_(std::move(file)), info_(file_.info()) { require_regular(info_); }

FileValue::FileValue(File file, const FileInfo& info, bool is_writable)
    : file_(std::move(file)), info_(info), is_writable_(is_writable) {
  require_regular(info_);
}

std::string FileValue::version() const {
  // Inodes are reused and clocks tick coarsely, so a young file may yet get a twin.
  using std::chrono::nanoseconds;
  using std::chrono::seconds;
  const auto [whole, fraction] = info_.changed;
  const auto age =
      std::chrono::system_clock::now().time_since_epoch() - seconds(whole) - nanoseconds(fraction);
  if (age < (fraction == 0 ? seconds(2) : settling_time)) return {};
  return likely_version();
}

std::string FileValue::likely_version() const { return version_of(info_); }

std::string version_of(const FileInfo& info) {
  return concat(info.inode.second, ' ', info.bytes, ' ', info.changed.first, '.', info.changed.second);
}

void FileValue::edit(const Change& change, bool durable) const {
  const auto began = std::chrono::steady_clock::now();
  for (const Edit& edit : change.edits) file_.write(edit.offset, edit.pieces);
  if (change.new_size) file_.resize(*change.new_size);
  // A write sets the file's time before its bytes land. If it stalls, a reader may take the old bytes for
  // those of the new version.
  if (std::chrono::steady_clock::now() - began > settling_time / 4) futimens(file_.descriptor(), nullptr);
  if (durable) file_.sync();
}

void FileValue::write_successor(const Change& change, const File& to) const {
  if (change.action == Change::Action::put) return to.write(0, change.pieces);
  uint64_t done = 0;
  for (const Edit& edit : change.edits) {
    to.copy_range(file_, done, edit.offset - done);
    to.write(edit.offset, edit.pieces);
    done = edit.offset + total_bytes(edit.pieces);
  }
  to.copy_range(file_, done, change.new_size.value_or(size()) - done);
}

File FileValue::release() && {
  file_.unlock();
  return std::move(file_);
}

void FileValue::read_sorted(std::span<const Request> requests) {
  read_merged(requests, request_cost(),
              [&](uint64_t offset, MutableBytes into) { file_.read(offset, into); });
}

std::string unique_name() {
  TemporaryNames& names = temporary_names.value.get();
  return concat(names.process, '-', names.next++);
}

bool is_name_of_this_process(std::string_view name) {
  return name.starts_with(concat(temporary_names.value.get().process, '-'));
}

std::string temporary_beside(const std::string& path) {
  return concat(parent_of(path), '/', temporary_prefix, unique_name());
}

bool is_temporary_name(std::string_view name) { return name.starts_with(temporary_prefix); }

File create_unnamed_file(const std::string& path) {
  const std::string folder(parent_of(path));
  const int descriptor = open_unnamed_file(folder.c_str());
  if (descriptor >= 0 || errno != ENOENT) return File(descriptor);
  make_folders(folder, false);
  return File(open_unnamed_file(folder.c_str()));
}

Creation try_create_file(const std::string& path, Pieces pieces) {
  const File file = create_unnamed_file(path);
  const int descriptor = file.descriptor();
  if (descriptor < 0) return Creation::failed;
  // That spares the file system its bookkeeping for each block.
  if (const size_t bytes = total_bytes(pieces); bytes >= 512 << 10) reserve_file_space(descriptor, bytes);
  file.write(0, pieces);
  if (name_file(descriptor, path.c_str()) == 0) return Creation::done;
  if (errno == EEXIST) return Creation::name_taken;
  return means_unsupported(errno) || errno == ENOENT || errno == EPERM ? Creation::unsupported
                                                                       : Creation::failed;
}

PendingFile::PendingFile(std::string path, bool durable)
    : path_(std::move(path)), temporary_(temporary_beside(path_)), durable_(durable) {
  file_ = File::create_exclusively(temporary_);
  if (file_.descriptor() < 0 && errno == ENOENT) {
    make_folders(std::string(parent_of(path_)), durable_);
    file_ = File::create_exclusively(temporary_);
  }
  if (file_.descriptor() < 0) fail_system(errno, "create the file");
}

PendingFile::PendingFile(std::string path, bool durable, const std::string& staging)
    : path_(std::move(path)),
      temporary_(temporary_beside(staging + '/')),
      file_(File::create_exclusively(temporary_)),
      durable_(durable) {
  if (file_.descriptor() < 0) fail_system(errno, "create the file");
}

PendingFile::~PendingFile() {
  if (!temporary_.empty()) by_name(unlink, temporary_.c_str());
}

void PendingFile::finish_writing() {
  if (file_.descriptor() < 0) return;
  if (durable_) file_.sync();
  file_.close();
}

void PendingFile::sync_folder() const {
  if (durable_) sync_parent(path_);
}

void PendingFile::commit() { commit_as(path_); }

void PendingFile::commit_as(const std::string& path) {
  finish_writing();
  if (by_name(std::rename, temporary_.c_str(), path.c_str()) != 0) fail_to_name(errno, "replace the file");
  temporary_.clear();
  sync_folder();
}

bool PendingFile::commit_new() {
  finish_writing();
  int result = by_name(rename_if_absent, temporary_.c_str(), path_.c_str());
  if (result == 0) temporary_.clear();
  if (result != 0 && means_unsupported(errno))
    result = by_name(link, temporary_.c_str(), path_.c_str());  // as on NFS
  if (result != 0 && errno == EEXIST) return false;
  if (result != 0 && (errno == EPERM || means_unsupported(errno))) {
    throw Error(Kind::unsupported, "this file system cannot give a file its name exclusively");
  }
  if (result != 0) fail_to_name(errno, "create the file");
  sync_folder();
  return true;
}

File PendingFile::detach() && {
  remove_file(temporary_);
  temporary_.clear();
  return std::move(file_);
}

}  // namespace zarr::core
