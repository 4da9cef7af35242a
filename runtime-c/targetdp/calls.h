/* Macros that give each API call its file and line, and choose between a call's forms. The place goes
 * last, so that a compiler's messages number the arguments as the user does. This file may come
 * before api.h, so it holds no declaration. --emit copies its paragraphs as it does those of api.h. */
#ifndef TDP_CALLS_H
#define TDP_CALLS_H
#pragma GCC system_header

/* Marks the object file, so that the link can refuse a mixture of targets or VVLs. */
#ifndef __TARGETDP_RUNTIME__
#ifndef __TARGETDP_TARGET__
#define __TARGETDP_TARGET__ "cpu"
#endif
#ifndef __TARGETDP_SOURCE__
#define __TARGETDP_SOURCE__ __BASE_FILE__
#endif
#define TDP_QUOTE(text) #text
#define TDP_QUOTE_VALUE(macro) TDP_QUOTE(macro)
__asm__(".ident \"targetdp-cc:1 target=" __TARGETDP_TARGET__ " vvl=" TDP_QUOTE_VALUE(VVL)
        " source=" __TARGETDP_SOURCE__ "\"");
#endif

#define targetMalloc(...) tdp_malloc(__VA_ARGS__, __FILE__, __LINE__)

#define targetCalloc(...) tdp_calloc(__VA_ARGS__, __FILE__, __LINE__)

#define targetMallocUnified(...) tdp_malloc_unified(__VA_ARGS__, __FILE__, __LINE__)
#define targetCallocUnified(...) tdp_calloc_unified(__VA_ARGS__, __FILE__, __LINE__)

#define targetMallocHost(...) tdp_malloc_host(__VA_ARGS__, __FILE__, __LINE__)

#define targetFree(...) tdp_free(__VA_ARGS__, __FILE__, __LINE__)

#define copyToTarget(...) tdp_copy_to_target(__VA_ARGS__, __FILE__, __LINE__)

#define copyFromTarget(...) tdp_copy_from_target(__VA_ARGS__, __FILE__, __LINE__)

#define copyConstToTarget(...) tdp_copy_const_to_target(__VA_ARGS__, __FILE__, __LINE__)

#define copyConstFromTarget(...) tdp_copy_const_from_target(__VA_ARGS__, __FILE__, __LINE__)

#define targetZero(...) tdp_zero(__VA_ARGS__, __FILE__, __LINE__)

#define targetSetConstant(...) tdp_set_constant(__VA_ARGS__, __FILE__, __LINE__)

#define targetSynchronize() tdp_synchronize(__FILE__, __LINE__)

#define checkTargetError(...) tdp_check_error(__VA_ARGS__, __FILE__, __LINE__)

#define targetDoubleSum(...) tdp_double_sum(__VA_ARGS__, __FILE__, __LINE__)
#define targetDoubleMin(...) tdp_double_min(__VA_ARGS__, __FILE__, __LINE__)
#define targetDoubleMax(...) tdp_double_max(__VA_ARGS__, __FILE__, __LINE__)

#define targetFloatSum(...) tdp_float_sum(__VA_ARGS__, __FILE__, __LINE__)
#define targetFloatMin(...) tdp_float_min(__VA_ARGS__, __FILE__, __LINE__)
#define targetFloatMax(...) tdp_float_max(__VA_ARGS__, __FILE__, __LINE__)

#define targetIntSum(...) tdp_int_sum(__VA_ARGS__, __FILE__, __LINE__)
#define targetIntMin(...) tdp_int_min(__VA_ARGS__, __FILE__, __LINE__)
#define targetIntMax(...) tdp_int_max(__VA_ARGS__, __FILE__, __LINE__)

#define copyToTargetMasked(...) tdp_copy_to_masked(__VA_ARGS__, __FILE__, __LINE__)
#define copyFromTargetMasked(...) tdp_copy_from_masked(__VA_ARGS__, __FILE__, __LINE__)

#define copyToTargetMaskedAoS(...) tdp_copy_to_masked_aos(__VA_ARGS__, __FILE__, __LINE__)
#define copyFromTargetMaskedAoS(...) tdp_copy_from_masked_aos(__VA_ARGS__, __FILE__, __LINE__)

#define copyToTargetSubset(...) tdp_copy_to_subset(__VA_ARGS__, __FILE__, __LINE__)
#define copyFromTargetSubset(...) tdp_copy_from_subset(__VA_ARGS__, __FILE__, __LINE__)

#define copyFromTarget3DEdge(...) tdp_copy_from_edge(__VA_ARGS__, __FILE__, __LINE__)
#define copyToTarget3DHalo(...) tdp_copy_to_halo(__VA_ARGS__, __FILE__, __LINE__)

#define targetAoS2SoA(...) tdp_aos_to_soa(__VA_ARGS__, __FILE__, __LINE__)
#define targetSoA2AoS(...) tdp_soa_to_aos(__VA_ARGS__, __FILE__, __LINE__)

