// The forms in which values are printed.
#pragma once

#include "cli/command.h"
#include "cli/formats/values.h"

namespace zarrctl {

using Format = void (*)(const Values&, Output&);

constexpr Option format_option = {"format", "FORMAT", "text (the default), json, csv, npy or raw",
                                  "text|json|csv|npy|raw"};

// What --format names. Throws a usage_error() for an unknown one, and for a binary one on a terminal.
Format chosen_format(const Arguments& arguments);

void write_text(const Values& values, Output& out);
void write_json(const Values& values, Output& out);
void write_csv(const Values& values, Output& out);
void write_npy(const Values& values, Output& out);
void write_raw(const Values& values, Output& out);

}  // namespace zarrctl
