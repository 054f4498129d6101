#include "dropin/api/names.h"

#include <cstdlib>
#include <memory>

#include "base/unicode.h"
#include "dropin/api/host.h"
#include "dropin/api/status.h"
#include "tree/node_name.h"

namespace zarr::core::dropin::api {
namespace {

// Of a file's name on most file systems.
constexpr size_t longest_node_name = 255;

bool is_ascii(char character) { return static_cast<unsigned char>(character) < 0x80; }

bool may_begin_name(char first) {
  return !is_ascii(first) || first == '_' || (first >= '0' && first <= '9') ||
         (first >= 'a' && first <= 'z') || (first >= 'A' && first <= 'Z');
}

bool may_be_in_name(char character) {
  return !is_ascii(character) || (character >= ' ' && character <= '~' && character != '/');
}

}  // namespace

std::string composed(const char* name) {
  const std::string_view text = name;
  if (std::all_of(text.begin(), text.end(), is_ascii) || !is_utf8(text)) return name;
  using Normalize = int(const char*, char**);
  static const auto normalize = unless_refused([] { return HOST_FUNCTION_AS(Normalize, nc_utf8_normalize); });
  char* result = nullptr;
  if (!normalize || (*normalize)(name, &result) != NC_NOERR) return name;
  const std::unique_ptr<char, decltype(&std::free)> owned(result, std::free);
  return result;
}

std::string checked_composed(const char* name) {
  require(is_utf8(name), NC_EBADNAME);
  std::string result = composed(name);
  require(result.size() <= NC_MAX_NAME, NC_EMAXNAME);
  return result;
}

std::string new_name(const char* name) {
  require(name != nullptr, NC_EINVAL);
  const std::string_view text = name;
  require(may_begin_name(name[0]) && std::all_of(text.begin(), text.end(), may_be_in_name) && is_utf8(text),
          NC_EBADNAME);
  require(text.size() <= NC_MAX_NAME, NC_EMAXNAME);
  require(text.back() != ' ', NC_EBADNAME);
  return checked_composed(name);
}

void require_storable_node_name(const std::string& name, const std::string& place) {
  if (name.size() > longest_node_name) {
    throw Limitation(NC_EMAXNAME, place, ": the name of a group or variable in a Zarr store has at most ",
                     longest_node_name, " bytes");
  }
  if (is_refused_node_name(name, 3))
    throw Limitation(NC_EBADNAME, place, ": the name ", quote(name), " is reserved in a Zarr store");
}

void require_storable_dimension_name(const std::string& name, const std::string& place) {
  if (is_reserved_name(name))
    throw Limitation(NC_EBADNAME, place, ": the name ", quote(name), " is reserved in a Zarr store");
}

void give_name(char* out, std::string_view name) {
  if (out != nullptr) out[name.copy(out, NC_MAX_NAME)] = '\0';
}

}  // namespace zarr::core::dropin::api
