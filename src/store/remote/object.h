// Reading one version of a remote object, in as few round trips as its reader allows.
#pragma once

#include "store/remote/service.h"

namespace zarr::core {

class Object final : public Value {
 public:
  // Null only if the object does not exist. No response may be larger than `most_bytes`. An encoding is
  // undone.
  static std::unique_ptr<Object> open(std::shared_ptr<const Service> service, std::string name,
                                      FirstRead first, uint64_t most_bytes);

  uint64_t size() const override { return size_; }
  bool has_parts() const override { return first_.body.size() < size_; }
  size_t request_cost() const override { return round_trip_bytes; }
  Bytes whole() override { return has_parts() ? Value::whole() : first_.body; }
  std::string version() const override {
    return service_->seconds_in_doubt(first_) > 0 ? "" : service_->version_of(first_);
  }
  std::string lasting_version() const override;

  std::string_view header(std::string_view name) const { return first_.header(name); }

  // Whether a gzip encoding was undone, which keep_encoding() takes back.
  bool was_gzipped() const { return !encoded_.empty(); }
  void keep_encoding();

 private:
  Object(std::shared_ptr<const Service> service, std::string name, uint64_t most_bytes)
      : service_(std::move(service)), name_(std::move(name)), most_bytes_(most_bytes) {}

  // `range` is what follows "bytes="; empty for all.
  HttpResponse get(const std::string& range, HttpRequest request = {}) const;
  HttpResponse get_part(FirstRead first) const;
  std::optional<HttpResponse> get_suffix(uint64_t bytes) const;
  HttpResponse get_first(FirstRead first) const;
  void undo_gzip();
  void fetch_unread();
  bool is_missing(const HttpResponse& response) const;
  void read_sorted(std::span<const Request> requests) override;
  void fetch(uint64_t offset, MutableBytes into) const;

  const std::shared_ptr<const Service> service_;
  const std::string name_;
  const uint64_t most_bytes_;
  HttpResponse first_;  // its body lies at `first_offset_`
  uint64_t first_offset_ = 0;
  uint64_t size_ = 0;
  Bytes encoded_;  // what the server sent, if the body of `first_` lies in `decoded_`
  Buffer decoded_;
};

}  // namespace zarr::core