#define targetConstAddress(address, object) tdp_const_address(address, &(object), __FILE__, __LINE__)

#define targetDeviceCount() tdp_count_devices(__FILE__, __LINE__)
#define targetGetDevice() tdp_get_device(__FILE__, __LINE__)
#define targetSetDevice(...) tdp_choose_target_device(__VA_ARGS__, __FILE__, __LINE__)

#define targetGroupCreate(...) tdp_create_group(__VA_ARGS__, __FILE__, __LINE__)
#define targetGroupFree(...) tdp_free_group(__VA_ARGS__, __FILE__, __LINE__)

#define targetGroupSize(...) tdp_group_size(__VA_ARGS__, __FILE__, __LINE__)
#define targetGroupDevice(...) tdp_group_device(__VA_ARGS__, __FILE__, __LINE__)

#define targetBarrier(...) tdp_group_barrier(__VA_ARGS__, __FILE__, __LINE__)

#define targetSplit(...) tdp_split(__VA_ARGS__, __FILE__, __LINE__)

#define targetSplitBlocks(...) tdp_split_blocks(__VA_ARGS__, __FILE__, __LINE__)

#define targetSplitHalo(...) tdp_split_halo(__VA_ARGS__, __FILE__, __LINE__)

#define targetSplitFields(...) tdp_split_fields(__VA_ARGS__, __FILE__, __LINE__)

#define targetClone(...) tdp_clone(__VA_ARGS__, __FILE__, __LINE__)

#define targetSegmentedFree(...) tdp_free_segmented(__VA_ARGS__, __FILE__, __LINE__)

#define targetPart(...) tdp_part_start(__VA_ARGS__, __FILE__, __LINE__)
#define targetPartLength(...) tdp_part_length(__VA_ARGS__, __FILE__, __LINE__)
#define targetPartOffset(...) tdp_part_offset(__VA_ARGS__, __FILE__, __LINE__)
#define targetPartStride(...) tdp_part_stride(__VA_ARGS__, __FILE__, __LINE__)
#define targetPartRank(...) tdp_part_rank(__VA_ARGS__, __FILE__, __LINE__)

#define targetScatter(...) tdp_scatter_array(__VA_ARGS__, __FILE__, __LINE__)
#define targetGather(...) tdp_gather_array(__VA_ARGS__, __FILE__, __LINE__)

#define targetBroadcast(...) tdp_broadcast_clone(__VA_ARGS__, __FILE__, __LINE__)

#define targetSegmentedCopy(...) tdp_copy_segmented(__VA_ARGS__, __FILE__, __LINE__)

#define targetExchangeHalo(...) tdp_exchange_halo(__VA_ARGS__, __FILE__, __LINE__)
#define targetBeginExchange(...) tdp_begin_exchange(__VA_ARGS__, __FILE__, __LINE__)
#define targetEndExchange(...) tdp_end_exchange(__VA_ARGS__, __FILE__, __LINE__)

#define targetDoubleReduce(...) tdp_double_reduce(__VA_ARGS__, __FILE__, __LINE__)
#define targetFloatReduce(...) tdp_float_reduce(__VA_ARGS__, __FILE__, __LINE__)
#define targetIntReduce(...) tdp_int_reduce(__VA_ARGS__, __FILE__, __LINE__)

#define targetDoubleAllReduce(...) tdp_double_all_reduce(__VA_ARGS__, __FILE__, __LINE__)
#define targetFloatAllReduce(...) tdp_float_all_reduce(__VA_ARGS__, __FILE__, __LINE__)
#define targetIntAllReduce(...) tdp_int_all_reduce(__VA_ARGS__, __FILE__, __LINE__)

#define targetStreamCreate() tdp_create_stream(__FILE__, __LINE__)
#define targetStreamFree(...) tdp_free_stream(__VA_ARGS__, __FILE__, __LINE__)

#define targetUseStream(...) tdp_use_stream(__VA_ARGS__, __FILE__, __LINE__)
#define targetUseDefaultStream() tdp_use_default_stream(__FILE__, __LINE__)

#define targetStreamSynchronize(...) tdp_synchronize_stream(__VA_ARGS__, __FILE__, __LINE__)
#define targetStreamIsDone(...) tdp_is_stream_done(__VA_ARGS__, __FILE__, __LINE__)

#define targetStreamFollow(...) tdp_follow_stream(__VA_ARGS__, __FILE__, __LINE__)

#define copyToTargetAsync(...) tdp_copy_to_async(__VA_ARGS__, __FILE__, __LINE__)
#define copyFromTargetAsync(...) tdp_copy_from_async(__VA_ARGS__, __FILE__, __LINE__)
#define copyOnTargetAsync(...) tdp_copy_on_async(__VA_ARGS__, __FILE__, __LINE__)

