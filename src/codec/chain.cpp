#include "codec/chain.h"

#include <algorithm>

#include "codec/registry.h"
#include "metadata/element_json.h"

namespace zarr::core {
namespace {

template <class Items>
auto permute(const Items& items, const Permutation& permutation) {
  std::vector<typename Items::value_type> permuted;
  permuted.reserve(items.size());
  for (const int64_t axis : permutation.order) permuted.push_back(items[axis]);
  return permuted;
}

Selection permute(Selection selection, const Permutation& permutation) {
  selection.axes = permute(selection.axes, permutation);
  return selection;
}

std::vector<std::string> encoded_missing(const Filter& filter, const ChunkInfo& chunk) {
  std::vector<std::string> encoded;
  if (filter.reach == Filter::Reach::whole_chunk || filter.decoded_type.size != chunk.type.size)
    return encoded;
  for (const std::string& missing : chunk.missing) {
    std::string element = zero_element(filter.encoded_type);
    try {
      filter.encode(as_bytes(missing).data(), reinterpret_cast<Byte*>(element.data()), 1);
      encoded.push_back(std::move(element));
    } catch (const Error&) {
      // So it never reaches the next codec.
    }
  }
  return encoded;
}

// Turns `chunk` into what the next codec sees. Returns whether the filter can store the fill value
// beside any other; real arrays have fill values that their filters cannot.
bool pass_through(const Filter& filter, ChunkInfo& chunk) {
  const bool alone = filter.reach != Filter::Reach::whole_chunk;
  std::string fill = zero_element(filter.encoded_type);
  bool stores_fill = alone || !filter.keeps_shape() || filter.encoded_type.size >= filter.decoded_type.size;
  if (filter.decoded_type.size == chunk.type.size) {
    std::string sample = concat(as_text(chunk.fill.bytes()), zero_element(chunk.type));
    // A third has no digit to spare.
    if (chunk.type.is_real())
      sample.replace(chunk.type.size, chunk.type.size, parse_element(1. / 3, chunk.type));
    const Buffer encoded(filter.encoded_count(2) * fill.size());
    try {
      filter.encode(as_bytes(sample).data(), encoded.data(), alone ? 1 : 2);
      fill = as_text(encoded.span().first(fill.size()));
    } catch (const Error&) {
      stores_fill = false;
    }
  }
  chunk.missing = encoded_missing(filter, chunk);
  if (filter.reach != Filter::Reach::nothing) chunk.valid = {};
  chunk.type = filter.encoded_type;
  chunk.fill = Element(chunk.type, fill);
  return stores_fill;
}

class FilterDecoder final : public Converter {
 public:
  FilterDecoder(const Filter& filter, std::string_view name)
      : Converter(filter.encoded_type.size, filter.decoded_type.size), filter_(filter), name_(name) {}

  void convert(const Byte* from, Byte* to, size_t count) const override {
    in_context(name_, [&] { filter_.decode(from, to, count); });
  }

