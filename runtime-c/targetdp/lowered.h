/* What lowered code uses. User code does not include this file. */
#ifndef TDP_LOWERED_H
#define TDP_LOWERED_H
#pragma GCC system_header

/* Lanes of this thread's chunk that lie past the extent. Zero outside a last chunk. */
extern __thread int tdp_skipped_lanes;

/* The widest vectors that this processor has and TARGETDP_ISA allows. Set before main. */
enum { TDP_ISA_BASELINE, TDP_ISA_AVX2, TDP_ISA_AVX512 };
extern int tdp_isa;

/* The calling thread's share of `count` chunks, in the innermost parallel region. */
typedef struct { __UINT64_TYPE__ first, end; } tdp_range;
tdp_range tdp_thread_share(__UINT64_TYPE__ count);

/* Stops the program: a TLP's extent is more than its index can count to. */
void tdp_extent_too_large(const char *file, int line, __UINT64_TYPE__ extent, const char *index_type)
    __attribute__((__noreturn__, __cold__));

/* Notes the user's launch, for the grid's size and for messages. CUDA only. */
void tdp_launch_from(const char *file, int line, double extent);

/* Ties a target variable's host address to its device symbol. CUDA only; runs before main. */
void tdp_register_variable(const char *name, const volatile void *host, __SIZE_TYPE__ size, const void *symbol);

#endif
