#include "codec/missing_guard.h"

#include <algorithm>

#include "base/strided_copy.h"
#include "metadata/element_json.h"

namespace zarr::core {
namespace {

class MissingGuard final : public Filter {
 public:
  MissingGuard(std::unique_ptr<Filter> filter, std::vector<std::string> altered)
      : Filter(filter->decoded_type, filter->encoded_type, filter->reach),
        filter_(std::move(filter)),
        altered_(std::move(altered)) {}

  void encode(const Byte* from, Byte* to, size_t count) const override {
    filter_->encode(from, to, count);
    for (const std::string& missing : altered_) {
      for (size_t at = 0; at < count * missing.size(); at += missing.size()) {
        if (std::memcmp(from + at, missing.data(), missing.size()) != 0) continue;
        if (reach != Reach::nothing)
          throw Error(Kind::out_of_range, "the missing value ",
                      print_element(missing, decoded_type, 3).brief(),
                      " would be read back as another number; choose one that this codec keeps");
        copy_bytes(as_bytes(missing), to + at);
      }
    }
  }

  void decode(const Byte* from, Byte* to, size_t count) const override { filter_->decode(from, to, count); }

 private:
  std::unique_ptr<Filter> filter_;
  std::vector<std::string> altered_;
};

// A value that the filter refuses needs no guard.
bool alters(const Filter& filter, const std::string& element) {
  const Buffer encoded(filter.encoded_type.size), decoded(element.size());
  try {
    filter.encode(as_bytes(element).data(), encoded.data(), 1);
    filter.decode(encoded.data(), decoded.data(), 1);
  } catch (const Error&) {
    return false;
  }
  return !all_equal(decoded.span(), as_bytes(element), filter.decoded_type);
}

}  // namespace

std::unique_ptr<Filter> guard_missing_values(std::unique_ptr<Filter> filter, const ChunkInfo& chunk) {
  if (filter->decoded_type.code != chunk.type.code || !filter->keeps_shape()) return filter;
  std::vector<std::string> altered = chunk.missing;
  std::erase_if(altered, [&](const std::string& missing) { return !alters(*filter, missing); });
  if (altered.empty()) return filter;
  return std::make_unique<MissingGuard>(std::move(filter), std::move(altered));
}

}  // namespace zarr::core
