// Respaces JSON without parsing its values, so that numbers keep every digit.
#include "json_layout.h"

namespace zarrctl {

std::string one_member_per_line(std::string_view json) {
  std::string text;
  int depth = 0;
  bool in_string = false;
  for (size_t i = 0; i < json.size(); ++i) {
    const char byte = json[i];
    if (in_string) {
      text += byte;
      if (byte == '\\' && i + 1 < json.size()) text += json[++i];
      in_string = byte != '"';
      continue;
    }
    if (byte == ' ' || byte == '\n') continue;
    in_string = byte == '"';
    if (byte == '{' || byte == '[') ++depth;
    if ((byte == '}' || byte == ']') && --depth == 0 && text != "{") text += '\n';
    if (depth == 1 && (text == "{" || text.ends_with(','))) text += "\n  ";
    text += byte;
    if (byte == ':' || (byte == ',' && depth > 1)) text += ' ';
  }
  return text + '\n';
}

}  // namespace zarrctl
