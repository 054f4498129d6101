// What verify, diff, stats and tune share: running an inspection, and reading its report.
#pragma once

#include "cli/stores.h"
#include "inspect/inspection.h"

namespace zarrctl {

constexpr Option json_report_option{"json", nullptr, "print the report as a JSON list"};

// Each of the options that are named in `settings` becomes the inspection's setting of that name.
Inspection describe_inspection(const std::shared_ptr<Hierarchy>& hierarchy, std::string_view node,
                               const Arguments& arguments, const Words& settings = {});

// Under a progress bar.
Report run_inspection(Inspection inspection, const char* label, FunctionRef<Report(const Inspection&)> job);

// Safe to print.
std::string text_of(const ReportRow& row, const char* field, const char* absent = "");

// NaN if the field is absent or text.
double number_of(const ReportRow& row, const char* field);

void print_json_report(const Report& report, Output& out);

}  // namespace zarrctl