 private:
  const Filter& filter_;
  std::string_view name_;
};

Context with_absent_as_fill(Context context) {
  context.missing_chunks_fail = false;
  return context;
}

// Gives the part of a chunk past the array's edge the value of its first element.
void pad_with_first(MutableBytes elements, const Patch& patch, size_t element_bytes) {
  const std::string first(as_text(elements.first(element_bytes)));
  for (size_t i = 0; i < patch.shape.size(); ++i) {
    Selection outside = Selection::whole(patch.shape, element_bytes);
    outside.offset = outside.axes[i].offset(patch.extent[i]);
    outside.axes[i].count -= patch.extent[i];
    if (outside.count() > 0) fill_selection(as_bytes(first), outside, {elements.data()});
  }
}

}  // namespace

size_t decoded_chunk_bytes(ShapeView shape, size_t element_bytes, size_t max_chunk_bytes) {
  const size_t bytes = byte_count(shape, element_bytes);
  if (bytes <= max_chunk_bytes) return bytes;
  throw Error(Kind::limit, "a chunk of shape ", shape, " has ", bytes, " bytes, past the limit of ",
              max_chunk_bytes, "; use smaller chunks or raise the option max_chunk_bytes");
}

Chain::Chain(std::vector<CodecSpec> specs, ChunkInfo chunk) : type_(chunk.type), fill_(chunk.fill) {
  // All are looked up first, so that an unknown codec is named whatever else is wrong.
  std::vector<CodecEntry> entries;
  entries.reserve(specs.size() + 1);
  for (const CodecSpec& spec : specs) entries.push_back(find_codec(spec.name));
  const auto first_at = [&](Stage stage) {
    return std::find_if(entries.begin(), entries.end(),
                        [&](const CodecEntry& entry) { return entry.stage == stage; });
  };
  if (first_at(Stage::serializer) == entries.end() && !chunk.type.is_variable()) {
    // Drafts of format 3, and zarrita.js, leave `bytes` unsaid.
    specs.insert(specs.begin() + (first_at(Stage::bytes) - entries.begin()), {"bytes"});
    entries.insert(first_at(Stage::bytes), find_codec("bytes"));
  }
  for (size_t i = 0; i < specs.size(); ++i) {
    CodecConfig config(entries[i].name, specs[i].configuration, chunk.strictness);
    in_context(concat("codec ", quote(specs[i].name)), [&] {
      const bool stores_elements = entries[i].stage == Stage::serializer && entries[i].name != sharding_name;
      if (const SmallType* small = stores_elements ? chunk.type.small : nullptr) {
        add(entries[i].name, make_small_codes(chunk.type), chunk);
        chunk.codes_of = small;
      }
      add(entries[i].name, entries[i].make(config, chunk), chunk);
      if (chunk.strictness == Strictness::builder) config.require_all_known();
    });
    specs_.push_back(config.strict_spec());
  }
  if (!serializer_)
    throw Error(Kind::corrupt,
                R"(the codecs lack one that turns the array into bytes, such as "bytes" or "vlen-utf8")");
}

void Chain::add(std::string name, Codec codec, ChunkInfo& chunk) {
  if (auto* filter = std::get_if<std::unique_ptr<Filter>>(&codec)) {
    if ((*filter)->reshaped_rank()) return add_reshape(std::move(name), std::move(*filter), chunk);
    if (chunk.codes_of != nullptr) throw Error(Kind::unsupported, "it cannot work on ", type_.name());
    if (!serializer_ && ((*filter)->decoded_type.size != chunk.type.size || chunk.type.is_variable())) {
      throw Error(Kind::corrupt, "it is set up for ", (*filter)->decoded_type.name(), " but is given ",
                  chunk.type.name());
    }
    const DataType& wanted = (*filter)->decoded_type;
    const bool takes_elements = wanted.size == chunk.type.size;
    if (serializer_ && chunk.strictness == Strictness::builder && takes_elements && wanted.size > 1 &&
        wanted.big_endian != chunk.type.big_endian)
      throw Error(Kind::corrupt, "it is set up for the other byte order than that of its input");
    *filter = guard_valid_range(guard_missing_values(std::move(*filter), chunk), chunk);
    sees_values_ = sees_values_ && takes_elements && (*filter)->reach != Filter::Reach::whole_chunk;
    may_refuse_values_ = may_refuse_values_ || (*filter)->reach != Filter::Reach::nothing;
    if (sees_values_) value_filters_.emplace_back(name, filter->get());
    if ((*filter)->loss() != Filter::Loss::none) {
      losses_.push_back((*filter)->loss());
      loses_by_neighbours_ = loses_by_neighbours_ || !sees_values_;
    }
    stores_fill_ = pass_through(**filter, chunk) && stores_fill_;
    if (serializer_) return bytes_.add(std::move(name), filter_on_bytes(std::move(*filter)));
    if (!(*filter)->keeps_shape()) chunk.rank = 1;
    chunk.type.big_endian = false;  // here the byte order is that of `bytes`
    steps_.push_back({std::move(name), {}, std::move(*filter)});
  } else if (auto* bytes = std::get_if<std::unique_ptr<BytesCodec>>(&codec)) {
    if (!serializer_)
      throw Error(Kind::corrupt, R"(it needs bytes, so a codec such as "bytes" must come before it)");
    sees_values_ = false;
    chunk.planes = (*bytes)->planes();
    bytes_.add(std::move(name), std::move(*bytes));
  } else if (serializer_) {
    throw Error(Kind::corrupt, "it needs an array, but comes after the array was turned into bytes");
  } else if (auto* permutation = std::get_if<Permutation>(&codec)) {
    steps_.push_back({std::move(name), std::move(*permutation), nullptr});
  } else {
    add_serializer(std::move(name), std::move(std::get<std::unique_ptr<Serializer>>(codec)), chunk);
  }
}

void Chain::add_reshape(std::string name, std::unique_ptr<Filter> filter, ChunkInfo& chunk) {
  if (serializer_)
    throw Error(Kind::corrupt, "it needs an array, but comes after the array was turned into bytes");
  chunk.rank = filter->reshaped_rank().value_or(chunk.rank);
  steps_.push_back({std::move(name), {}, std::move(filter)});
}

void Chain::add_serializer(std::string name, std::unique_ptr<Serializer> serializer, ChunkInfo& chunk) {
  if (auto guard = serializer->make_guard()) add(std::move(name), std::move(guard), chunk);
  if (!serializer->repeats_values()) {
    losses_.push_back(Filter::Loss::each_time);
    loses_by_neighbours_ = true;
    stores_fill_ = false;
  }
  serializer_ = std::move(serializer);
  container_ = dynamic_cast<const Container*>(serializer_.get());
  if (container_ != nullptr && !container_->inner_chain().stores_fill()) stores_fill_ = false;
  if (chunk.type.is_variable())
    chunk = {Type::uint8, Element(Type::uint8, zero_element(Type::uint8)), 1, chunk.strictness};
}

Shape Chain::Step::encoded_shape(ShapeView shape) const {
  if (!filter) return permute(shape, permutation);
  if (filter->keeps_shape()) return {shape.begin(), shape.end()};
  return filter->encoded_shape(shape);
}

bool Chain::runs_on_any_thread() const {
  return bytes_.runs_on_any_thread() &&
         (container_ == nullptr || container_->inner_chain().runs_on_any_thread());
}

bool Chain::may_refuse_values() const {
  return may_refuse_values_ || (container_ != nullptr && container_->inner_chain().may_refuse_values());
}

bool Chain::checks_values() const {
  const auto may_refuse = [](const auto& named) { return named.second->reach != Filter::Reach::nothing; };
  return std::any_of(value_filters_.begin(), value_filters_.end(), may_refuse) ||
         (container_ != nullptr && sees_values_ && container_->inner_chain().checks_values());
}

void Chain::check_values(Bytes elements) const {
  try {
    return run_value_filters(elements);
  } catch (const Error&) {
    if (stores_fill_) throw;
  }
  // Whether the fill value must be stored depends on the rest of its chunk.
  const Buffer others(elements.size());
  size_t bytes = 0;
  for (size_t at = 0; at < elements.size(); at += type_.size) {
    const Bytes element = elements.subspan(at, type_.size);
    if (!all_equal(element, fill_.bytes(), type_))
      copy_bytes(element, others.data() + std::exchange(bytes, bytes + type_.size));
  }
  if (bytes > 0) run_value_filters(others.span().first(bytes));
}

void Chain::run_value_filters(Bytes elements) const {
  const Buffer encoded = encode_values(elements);
  if (container_ != nullptr && sees_values_)
    container_->inner_chain().run_value_filters(value_filters_.empty() ? elements : encoded.span());
}

// Empty without such filters.
Buffer Chain::encode_values(Bytes elements) const {
  Buffer held;
  for (const auto& named : value_filters_) {
    const Filter& filter = *named.second;
    const size_t count = elements.size() / filter.decoded_type.size;
    Buffer encoded(count * filter.encoded_type.size);
    in_context(id_of_name(named.first), [&] { filter.encode(elements.data(), encoded.data(), count); });
    held = std::move(encoded);
    elements = held.span();
  }
  return held;
}

SizeBound Chain::encoded_size(ShapeView shape, size_t max_chunk_bytes) const {
  Shape current(shape.begin(), shape.end());
  for (const Step& step : steps_) {
    if (step.filter) decoded_chunk_bytes(current, step.filter->decoded_type.size, max_chunk_bytes);
    current = step.encoded_shape(current);
  }
  return bytes_.encoded_size(serializer_->encoded_size(current, max_chunk_bytes));
}

Shape Chain::on_own_axes(Shape values) const {
  for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
    const Shape stored = values;
    for (size_t i = 0; i < step->permutation.order.size(); ++i)
      values[step->permutation.order[i]] = stored[i];
  }
  return values;
}

