// Turns the elements of a small type into its codes. No metadata names this filter: the chain puts it before
// the serializer, so that a value which does not fit is refused before anything is written.
#include "base/elements/small_type.h"
#include "codec/chain.h"

namespace zarr::core {
namespace {

DataType type_of_codes(const DataType& type) {
  DataType code = type.small->code_bytes() == 1 ? Type::uint8 : Type::uint16;
  if (!type.is_complex()) return code;
  DataType pair(Type::structured, 2 * code.size);
  pair.fields = {{"real", code, {}}, {"imaginary", code, {}}};
  return pair;
}

class SmallCodes final : public Filter {
 public:
  explicit SmallCodes(const DataType& type) : Filter(type, type_of_codes(type), Reach::that_element) {}

  Loss loss() const override { return decoded_type.is_integer() ? Loss::none : Loss::once; }

  void encode(const Byte* from, Byte* to, size_t count) const override {
    encode_small(decoded_type, from, to, count);
  }
  void decode(const Byte* from, Byte* to, size_t count) const override {
    decode_small(decoded_type, from, to, count);
  }
};

}  // namespace

std::unique_ptr<Filter> make_small_codes(const DataType& type) { return std::make_unique<SmallCodes>(type); }

}  // namespace zarr::core
