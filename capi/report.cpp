#include "inspection_handles.h"

using namespace zarr::capi;

namespace {

const ReportRow::Entry* find_field(const zarr_report* report, size_t row, const char* field) {
  return row < zarr_report_count(report) && field != nullptr ? report->rows[row].find(field) : nullptr;
}

const ReportRow::Entry& number_field(const zarr_report* report, size_t row, const char* field) {
  const auto* entry = find_field(not_null(report, "report"), row, not_null(field, "field"));
  if (entry == nullptr) throw Error(Kind::not_found, "the report has no ", quote(field), " in row ", row);
  if (std::holds_alternative<std::monostate>(entry->number))
    throw Error(Kind::wrong_kind, quote(field), " is text, not a number");
  return *entry;
}

}  // namespace

size_t zarr_report_count(const zarr_report* report) { return report != nullptr ? report->rows.size() : 0; }

zarr_status zarr_report_fields(const zarr_report* report, size_t row, zarr_names** out) {
  return produce(out, [&] {
    if (row >= not_null(report, "report")->rows.size())
      throw Error(Kind::not_found, "the report has no row ", row);
    std::vector<std::string> names;
    for (const ReportRow::Entry& entry : report->rows[row].entries()) names.emplace_back(entry.name);
    return new zarr_names(std::move(names));
  });
}

const char* zarr_report_text(const zarr_report* report, size_t row, const char* field) {
  const auto* entry = find_field(report, row, field);
  return entry != nullptr ? entry->text.c_str() : nullptr;
}

zarr_status zarr_report_integer(const zarr_report* report, size_t row, const char* field, int64_t* out) {
  return get_value(out, [&] {
    const std::string& text = number_field(report, row, field).text;
    if (const auto integer = parse_number<int64_t>(text)) return *integer;
    throw Error(Kind::out_of_range, quote(field), " is ", text, ", which is no int64");
  });
}

zarr_status zarr_report_real(const zarr_report* report, size_t row, const char* field, double* out) {
  return get_value(out, [&] {
    const auto& number = number_field(report, row, field).number;
    const auto* integer = std::get_if<int64_t>(&number);
    return integer != nullptr ? static_cast<double>(*integer) : std::get<double>(number);
  });
}

void zarr_report_free(zarr_report* report) { delete report; }
