// Keeps a lossy filter from turning a missing value into data, or data into a missing value.
#include <cmath>

#include "base/elements/numeric.h"
#include "base/memory/strided_copy.h"
#include "codec/chain.h"
#include "metadata/element_json.h"

namespace zarr::core {
namespace {

class MissingGuard final : public Filter {
 public:
  MissingGuard(std::unique_ptr<Filter> filter, std::vector<std::string> altered,
               std::vector<std::string> kept)
      : Filter(filter->decoded_type, filter->encoded_type, filter->reach),
        filter_(std::move(filter)),
        altered_(std::move(altered)),
        kept_(std::move(kept)) {}

  void encode(const Byte* from, Byte* to, size_t count) const override {
    filter_->encode(from, to, count);
    for (const std::string& missing : altered_) keep_missing(missing, from, to, count);
    if (kept_.empty()) return;
    const Buffer decoded(count * decoded_type.size);
    filter_->decode(to, decoded.data(), count);
    for (const std::string& missing : kept_) keep_data(missing, from, decoded.data(), to, count);
  }

  void decode(const Byte* from, Byte* to, size_t count) const override { filter_->decode(from, to, count); }

  Loss loss() const override { return filter_->loss(); }
  void keep_unchanged(const Byte* from, const Byte* old, Byte* to, size_t count) const override {
    filter_->keep_unchanged(from, old, to, count);
  }

 private:
  std::string shown(Bytes element) const { return print_element(as_text(element), decoded_type, 3).brief(); }

  void keep_missing(const std::string& missing, const Byte* from, Byte* to, size_t count) const {
    for (size_t at = 0; at < count * missing.size(); at += missing.size()) {
      if (std::memcmp(from + at, missing.data(), missing.size()) != 0) continue;
      if (reach != Reach::nothing)
        throw Error(Kind::out_of_range, "the missing value ", shown(as_bytes(missing)),
                    " would be read back as another number; choose one that this codec keeps");
      copy_bytes(as_bytes(missing), to + at);
    }
  }

  void keep_data(const std::string& missing, const Byte* from, const Byte* decoded, Byte* to,
                 size_t count) const {
    visit_number(decoded_type.code, [&](auto zero) {
      using T = decltype(zero);
      const auto mark = widen(load<T>(missing.data()));
      for (size_t at = 0; at < count * sizeof(T); at += sizeof(T)) {
        if (widen(load<T>(decoded + at)) != mark || widen(load<T>(from + at)) == mark) continue;
        const Bytes value(from + at, sizeof(T));
        if (reach != Reach::nothing)
          throw Error(Kind::out_of_range, "the value ", shown(value),
                      " would be stored as the missing value");
        copy_bytes(value, to + at);
      }
    });
  }

  std::unique_ptr<Filter> filter_;
  std::vector<std::string> altered_;
  std::vector<std::string> kept_;
};

enum class Fate { refused, altered, kept };

Fate fate_of(const std::string& element, const Filter& filter) {
  const Buffer encoded(filter.encoded_type.size), decoded(element.size());
  try {
    filter.encode(as_bytes(element).data(), encoded.data(), 1);
    filter.decode(encoded.data(), decoded.data(), 1);
  } catch (const Error&) {
    return Fate::refused;
  }
  return all_equal(decoded.span(), as_bytes(element), filter.decoded_type) ? Fate::kept : Fate::altered;
}

bool may_round_to(const std::string& element, const Filter& filter) {
  const DataType& type = filter.decoded_type;
  if (filter.reach == Filter::Reach::whole_chunk || !(type.is_real() || type.is_integer())) return false;
  return visit_number(type.code, [&](auto zero) {
    return !std::isnan(static_cast<double>(widen(load<decltype(zero)>(element.data()))));
  });
}

}  // namespace

std::unique_ptr<Filter> guard_missing_values(std::unique_ptr<Filter> filter, const ChunkInfo& chunk) {
  if (filter->decoded_type.code != chunk.type.code || !filter->keeps_shape() ||
      filter->minds_missing_values())
    return filter;
  std::vector<std::string> altered, kept;
  for (const std::string& missing : chunk.missing) {
    const Fate fate = fate_of(missing, *filter);
    if (fate == Fate::altered) altered.push_back(missing);
    if (fate == Fate::kept && may_round_to(missing, *filter)) kept.push_back(missing);
  }
  if (altered.empty() && kept.empty()) return filter;
  return std::make_unique<MissingGuard>(std::move(filter), std::move(altered), std::move(kept));
}

}  // namespace zarr::core