std::optional<Shape> Chain::inner_shape() const {
  const auto flattens = [](const Step& step) { return step.filter && !step.filter->keeps_shape(); };
  if (container_ == nullptr || std::any_of(steps_.begin(), steps_.end(), flattens)) return std::nullopt;
  return on_own_axes(container_->inner_chain().inner_shape().value_or(container_->inner_shape()));
}

bool Chain::reads_inner_chunks_alone() const {
  const auto needs_whole = [](const Step& step) {
    return step.filter && step.filter->reach == Filter::Reach::whole_chunk;
  };
  return container_ != nullptr && bytes_.empty() && std::none_of(steps_.begin(), steps_.end(), needs_whole) &&
         inner_shape();
}

bool Chain::grows_in_place() const { return is_bare_shard() && container_->grows_in_place(); }

FirstRead Chain::first_read(ShapeView shape, bool wants_all) const {
  if (wants_all || !bytes_.has_parts()) return {};
  Shape current(shape.begin(), shape.end());
  for (const Step& step : steps_) {
    if (step.filter && step.filter->reach == Filter::Reach::whole_chunk) return {};
    current = step.encoded_shape(current);
  }
  const FirstRead first = serializer_->first_read(current);
  if (bytes_.empty() || first.part == FirstRead::Part::whole) return first;
  return container_ != nullptr ? FirstRead() : FirstRead{FirstRead::Part::prefix, 4096};  // a table of blocks
}

