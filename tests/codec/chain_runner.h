// Runs a chain over a chunk of bytes.
#pragma once

#include "codec/chain.h"
#include "codec/codec_text.h"
#include "support/core.h"

namespace test {

// Has parts, as a file does, and counts what is fetched.
class CountingSource final : public Source {
 public:
  explicit CountingSource(Bytes bytes) : bytes_(bytes) {}

  uint64_t size() const override { return bytes_.size(); }

  std::atomic<size_t> fetched{0};

 private:
  void read_sorted(std::span<const Request> requests) override {
    for (const Request& request : requests) {
      serve_overlap(request, 0, bytes_);
      fetched += request.into.size();
    }
  }

  Bytes bytes_;
};

class ChainRunner {
 public:
  // `codecs` come after `bytes`.
  ChainRunner(const std::string& codecs, size_t bytes, size_t threads = 2)
      : chain_(parse_codec_text("bytes+" + codecs),
               {Type::uint8, Element(Type::uint8, std::string(1, '\0')), 1}),
        shape_{static_cast<int64_t>(bytes)},
        threads_(threads) {}

  ByteVector encode(const ByteVector& plain) const {
    Team team(threads_);
    Encoded encoded;
    chain_.write({shape_, shape_, Selection::whole(shape_, 1), {plain.data()}}, nullptr, encoded,
                 {team, SIZE_MAX / 4, true});
    return {encoded.pieces[0].begin(), encoded.pieces[0].end()};
  }

  ByteVector decode(const ByteVector& stored) { return decode(stored, {.count = shape_[0], .stride = 1}); }

  ByteVector decode(const ByteVector& stored, const Axis& part) {
    Team team(threads_);
    CountingSource source(stored);
    ByteVector plain(part.count);
    chain_.read(source, shape_, {{part}}, {plain.data()}, {team, SIZE_MAX / 4});
    fetched = source.fetched;
    return plain;
  }

  size_t fetched = 0;  // by the last decode

 private:
  Chain chain_;
  Shape shape_;
  size_t threads_;
};

inline ByteVector operator+(ByteVector a, const ByteVector& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

}  // namespace test
