#include "codec/zfp_stream.h"

#ifdef ZARR_HAVE_ZFP
#include <dlfcn.h>
#include <zfp.h>

#include <atomic>
#include <memory>

namespace zarr::core {
namespace {

// It is loaded on first use and not linked, since it brings OpenMP's runtime. Under OMP_PROC_BIND that binds
// every program that loads it to one core.
void* zfp_library() {
  static constinit std::atomic<void*> loaded{nullptr};
  void* library = loaded;
  for (const char* name : {ZARR_ZFP_FOLDER "/" ZARR_ZFP_NAME, ZARR_ZFP_NAME}) {
    if (library == nullptr) loaded = library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
  }
  if (library == nullptr) throw Error(Kind::unsupported, "it needs libzfp; please install it: ", dlerror());
  return library;
}

void* zfp_symbol(const char* name) {
  void* const symbol = dlsym(zfp_library(), name);
  if (symbol == nullptr) throw Error(Kind::unsupported, "libzfp lacks ", name, "; it needs version 1");
  return symbol;
}

#define ZARR_ZFP(function) reinterpret_cast<decltype(&(function))>(zfp_symbol(#function))

constexpr size_t zfp_header_bytes = 24;
// The library reads and writes words of one byte or of eight, as it was built. A stream that is padded to
// eight suits both.
constexpr size_t zfp_word_bytes = 8;
// As the header has 15 bits for it.
constexpr size_t most_zfp_block_bits = 32768;

size_t padded_to_word(size_t bytes) { return divide_up(bytes, zfp_word_bytes) * zfp_word_bytes; }

// A block has four values along each axis.
size_t count_zfp_blocks(ShapeView shape) {
  size_t blocks = 1;
  for (const int64_t length : shape) blocks = checked_multiply<size_t>(blocks, divide_up<int64_t>(length, 4));
  return blocks;
}

// Before padding: an exponent and flags, 64 bit planes, and the tests that find each value's first bit.
size_t worst_zfp_block_bits(size_t rank) {
  return 32 + 66 * ((size_t{1} << (2 * std::max<size_t>(rank, 1))) + 1);
}

Shape shape_of_field(const zfp_field& field) {
  Shape shape;
  for (const size_t length : {field.nw, field.nz, field.ny, field.nx}) {
    if (length != 0) shape.push_back(static_cast<int64_t>(length));
  }
  return shape;
}

zfp_field field_of(const ZfpValues& values) {
  zfp_field field{};
  field.type = values.type == Type::int32     ? zfp_type_int32
               : values.type == Type::int64   ? zfp_type_int64
               : values.type == Type::float32 ? zfp_type_float
                                              : zfp_type_double;
  field.data = values.data;
  field.nx = 1;
  size_t* const lengths[] = {&field.nx, &field.ny, &field.nz, &field.nw};
  for (size_t i = 0; i < values.shape.size(); ++i) *lengths[i] = values.shape[values.shape.size() - 1 - i];
  return field;
}

[[noreturn]] void fail_damaged_zfp() { throw Error(Kind::corrupt, "the chunk is truncated or damaged"); }

class ZfpCoder {
 public:
  ZfpCoder() : coder_(ZARR_ZFP(zfp_stream_open)(nullptr), ZARR_ZFP(zfp_stream_close)) {
    if (!coder_) throw std::bad_alloc();
  }

  zfp_stream* get() const { return coder_.get(); }

  void set_mode(const ZfpMode& mode, zfp_type type, size_t rank) const {
    switch (mode.name) {
      case ZfpMode::Name::reversible:
        return ZARR_ZFP(zfp_stream_set_reversible)(get());
      case ZfpMode::Name::fixed_accuracy:
        return void(ZARR_ZFP(zfp_stream_set_accuracy)(get(), mode.amount));
      case ZfpMode::Name::fixed_rate:
        return void(ZARR_ZFP(zfp_stream_set_rate)(get(), mode.amount, type, static_cast<uint>(rank), 0));
      case ZfpMode::Name::fixed_precision:
        return void(ZARR_ZFP(zfp_stream_set_precision)(get(), static_cast<uint>(mode.amount)));
      case ZfpMode::Name::expert:
        if (ZARR_ZFP(zfp_stream_set_params)(get(), mode.min_bits, mode.max_bits, mode.max_precision,
                                            mode.min_exponent) == 0)
          throw Error(Kind::corrupt, "its settings contradict each other");
    }
  }

  void use(const Buffer& bytes, size_t start = 0) {
    bits_.reset(ZARR_ZFP(stream_open)(bytes.data(), bytes.size()));
    if (!bits_) throw std::bad_alloc();
    if (start > 0) ZARR_ZFP(stream_rseek)(bits_.get(), 8 * start);
    ZARR_ZFP(zfp_stream_set_bit_stream)(get(), bits_.get());
  }

  // Returns its number of bits.
  size_t read_header(zfp_field& field) const {
    const size_t bits = ZARR_ZFP(zfp_read_header)(get(), &field, ZFP_HEADER_FULL);
    if (bits == 0) throw Error(Kind::corrupt, "the chunk's header is damaged");
    return bits;
  }

