#include "copy/metadata.h"

#include "chunks/stored_set.h"
#include "codec/registry.h"
#include "dataset/dimensions.h"
#include "metadata/element_json.h"
#include "metadata/missing_value.h"
#include "metadata/type_names.h"
#include "metadata/v2.h"
#include "tree/create.h"
#include "tree/missing_attribute.h"

namespace zarr::core {
namespace {

using Codecs = std::vector<CodecSpec>;

// The start and the count.
std::pair<int64_t, int64_t> resolve_stretch(Stretch stretch, int64_t length, const std::string& axis) {
  const int64_t start = stretch.start + (stretch.start < 0 ? length : 0);
  const int64_t stop =
      stretch.stop == Stretch::to_the_end ? length : stretch.stop + (stretch.stop < 0 ? length : 0);
  if (start < 0 || stop > length || start > stop) {
    throw Error(Kind::invalid_argument, "the region ", shown_position(stretch.start), ':',
                stretch.stop == Stretch::to_the_end ? "" : concat(stretch.stop), " does not lie in ", axis,
                " (length ", length, ')');
  }
  return {start, stop - start};
}

Json without_stale_netcdf(const CopyRequest& request, const NodeRecord& record, Json object) {
  if (keeps_netcdf_account(request, record)) return object;
  Json::Object kept = object.object();
  std::erase_if(kept, [](const auto& field) { return lower_case(field.first).starts_with("_nczarr"); });
  return kept;
}

bool is_named(const CodecSpec& codec, std::string_view id) { return id_of_name(codec.name) == id; }

bool is_filter(const CodecSpec& codec) {
  return find_codec(codec.name).stage == Stage::array && codec.name != "transpose";
}

// A serializer that loses digits, or that is only read, goes where the filters go.
bool is_droppable(const CodecSpec& codec) {
  return is_filter(codec) || rounds_reals(codec) || is_named(codec, "json2");
}

// The formats put the serializer in different places, which matters to no filter but these.
bool changes_values(const CodecSpec& codec) {
  return find_codec(codec.name).stage == Stage::array && !codec_type(codec.name).ignores_serializer;
}

bool names_big_endian(const CodecSpec& codec) {
  if (!codec.configuration.is_object()) return false;
  const Json::Object& settings = codec.configuration.object();
  return std::any_of(settings.begin(), settings.end(), [](const auto& setting) {
    return setting.second == "big" ||
           (setting.second.is_string() && setting.second.string().starts_with('>'));
  });
}

Codecs without_shards(const Codecs& codecs) {
  Codecs flat;
  for (const CodecSpec& codec : codecs) {
    const Codecs inner = codec.name == sharding_name
                             ? without_shards(parse_codec_list(codec.configuration.at("codecs")))
                             : Codecs{codec};
    flat.insert(flat.end(), inner.begin(), inner.end());
  }
  return flat;
}

class ArrayTranslation {
 public:
  ArrayTranslation(const CopyRequest& request, const NodeRecord& record, const ArraySnapshot& source,
                   ArrayRole role)
      : request_(request),
        record_(record),
        source_(source),
        layout_(*source.layout),
        old_(layout_.metadata),
        role_(role),
        converts_(request.format != old_.format),
        attributes_(without_stale_netcdf(request, record, record.attributes)) {}

  CopiedArray run() {
    builder_.type = request_.codecs ? old_.type.with_byte_order(false) : old_.type;
    builder_.dimension_names = old_.dimension_names;
    builder_.fill = {std::nullopt, old_.fill};
    if (!converts_) builder_.keys = source_.key_style;
    choose_region();
    choose_grid();
    translate_dimension_names();
    translate_missing_value();
    NodeRecord record = choose_codecs();
    auto layout = layout_of(record);
    const bool has_error_bound = request_.precision && request_.precision->is_error_bound() && may_round();
    if (!request_.codecs && !has_error_bound && would_change_values(*layout)) {
      notes_.emplace_back("its filters are dropped: encoding its values with them again could change some");
      drops_filters_ = true;
      record = choose_codecs();
      layout = layout_of(record);
    }
    const bool same = has_same_encoding(*layout) && !asks_for_seals();
    return {std::move(record), std::move(layout), offset_, same, notes_};
  }

