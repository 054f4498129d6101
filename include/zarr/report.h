/* What an inspection found: rows, each with named fields. */
#ifndef ZARR_REPORT_H
#define ZARR_REPORT_H

#include "zarr/names.h"
#include "zarr/status.h"

ZARR_BEGIN_DECLS

/* A report never changes, and needs no open store. A row has only the fields that apply to it. Later
 * releases may add fields, and kinds of rows. */
typedef struct zarr_report zarr_report;

/* The number of rows; 0 for NULL. */
ZARR_API size_t zarr_report_count(const zarr_report *report);

/* Lists the names of a row's fields. Release with zarr_names_free(). Returns ZARR_NOT_FOUND if there is no
 * such row. */
ZARR_API zarr_status zarr_report_fields(const zarr_report *report, size_t row, zarr_names **out);

/* A field as text, or NULL if there is no such row or field. A number is spelled exactly. The report owns
 * the text. */
ZARR_API const char *zarr_report_text(const zarr_report *report, size_t row, const char *field);

/* These get a field that is a number. They return ZARR_NOT_FOUND if there is no such row or field,
 * ZARR_WRONG_KIND if it is text, and ZARR_OUT_OF_RANGE if an int64_t is asked for and cannot hold it. */
ZARR_API zarr_status zarr_report_integer(const zarr_report *report, size_t row, const char *field,
                                         int64_t *out);
ZARR_API zarr_status zarr_report_real(const zarr_report *report, size_t row, const char *field, double *out);

/* Releases the report and its text. */
ZARR_API void zarr_report_free(zarr_report *report);

ZARR_END_DECLS

#endif
