// Files and folders. Every file system call of the library is behind this header or folder.h.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "store/store.h"

namespace zarr::core {

struct FileInfo {
  uint64_t bytes = 0;
  bool is_folder = false;
  bool is_regular = false;
  std::pair<uint64_t, uint64_t> inode;
  std::pair<int64_t, int64_t> changed;  // seconds and nanoseconds
  std::pair<int64_t, int64_t> modified;
  unsigned permissions = 0;
  uint64_t links = 0;

  bool operator==(const FileInfo&) const = default;
  // A rename or a new link leaves this true. The number of an inode alone is soon used again.
  bool has_content_of(const FileInfo& other) const {
    return inode == other.inode && bytes == other.bytes && modified == other.modified;
  }
};

// It changes with the file, but the clock ticks coarsely.
std::string version_of(const FileInfo& info);

// Follows links. Empty if nothing is there.
std::optional<FileInfo> file_info(const std::string& path);

class File {
 public:
  explicit File(int descriptor = -1) : descriptor_(descriptor) {}
  File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)), locked_(other.locked_) {}
  File& operator=(File&& other) noexcept;
  ~File();

  // Empty only if the file does not exist. A link to nothing is an error. It waits for a lease, but not for a
  // pipe.
  static std::optional<File> open(const std::string& path, bool writable = false);
  // Follows no link. After any failure the descriptor is negative.
  static File open_if_possible(const std::string& path);
  // After a failure the descriptor is negative, and errno tells why.
  static File create_exclusively(const std::string& path);

  int descriptor() const { return descriptor_; }
  FileInfo info() const;
  void read(uint64_t offset, MutableBytes into) const;
  void write(uint64_t offset, Pieces pieces) const;
  // From the same place of another file.
  void copy_range(const File& from, uint64_t offset, uint64_t bytes) const;
  void resize(uint64_t bytes) const;
  void sync() const;
  // As far as the file system has them.
  void set_permissions(unsigned permissions) const;
  // Reports what a network file system tells only now.
  void close();

  // Waits for an exclusive lock, which separates threads too and dies with its holder. False if the file
  // system has no locks.
  bool lock();
  void unlock();
  bool is_locked_by_another() const;

 private:
  int descriptor_;
  bool locked_ = false;
};

// A file as the value of a key.
class FileValue final : public Value {
 public:
  explicit FileValue(File file);
  // For an update.
  FileValue(File file, const FileInfo& info, bool is_writable);

  const FileInfo& info() const { return info_; }
  uint64_t size() const override { return info_.bytes; }
  std::string version() const override;
  std::string likely_version() const override;
  // A file with a second name is somebody's snapshot.
  bool is_editable() const override { return is_writable_ && info_.links == 1; }
  void edit(const Change& change, bool durable) const;
  // Fills an empty file with the value that replaces this one.
  void write_successor(const Change& change, const File& to) const;
  // Unlocked.
  File release() &&;

 private:
  void read_sorted(std::span<const Request> requests) override;

  File file_;
  FileInfo info_;
  bool is_writable_ = false;
};

constexpr std::string_view temporary_prefix = ".zarr-tmp-";

// A name that no other thread, process or machine picks.
std::string unique_name();
bool is_name_of_this_process(std::string_view name);
// Such a name in the folder of `path`.
std::string temporary_beside(const std::string& path);
bool is_temporary_name(std::string_view name);

// A file that is to be named `path`, and vanishes unless it is. After a failure the descriptor is negative.
File create_unnamed_file(const std::string& path);

// Makes a new file appear whole, and with one change of its folder where a PendingFile makes three. It is
// for folders that suit unnamed files. Unless it is done, it leaves no file.
enum class Creation { done, name_taken, failed, unsupported };
Creation try_create_file(const std::string& path, Pieces pieces);

// A rename would have crossed from one file system, or quota, to another.
class CrossesDevices : public Error {
 public:
  CrossesDevices() : Error(Kind::io, "cannot rename a file from one file system to another") {}
};

// A file that appears under its name whole, or not at all.
class PendingFile {
 public:
  // Makes missing folders. With `durable`, what is committed survives a power loss.
  PendingFile(std::string path, bool durable);
  // It is written in the folder `staging`. Both folders must exist.
  PendingFile(std::string path, bool durable, const std::string& staging);
  ~PendingFile();
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;

  const File& file() const { return file_; }
  // Its name until it is committed, for a library that opens files itself.
  const std::string& temporary_path() const { return temporary_; }
  bool is_committed() const { return temporary_.empty(); }
  bool was_removed() const { return !temporary_.empty() && !file_info(temporary_); }

  // Syncs and closes it, as a commit would.
  void finish_writing();
  void commit();
  // Returns false, and changes nothing, if the name is taken.
  bool commit_new();
  // Keeps the file under another name.
  void commit_as(const std::string& path);
  // Gives up the name: the file vanishes when the result is closed.
  File detach() &&;

 private:
  void sync_folder() const;

  std::string path_;
  std::string temporary_;
  File file_;
  bool durable_;
};

}  // namespace zarr::core