 private:
  size_t max_chunk_bytes() const { return source_.io->settings().max_chunk_bytes; }

  std::shared_ptr<const Layout> layout_of(const NodeRecord& record) const {
    return std::make_shared<const Layout>(parse_array(record.document, record.attributes), max_chunk_bytes());
  }

  void choose_region() {
    for (size_t axis = 0; axis < old_.rank(); ++axis) {
      const std::string& name = old_.dimension_names[axis];
      const auto [start, count] = resolve_stretch(request_.region.of(old_, axis).value_or(Stretch()),
                                                  old_.shape[axis], shown_axis(name, axis, old_.rank()));
      offset_.push_back(start);
      builder_.shape.push_back(count);
    }
  }

  bool may_round() const { return can_be_rounded(old_.type) && !role_.is_coordinate; }

  bool grows_in_place() const { return layout_.has_chain() && layout_.chain().grows_in_place(); }

  bool changes_chunks(const Shape& chunks) const {
    for (size_t axis = 0; axis < old_.rank(); ++axis) {
      if (request_.chunks.of(old_, axis).value_or(chunks[axis]) != chunks[axis]) return true;
    }
    return false;
  }

  // A dataset's default shards only line up the steps of one chunk, and would not suit other chunks.
  bool has_shards_of_steps(const Shape& inner, const Shape& stored) const {
    const auto [step, steps] = std::mismatch(inner.begin(), inner.end(), stored.begin());
    return grows_in_place() && step != inner.end() && *step == 1 &&
           std::equal(step + 1, inner.end(), steps + 1);
  }

  void choose_grid() {
    const auto inner = layout_.inner_shape();
    const Shape stored = layout_.largest_shape();
    const bool is_rechunked = inner && changes_chunks(*inner);
    const bool keeps_shards = inner && request_.keep_shards && request_.format == 3 &&
                              !(is_rechunked && has_shards_of_steps(*inner, stored));
    builder_.grows = keeps_shards && !is_rechunked && grows_in_place();
    bool is_sharded = keeps_shards;
    for (size_t axis = 0; axis < old_.rank(); ++axis)
      is_sharded |= request_.shards.of(old_, axis).has_value();
    keeps_structure_ = is_sharded == inner.has_value();

    Shape& chunks = builder_.chunks.emplace(inner.value_or(stored));
    Shape shards;
    for (size_t axis = 0; axis < old_.rank(); ++axis) {
      const auto chunk = request_.chunks.of(old_, axis);
      const auto shard = request_.shards.of(old_, axis);
      if (chunk) chunks[axis] = *chunk == -1 ? std::max<int64_t>(builder_.shape[axis], 1) : *chunk;
      shards.push_back(shard.value_or(keeps_shards ? stored[axis] : chunks[axis]));
      if (shards[axis] != -1 && (!shard || role_.is_coordinate))
        shards[axis] = checked_multiply(divide_up(shards[axis], chunks[axis]), chunks[axis]);
      if (inner && (chunks[axis] != (*inner)[axis] || shards[axis] != stored[axis])) keeps_structure_ = false;
      const bool keeps_lengths = !chunk && !shard && offset_[axis] == 0 && request_.format == 3;
      if (old_.edges[axis].size() > 1 && keeps_lengths && is_sharded == inner.has_value())
        builder_.chunk_lengths[axis] = old_.edges[axis];
    }
    if (is_sharded) builder_.shards = shards;
  }

