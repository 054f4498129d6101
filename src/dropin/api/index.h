// netCDF's ids for the parts of a header, and what it knows of them only while their file is open.
#pragma once

#include <unordered_map>

#include "dropin/api/quantization.h"

namespace zarr::core::dropin::api {

// It changes nothing in a store, but programs read back what they have set.
struct ChunkCache {
  size_t bytes = 0;
  size_t slots = 0;
  float preemption = 0;
};

struct OpenVariable {
  size_t place = 0;       // in the header
  nc_type type = NC_NAT;  // for an enumeration its own id
  Quantization quantization;
  ChunkCache cache;
  Shape chunks;             // of a new one: those that it has if it is chunked
  bool is_native = false;   // A new one says so, whereas the header has the byte order itself.
  bool skips_fill = false;  // The classic formats forget this when the file is closed.
  bool is_written = false;
  bool is_collective = false;
};

// The parts of one kind in a group, in the order of their ids.
template <class Part>
class Members {
 public:
  const std::vector<Part>& all() const { return parts_; }
  size_t size() const { return parts_.size(); }
  Part& operator[](size_t number) { return parts_[number]; }
  bool contains(const std::string& name) const { return numbers_.contains(name); }

  std::optional<size_t> number_of(const std::string& name) const {
    const auto found = numbers_.find(name);
    return found == numbers_.end() ? std::nullopt : std::optional(found->second);
  }

  std::optional<Part> find(const std::string& name) const {
    const auto number = number_of(name);
    return number ? std::optional(parts_[*number]) : std::nullopt;
  }

  void add(const std::string& name, Part part) {
    parts_.push_back(std::move(part));
    numbers_.emplace(name, parts_.size() - 1);
  }

  void rename(const std::string& name, const std::string& new_name) {
    auto entry = numbers_.extract(name);
    if (entry.empty()) return;
    entry.key() = new_name;
    numbers_.insert(std::move(entry));
  }

 private:
  std::vector<Part> parts_;
  std::unordered_map<std::string, size_t> numbers_;
};

struct OpenGroup {
  std::optional<size_t> parent;
  Members<OpenVariable> variables;
  // These hold places in the header.
  Members<size_t> groups;
  Members<size_t> dimensions;
  Members<size_t> enumerations;
  // Of the variables whose type netCDF lacks. They have no id.
  std::set<std::string> hidden_names;
  // So many of the first variables count as written, since nc_enddef() was called for them.
  size_t ended_variables = 0;

  // Dimensions have names of their own.
  bool uses_name(const std::string& name) const {
    return variables.contains(name) || groups.contains(name) || enumerations.contains(name) ||
           hidden_names.contains(name);
  }
};

constexpr nc_type enumeration_id(size_t place) { return NC_FIRSTUSERTYPEID + static_cast<nc_type>(place); }

// In the order of the header's groups.
std::vector<OpenGroup> index_of(const netcdf::Header& header);

}  // namespace zarr::core::dropin::api
