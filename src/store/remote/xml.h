// The XML that buckets answer in.
#pragma once

#include <pugixml.hpp>
#include <string>

#include "base/bytes.h"

namespace zarr::core {

class Xml {
 public:
  explicit Xml(Bytes text) {
    // A key may be a single space, or hold a carriage return.
    constexpr unsigned options = pugi::parse_escapes | pugi::parse_cdata | pugi::parse_ws_pcdata_single;
    if (!document_.load_buffer(text.data(), text.size(), options, pugi::encoding_utf8)) document_.reset();
  }

  pugi::xml_node root() const { return document_.document_element(); }
  // Empty if the text was not well-formed.
  std::string_view root_name() const { return root().name(); }
  std::string text(const char* child) const { return root().child_value(child); }

 private:
  pugi::xml_document document_;
};

inline std::string xml_element(const std::string& name, std::string_view text) {
  std::string element = '<' + name + '>';
  for (const char c : text)
    element += c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : std::string(1, c);
  return element + "</" + name + '>';
}

}  // namespace zarr::core
