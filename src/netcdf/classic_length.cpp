// Walks the header of the formats CDF-1, CDF-2 and CDF-5, since libnetcdf does not tell where values lie.
#include <algorithm>
#include <cmath>
#include <fstream>
#include <vector>

#include "index/box.h"
#include "netcdf/library.h"

namespace zarr::core::netcdf {
namespace {

// Exact for any real file, and a damaged header cannot make it overflow.
using Size = double;

Size padded(Size bytes) { return std::ceil(bytes / 4) * 4; }

class ClassicHeader {
 public:
  ClassicHeader(std::ifstream& file, Size file_bytes, int version, const std::string& name)
      : file_(file), left_(file_bytes - 4), version_(version), name_(name) {}

  Size needed_bytes() {
    const Size records = count();
    std::vector<Size> dimensions;
    for (uint64_t left = list(); left > 0; --left) {
      skip(count());
      dimensions.push_back(count());
    }
    skip_attributes();

    Size end = 0;
    Size first_record_end = 0;
    std::vector<Size> record_parts;
    for (uint64_t left = list(); left > 0; --left) {
      skip(count());
      bool has_records = false;
      Size bytes = 1;
      for (uint64_t axes = count(); axes > 0; --axes) {
        const uint64_t id = count();
        if (id >= dimensions.size()) refuse();
        has_records = has_records || dimensions[id] == 0;
        bytes *= std::max<Size>(dimensions[id], 1);
      }
      skip_attributes();
      bytes *= type_bytes();
      count();  // the size, which the older formats cannot hold for a large variable
      const Size begin = number(version_ == 1 ? 4 : 8);
      Size& last = has_records ? first_record_end : end;
      last = std::max(last, begin + bytes);
      if (has_records) record_parts.push_back(bytes);
    }
    Size record_bytes = 0;
    for (const Size part : record_parts) record_bytes += record_parts.size() == 1 ? part : padded(part);
    return records == 0 ? end : std::max(end, first_record_end + (records - 1) * record_bytes);
  }

 private:
  [[noreturn]] void refuse() const {
    throw Error(Kind::corrupt, name_, ": the file's header is truncated or damaged");
  }

  void take(Size bytes) {
    if (bytes > left_) refuse();
    left_ -= bytes;
  }

  uint64_t number(int bytes) {
    take(bytes);
    uint64_t value = 0;
    while (bytes-- > 0) value = value << 8 | static_cast<uint8_t>(file_.get());
    return value;
  }

  uint64_t count() { return number(version_ == 5 ? 8 : 4); }

  uint64_t list() {
    number(4);  // what it lists
    return count();
  }

  Size type_bytes() {
    constexpr Size by_code[] = {0, 1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
    const uint64_t code = number(4);
    if (code == 0 || code >= std::size(by_code)) refuse();
    return by_code[code];
  }

  void skip(Size bytes) {
    take(padded(bytes));
    file_.ignore(static_cast<std::streamsize>(padded(bytes)));
  }

  void skip_attributes() {
    for (uint64_t left = list(); left > 0; --left) {
      skip(count());
      const Size each = type_bytes();
      skip(each * count());
    }
  }

  std::ifstream& file_;
  Size left_;
  int version_;
  const std::string& name_;
};

}  // namespace

void require_whole_if_classic(const std::string& path, const std::string& name) {
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  const auto bytes = static_cast<Size>(file.tellg());
  std::string magic(4, '\0');
  if (!file.seekg(0).read(magic.data(), 4) || !magic.starts_with("CDF")) return;
  const Size needed = ClassicHeader(file, bytes, magic[3], name).needed_bytes();
  if (bytes < needed)
    throw Error(Kind::corrupt, name, ": the file is truncated: it has ", capped(bytes),
                " bytes, but its header needs ", capped(needed));
}

}  // namespace zarr::core::netcdf
