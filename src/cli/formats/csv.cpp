// --format csv: the last axis across, or for structs a header and one element on each line.
#include "cli/escape.h"
#include "cli/formats/element_text.h"
#include "cli/formats/format.h"
#include "index/box.h"

namespace zarrctl {
namespace {

// A spreadsheet runs such a cell even if it is in quotes.
bool looks_like_formula(std::string_view text) {
  const size_t first = text.find_first_not_of(" \t\r\n");
  return text.starts_with('\t') || text.starts_with('\r') ||
         (first != std::string_view::npos && text.find_first_of("=+-@", first) == first);
}

// Writes cells, with a comma before each but the first of its row.
class Table {
 public:
  explicit Table(Output& out) : out_(out), kept_controls_(output_is_terminal() ? "" : "\t\r\n") {}

  void add_names(const DataType& type, const std::string& name) {
    if (type.code != Type::structured) add_text(name);
    for (const Field& field : type.fields) {
      visit_box({Shape(field.shape.size()), field.shape}, [&](const Shape& position) {
        std::string inner = name.empty() ? field.name : name + '.' + field.name;
        for (const int64_t index : position) inner += concat('[', index, ']');
        add_names(field.type, inner);
      });
    }
  }

  void add_value(const DataType& type, std::string_view value) {
    const std::string text = bare_element(type, value);
    if (is_unicode(type)) {
      add_text(text);
    } else if (is_bytes(type)) {
      add_text(printable_bytes(text));
    } else {
      add_cell(text);
    }
  }

  void add_cell(std::string_view cell) {
    out_ << (row_is_empty_ ? "" : ",") << cell;
    row_is_empty_ = false;
  }

  void end_row() {
    out_ << '\n';
    row_is_empty_ = true;
  }

 private:
  void add_text(std::string_view text) {
    std::string cell = looks_like_formula(text) ? "\"'" : "\"";
    for (const char byte : printable(text, kept_controls_)) cell.append(byte == '"' ? 2 : 1, byte);
    add_cell(cell + '"');
  }

  Output& out_;
  std::string_view kept_controls_;
  bool row_is_empty_ = true;
};

}  // namespace

void write_csv(const Values& values, Output& out) {
  Table table(out);
  const bool is_struct = values.type().code == Type::structured;
  if (is_struct) {
    table.add_names(values.type(), "");
    table.end_row();
  }
  const int64_t row_length = is_struct || values.shape().size() < 2 ? 1 : values.shape().back();
  int64_t written = 0;
  values.for_each([&](std::string_view element) {
    if (const auto spelled = values.spell(element, Notation::csv)) {
      // Readers skip a blank line, which would move all later values up.
      table.add_cell(spelled->empty() && row_length == 1 ? "\"\"" : *spelled);
    } else {
      flatten_element(values.type(), element,
                      [&](const DataType& type, std::string_view value) { table.add_value(type, value); });
    }
    if (++written % row_length == 0) table.end_row();
  });
}

}  // namespace zarrctl
