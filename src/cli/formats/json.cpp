// --format json: nested lists, with each innermost list on a line.
#include <algorithm>

#include "cli/escape.h"
#include "cli/formats/element_text.h"
#include "cli/formats/format.h"

namespace zarrctl {

void write_json(const Values& values, Output& out) {
  // Nothing lies inside an axis of length 0, so the items are then empty lists.
  const Shape full = values.shape();
  const Shape shape(full.begin(), std::find(full.begin(), full.end(), 0));
  Shape position(shape.size());
  const auto write_item = [&](std::string_view item) {
    const size_t closed = advance(position, shape);
    out << item << std::string(closed, ']');
    if (closed == shape.size()) return false;
    if (closed == 0) {
      out << ", ";
    } else {
      out << ",\n" << std::string(shape.size() - closed, ' ') << std::string(closed, '[');
    }
    return true;
  };

  out << std::string(shape.size(), '[');
  for (bool more = shape.size() < full.size(); more;) more = write_item("[]");
  values.for_each([&](std::string_view element) {
    const auto spelled = values.spell(element, Notation::json);
    write_item(spelled ? *spelled : printable_json(json_element(values.type(), element)));
  });
  out << '\n';
}

}  // namespace zarrctl
