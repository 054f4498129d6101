#include "store/remote/listing.h"

#include <algorithm>

#include "store/remote/xml.h"
#include "store/url.h"

namespace zarr::core {
namespace {

std::string name_in(pugi::xml_node item) {
  const pugi::xml_node name = item.child("Name");
  return name.attribute("Encoded").as_bool() ? percent_decode(name.child_value()) : name.child_value();
}

}  // namespace

ListedPage parse_s3_listing(Bytes text) {
  const Xml xml(text);
  const bool is_encoded = xml.text("EncodingType") == "url";
  const auto decode = [&](std::string name) {
    if (!is_encoded) return name;
    std::replace(name.begin(), name.end(), '+', ' ');
    return percent_decode(name);
  };
  ListedPage page;
  for (const pugi::xml_node object : xml.root().children("Contents")) {
    const std::string name = decode(object.child_value("Key"));
    page.entries.push_back({name, name.ends_with('/'),
                            parse_number<int64_t>(object.child_value("Size")).value_or(-1), false,
                            object.child_value("ETag")});
  }
  for (const pugi::xml_node folder : xml.root().children("CommonPrefixes"))
    page.entries.push_back({decode(folder.child_value("Prefix")), true});
  if (xml.text("IsTruncated") != "true") return page;
  page.next = xml.text("NextContinuationToken");
  if (page.next.empty())
    throw Error(Kind::unsupported,
                "the server cut a listing short and gave no way to go on; it must support ListObjectsV2");
  return page;
}

ListedPage parse_azure_listing(Bytes text) {
  const Xml xml(text);
  ListedPage page{{}, xml.text("NextMarker")};
  for (const pugi::xml_node blob : xml.root().child("Blobs").children("Blob")) {
    const pugi::xml_node properties = blob.child("Properties");
    const std::string name = name_in(blob);
    // An account with a hierarchical namespace lists its folders as blobs.
    const bool is_folder =
        name.ends_with('/') || std::string_view(properties.child_value("ResourceType")) == "directory";
    page.entries.push_back({name, is_folder,
                            parse_number<int64_t>(properties.child_value("Content-Length")).value_or(-1),
                            false, properties.child_value("Etag")});
  }
  for (const pugi::xml_node folder : xml.root().child("Blobs").children("BlobPrefix"))
    page.entries.push_back({name_in(folder), true});
  return page;
}

}  // namespace zarr::core
