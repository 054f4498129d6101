// What an inspection found: rows of named fields.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "base/text.h"

namespace zarr::core {

class ReportRow {
 public:
  struct Entry {
    const char* name;
    std::string text;
    std::variant<std::monostate, int64_t, double> number;
  };

  ReportRow& text(const char* name, std::string value) {
    entries_.push_back({name, std::move(value), {}});
    return *this;
  }
  ReportRow& integer(const char* name, int64_t value) {
    entries_.push_back({name, concat(value), value});
    return *this;
  }
  // Of elements, of which a sparse array may have more than an integer holds.
  ReportRow& count(const char* name, long double value) {
    return value < 0x1p63L ? integer(name, static_cast<int64_t>(value))
                           : real(name, static_cast<double>(value));
  }
  // `spelling` may be shorter than the double's, as for a float32, or more exact, as for a uint64.
  ReportRow& real(const char* name, double value, const std::string& spelling = "") {
    entries_.push_back({name, spelling.empty() ? concat(value) : spelling, value});
    return *this;
  }

  const std::vector<Entry>& entries() const { return entries_; }
  const Entry* find(std::string_view name) const {
    for (const Entry& entry : entries_) {
      if (entry.name == name) return &entry;
    }
    return nullptr;
  }

 private:
  std::vector<Entry> entries_;
};

using Report = std::vector<ReportRow>;

}  // namespace zarr::core
