// Keeps rounding from carrying a value across a limit of the valid range, past which readers mask it.
#include "base/elements/numeric.h"
#include "codec/chain.h"

namespace zarr::core {
namespace {

class RangeGuard final : public Filter {
 public:
  RangeGuard(std::unique_ptr<Filter> filter, ValidRange valid)
      : Filter(filter->decoded_type, filter->encoded_type, filter->reach),
        filter_(std::move(filter)),
        valid_(valid) {}

  void encode(const Byte* from, Byte* to, size_t count) const override {
    filter_->encode(from, to, count);
    visit_number(decoded_type.code, [&]<class T>(T) {
      const auto is_invalid = [valid = valid_](const Byte* element) {
        return valid.excludes(static_cast<double>(widen(load<T>(element))));
      };
      for (size_t at = 0; at < count * sizeof(T); at += sizeof(T)) {
        if (is_invalid(to + at) != is_invalid(from + at)) std::memcpy(to + at, from + at, sizeof(T));
      }
    });
  }

  void decode(const Byte* from, Byte* to, size_t count) const override { filter_->decode(from, to, count); }

  Loss loss() const override { return filter_->loss(); }
  void keep_unchanged(const Byte* from, const Byte* old, Byte* to, size_t count) const override {
    filter_->keep_unchanged(from, old, to, count);
  }

 private:
  std::unique_ptr<Filter> filter_;
  ValidRange valid_;
};

}  // namespace

std::unique_ptr<Filter> guard_valid_range(std::unique_ptr<Filter> filter, const ChunkInfo& chunk) {
  const bool rounds = filter->reach == Filter::Reach::nothing && filter->loss() != Filter::Loss::none &&
                      filter->decoded_type.code == chunk.type.code && !chunk.type.big_endian;
  if (!rounds || chunk.valid == ValidRange()) return filter;
  return std::make_unique<RangeGuard>(std::move(filter), chunk.valid);
}

}  // namespace zarr::core
