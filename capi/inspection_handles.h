// What the handles of inspections and their reports are.
#pragma once

#include "handles.h"
#include "inspect/inspection.h"

struct zarr_inspection {
  zarr::capi::Guarded<zarr::core::Inspection> state;
};

struct zarr_report {
  zarr::core::Report rows;
};