#define targetPackFace(...) tdp_pack_face(__VA_ARGS__, __FILE__, __LINE__)
#define targetUnpackFace(...) tdp_unpack_face(__VA_ARGS__, __FILE__, __LINE__)

/* Chooses by the number of arguments. An extent written as a compound literal counts as three or four. */
#define TDP_EIGHTH(a, b, c, d, e, f, g, chosen, ...) chosen

#define targetInit3D(...) \
  TDP_EIGHTH(__VA_ARGS__, tdp_init_lattice, tdp_init_lattice, tdp_init_lattice, tdp_init_lattice, tdp_init_lattice, \
             tdp_init_sites, tdp_init_sites, 0)(__VA_ARGS__, __FILE__, __LINE__)
#define targetInit(...) targetInit3D(__VA_ARGS__)

/* Chooses by the type of a pointer map's extent: what is left without the last three arguments. */
#define TDP_MAP_CALL(narrow, wide, to, from, ...) \
  (__extension__ _Generic((TDP_MAP_EXTENT(__VA_ARGS__)), tdp_size *: wide, const tdp_size *: wide, default: narrow) \
       (to, from, __VA_ARGS__, __FILE__, __LINE__))
#define TDP_MAP_EXTENT(...) \
  TDP_EIGHTH(__VA_ARGS__, TDP_FIRST_4, TDP_FIRST_3, TDP_FIRST_2, TDP_FIRST_1, TDP_FIRST_1, TDP_FIRST_1, 0)(__VA_ARGS__)
#define TDP_FIRST_1(a, ...) a
#define TDP_FIRST_2(a, b, ...) a, b
#define TDP_FIRST_3(a, b, c, ...) a, b, c
#define TDP_FIRST_4(a, b, c, d, ...) a, b, c, d

#ifndef __cplusplus
#define copyToTargetPointerMap3D(...) TDP_MAP_CALL(tdp_copy_to_map, tdp_copy_to_map_wide, __VA_ARGS__)
#define copyFromTargetPointerMap3D(...) TDP_MAP_CALL(tdp_copy_from_map, tdp_copy_from_map_wide, __VA_ARGS__)
#endif

/* Whether a deep copy's member is the address of a pointer, as a void * is taken to be. An array
 * classifies as a pointer too, but changes its type when it is used as a value. */
#define TDP_POINTEE(member) (*_Generic((member), void *: (double **)0, const void *: (double **)0, default: (member)))
#define TDP_IS_POINTER(object) \
  (__builtin_classify_type(object) == __builtin_classify_type((void *)0) && \
   __builtin_types_compatible_p(__typeof__(object), __typeof__((void)0, object)))
#define TDP_DEEP_CALL(call, to, from, member, count) \
  call(to, from, (const void *)(member), count, __extension__ TDP_IS_POINTER(TDP_POINTEE(member)), __FILE__, __LINE__)

#ifndef __cplusplus
#define copyDeepDoubleArrayToTarget(...) TDP_DEEP_CALL(tdp_copy_deep_to_target, __VA_ARGS__)
#define copyDeepDoubleArrayFromTarget(...) TDP_DEEP_CALL(tdp_copy_deep_from_target, __VA_ARGS__)
#endif

#ifndef __cplusplus
#define targetAtomicAdd(address, ...) \
  (__extension__ _Generic(*(address), int: tdp_atomic_add_int, unsigned: tdp_atomic_add_uint, \
      long: tdp_atomic_add_long, unsigned long: tdp_atomic_add_ulong, long long: tdp_atomic_add_llong, \
      unsigned long long: tdp_atomic_add_ullong, float: tdp_atomic_add_float, \
      double: tdp_atomic_add_double)(address, __VA_ARGS__))
#endif

#ifndef __cplusplus
#define targetAtomicMin(address, ...) \
  (__extension__ _Generic(*(address), int: tdp_atomic_min_int, unsigned: tdp_atomic_min_uint, \
      long: tdp_atomic_min_long, unsigned long: tdp_atomic_min_ulong, long long: tdp_atomic_min_llong, \
      unsigned long long: tdp_atomic_min_ullong, float: tdp_atomic_min_float, \
      double: tdp_atomic_min_double)(address, __VA_ARGS__))
#endif

#ifndef __cplusplus
#define targetAtomicMax(address, ...) \
  (__extension__ _Generic(*(address), int: tdp_atomic_max_int, unsigned: tdp_atomic_max_uint, \
      long: tdp_atomic_max_long, unsigned long: tdp_atomic_max_ulong, long long: tdp_atomic_max_llong, \
      unsigned long long: tdp_atomic_max_ullong, float: tdp_atomic_max_float, \
      double: tdp_atomic_max_double)(address, __VA_ARGS__))
#endif

#ifndef __TARGETDP_RUNTIME__
#if defined __TARGETDP_CHECKED__ && !defined __TARGETDP_CHECKING__ && !defined __cplusplus
#include "sized_copies.h"
#endif
#endif

#endif