 private:
  std::unique_ptr<zfp_stream, decltype(&zfp_stream_close)> coder_;
  std::unique_ptr<bitstream, decltype(&stream_close)> bits_{nullptr, ZARR_ZFP(stream_close)};
};

Buffer among_zeros(Bytes stream, size_t before, size_t after) {
  Buffer padded(padded_to_word(checked_add(before + stream.size(), after)));
  std::memset(padded.data(), 0, before);
  copy_bytes(stream, padded.data() + before);
  std::memset(padded.data() + before + stream.size(), 0, padded.size() - before - stream.size());
  return padded;
}

void take_mode_from_header(Bytes stream, ZfpCoder& coder, zfp_field& field) {
  const zfp_type type = field.type;
  const int64_t count = element_count(shape_of_field(field));
  const Buffer header =
      among_zeros(stream.first(std::min(stream.size(), zfp_header_bytes)), 0, zfp_header_bytes);
  coder.use(header);
  if (coder.read_header(field) > 8 * stream.size()) fail_damaged_zfp();
  if (field.type != type || element_count(shape_of_field(field)) != count)
    throw Error(Kind::corrupt, "the chunk's header gives another type or size than the array's");
}

void take_given_mode(const ZfpMode& mode, size_t stream_bytes, const ZfpCoder& coder,
                     const zfp_field& field) {
  const Shape shape = shape_of_field(field);
  // The Rust library zarrs takes a rate as if each block had three axes. With fewer, its stream
  // is the longer one. With four it is refused, since it looks like one that was cut.
  for (const size_t rank : {shape.size(), std::max<size_t>(shape.size(), 3)}) {
    coder.set_mode(mode, field.type, rank);
    if (mode.name != ZfpMode::Name::fixed_rate) return;
    const size_t bits = checked_multiply<size_t>(count_zfp_blocks(shape), coder.get()->maxbits);
    if (padded_to_word(divide_up<size_t>(bits, 8)) == padded_to_word(stream_bytes)) return;
  }
  fail_damaged_zfp();
}

}  // namespace

size_t most_zfp_bytes(ShapeView shape) {
  return zfp_header_bytes + checked_multiply(count_zfp_blocks(shape), most_zfp_block_bits / 8);
}

Buffer zfp_encode(const ZfpValues& values, const ZfpMode& mode, bool with_header, size_t& bytes) {
  const zfp_field field = field_of(values);
  const Shape shape = shape_of_field(field);
  ZfpCoder coder;
  coder.set_mode(mode, field.type, shape.size());
  const size_t block_bits = std::max<size_t>(coder.get()->minbits, worst_zfp_block_bits(shape.size()));
  Buffer stream(zfp_header_bytes + zfp_word_bytes +
                checked_multiply(count_zfp_blocks(shape), divide_up<size_t>(block_bits, 8)));
  coder.use(stream);
  if (with_header && ZARR_ZFP(zfp_write_header)(coder.get(), &field, ZFP_HEADER_FULL) == 0)
    throw Error(Kind::limit, "its header cannot hold the chunk shape ", shape);
  const size_t used = ZARR_ZFP(zfp_compress)(coder.get(), &field);
  if (used == 0) throw Error(Kind::internal, "libzfp has failed");
  bytes = padded_to_word(used);
  std::memset(stream.data() + used, 0, bytes - used);
  return stream;
}

void zfp_decode(Bytes stream, const std::optional<ZfpMode>& mode, const ZfpValues& values) {
  zfp_field field = field_of(values);
  ZfpCoder coder;
  if (mode) {
    take_given_mode(*mode, stream.size(), coder, field);
  } else {
    take_mode_from_header(stream, coder, field);
  }
  const Shape shape = shape_of_field(field);
  const size_t blocks = count_zfp_blocks(shape);
  const size_t least_block_bits = std::max(coder.get()->minbits, 1U);
  if (checked_multiply(blocks, least_block_bits) > 8 * stream.size()) fail_damaged_zfp();

  // The library reads on past the end of a short stream, so zeros follow it. One block may run into them with
  // all its bits. Each after that takes its least number, or a bit for each plane and a few more.
  const size_t zero_block_bits = std::max<size_t>(least_block_bits, 96);
  const size_t zeros =
      2 * zfp_word_bytes + (worst_zfp_block_bits(shape.size()) + blocks * zero_block_bits) / 8;
  // It counts only whole words, so the stream is placed to end with one. Then one bit too many shows.
  const size_t end = padded_to_word(stream.size());
  const Buffer padded = among_zeros(stream, end - stream.size(), zeros);
  coder.use(padded, end - stream.size());
  if (!mode) coder.read_header(field);
  const size_t used = ZARR_ZFP(zfp_decompress)(coder.get(), &field);
  if (used == 0 || padded_to_word(used) != end) fail_damaged_zfp();
}

}  // namespace zarr::core
#endif