  bool has_names() const {
    const auto& names = old_.dimension_names;
    if (!names.empty())
      return std::any_of(names.begin(), names.end(), [](const auto& name) { return !name.empty(); });
    return old_.format == 2 ? record_.attributes.find(v2_dimensions_attribute) != nullptr
                            : role_.among_named_dimensions;
  }

  void translate_dimension_names() {
    if (!has_names()) return;
    if (request_.format == 3 && converts_) attributes_.erase(v2_dimensions_attribute);
    if (request_.format == 3 || (!converts_ && attributes_.find(v2_dimensions_attribute) != nullptr)) return;
    Json::List names;
    for (const std::string& name : old_.dimension_names) names.push_back(name.empty() ? Json() : name);
    attributes_.set(v2_dimensions_attribute, names);
  }

  // xarray masks the fill value of format 2, and in format 3 only what an attribute names.
  void translate_missing_value() {
    if (!has_names() || old_.type.is_time() || (!converts_ && old_.format == 2)) return;
    Json without_older = attributes_;
    without_older.erase(older_missing_attribute);
    const auto found = find_missing_values(old_, without_older);
    const auto not_a_number = missing_element(old_.type);
    if (request_.format == 3) {
      if (converts_ && old_.type.is_text()) attributes_.erase(missing_attribute);  // any would fail xarray
      if (found.empty()) return;
      const bool goes_without_saying = converts_ && found[0] == not_a_number && old_.fill == not_a_number;
      if (goes_without_saying) {
        attributes_.erase(missing_attribute);
      } else {
        attributes_.set(missing_attribute, print_missing_value(found[0], old_.type));
        spell_missing_value(attributes_, old_.type, 3);
      }
    } else if (!found.empty()) {
      builder_.fill->bytes = found[0];
      attributes_.set(missing_attribute, print_missing_value(found[0], old_.type));
      spell_missing_value(attributes_, old_.type, 2);
    } else if (old_.fill != not_a_number &&
               std::find(old_.missing.begin(), old_.missing.end(), old_.fill) == old_.missing.end()) {
      builder_.fill->bytes.reset();
    }
  }

  // Even with the same encoding, a chunk is encoded anew if the region or the committed length cuts it.
  bool encodes_anew(const Layout& layout) const {
    if (!has_same_encoding(layout) || old_.absent_element() != layout.metadata.absent_element()) return true;
    for (size_t axis = 0; axis < old_.rank(); ++axis) {
      const ChunkEdges& edges = old_.edges[axis];
      const int64_t end = offset_[axis] + builder_.shape[axis];
      const bool may_cut = end < old_.shape[axis] || role_.grows || grows_in_place();
      if (may_cut && (edges.size() > 1 || end % edges[0].length != 0)) return true;
    }
    return false;
  }

  bool may_have_absent_chunks() const {
    if (layout_.inner_shape()) return true;
    const StoredSet stored = find_stored_chunks(source_, {Shape(old_.rank()), old_.shape});
    return !stored.is_exact || stored.chunks.size() < size_of_shape(stored.chunks.counts());
  }

  bool would_change_values(const Layout& layout) const {
    if (!layout_.has_chain() || !layout.has_chain() || !encodes_anew(layout)) return false;
    if (!layout_.chain().repeats_values()) return true;
    // A longitude that is turned has values that have never been through the filters.
    const Codecs codecs = without_shards(layout_.codecs());
    if (role_.is_rearranged && role_.is_coordinate && std::any_of(codecs.begin(), codecs.end(), is_filter))
      return true;
    // The fill value of an absent chunk has never been through the filters, and some spare only their own.
    const Bytes fill = layout_.fill.bytes();
    return layout.chain().alters(fill) && (!layout_.chain().alters(fill) || may_have_absent_chunks());
  }

  // The metadata does not tell whether chunks of blosc have checksums, so naming it gives them some.
  bool asks_for_seals() const {
    return request_.codecs && std::any_of(request_.codecs->begin(), request_.codecs->end(),
                                          [](const CodecSpec& codec) { return codec.name == "blosc"; });
  }