Chain::Parts Chain::parts() const {
  if (reads_inner_chunks_alone()) return container_->inner_chain().parts();
  const auto needs_whole = [](const Step& step) {
    return step.filter && step.filter->reach == Filter::Reach::whole_chunk;
  };
  if (container_ != nullptr || !bytes_.has_parts() ||
      std::any_of(steps_.begin(), steps_.end(), needs_whole) ||
      serializer_->first_read({}).part == FirstRead::Part::whole)
    return Parts::none;
  return bytes_.empty() ? Parts::elements : Parts::blocks;
}

void Chain::visit_stored(Source& stored, Shape shape, const Context& context, VisitBox visit) const {
  if (!reads_inner_chunks_alone()) return visit(Shape(shape.size()), shape);
  for (const Step& step : steps_) shape = step.encoded_shape(shape);
  container_->visit_stored(stored, shape, context, [&](Shape start, Shape inner) {
    visit(on_own_axes(std::move(start)), on_own_axes(std::move(inner)));
  });
}

void Chain::read(Source& stored, ShapeView shape, const Selection& selection, const Target& target,
                 const Context& context) const {
  if (context.audit == nullptr) return read_from(0, stored, shape, selection, target, context);
  Audit own;
  Context audited = context;
  audited.audit = &own;
  read_from(0, stored, shape, selection, target, audited);
  if (!own.met_checksum && (container_ == nullptr || own.lacks_checksum))
    context.audit->lacks_checksum = true;
}

void fail_missing_chunk() {
  throw Error(Kind::not_found, "the chunk is not stored, and the option missing_chunks is error");
}

void Chain::read_absent(const Selection& selection, const Target& target, const Context& context) const {
  if (context.missing_chunks_fail) fail_missing_chunk();
  fill_selection(fill_.bytes(), selection, target);
}

void Chain::read_from(size_t step, Source& stored, ShapeView shape, const Selection& selection,
                      const Target& target, const Context& context) const {
  if (step == steps_.size()) {
    return bytes_.open(stored, serializer_->encoded_size(shape, context.max_chunk_bytes), context,
                       [&](Source& bytes) { serializer_->read(bytes, shape, selection, target, context); });
  }
  const Step& here = steps_[step];
  const Shape encoded_shape = here.encoded_shape(shape);
  if (!here.filter)
    return read_from(step + 1, stored, encoded_shape, permute(selection, here.permutation), target, context);

  const Filter& filter = *here.filter;
  const FilterDecoder decoder(filter, id_of_name(here.name));
  if (filter.reach != Filter::Reach::whole_chunk) {
    const ChainedConverter both(filter.reach == Filter::Reach::nothing ? nullptr : &decoder,
                                target.converter);
    return read_from(step + 1, stored, shape, selection, {target.base, both.get()}, context);
  }
  const Buffer encoded(byte_count(encoded_shape, filter.encoded_type.size));
  Arena text;
  const StringKeeper keeper(text);
  read_from(step + 1, stored, encoded_shape, Selection::whole(encoded_shape, filter.encoded_type.size),
            {encoded.data(), filter.encoded_type.is_variable() ? &keeper : nullptr}, context);
  const Buffer decoded(byte_count(shape, filter.decoded_type.size));
  decoder.convert(encoded.data(), decoded.data(), element_count(shape));
  copy_out(decoded.data(), shape, filter.decoded_type.size, selection, target);
}

bool Chain::write(const Patch& patch, Source* old, Encoded& out, const Context& context) const {
  if (old == nullptr || patch.covers_all()) return write_over(nullptr, patch, out, context);
  try {
    return write_over(old, patch, out, context);
  } catch (const Error& error) {
    // Rewriting is how a damaged chunk is mended, at the array's edge too.
    if (error.kind() != Kind::corrupt || !patch.covers_extent()) throw;
    return write_over(nullptr, patch, out, context);
  }
}

