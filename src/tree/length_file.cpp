#include "tree/length_file.h"

#include "tree/reshape.h"

namespace zarr::core {
namespace {

// Empty for a rectilinear grid, which changes with the length.
NumberedText with_blank_length(Json document, size_t axis) {
  if (const Json& grid = document.get("chunk_grid"); !grid.is_null() && grid.get("name") != "regular")
    return {};
  Json::List shape = loose_lengths(document.at("shape"));
  const std::array length{shape[axis].number_text()};
  shape[axis] = NumberedText::blank(0);
  document.set("shape", std::move(shape));
  return {print_metadata_file(document), length};
}

// One byte cannot be torn, by a kill or for a reader, but two can.
std::optional<size_t> only_difference(std::string_view before, std::string_view after) {
  if (before.size() != after.size() || before == after) return std::nullopt;
  const size_t at = std::mismatch(before.begin(), before.end(), after.begin()).first - before.begin();
  return before.substr(at + 1) == after.substr(at + 1) ? std::optional(at) : std::nullopt;
}

}  // namespace

Json LengthFile::store(const ArraySnapshot& array, Guard guard, int64_t length,
                       FunctionRef<void(int64_t)> check) {
  Store& store = array.store();
  const std::string key = array.metadata_key();
  const size_t axis = *array.growing_axis;
  Json document;
  NumberedText next;
  std::string printed;
  Edit edit;
  const auto apply = [&](Value* old) -> Change {
    if (old == nullptr) throw Error(Kind::not_found, "the array no longer exists");
    if (has_text(*old, kept_.text())) {
      check(length_);
      document = Json();
      next = kept_.with({{0, length}});
    } else {
      document = parse_metadata_file(store, key, *old);
      if (array.watch) array.watch->require_same(document);
      reshape_document(document, *array.layout, [&](Shape shape) {
        check(std::exchange(shape[axis], length));
        return shape;
      });
      next = with_blank_length(document, axis);
    }
    const std::string& text = next.text().empty() ? printed = print_metadata_file(document) : next.text();
    const auto digit = old->is_editable() ? only_difference(as_text(old->whole()), text) : std::nullopt;
    edit = {digit.value_or(0), {digit ? as_bytes(text).subspan(*digit, 1) : as_bytes(text)}};
    if (digit) return {.action = Change::Action::edit, .edits = {&edit, 1}};
    return {Change::Action::put, edit.pieces};
  };
  store.update(key, apply, guard, array.open.claim.get());
  if (array.watch) array.watch->note_length(next.text().empty() ? printed : next.text(), axis, length);
  kept_ = std::move(next);
  length_ = length;
  return document;
}

std::optional<int64_t> LengthFile::read(const ArraySnapshot& array) const {
  Store& store = array.store();
  const std::string key = array.metadata_key();
  std::optional<int64_t> length;
  store.retry_if_replaced(key, [&] {
    const auto file = store.open(key);
    if (!file) return;
    if (has_text(*file, kept_.text())) {
      length = length_;
      return;
    }
    const Json shape = parse_metadata_file(store, key, *file).get("shape");
    const size_t axis = *array.growing_axis;
    if (shape.is_list() && axis < shape.list().size() && shape.list()[axis].is_number())
      length = parse_number<int64_t>(shape.list()[axis].number_text());
  });
  return length;
}

}  // namespace zarr::core
