// json2 of numcodecs, which format 2 has for arrays of Python objects: the chunk as nested JSON lists,
// followed by its type and shape. It is only read, since an object that is no string could not be written
// back.
#include "codec/codec_type.h"
#include "metadata/array_metadata.h"
#include "metadata/element_json.h"

namespace zarr::core {
namespace {

// Follows the lists as deep as `shape` goes, since an object may be a list itself.
void collect_items(std::span<const Json> list, ShapeView shape, std::vector<const Json*>& items) {
  if (std::ssize(list) != (shape.empty() ? 1 : shape[0]))
    throw Error(Kind::corrupt, "its lists do not have the shape that it gives");
  for (const Json& item : list) {
    if (shape.size() > 1) {
      collect_items(item.list(), shape.subspan(1), items);
    } else {
      items.push_back(&item);
    }
  }
}

std::vector<const Json*> items_in_chunk(const Json& chunk, int64_t count) {
  const std::span<const Json> list = chunk.list();
  if (list.size() < 2) throw Error(Kind::corrupt, "the chunk lacks its type and shape");
  std::vector<const Json*> items;
  collect_items(list.first(list.size() - 2), parse_shape(list.back()), items);
  if (std::ssize(items) != count)
    throw Error(Kind::corrupt, "the chunk holds ", items.size(), " elements, but its size should be ", count);
  return items;
}

class JsonLists final : public Serializer {
 public:
  explicit JsonLists(DataType type) : type_(std::move(type)) {}

  bool repeats_values() const override { return false; }

  SizeBound encoded_size(ShapeView shape, size_t max_chunk_bytes) const override {
    decoded_chunk_bytes(shape, type_.size, max_chunk_bytes);
    return SizeBound::at_most(std::min(max_chunk_bytes, Json::max_bytes));
  }

  void read(Source& bytes, ShapeView shape, const Selection& selection, const Target& target,
            const Context&) const override {
    const std::string_view text = as_text(bytes.whole());
    const Buffer elements(byte_count(shape, type_.size));
    Arena strings;
    in_context("json2", [&] {
      const Json chunk = Json::parse(text);
      Byte* next = elements.data();
      for (const Json* item : items_in_chunk(chunk, element_count(shape)))
        store_item(*item, std::exchange(next, next + type_.size), strings);
    });
    copy_out(elements.data(), shape, type_.size, selection, target);
  }

  void encode(Bytes, ShapeView, Encoded&, const Context&) const override {
    throw Error(Kind::unsupported, "json2 is only read; a copy with a codec, such as zstd, can be written");
  }

 private:
  void store_item(const Json& item, Byte* element, Arena& strings) const {
    if (!type_.is_variable()) return copy_bytes(as_bytes(parse_element(item, type_)), element);
    const std::string text = item.is_string() ? item.string() : item.is_null() ? "" : item.compact();
    const MutableBytes kept = strings.allocate(text.size());
    copy_bytes(as_bytes(text), kept.data());
    store(element, as_text(kept));
  }

  DataType type_;
};

Codec make_json2(CodecConfig& config, const ChunkInfo& chunk) {
  if (chunk.strictness == Strictness::builder) throw Error(Kind::unsupported, "it is only read");
  const Json& encoding = config.note_all().get("encoding");
  const std::string name = encoding.is_null() ? "utf-8" : lower_case(encoding.string());
  if (name != "utf-8" && name != "utf8" && name != "ascii")
    throw Error(Kind::unsupported, "the encoding ", quote(name), " is not supported");
  const Type code = chunk.type.code;
  if (chunk.codes_of != nullptr ||
      (!chunk.type.is_numeric() && code != Type::string && code != Type::fixed_utf32))
    throw Error(Kind::unsupported, "it cannot store the type ", chunk.type.name());
  return std::make_unique<JsonLists>(chunk.type);
}

}  // namespace

extern constexpr CodecType json2_codec{
    .name = "numcodecs.json2",
    .stage = Stage::serializer,
    .make = make_json2,
    .v2 = {V2Place::filter},
};

}  // namespace zarr::core
