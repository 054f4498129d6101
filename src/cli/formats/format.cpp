// The table of formats.
#include "cli/formats/format.h"

#include <array>

namespace zarrctl {
namespace {

struct NamedFormat {
  const char* name;
  Format write;
  bool is_binary;
};

constexpr auto formats = std::to_array<NamedFormat>({
    {"text", write_text, false},
    {"json", write_json, false},
    {"csv", write_csv, false},
    {"npy", write_npy, true},
    {"raw", write_raw, true},
});

}  // namespace

Format chosen_format(const Arguments& arguments) {
  const std::string name = arguments.value(format_option.name).value_or("text");
  Words names;
  for (const NamedFormat& format : formats) {
    names.emplace_back(format.name);
    if (name != format.name) continue;
    if (format.is_binary) refuse_terminal("--format " + name);
    return format.write;
  }
  throw usage_error(unknown_name("format", name, names));
}

}  // namespace zarrctl