bool Chain::write_over(Source* old, Patch patch, Encoded& out, const Context& context) const {
  size_t step = 0;
  for (; step < steps_.size() && !steps_[step].filter; ++step) {
    const Permutation& permutation = steps_[step].permutation;
    patch = {permute(patch.shape, permutation), permute(patch.extent, permutation),
             permute(patch.selection, permutation), patch.origin};
  }
  if (container_ == nullptr || step < steps_.size()) return write_elements(step, patch, old, out, context);

  bool stored = false;
  if (old == nullptr) {
    stored = container_->write(patch, nullptr, out, context);
  } else {
    bytes_.open(*old, container_->encoded_size(patch.shape, context.max_chunk_bytes), context,
                [&](Source& bytes) { stored = container_->write(patch, &bytes, out, context); });
  }
  if (stored) bytes_.encode(out, nullptr, context);
  return stored;
}

bool Chain::write_elements(size_t step, const Patch& patch, Source* old, Encoded& out,
                           const Context& context) const {
  const size_t bytes = byte_count(patch.shape, type_.size);
  const bool has_padding = patch.extent != patch.shape;
  const bool in_place =
      !has_padding && patch.origin.converter == nullptr && patch.selection.is_whole(patch.shape, type_.size);
  Buffer assembled = in_place ? Buffer() : Buffer(bytes);
  if (old != nullptr) {
    if (!patch.covers_extent()) check_partial_write();
    const StringKeeper keeper(out.arena);
    read_from(step, *old, patch.shape, Selection::whole(patch.shape, type_.size),
              {assembled.data(), type_.is_variable() ? &keeper : nullptr}, with_absent_as_fill(context));
  } else if (!patch.covers_all()) {
    fill_elements(assembled.span(), fill_.bytes());
  }
  if (!in_place) {
    share_copy(patch.selection, patch.shape, type_.size, context.team, [&](const Selection& part) {
      copy_in(assembled.data(), patch.shape, type_.size, part, patch.origin);
    });
  }
  const Bytes elements(in_place ? patch.origin.base + patch.selection.offset : assembled.data(), bytes);
  if (!context.store_fill_chunks && all_equal(elements, fill_.bytes(), type_)) return false;

  // A lossy serializer would let a fill value that is far from the data spoil its neighbours.
  if (has_padding && container_ == nullptr && !serializer_->repeats_values())
    pad_with_first(assembled.span(), patch, type_.size);
  try {
    encode_from(step, elements, patch.shape, old, out, context);
  } catch (const Error& error) {
    // A filter may be unable to store the fill value, which must not make edge chunks unwritable.
    if (error.kind() != Kind::out_of_range || !has_padding || stores_fill_) throw;
    pad_with_first(assembled.span(), patch, type_.size);
    encode_from(step, elements, patch.shape, old, out, context);
  }
  if (out.pieces[0].data() == assembled.data()) out.buffers.push_back(std::move(assembled));
  return true;
}

void Chain::encode_from(size_t step, Bytes elements, Shape shape, Source* old, Encoded& out,
                        const Context& context) const {
  out.pieces.clear();
  if (loses_at_most_once()) old = nullptr;
  for (; step < steps_.size(); ++step) {
    const Step& here = steps_[step];
    const size_t count = element_count(shape);
    const Shape encoded_shape = here.encoded_shape(shape);
    Buffer encoded(here.filter ? byte_count(encoded_shape, here.filter->encoded_type.size) : elements.size());
    if (here.filter) {
      in_context(id_of_name(here.name), [&] { here.filter->encode(elements.data(), encoded.data(), count); });
      if (old != nullptr && here.filter->loss() != Filter::Loss::none) {
        const Buffer before(encoded.size());
        read_from(step + 1, *old, encoded_shape,
                  Selection::whole(encoded_shape, here.filter->encoded_type.size), {before.data()},
                  with_absent_as_fill(context));
        here.filter->keep_unchanged(elements.data(), before.data(), encoded.data(), count);
      }
    } else {
      const size_t element_bytes = elements.size() / count;
      copy_in(encoded.data(), encoded_shape, element_bytes,
              permute(Selection::whole(shape, element_bytes), here.permutation), {elements.data()});
    }
    elements = encoded.span();
    shape = encoded_shape;
    out.buffers.clear();
    out.buffers.push_back(std::move(encoded));
  }
  serializer_->encode(elements, shape, out, context);
  // The size of an old chunk of strings or of inner chunks is not that of the new one.
  bytes_.encode(out, container_ == nullptr && !type_.is_variable() ? old : nullptr, context);
}

}  // namespace zarr::core
