/* Reads the Fortran compiler's array descriptors, so that one procedure serves every rank and stride. */
#include <ISO_Fortran_binding.h>
#include <stdint.h>
#include <string.h>
#include <zarr.h>

enum { USABLE = 0, FOREIGN_DESCRIPTOR = 1, ASSUMED_SIZE = 2, UNALLOCATED = 3 };

/* The same as zarr_buffer in buffer.f90, which describes the fields. */
typedef struct {
  char* lowest;
  size_t bytes, element_bytes, count;
  int64_t offset_bytes, shape[ZARR_MAX_RANK], stride_bytes[ZARR_MAX_RANK];
  int32_t rank, dtype, fault;
} zarr_buffer;

void zarr_fortran_describe(const CFI_cdesc_t* values, int32_t dtype, zarr_buffer* out) {
  static char nothing;
  *out = (zarr_buffer){.lowest = &nothing, .dtype = dtype, .fault = USABLE};
  if (values->version != CFI_VERSION) {
    out->fault = FOREIGN_DESCRIPTOR;
    return;
  }
  out->rank = values->rank;
  out->element_bytes = values->elem_len;
  out->count = 1;
  for (int axis = 0; axis < out->rank; ++axis) {
    const CFI_dim_t* dim = &values->dim[out->rank - 1 - axis];
    if (axis == 0 && dim->extent == -1) out->fault = ASSUMED_SIZE;
    out->shape[axis] = dim->extent < 0 ? 0 : dim->extent;
    out->stride_bytes[axis] = dim->sm;
    out->count *= (size_t)out->shape[axis];
  }
  if (out->count == 0 || out->element_bytes == 0) return;
  if (!values->base_addr) {
    out->fault = UNALLOCATED;
    return;
  }
  out->bytes = out->element_bytes;
  for (int axis = 0; axis < out->rank; ++axis) {
    const int64_t reach = (out->shape[axis] - 1) * out->stride_bytes[axis];
    if (reach < 0) out->offset_bytes -= reach;
    out->bytes += (size_t)(reach < 0 ? -reach : reach);
  }
  out->lowest = (char*)values->base_addr - out->offset_bytes;
}

/* Copies the elements to `packed`, where they follow each other, or with `unpack` from it. */
static void copy_elements(const zarr_buffer* buffer, char* packed, int unpack) {
  if (buffer->bytes == 0) return;
  size_t run_bytes = buffer->element_bytes;
  int rank = buffer->rank;
  for (; rank > 0 && buffer->stride_bytes[rank - 1] == (int64_t)run_bytes; --rank) {
    run_bytes *= (size_t)buffer->shape[rank - 1];
  }
  int64_t index[ZARR_MAX_RANK] = {0}, offset = buffer->offset_bytes;
  for (size_t done = 0; done < buffer->count * buffer->element_bytes; done += run_bytes) {
    char *strided = buffer->lowest + offset, *dense = packed + done;
    memcpy(unpack ? strided : dense, unpack ? dense : strided, run_bytes);
    for (int axis = rank - 1; axis >= 0; --axis) {
      offset += buffer->stride_bytes[axis];
      if (++index[axis] < buffer->shape[axis]) break;
      offset -= buffer->shape[axis] * buffer->stride_bytes[axis];
      index[axis] = 0;
    }
  }
}

void zarr_fortran_gather(const zarr_buffer* buffer, char* packed) { copy_elements(buffer, packed, 0); }

void zarr_fortran_scatter(const zarr_buffer* buffer, char* packed) { copy_elements(buffer, packed, 1); }
