#include "dataset/block.h"

#include "cf/recode.h"
#include "codec/registry.h"
#include "store/open.h"

namespace zarr::core {
namespace {

// Elements that are in the array's type already.
class SelectedElements final : public WriteInput {
 public:
  SelectedElements(Selection selection, const Byte* base) : selection_(std::move(selection)), base_(base) {}
  Bound<Origin> bind(const DataType&, const Query&, const Bounds&, Team&) override {
    return {selection_, selection_, {base_}};
  }

 private:
  Selection selection_;
  const Byte* base_;
};

MutableBytes room_in(Buffer& buffer, size_t bytes) {
  if (bytes > buffer.size()) {
    buffer = {};
    buffer = Buffer::exactly(bytes);
  }
  return buffer.span().first(bytes);
}

Box box_in_array(const VariablePart& variable, const Box& box) {
  Box inside{moved_by(box.start, variable.window.start), box.count};
  if (const auto axis = variable.added_axis) {
    inside.start.erase(inside.start.begin() + *axis);
    inside.count.erase(inside.count.begin() + *axis);
  }
  return inside;
}

bool are_same_elements(const DataType& type, Bytes one, Bytes other) {
  if (!type.is_variable()) return as_text(one) == as_text(other);
  for (size_t at = 0; at < one.size(); at += type.size) {
    if (load<StringCell>(&one[at]) != load<StringCell>(&other[at])) return false;
  }
  return true;
}

bool may_round(const Layout& layout) {
  const std::vector<CodecSpec> codecs = working_codecs(layout.codecs());
  return layout.metadata.type.small != nullptr || std::any_of(codecs.begin(), codecs.end(), may_lose_digits);
}

}  // namespace

Bytes Block::read(const VariablePart& from, const Box& box, Team& team) {
  const DataType& type = from.array.layout->metadata.type;
  const MutableBytes elements = room_in(stored_, byte_count(box.count, type.size));
  if (elements.empty()) return elements;
  text_ = std::make_unique<Arena>();
  const StringKeeper keeper(*text_);
  from.array.io->read(from.array, select_box(box_in_array(from, box), type.size),
                      {elements.data(), type.is_variable() ? &keeper : nullptr},
                      {.uses_cache = false, .team = &team});
  return elements;
}

Bytes Block::read_as(const VariablePart& from, const Box& box, const Encoding& to, Team& team) {
  const DataType& type = from.array.layout->metadata.type;
  const size_t bytes = byte_count(box.count, to.type().size);
  if (type.is_text() && type != to.type() && bytes > 0) {
    const Box inside = box_in_array(from, box);
    const Query query = Query::box(inside.start, inside.count);
    const Bounds bounds = from.array.layout->bounds();
    StringDestination texts;
    const auto bound = texts.bind(type, query, bounds);
    from.array.io->read(from.array, bound.selection, bound.memory, {.uses_cache = false, .team = &team});
    strings_ = texts.strings();
    texts_.emplace(strings_.offsets, strings_.data.c_str());
    return {texts_->bind(to.type(), query, bounds, team).memory.base, bytes};
  }
  const Bytes elements = read(from, box, team);
  if (!to.holds_numbers() || from.encoding.stores_alike(to)) return elements;
  const MutableBytes out = room_in(recoded_, bytes);
  constexpr size_t at_once = size_t{1} << 17;
  const size_t count = elements.size() / type.size;
  team.for_each(divide_up(count, at_once), [&](size_t i) {
    const size_t first = i * at_once;
    recode(from.encoding, elements.subspan(first * type.size, std::min(at_once, count - first) * type.size),
           to, &out[first * to.type().size]);
  });
  return out;
}

void write_block(const VariablePart& to, const Box& box, Bytes elements, const Box& part, Team& team) {
  const Box whole = box_in_array(to, box);
  const Box wanted = box_in_array(to, part);
  Selection selection = select_box(whole, to.array.layout->metadata.type.size);
  for (size_t axis = 0; axis < selection.axes.size(); ++axis)
    selection.narrow(axis, wanted.start[axis] - whole.start[axis], wanted.count[axis]);
  SelectedElements input(std::move(selection), elements.data());
  write_array(to.array, nullptr, input, {.may_wait = false, .is_exclusive = true, .team = &team});
}

bool is_stored_form(const VariablePart& holder, const Box& box, Bytes held, Bytes wanted, Team& team) {
  const Layout& layout = *holder.array.layout;
  if (are_same_elements(layout.metadata.type, held, wanted)) return true;
  if (!may_round(layout)) return false;
  const Settings settings = Settings::resolve({});
  Hierarchy scratch(open_store("memory://", Mode::create_if_absent, settings), settings);
  VariablePart trial = holder;
  trial.array = {&scratch.chunks(), "trial", holder.array.layout, layout.metadata.keys};
  const auto is_same = [&] {
    write_block(trial, box, wanted, box, team);
    return are_same_elements(layout.metadata.type, held, Block().read(trial, box, team));
  };
  return unless_refused(is_same, Kind::out_of_range).value_or(false);
}

}  // namespace zarr::core
