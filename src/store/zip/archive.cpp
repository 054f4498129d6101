#include "store/zip/archive.h"

#include <zip.h>

#include <algorithm>
#include <cerrno>
#include <exception>

#include "base/inflate.h"

namespace zarr::core {
namespace {

// The part of libzip's source protocol that all our sources share. Exceptions must not pass through
// libzip, so one waits in `failure` until the call into libzip has returned.
class Callbacks {
 public:
  explicit Callbacks(std::exception_ptr& failure) : failure_(failure) {}
  virtual ~Callbacks() = default;

  static zip_int64_t dispatch(void* self, void* data, zip_uint64_t length, zip_source_cmd_t command) {
    auto& callbacks = *static_cast<Callbacks*>(self);
    try {
      return callbacks.answer(command, MutableBytes(static_cast<Byte*>(data), length));
    } catch (...) {
      if (!callbacks.failure_) callbacks.failure_ = std::current_exception();
      return -1;
    }
  }

 protected:
  virtual uint64_t size() const = 0;
  virtual void read(uint64_t offset, MutableBytes into) = 0;

  virtual zip_int64_t answer(zip_source_cmd_t command, MutableBytes data) {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_SEEKABLE;
      case ZIP_SOURCE_OPEN:
        position_ = 0;
        return 0;
      case ZIP_SOURCE_READ:
        data = data.first(std::min(data.size(), size() - position_));
        read(position_, data);
        position_ += data.size();
        return static_cast<zip_int64_t>(data.size());
      case ZIP_SOURCE_SEEK:
        return seek(position_, size(), data);
      case ZIP_SOURCE_TELL:
        return static_cast<zip_int64_t>(position_);
      case ZIP_SOURCE_STAT: {
        auto* stat = reinterpret_cast<zip_stat_t*>(data.data());
        stat->size = size();
        stat->valid |= ZIP_STAT_SIZE;
        return sizeof *stat;
      }
      case ZIP_SOURCE_ERROR: {
        const zip_error_t error{failure_ ? ZIP_ER_READ : ZIP_ER_INCONS, 0, nullptr};
        return zip_error_to_data(&error, data.data(), data.size());
      }
      default:
        return 0;
    }
  }

  static zip_int64_t seek(uint64_t& position, uint64_t end, MutableBytes arguments) {
    const zip_int64_t target =
        zip_source_seek_compute_offset(position, end, arguments.data(), arguments.size(), nullptr);
    if (target < 0) return -1;
    position = target;
    return 0;
  }

 private:
  std::exception_ptr& failure_;
  uint64_t position_ = 0;
};

// libzip reads a few bytes at a time, so small reads are served from a window.
class Window {
 public:
  Window(Source& source, size_t bytes) : source_(source), buffer_(std::min<uint64_t>(bytes, source.size())) {}

  void read(uint64_t offset, MutableBytes into) {
    if (into.size() >= buffer_.size()) return source_.read(offset, into);
    if (offset < start_ || offset + into.size() > start_ + held_.size()) {
      held_ = {};
      const MutableBytes next = buffer_.span().first(std::min(buffer_.size(), source_.size() - offset));
      source_.read(offset, next);
      start_ = offset;
      held_ = next;
    }
    serve_overlap({offset, into}, start_, held_);
  }

 private:
  Source& source_;
  Buffer buffer_;
  uint64_t start_ = 0;
  Bytes held_;
};

class ArchiveInput final : public Callbacks {
 public:
  ArchiveInput(Source& archive, std::exception_ptr& failure)
      : Callbacks(failure), size_(archive.size()), window_(archive, archive.request_cost() / 2) {}

  void read(uint64_t offset, MutableBytes into) override {
    if (offset > size_ || into.size() > size_ - offset)
      throw Error(Kind::corrupt, "zip: the entry passes the end of the archive");
    window_.read(last_offset_ = offset, into);
  }
  uint64_t last_offset() const { return last_offset_; }

 private:
  uint64_t size() const override { return size_; }

  uint64_t size_;
  uint64_t last_offset_ = 0;
  Window window_;
};

class EntryInput final : public Callbacks {
 public:
  using Open = FunctionRef<ReadOnward(size_t)>;
  EntryInput(const Open& open, size_t number, uint64_t bytes, std::exception_ptr& failure)
      : Callbacks(failure), open_(open), number_(number), size_(bytes) {}

 private:
  uint64_t size() const override { return size_; }

  // libzip reads an entry once, in order.
  void read(uint64_t, MutableBytes into) override {
    if (!next_) next_ = open_(number_);
    next_(into);
  }

  zip_int64_t answer(zip_source_cmd_t command, MutableBytes data) override {
    if (command == ZIP_SOURCE_CLOSE) next_ = nullptr;
    return Callbacks::answer(command, data);
  }

  const Open& open_;
  size_t number_;
  uint64_t size_;
  ReadOnward next_;
};

// An archive that starts empty, and whose small writes are gathered.
class ArchiveOutput final : public Callbacks {
 public:
  ArchiveOutput(const File& file, std::exception_ptr& failure) : Callbacks(failure), file_(file) {}