  // An error counts from the values that the source gives, so its own lossy codecs must not run again.
  bool gives_way_to(Precision precision, const CodecSpec& codec) const {
    if (is_named(codec, "bitround")) return true;
    return precision.is_error_bound() &&
           (request_.codecs ? is_named(codec, "quantize") : may_lose_digits(codec));
  }

  NodeRecord choose_codecs() {
    const bool rounds = may_round();
    const std::optional<Precision> precision = rounds ? request_.precision : std::nullopt;
    Codecs codecs = request_.codecs.value_or(without_shards(layout_.codecs()));
    // This checksum came with the shards. It would cost partial reads, and TensorStore lacks it in format 2.
    if (!request_.codecs && grows_in_place() && !builder_.shards && is_named(codecs.back(), "crc32c"))
      codecs.pop_back();
    if (drops_filters_) drop_codecs(codecs, &is_droppable);
    if (converts_) std::erase_if(codecs, [](const CodecSpec& codec) { return is_named(codec, "json2"); });
    // Alone, delta is asked for as a way to lose nothing, which it is only for integers.
    const auto is_plain_delta = [](const CodecSpec& codec) {
      return is_named(codec, "delta") && codec.configuration.get("astype").is_null();
    };
    if (request_.codecs && rounds && std::count_if(codecs.begin(), codecs.end(), is_filter) == 1 &&
        std::erase_if(codecs, is_plain_delta) > 0)
      notes_.emplace_back("delta is left out, since it would change reals");
    // One list serves a whole hierarchy, so its filters go only where they make sense.
    drop_codecs(codecs, [&](const CodecSpec& codec) {
      if (precision && gives_way_to(*precision, codec)) return true;
      if (!request_.codecs || !works_on_values(codec)) return false;
      return role_.is_coordinate || (!rounds && rounds_reals(codec));
    });
    if (precision) add_rounding(codecs, precision->limited_to(old_.type), old_.type, attributes_);
    if (request_.codecs) return record_with(codecs, Strictness::builder);
    if (!converts_ && keeps_structure_ && !drops_filters_ && !precision)
      return record_with(std::nullopt, Strictness::stored);
    try {
      if (converts_ && layout_.has_chain() && std::any_of(codecs.begin(), codecs.end(), changes_values) &&
          (old_.type.big_endian || std::any_of(codecs.begin(), codecs.end(), names_big_endian)))
        throw Error(Kind::unsupported, "the other format would give them their bytes in another order");
      return record_with(codecs, Strictness::stored);
    } catch (const Error& error) {
      if (!converts_ || !layout_.has_chain()) throw;
      // Behind or before another filter, bit rounding need not show in the decoded values.
      const bool keeps_rounding = !precision && std::count_if(codecs.begin(), codecs.end(), is_filter) == 1;
      drop_codecs(codecs, [&](const CodecSpec& codec) {
        const bool needs_format_3 = request_.format == 2 && v2_form_of(codec.name).place == V2Place::nowhere;
        return (works_on_values(codec) || needs_format_3) && !(keeps_rounding && is_named(codec, "bitround"));
      });
      if (precision) add_rounding(codecs, precision->limited_to(old_.type), old_.type, attributes_);
      notes_.push_back(concat("its filters are dropped: ", error.what()));
      return record_with(codecs, Strictness::stored);
    }
  }

  // Without `codecs` they stay exactly as they are, known or not.
  NodeRecord record_with(const std::optional<Codecs>& codecs, Strictness strictness) {
    builder_.codecs = codecs.value_or(Codecs());
    ArrayMetadata metadata = builder_.describe(request_.format);
    if (!codecs) metadata.codecs = layout_.codecs();
    Json document = converts_ ? Json() : without_stale_netcdf(request_, record_, record_.document);
    if (request_.format == 3 && !converts_) document.set("attributes", attributes_);
    NodeRecord record =
        from_caller([&] { return strict_record(*request_.source, metadata, document, strictness); });
    record.attributes = attributes_;
    if (request_.format == 3) record.document.set("attributes", attributes_);
    return record;
  }

