/* The targetDP API, the same for every target. This file comes ahead of a program's first line, so
 * it includes no system header, and every name that is not the API's starts with tdp_ or TDP_.
 * --emit copies the paragraphs that a program uses: keep each small, with no blank line inside. */
#ifndef TDP_API_H
#define TDP_API_H
#pragma GCC system_header
#ifdef __cplusplus
extern "C" {
#endif

/* Empties the macro library's header, should a program still find it. */
#ifndef _TDP_INCLUDED
#define _TDP_INCLUDED
#endif

/* The virtual vector length: the number of sites in a chunk. */
#ifndef VVL
#define VVL 1
#endif

#ifndef NILP
#define NILP VVL
#endif

#ifndef DEFAULT_TPB
#define DEFAULT_TPB 128
#endif

#define TARGET_HALO 0
#define TARGET_EDGE 1

#ifndef HOST
#define HOST
#endif

typedef __SIZE_TYPE__ tdp_size;

/* Each call has a twin that also takes the caller's file and line, for messages. */
#define TDP_WHERE const char *tdp_file, int tdp_line

/* Gives a call a symbol of its own, so that another targetDP library on the link line cannot win. */
#ifndef TDP_LABEL
#define TDP_LABEL(name) __asm__("tdp_" name)
#endif

/* Always inlined. Unlike a static function, it may be called from a C99 inline function. */
#ifndef TDP_INLINE
#define TDP_INLINE extern __inline__ __attribute__((__gnu_inline__, __always_inline__))
#endif

/* Allocates target memory, aligned to 64 bytes. */
void (targetMalloc)(void **tdp_address, tdp_size tdp_bytes) TDP_LABEL("targetMalloc");
void tdp_malloc(void **, tdp_size, TDP_WHERE);

/* Allocates target memory and zeroes it. */
void (targetCalloc)(void **tdp_address, tdp_size tdp_bytes) TDP_LABEL("targetCalloc");
void tdp_calloc(void **, tdp_size, TDP_WHERE);

/* Allocates memory that both host and target may use. */
void (targetMallocUnified)(void **tdp_address, tdp_size tdp_bytes) TDP_LABEL("targetMallocUnified");
void tdp_malloc_unified(void **, tdp_size, TDP_WHERE);
void (targetCallocUnified)(void **tdp_address, tdp_size tdp_bytes) TDP_LABEL("targetCallocUnified");
void tdp_calloc_unified(void **, tdp_size, TDP_WHERE);

/* Allocates host memory, pinned where that speeds up copies. */
void (targetMallocHost)(void **tdp_address, tdp_size tdp_bytes) TDP_LABEL("targetMallocHost");
void tdp_malloc_host(void **, tdp_size, TDP_WHERE);

/* Frees memory from any of the calls above. */
void (targetFree)(void *tdp_memory) TDP_LABEL("targetFree");
void tdp_free(void *, TDP_WHERE);

/* Copies bytes from host to target. */
void (copyToTarget)(void *tdp_target, const void *tdp_host, tdp_size tdp_bytes) TDP_LABEL("copyToTarget");
void tdp_copy_to_target(void *, const void *, tdp_size, TDP_WHERE);

/* Copies bytes from target to host. */
void (copyFromTarget)(void *tdp_host, const void *tdp_target, tdp_size tdp_bytes) TDP_LABEL("copyFromTarget");
void tdp_copy_from_target(void *, const void *, tdp_size, TDP_WHERE);

/* Writes a target variable, or any part of one. */
void (copyConstToTarget)(void *tdp_variable, const void *tdp_host, tdp_size tdp_bytes) TDP_LABEL("copyConstToTarget");
void tdp_copy_const_to_target(void *, const void *, tdp_size, TDP_WHERE);

/* Reads a target variable, or any part of one. */
void (copyConstFromTarget)(void *tdp_host, const void *tdp_variable, tdp_size tdp_bytes)
    TDP_LABEL("copyConstFromTarget");
void tdp_copy_const_from_target(void *, const void *, tdp_size, TDP_WHERE);

/* Zeroes an array of doubles on the target. */
void (targetZero)(double *tdp_target, tdp_size tdp_count) TDP_LABEL("targetZero");
void tdp_zero(double *, tdp_size, TDP_WHERE);

/* Fills an array of doubles on the target. */
void (targetSetConstant)(double *tdp_target, double tdp_value, tdp_size tdp_count) TDP_LABEL("targetSetConstant");
void tdp_set_constant(double *, double, tdp_size, TDP_WHERE);

/* Waits for earlier launches. */
void (targetSynchronize)(void) TDP_LABEL("targetSynchronize");
void tdp_synchronize(TDP_WHERE);

/* Whether kernels run on a GPU. */
int (targetIsGPU)(void) TDP_LABEL("targetIsGPU");

/* Waits, and stops the program with the message if the device has an error. */
void (checkTargetError)(const char *tdp_message) TDP_LABEL("checkTargetError");
void tdp_check_error(const char *, TDP_WHERE);

/* Reductions of doubles. The result has the same bits at any thread count. */
double (targetDoubleSum)(const double *tdp_target, tdp_size tdp_count) TDP_LABEL("targetDoubleSum");
double tdp_double_sum(const double *, tdp_size, TDP_WHERE);
double (targetDoubleMin)(const double *tdp_target, tdp_size tdp_count) TDP_LABEL("targetDoubleMin");
double tdp_double_min(const double *, tdp_size, TDP_WHERE);
double (targetDoubleMax)(const double *tdp_target, tdp_size tdp_count) TDP_LABEL("targetDoubleMax");
double tdp_double_max(const double *, tdp_size, TDP_WHERE);

/* Reductions of floats. The sum is formed in double precision. */
float (targetFloatSum)(const float *tdp_target, tdp_size tdp_count) TDP_LABEL("targetFloatSum");
float tdp_float_sum(const float *, tdp_size, TDP_WHERE);
float (targetFloatMin)(const float *tdp_target, tdp_size tdp_count) TDP_LABEL("targetFloatMin");
float tdp_float_min(const float *, tdp_size, TDP_WHERE);
float (targetFloatMax)(const float *tdp_target, tdp_size tdp_count) TDP_LABEL("targetFloatMax");
float tdp_float_max(const float *, tdp_size, TDP_WHERE);

/* Reductions of ints. A sum that no int holds stops the program. */
int (targetIntSum)(const int *tdp_target, tdp_size tdp_count) TDP_LABEL("targetIntSum");
int tdp_int_sum(const int *, tdp_size, TDP_WHERE);
int (targetIntMin)(const int *tdp_target, tdp_size tdp_count) TDP_LABEL("targetIntMin");
int tdp_int_min(const int *, tdp_size, TDP_WHERE);
int (targetIntMax)(const int *tdp_target, tdp_size tdp_count) TDP_LABEL("targetIntMax");
int tdp_int_max(const int *, tdp_size, TDP_WHERE);

/* Copies the sites whose mask is not zero. Fields are stored one after another (SoA). */
void (copyToTargetMasked)(double *tdp_target, const double *tdp_host, tdp_size tdp_sites, tdp_size tdp_fields,
    const char *tdp_mask) TDP_LABEL("copyToTargetMasked");
void tdp_copy_to_masked(double *, const double *, tdp_size, tdp_size, const char *, TDP_WHERE);
void (copyFromTargetMasked)(double *tdp_host, const double *tdp_target, tdp_size tdp_sites, tdp_size tdp_fields,
    const char *tdp_mask) TDP_LABEL("copyFromTargetMasked");
void tdp_copy_from_masked(double *, const double *, tdp_size, tdp_size, const char *, TDP_WHERE);

/* Copies the sites whose mask is not zero. Each site's fields are stored together (AoS). */
void (copyToTargetMaskedAoS)(double *tdp_target, const double *tdp_host, tdp_size tdp_sites, tdp_size tdp_fields,
    const char *tdp_mask) TDP_LABEL("copyToTargetMaskedAoS");
void tdp_copy_to_masked_aos(double *, const double *, tdp_size, tdp_size, const char *, TDP_WHERE);
void (copyFromTargetMaskedAoS)(double *tdp_host, const double *tdp_target, tdp_size tdp_sites, tdp_size tdp_fields,
    const char *tdp_mask) TDP_LABEL("copyFromTargetMaskedAoS");
void tdp_copy_from_masked_aos(double *, const double *, tdp_size, tdp_size, const char *, TDP_WHERE);

/* Copies the sites in a list (SoA). */
void (copyToTargetSubset)(double *tdp_target, const double *tdp_host, const int *tdp_list, int tdp_count,
    int tdp_sites, int tdp_fields) TDP_LABEL("copyToTargetSubset");
void tdp_copy_to_subset(double *, const double *, const int *, int, int, int, TDP_WHERE);
void (copyFromTargetSubset)(double *tdp_host, const double *tdp_target, const int *tdp_list, int tdp_count,
    int tdp_sites, int tdp_fields) TDP_LABEL("copyFromTargetSubset");
void tdp_copy_from_subset(double *, const double *, const int *, int, int, int, TDP_WHERE);

/* Copies the layers just inside the halo from the target, or the halo to it (SoA). */
void (copyFromTarget3DEdge)(double *tdp_host, const double *tdp_target, const int tdp_extent[3], tdp_size tdp_fields)
    TDP_LABEL("copyFromTarget3DEdge");
void tdp_copy_from_edge(double *, const double *, const int *, tdp_size, TDP_WHERE);
void (copyToTarget3DHalo)(double *tdp_target, const double *tdp_host, const int tdp_extent[3], tdp_size tdp_fields)
    TDP_LABEL("copyToTarget3DHalo");
void tdp_copy_to_halo(double *, const double *, const int *, tdp_size, TDP_WHERE);

/* Changes the layout of a target array in place. */
void (targetAoS2SoA)(double *tdp_target, tdp_size tdp_sites, tdp_size tdp_fields) TDP_LABEL("targetAoS2SoA");
void tdp_aos_to_soa(double *, tdp_size, tdp_size, TDP_WHERE);
void (targetSoA2AoS)(double *tdp_target, tdp_size tdp_sites, tdp_size tdp_fields) TDP_LABEL("targetSoA2AoS");
void tdp_soa_to_aos(double *, tdp_size, tdp_size, TDP_WHERE);

/* Records the halo's width, for edge and halo copies. The form with two arguments has no halo. */
void (targetInit3D)(const int tdp_extent[3], tdp_size tdp_fields, int tdp_halo) TDP_LABEL("targetInit3D");
void (targetInit)(const int tdp_extent[3], tdp_size tdp_fields, int tdp_halo) TDP_LABEL("targetInit");
void tdp_init_lattice(const int *, tdp_size, int, TDP_WHERE);
void tdp_init_sites(tdp_size, tdp_size, TDP_WHERE);

/* Forgets the halo's width. */
void (targetFinalize3D)(void) TDP_LABEL("targetFinalize3D");
void (targetFinalize)(void) TDP_LABEL("targetFinalize");

/* Copies the sites whose map entry is not null to the target, with or without their neighbours (SoA). */
void (copyToTargetPointerMap3D)(void *tdp_target, const void *tdp_host, const int tdp_extent[3], tdp_size tdp_fields,
    int tdp_neighbours, void *const *tdp_map) TDP_LABEL("copyToTargetPointerMap3D");
void tdp_copy_to_map(void *, const void *, const int *, tdp_size, int, void *const *, TDP_WHERE);
void tdp_copy_to_map_wide(void *, const void *, const tdp_size *, tdp_size, int, void *const *, TDP_WHERE);

/* Copies the sites whose map entry is not null from the target, with or without their neighbours (SoA). */
void (copyFromTargetPointerMap3D)(void *tdp_host, const void *tdp_target, const int tdp_extent[3],
    tdp_size tdp_fields, int tdp_neighbours, void *const *tdp_map) TDP_LABEL("copyFromTargetPointerMap3D");
void tdp_copy_from_map(void *, const void *, const int *, tdp_size, int, void *const *, TDP_WHERE);
void tdp_copy_from_map_wide(void *, const void *, const tdp_size *, tdp_size, int, void *const *, TDP_WHERE);

/* Copies an array that an object points to, or holds, to the target. */
void (copyDeepDoubleArrayToTarget)(void *tdp_target_object, const void *tdp_host_object, const void *tdp_member,
    tdp_size tdp_count) TDP_LABEL("copyDeepDoubleArrayToTarget");
void tdp_copy_deep_to_target(void *, const void *, const void *, tdp_size, int tdp_is_pointer, TDP_WHERE);

/* Copies an array that an object points to, or holds, from the target. */
void (copyDeepDoubleArrayFromTarget)(void *tdp_host_object, const void *tdp_target_object, const void *tdp_member,
    tdp_size tdp_count) TDP_LABEL("copyDeepDoubleArrayFromTarget");
void tdp_copy_deep_from_target(void *, const void *, const void *, tdp_size, int tdp_is_pointer, TDP_WHERE);

/* Gives the address by which kernels know a target variable. */
void tdp_const_address(void **, const volatile void *, TDP_WHERE);

/* The index of the site at (x, y, z). */
TDP_INLINE int (targetIndex3D)(int tdp_x, int tdp_y, int tdp_z, const int tdp_extent[3]) {
  return (tdp_x * tdp_extent[1] + tdp_y) * tdp_extent[2] + tdp_z;
}

/* The coordinates of a site. Integer division is slow and does not vectorise, so this multiplies by
 * reciprocals, enlarged by 1e-12: more than any rounding takes away, even under -ffast-math, and too
 * little to carry a quotient of ints to the next whole number. */
TDP_INLINE void (targetCoords3D)(int tdp_coords[3], const int tdp_extent[3], int tdp_index) {
  const double tdp_one = (double)1.000000000001L;
  const int tdp_ny = tdp_extent[1], tdp_nz = tdp_extent[2];
  const int tdp_plane = (int)(tdp_index * (tdp_one / ((double)tdp_ny * tdp_nz)));
  const int tdp_row = (int)(tdp_index * (tdp_one / tdp_nz));
  tdp_coords[0] = tdp_plane;
  tdp_coords[1] = tdp_row - tdp_plane * tdp_ny;
  tdp_coords[2] = tdp_index - tdp_row * tdp_nz;
}

/* The number of lanes that run in this chunk. The TLS model spares shared libraries a call per read. */
extern __thread int tdp_skipped_lanes __attribute__((__tls_model__("initial-exec")));
static __inline__ __attribute__((__always_inline__, __unused__)) int (targetLanes)(void) {
  return VVL == 1 ? 1 : VVL - tdp_skipped_lanes;
}

/* Defines an atomic addition that returns the old value. */
#define TDP_ATOMIC_INTEGER_ADD(type, name) \
  TDP_INLINE type name(volatile type *tdp_address, type tdp_value) { \
    return __atomic_fetch_add(tdp_address, tdp_value, __ATOMIC_RELAXED); \
  }

/* Defines an atomic update that stores `result` if `needed`, and returns the old value. */
#define TDP_ATOMIC_UPDATE(type, name, needed, result) \
  TDP_INLINE type name(volatile type *tdp_address, type tdp_value) { \
    type tdp_old, tdp_new; \
    __atomic_load(tdp_address, &tdp_old, __ATOMIC_RELAXED); \
    while (needed) { \
      tdp_new = result; \
      if (__atomic_compare_exchange(tdp_address, &tdp_old, &tdp_new, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) break; \
    } \
    return tdp_old; \
  }

/* Atomic addition. */
TDP_ATOMIC_INTEGER_ADD(int, tdp_atomic_add_int)
TDP_ATOMIC_INTEGER_ADD(unsigned, tdp_atomic_add_uint)
TDP_ATOMIC_INTEGER_ADD(long, tdp_atomic_add_long)
TDP_ATOMIC_INTEGER_ADD(unsigned long, tdp_atomic_add_ulong)
TDP_ATOMIC_INTEGER_ADD(long long, tdp_atomic_add_llong)
TDP_ATOMIC_INTEGER_ADD(unsigned long long, tdp_atomic_add_ullong)
TDP_ATOMIC_UPDATE(float, tdp_atomic_add_float, 1, tdp_old + tdp_value)
TDP_ATOMIC_UPDATE(double, tdp_atomic_add_double, 1, tdp_old + tdp_value)

/* Atomic minimum. A NaN on either side leaves memory as it is. */
TDP_ATOMIC_UPDATE(int, tdp_atomic_min_int, tdp_value < tdp_old, tdp_value)
TDP_ATOMIC_UPDATE(unsigned, tdp_atomic_min_uint, tdp_value < tdp_old, tdp_value)
TDP_ATOMIC_UPDATE(long, tdp_atomic_min_long, tdp_value < tdp_old, tdp_value)
TDP_ATOMIC_UPDATE(unsigned long, tdp_atomic_min_ulong, tdp_value < tdp_old, tdp_value)
TDP_ATOMIC_UPDATE(long long, tdp_atomic_min_llong, tdp_value < tdp_old, tdp_value)
TDP_ATOMIC_UPDATE(unsigned long long, tdp_atomic_min_ullong, tdp_value < tdp_old, tdp_value)
TDP_ATOMIC_UPDATE(float, tdp_atomic_min_float, tdp_value < tdp_old, tdp_value)
TDP_ATOMIC_UPDATE(double, tdp_atomic_min_double, tdp_value < tdp_old, tdp_value)

/* Atomic maximum. A NaN on either side leaves memory as it is. */
TDP_ATOMIC_UPDATE(int, tdp_atomic_max_int, tdp_value > tdp_old, tdp_value)
TDP_ATOMIC_UPDATE(unsigned, tdp_atomic_max_uint, tdp_value > tdp_old, tdp_value)
TDP_ATOMIC_UPDATE(long, tdp_atomic_max_long, tdp_value > tdp_old, tdp_value)
TDP_ATOMIC_UPDATE(unsigned long, tdp_atomic_max_ulong, tdp_value > tdp_old, tdp_value)
TDP_ATOMIC_UPDATE(long long, tdp_atomic_max_llong, tdp_value > tdp_old, tdp_value)
TDP_ATOMIC_UPDATE(unsigned long long, tdp_atomic_max_ullong, tdp_value > tdp_old, tdp_value)
TDP_ATOMIC_UPDATE(float, tdp_atomic_max_float, tdp_value > tdp_old, tdp_value)
TDP_ATOMIC_UPDATE(double, tdp_atomic_max_double, tdp_value > tdp_old, tdp_value)

#include "devices.h"
#ifdef __cplusplus
}
#include "overloads.h"
#endif
#include "keywords.h"
#ifndef __TARGETDP_TRANSLATING__
#include "calls.h"
#endif
#endif