 private:
  uint64_t size() const override { return 0; }
  void read(uint64_t, MutableBytes) override {}

  zip_int64_t answer(zip_source_cmd_t command, MutableBytes data) override {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_WRITABLE;
      case ZIP_SOURCE_WRITE:
        write(data);
        return static_cast<zip_int64_t>(data.size());
      case ZIP_SOURCE_SEEK_WRITE:
        return seek(cursor_, end_, data);
      case ZIP_SOURCE_TELL_WRITE:
        return static_cast<zip_int64_t>(cursor_);
      case ZIP_SOURCE_COMMIT_WRITE:
        flush();
        return 0;
      default:
        return Callbacks::answer(command, data);
    }
  }

  void write(Bytes bytes) {
    if (cursor_ < start_ || cursor_ > start_ + gathered_.size() || gathered_.size() > size_t{1} << 20)
      flush();
    gathered_.resize(std::max(gathered_.size(), cursor_ - start_ + bytes.size()));
    copy_bytes(bytes, gathered_.data() + (cursor_ - start_));
    cursor_ += bytes.size();
    end_ = std::max(end_, cursor_);
  }

  void flush() {
    const Bytes bytes = gathered_;
    file_.write(start_, Pieces(&bytes, 1));
    gathered_.clear();
    start_ = cursor_;
  }

  const File& file_;
  std::vector<Byte> gathered_;
  uint64_t start_ = 0;
  uint64_t cursor_ = 0;
  uint64_t end_ = 0;
};

// Out of memory, libzip may blame the archive, or nothing. So errno is cleared before its work begins.
[[noreturn]] void fail_zip(const std::exception_ptr& failure, int code) {
  if (failure) std::rethrow_exception(failure);
  if (code == ZIP_ER_MEMORY || errno == ENOMEM) throw std::bad_alloc();
  if (code == ZIP_ER_NOZIP) throw Error(Kind::wrong_kind, "this is not a zip archive");
  if (code == ZIP_ER_CRC) throw Error(Kind::corrupt, "zip: the entry does not match its checksum");
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  const std::string reason = zip_error_strerror(&error);
  zip_error_fini(&error);
  const bool unsupported = code == ZIP_ER_COMPNOTSUPP || code == ZIP_ER_ENCRNOTSUPP ||
                           code == ZIP_ER_NOPASSWD || code == ZIP_ER_MULTIDISK;
  throw Error(unsupported ? Kind::unsupported : Kind::corrupt, "zip: ", reason);
}

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

Archive open_archive(Callbacks& callbacks, int flags, const std::exception_ptr& failure) {
  zip_error_t error;
  zip_error_init(&error);
  errno = 0;
  zip_source_t* source = zip_source_function_create(Callbacks::dispatch, &callbacks, &error);
  Archive archive(source != nullptr ? zip_open_from_source(source, flags, &error) : nullptr, zip_discard);
  const int code = zip_error_code_zip(&error);
  zip_error_fini(&error);
  if (archive) return archive;
  zip_source_free(source);
  fail_zip(failure, code);
}

int last_code(const Archive& archive) { return zip_error_code_zip(zip_get_error(archive.get())); }

}  // namespace

struct ZipReader::Handle {
  explicit Handle(Source& source)
      : input(source, failure), archive(open_archive(input, ZIP_RDONLY, failure)) {}

  std::exception_ptr failure;
  ArchiveInput input;
  Archive archive;
};

ZipReader::ZipReader(std::unique_ptr<Source> archive) : archive_(std::move(archive)) {
  try {
    give_handle(take_handle());
  } catch (const Error& error) {
    Byte start[4] = {};
    if (error.kind() != Kind::wrong_kind || archive_->size() < sizeof start) throw;
    archive_->read(0, start);
    if (as_text(start) != "PK\3\4") throw;
    throw Error(Kind::corrupt,
                "the zip archive is unfinished: it has entries but no directory at its end, so its writer "
                "did not close it or it was cut short; `zip -FF` may recover the entries");
  }
}

ZipReader::~ZipReader() = default;

std::unique_ptr<ZipReader::Handle> ZipReader::take_handle() {
  std::unique_lock lock(mutex_);
  if (idle_.empty()) {
    lock.unlock();
    return std::make_unique<Handle>(*archive_);
  }
  auto handle = std::move(idle_.back());
  idle_.pop_back();
  return handle;
}

void ZipReader::give_handle(std::unique_ptr<Handle> handle) noexcept {
  const std::lock_guard lock(mutex_);
  try {
    idle_.push_back(std::move(handle));
  } catch (const std::bad_alloc&) {
    // The handle is closed instead of kept.
  }
}

std::vector<ZipEntry> ZipReader::entries() {
  auto handle = take_handle();
  std::vector<ZipEntry> entries;
  for (zip_int64_t i = 0; i < zip_get_num_entries(handle->archive.get(), 0); ++i) {
    zip_stat_t stat;
    if (zip_stat_index(handle->archive.get(), i, 0, &stat) != 0)
      fail_zip(handle->failure, last_code(handle->archive));
    entries.push_back({stat.name, stat.size, stat.comp_method != ZIP_CM_STORE, stat.crc});
  }
  give_handle(std::move(handle));
  return entries;
}