  bool has_same_encoding(const Layout& layout) const {
    if (role_.is_rearranged) return false;
    for (size_t axis = 0; axis < old_.rank(); ++axis) {
      const ChunkEdges& edges = old_.edges[axis];
      const ChunkEdges& others = layout.metadata.edges[axis];
      const bool is_alike =
          edges.size() == 1 ? others.size() == 1 && others[0].length == edges[0].length : others == edges;
      if (!is_alike || (edges.size() == 1 ? offset_[axis] % edges[0].length : offset_[axis]) != 0)
        return false;
    }
    if (print_v2_type(old_.type) != print_v2_type(layout.metadata.type)) return false;
    Codecs before = layout_.codecs();
    Codecs after = layout.codecs();
    if (converts_) {
      if (std::any_of(before.begin(), before.end(), changes_values)) return false;
      const auto is_plain = [](const CodecSpec& codec) {
        return codec.name == "bytes" && codec.configuration.get("endian") != "big";
      };
      std::erase_if(before, is_plain);
      std::erase_if(after, is_plain);
    }
    return print_codec_list(before) == print_codec_list(after);
  }

  const CopyRequest& request_;
  const NodeRecord& record_;
  const ArraySnapshot& source_;
  const Layout& layout_;
  const ArrayMetadata& old_;
  const ArrayRole role_;
  const bool converts_;
  Json attributes_;
  ArrayBuilder builder_;
  Shape offset_;
  bool keeps_structure_ = true;  // of its shards
  bool drops_filters_ = false;
  std::vector<std::string> notes_;
};

// A dataset records the lengths and chunks that variables get when they are added later.
void update_recorded_dimensions(const CopyRequest& request, Json& attributes) {
  Dimensions dimensions = recorded_dimensions(attributes);
  for (auto& [name, dimension] : dimensions) {
    if (const auto found = request.region.named.find(name);
        found != request.region.named.end() && !dimension.grows)
      dimension.length =
          resolve_stretch(found->second, dimension.length, concat("dimension ", quote(name))).second;
    if (const auto found = request.chunks.named.find(name); found != request.chunks.named.end())
      dimension.chunk = dimension.grows ? std::max<int64_t>(found->second, 0) : found->second;
    if (request.format == 2 || !request.keep_shards) dimension.shard = 0;
    if (const auto found = request.shards.named.find(name); found != request.shards.named.end())
      dimension.shard = std::max<int64_t>(found->second, 0);
    if (dimension.shard > 0 && dimension.chunk > 0)
      dimension.shard = checked_multiply(divide_up(dimension.shard, dimension.chunk), dimension.chunk);
  }
  record_dimensions(attributes, dimensions);
}

}  // namespace

bool keeps_netcdf_account(const CopyRequest& request, const NodeRecord& record) {
  return request.format == record.format && request.source_path.empty() && request.region.empty() &&
         request.cuts.empty() && request.variables.empty();
}

CopiedArray copied_array(const CopyRequest& request, const NodeRecord& record, const ArraySnapshot& source,
                         ArrayRole role) {
  return source.with_error_context([&] { return ArrayTranslation(request, record, source, role).run(); });
}

NodeRecord copied_group(const CopyRequest& request, const NodeRecord& record) {
  NodeRecord copied = NodeRecord::new_group(request.format);
  if (request.format == record.format)
    copied.document.merge(without_stale_netcdf(request, record, record.document));
  copied.document.set("zarr_format", request.format);
  copied.document.erase("consolidated_metadata");
  copied.attributes = without_stale_netcdf(request, record, record.attributes);
  update_recorded_dimensions(request, copied.attributes);
  if (request.format == 3) copied.document.set("attributes", copied.attributes);
  return copied;
}

}  // namespace zarr::core
