#include "inspect/findings.h"

namespace zarr::core {
namespace {

// "c/9" comes before "c/10".
bool is_naturally_before(std::string_view a, std::string_view b) {
  const auto [in_a, in_b] = std::mismatch(a.begin(), a.end(), b.begin(), b.end());
  const auto digits = [](auto from, auto end) {
    return std::find_if(from, end, [](char c) { return c < '0' || c > '9'; }) - from;
  };
  const auto lengths = std::pair(digits(in_a, a.end()), digits(in_b, b.end()));
  return lengths.first != lengths.second ? lengths.first < lengths.second : a < b;
}

}  // namespace

void Findings::add(Severity severity, const char* kind, const std::string& node, const std::string& key,
                   std::string cause, const std::function<void(ReportRow&)>& add_fields) {
  constexpr const char* severities[] = {"error", "warning", "note"};
  ReportRow row;
  row.text("severity", severities[static_cast<size_t>(severity)]).text("kind", kind);
  row.text("path", std::string(is_within(node, root_) ? relative_to(node, root_) : "")).text("key", key);
  row.text("cause", std::move(cause));
  if (add_fields) add_fields(row);
  const std::lock_guard lock(mutex_);
  rows_.push_back(std::move(row));
}

void Findings::add_failure(const std::string& node, const std::string& key, const Error& error) {
  std::string_view cause = error.what();
  for (const std::string& place : {store_.name(), key}) {
    const std::string prefix = escape_controls(place) + ": ";
    if (cause.starts_with(prefix)) cause.remove_prefix(prefix.size());
  }
  const bool is_damage = error.kind() == Kind::corrupt || error.kind() == Kind::out_of_range;
  add(Severity::error, is_damage ? "damaged" : "unreadable", node, key, std::string(cause));
}

bool Findings::attempt(const std::string& node, const std::string& key, FunctionRef<void()> body) {
  const auto failure = failure_of(body);
  if (failure) add_failure(node, key, *failure);
  return !failure;
}

Report Findings::report() && {
  std::sort(rows_.begin(), rows_.end(), [](const ReportRow& a, const ReportRow& b) {
    const char* field = a.find("key")->text != b.find("key")->text ? "key" : "cause";
    return is_naturally_before(a.find(field)->text, b.find(field)->text);
  });
  return std::move(rows_);
}

}  // namespace zarr::core
