/* Fills, transposes and copies of chosen sites on the GPU. */
#include <stdlib.h>

#include "kernels.cuh"
#include "profile.h"
#include "scratch.h"

namespace {

__global__ void fill(size_t count, double *target, double value) {
  TDP_EACH(i, count) target[i] = value;
}

__global__ void transpose(size_t count, double *target, double *original, size_t rows, size_t columns) {
  TDP_EACH(i, count) target[i] = original[i % rows * columns + i / rows];
}

/* A packed buffer holds one field of every chosen site, then the next field. */
__host__ __device__ size_t lattice_index(const tdp_selection &chosen, size_t k, size_t field) {
  return chosen.sites[k] * chosen.site_stride + field * chosen.field_stride;
}

__global__ void pack(size_t count, double *packed, const double *lattice, tdp_selection chosen) {
  TDP_EACH(i, count) packed[i] = lattice[lattice_index(chosen, i % chosen.count, i / chosen.count)];
}

__global__ void unpack(size_t count, double *packed, double *lattice, tdp_selection chosen) {
  TDP_EACH(i, count) lattice[lattice_index(chosen, i % chosen.count, i / chosen.count)] = packed[i];
}

void pack_on_host(double *packed, const double *lattice, const tdp_selection &chosen) {
  for (size_t field = 0; field < chosen.fields; field++)
    for (size_t k = 0; k < chosen.count; k++) *packed++ = lattice[lattice_index(chosen, k, field)];
}

void unpack_on_host(const double *packed, double *lattice, const tdp_selection &chosen) {
  for (size_t field = 0; field < chosen.fields; field++)
    for (size_t k = 0; k < chosen.count; k++) lattice[lattice_index(chosen, k, field)] = *packed++;
}

}  // namespace

void tdp_device_fill(const tdp_call *call, double *target, double value, size_t count) {
  const tdp_named_range range(call);
  tdp_run_kernel(call, fill, count, target, value);
}

void tdp_device_transpose(const tdp_call *call, double *target, size_t rows, size_t columns) {
  const tdp_named_range range(call);
  const size_t count = rows * columns, bytes = count * sizeof(double);
  /* As large as the array, so not kept as scratch. */
  double *original = (double *)tdp_device_allocate(call, TDP_TARGET_MEMORY, bytes);
  if (!original) tdp_fail(call, "cannot allocate %zu bytes of working memory on the GPU", bytes);
  tdp_device_copy(call, original, target, bytes);
  tdp_run_kernel(call, transpose, count, target, original, rows, columns);
  tdp_device_free(call, TDP_TARGET_MEMORY, original);
}

void tdp_device_copy_sites(const tdp_call *call, tdp_direction direction, double *to, const double *from,
                           const tdp_selection *selection) {
  const tdp_named_range range(call);
  const size_t count = tdp_product(call, selection->count, selection->fields);
  const size_t bytes = tdp_product(call, count, sizeof(double)), list_bytes = selection->count * sizeof(size_t);
  double *host_packed = (double *)tdp_resize(call, nullptr, bytes);
  double *device_packed = (double *)tdp_scratch(call, TDP_RUNTIME_SCRATCH, bytes + list_bytes);

  tdp_selection on_device = *selection;
  on_device.sites = (const size_t *)(device_packed + count);
  tdp_device_copy(call, device_packed + count, selection->sites, list_bytes);

  if (direction == TDP_TO_TARGET) {
    pack_on_host(host_packed, from, *selection);
    tdp_device_copy(call, device_packed, host_packed, bytes);
    tdp_run_kernel(call, unpack, count, device_packed, to, on_device);
  } else {
    tdp_run_kernel(call, pack, count, device_packed, from, on_device);
    tdp_device_copy(call, host_packed, device_packed, bytes);
    unpack_on_host(host_packed, to, *selection);
  }
  free(host_packed);
}
