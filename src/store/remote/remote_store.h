// A folder of a service as a store that can only read, which is all that a web server offers.
#pragma once

#include "base/key.h"
#include "store/remote/gzip_encoding.h"
#include "store/remote/object.h"

namespace zarr::core {

class RemoteStore : public Store {
 public:
  RemoteStore(std::string name, std::shared_ptr<const Service> service, std::string folder,
              StoreTraits traits, uint64_t most_bytes)
      : Store(std::move(name), join_key(service->identity(), folder), traits),
        service_(std::move(service)),
        folder_(std::move(folder)),
        most_bytes_(most_bytes) {}

 protected:
  std::string object_name(std::string_view key) const { return join_key(folder_, key); }
  uint64_t most_bytes() const { return most_bytes_; }

  std::unique_ptr<Object> open_object(const std::string& key, FirstRead first) const {
    // Those who read documents are not prepared for one that is replaced between two requests.
    const bool is_document = is_metadata_file_name(name_of(key));
    if (first.part == FirstRead::Part::whole && is_document) first.exact = true;
    auto object = Object::open(service_, object_name(key), first, most_bytes_);
    const auto open_document = [&](const std::string& name) -> std::unique_ptr<Value> {
      return open_object(name, {});
    };
    if (object && !is_document && object->was_gzipped() && !starts_as_gzip(object->whole()) &&
        gzip_arrays_.hold(key, open_document))
      object->keep_encoding();
    return object;
  }

 private:
  std::unique_ptr<Value> do_open(const std::string& key, FirstRead first) override {
    return open_object(key, first);
  }
  void do_put(const std::string& key, Pieces) override { require_writable(key); }
  void do_erase(const std::string& key) override { require_writable(key); }

  std::vector<Entry> do_list(const std::string&, bool) override {
    throw Error(
        Kind::unsupported,
        "a web server cannot list its keys, and no consolidated metadata stands in for that; open nodes by "
        "their paths, or have the store's owner run `zarrctl consolidate`");
  }

  const std::shared_ptr<const Service> service_;
  const std::string folder_;
  const uint64_t most_bytes_;
  mutable GzipArrays gzip_arrays_;
};

}  // namespace zarr::core
