// --format text: aligned nested lists for people. Of a large array only the corners are read.
#include <algorithm>

#include "cli/escape.h"
#include "cli/formats/element_text.h"
#include "cli/formats/format.h"
#include "index/box.h"

namespace zarrctl {
namespace {

constexpr int64_t most_elements = 1000;
constexpr size_t line_width = 100;
constexpr size_t widest_padded_cell = 40;

// How many positions are shown at the two ends of an axis.
struct Ends {
  int64_t head;
  int64_t tail;
};

Shape shown_shape(const std::vector<Ends>& ends) {
  Shape shape;
  for (const Ends& axis : ends) shape.push_back(axis.head + axis.tail);
  return shape;
}

std::vector<Ends> choose_ends(const Shape& shape) {
  const bool fits = size_of_shape(shape) <= most_elements;
  std::vector<Ends> ends;
  for (const int64_t length : shape) ends.push_back(fits || length <= 6 ? Ends{length, 0} : Ends{3, 3});
  // With many axes even the corners are too much, so the outer axes give up more.
  for (const Ends fewer : {Ends{1, 1}, Ends{1, 0}}) {
    for (Ends& axis : ends) {
      if (size_of_shape(shown_shape(ends)) > most_elements && axis.head + axis.tail > fewer.head + fewer.tail)
        axis = fewer;
    }
  }
  return ends;
}

// Holds the text of each element that is shown, in C order. Those before `next_` are printed.
class Printer {
 public:
  Printer(const Values& values, Output& out)
      : out_(out),
        shape_(values.shape()),
        ends_(choose_ends(shape_)),
        is_unpadded_(is_unicode(values.type()) || is_bytes(values.type())) {
    std::vector<Shape> positions(shape_.size());
    for (size_t axis = 0; axis < shape_.size(); ++axis) {
      for (int64_t i = 0; i < ends_[axis].head; ++i) positions[axis].push_back(i);
      for (int64_t i = ends_[axis].tail; i > 0; --i) positions[axis].push_back(shape_[axis] - i);
    }
    for (const std::string& element : values.pick(positions)) {
      const auto spelled = values.spell(element, Notation::text);
      cells_.push_back(spelled ? *spelled : readable_element(values.type(), element));
      width_ = std::max(width_, count_characters(cells_.back()));
    }
    if (width_ > widest_padded_cell) is_unpadded_ = true;
  }

  void print(size_t axis) {
    if (axis == shape_.size()) {
      const std::string& cell = cells_[next_++];
      out_ << std::string(is_unpadded_ ? 0 : width_ - count_characters(cell), ' ') << cell;
      return;
    }
    const Ends ends = ends_[axis];
    const int64_t gaps = ends.head + ends.tail < shape_[axis] ? 1 : 0;
    out_ << '[';
    for (int64_t item = 0; item < ends.head + gaps + ends.tail; ++item) {
      if (item > 0) separate(axis, static_cast<size_t>(item));
      if (item == ends.head) {
        out_ << "...";
      } else {
        print(axis + 1);
      }
    }
    out_ << ']';
  }

 private:
  void separate(size_t axis, size_t item) {
    const size_t inner_axes = shape_.size() - axis - 1;
    if (inner_axes == 0 && item % std::max<size_t>(1, line_width / (width_ + 1)) != 0) {
      out_ << ' ';
    } else {
      out_ << (inner_axes > 1 ? "\n\n" : "\n") << std::string(axis + 1, ' ');
    }
  }

  Output& out_;
  Shape shape_;
  std::vector<Ends> ends_;
  bool is_unpadded_;
  Words cells_;
  size_t width_ = 0;
  size_t next_ = 0;
};

}  // namespace

void write_text(const Values& values, Output& out) {
  if (size_of_shape(values.shape()) == 0) {
    out << "[]";
  } else {
    Printer(values, out).print(0);
  }
  out << '\n';
}

}  // namespace zarrctl
