// What verify, diff, stats and tune share: running an inspection, and reading its report.
#pragma once

#include "cli/stores.h"
#include "inspect/inspection.h"

namespace zarrctl {

constexpr Option json_report_option{"json", nullptr, "print the report as a JSON list"};

// Each of the options that are named in `settings` becomes the inspection's setting of that name.
core::Inspection describe_inspection(const std::shared_ptr<core::Hierarchy>& hierarchy, std::string_view node,
                                     const Arguments& arguments, const Words& settings = {});

// Under a progress bar.
core::Report run_inspection(core::Inspection inspection, const char* label,
                            core::FunctionRef<core::Report(const core::Inspection&)> job);

// Safe to print.
std::string text_of(const core::ReportRow& row, const char* field, const char* absent = "");

// NaN if the field is absent or text.
double number_of(const core::ReportRow& row, const char* field);

void print_json_report(const core::Report& report, Output& out);

}  // namespace zarrctl