// zlib's checksum and inflation, which libzip uses, take longer than decoding a chunk. So libzip only finds
// the usual entries, and their bytes are read here.
class ZipReader::Cursor {
 public:
  Cursor(ZipReader& reader, uint64_t entry, uint64_t offset)
      : reader_(reader), handle_(reader.take_handle()), position_(offset), is_summed_(offset == 0) {
    if (zip_stat_index(handle_->archive.get(), entry, 0, &stat_) != 0)
      fail_zip(handle_->failure, last_code(handle_->archive));
  }
  Cursor(const Cursor&) = delete;
  Cursor& operator=(const Cursor&) = delete;
  ~Cursor() {
    file_.reset();
    if (!handle_->failure) reader_.give_handle(std::move(handle_));
  }

  void read(MutableBytes into) {
    if (into.empty()) return;
    errno = 0;
    const bool is_plain = stat_.encryption_method == ZIP_EM_NONE;
    if (is_plain && stat_.comp_method == ZIP_CM_STORE && stat_.comp_size == stat_.size) {
      handle_->input.read(find_start() + position_, into);
    } else if (is_plain && stat_.comp_method == ZIP_CM_DEFLATE && into.size() == stat_.size &&
               stat_.comp_size <= stat_.size + stat_.size / 8 + 1024) {
      const Buffer deflated(stat_.comp_size);
      handle_->input.read(find_start(), deflated.span());
      if (!inflate_exactly(deflated.span(), Framing::none, into)) fail_zip({}, ZIP_ER_COMPRESSED_DATA);
    } else {
      if (!file_) open(0, position_);
      read_with_library(into);
    }
    position_ += into.size();
    if (is_summed_) sum_ = extend_crc32(sum_, into);
    if (is_summed_ && position_ == stat_.size && sum_ != stat_.crc) fail_zip({}, ZIP_ER_CRC);
  }

 private:
  void open(zip_flags_t flags, uint64_t offset) {
    file_.reset(zip_fopen_index(handle_->archive.get(), stat_.index, flags));
    if (!file_) fail_zip(handle_->failure, last_code(handle_->archive));
    if (offset > 0) check(zip_fseek(file_.get(), static_cast<zip_int64_t>(offset), SEEK_SET) == 0);
  }

  // libzip has no function that tells this, but it shows when it fetches the first byte.
  uint64_t find_start() {
    if (start_) return *start_;
    open(ZIP_FL_COMPRESSED, 0);
    Byte first = 0;
    read_with_library({&first, 1});
    return start_.emplace(handle_->input.last_offset());
  }

  void read_with_library(MutableBytes into) {
    while (!into.empty()) {
      const zip_int64_t count = zip_fread(file_.get(), into.data(), std::min<size_t>(into.size(), 1 << 30));
      check(count > 0);
      into = into.subspan(count);
    }
  }

  void check(bool succeeded) const {
    if (succeeded) return;
    const int code = zip_error_code_zip(zip_file_get_error(file_.get()));
    fail_zip(handle_->failure, code == ZIP_ER_OK ? ZIP_ER_EOF : code);
  }

  ZipReader& reader_;
  std::unique_ptr<Handle> handle_;
  zip_stat_t stat_{};
  std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file_{nullptr, zip_fclose};
  std::optional<uint64_t> start_;  // of the entry's stored bytes in the archive
  uint64_t position_;
  const bool is_summed_;
  uint32_t sum_ = 0;
};

ReadOnward ZipReader::open(uint64_t entry, uint64_t offset) {
  return [cursor = std::make_shared<Cursor>(*this, entry, offset)](MutableBytes into) { cursor->read(into); };
}

void write_zip(const File& file, const std::vector<ZipEntry>& entries, FunctionRef<ReadOnward(size_t)> open) {
  if (entries.empty()) {
    // libzip writes no empty archive: that is an end record with all counts 0.
    const Byte end_record[22] = {'P', 'K', 5, 6};
    const Bytes bytes = end_record;
    return file.write(0, Pieces(&bytes, 1));
  }
  std::exception_ptr failure;
  ArchiveOutput output(file, failure);
  std::vector<EntryInput> inputs;
  inputs.reserve(entries.size());
  Archive archive = open_archive(output, ZIP_CREATE | ZIP_TRUNCATE, failure);
  for (const ZipEntry& entry : entries) {
    Callbacks& input = inputs.emplace_back(open, inputs.size(), entry.bytes, failure);
    zip_source_t* source = zip_source_function(archive.get(), Callbacks::dispatch, &input);
    const zip_int64_t index =
        source != nullptr ? zip_file_add(archive.get(), entry.name.c_str(), source, ZIP_FL_ENC_GUESS) : -1;
    if (index < 0) zip_source_free(source);
    if (index < 0 || zip_set_file_compression(archive.get(), index, ZIP_CM_STORE, 0) != 0)
      fail_zip(failure, last_code(archive));
  }
  if (zip_close(archive.get()) != 0) fail_zip(failure, last_code(archive));
  static_cast<void>(archive.release());  // zip_close freed it
}

}  // namespace zarr::core
