/* For C++ host code: the forms of the API that calls.h chooses with _Generic in C. */
#ifndef TDP_OVERLOADS_H
#define TDP_OVERLOADS_H
#pragma GCC system_header
extern "C++" {

inline void copyToTargetPointerMap3D(void *tdp_target, const void *tdp_host, const tdp_size tdp_extent[3],
                                     tdp_size tdp_fields, int tdp_neighbours, void *const *tdp_map) {
  tdp_copy_to_map_wide(tdp_target, tdp_host, tdp_extent, tdp_fields, tdp_neighbours, tdp_map, 0, 0);
}

inline void copyFromTargetPointerMap3D(void *tdp_host, const void *tdp_target, const tdp_size tdp_extent[3],
                                       tdp_size tdp_fields, int tdp_neighbours, void *const *tdp_map) {
  tdp_copy_from_map_wide(tdp_host, tdp_target, tdp_extent, tdp_fields, tdp_neighbours, tdp_map, 0, 0);
}

template <class tdp_type> struct tdp_member { enum { tdp_is_pointer = 0 }; };
template <class tdp_type> struct tdp_member<tdp_type *> { enum { tdp_is_pointer = 1 }; };
template <> struct tdp_member<void> { enum { tdp_is_pointer = 1 }; };

template <class tdp_type>
void copyDeepDoubleArrayToTarget(void *tdp_to, const void *tdp_from, const tdp_type *tdp_part, tdp_size tdp_count) {
  tdp_copy_deep_to_target(tdp_to, tdp_from, tdp_part, tdp_count, tdp_member<tdp_type>::tdp_is_pointer, 0, 0);
}

template <class tdp_type>
void copyDeepDoubleArrayFromTarget(void *tdp_to, const void *tdp_from, const tdp_type *tdp_part, tdp_size tdp_count) {
  tdp_copy_deep_from_target(tdp_to, tdp_from, tdp_part, tdp_count, tdp_member<tdp_type>::tdp_is_pointer, 0, 0);
}

#define TDP_ATOMIC_OVERLOADS(type, suffix) \
  inline type targetAtomicAdd(volatile type *tdp_at, type tdp_value) { return tdp_atomic_add##suffix(tdp_at, tdp_value); } \
  inline type targetAtomicMin(volatile type *tdp_at, type tdp_value) { return tdp_atomic_min##suffix(tdp_at, tdp_value); } \
  inline type targetAtomicMax(volatile type *tdp_at, type tdp_value) { return tdp_atomic_max##suffix(tdp_at, tdp_value); }
TDP_ATOMIC_OVERLOADS(int, _int)
TDP_ATOMIC_OVERLOADS(unsigned, _uint)
TDP_ATOMIC_OVERLOADS(long, _long)
TDP_ATOMIC_OVERLOADS(unsigned long, _ulong)
TDP_ATOMIC_OVERLOADS(long long, _llong)
TDP_ATOMIC_OVERLOADS(unsigned long long, _ullong)
TDP_ATOMIC_OVERLOADS(float, _float)
TDP_ATOMIC_OVERLOADS(double, _double)

}
#endif
