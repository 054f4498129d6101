#include "store/remote/message.h"

#include <algorithm>

#include "base/error.h"
#include "base/json/json.h"
#include "store/remote/xml.h"
#include "store/url.h"

namespace zarr::core {
namespace {

bool has_encoding(const HttpResponse& response, std::initializer_list<std::string_view> names) {
  const std::string encodings = lower_case(response.header("content-encoding"));
  for (const std::string_view encoding : split(encodings, ',')) {
    if (std::find(names.begin(), names.end(), trim(encoding)) != names.end()) return true;
  }
  return false;
}

}  // namespace

std::string_view find_field(const Fields& fields, std::string_view name) {
  for (const auto& [key, value] : fields) {
    if (key == name) return value;
  }
  return {};
}

std::string print_query(const Fields& query) {
  Fields encoded;
  for (const auto& [name, value] : query) encoded.emplace_back(percent_encode(name), percent_encode(value));
  std::sort(encoded.begin(), encoded.end());
  std::string text;
  for (const auto& [name, value] : encoded) text += concat(text.empty() ? "" : "&", name, '=', value);
  return text;
}

std::string HttpRequest::url() const {
  const std::string all =
      concat(print_query(query), query.empty() || given_query.empty() ? "" : "&", given_query);
  return concat(origin, path.empty() ? "/" : path, all.empty() ? "" : "?", all);
}

bool HttpResponse::is_compressed() const {
  return is_gzipped() || has_encoding(*this, {"deflate", "br", "zstd", "compress"});
}

bool HttpResponse::is_gzipped() const { return has_encoding(*this, {"gzip", "x-gzip"}); }

Complaint Complaint::of(const HttpResponse& response) {
  Complaint complaint;
  if (const Xml xml(response.body); xml.root_name() == "Error") {
    complaint = {xml.text("Code"), xml.text("Message")};
  } else if (trim(as_text(response.body)).starts_with('{')) {
    try {
      const Json json = Json::parse(as_text(response.body));
      complaint.code = json.at("error").string();
      complaint.message = json.at("error_description").string();
    } catch (const Error&) {
      // Then the status is all that we know.
    }
  }
  if (complaint.code.empty()) complaint.code = response.header("x-ms-error-code");
  return complaint;
}

}  // namespace zarr::core
