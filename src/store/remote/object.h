// Reading one version of a remote object, in as few round trips as its reader allows.
#pragma once

#include "store/remote/service.h"

namespace zarr::core {

class Object final : public Value {
 public:
  // Null only if the object does not exist. No response may be larger than `most_bytes`.
  static std::unique_ptr<Object> open(std::shared_ptr<const Service> service, std::string name,
                                      FirstRead first, uint64_t most_bytes);

  uint64_t size() const override { return size_; }
  bool has_parts() const override { return first_.body.size() < size_; }
  size_t request_cost() const override { return round_trip_bytes; }
  Bytes whole() override { return has_parts() ? Value::whole() : first_.body; }
  std::string version() const override { return service_->version_of(first_); }
  std::string lasting_version() const override;

  std::string_view header(std::string_view name) const { return first_.header(name); }

 private:
  Object(std::shared_ptr<const Service> service, std::string name, uint64_t most_bytes)
      : service_(std::move(service)), name_(std::move(name)), most_bytes_(most_bytes) {}

  // `range` is what follows "bytes="; empty for all.
  HttpResponse get(const std::string& range, MutableBytes into = {}, bool may_split = false) const;
  HttpResponse get_first(FirstRead first) const;
  void fetch_unread();
  bool is_missing(const HttpResponse& response) const;
  bool is_encoded(const HttpResponse& response) const;
  void read_sorted(std::span<const Request> requests) override;
  void fetch(uint64_t offset, MutableBytes into) const;

  const std::shared_ptr<const Service> service_;
  const std::string name_;
  const uint64_t most_bytes_;
  HttpResponse first_;  // its body lies at `first_offset_`
  uint64_t first_offset_ = 0;
  uint64_t size_ = 0;
};

}  // namespace zarr::core
