/* What code that is lowered for --target=check uses. User code does not include this file.
 * --emit copies the declarations that a program uses. */
#ifndef TDP_CHECKED_H
#define TDP_CHECKED_H
#pragma GCC system_header

/* An entry is a kernel from its first line to its return. The stack below `frame` is its own. */
enum { TDP_WAITED_FOR = 1 << 0, TDP_FROM_DIRECTIVE = 1 << 1 };
int tdp_enter_kernel(const char *name, int flags, const void *frame);
void tdp_leave_kernel(const int *flags);
#define TDP_IN_KERNEL(name, flags) \
  const int tdp_kernel __attribute__((__cleanup__(tdp_leave_kernel))) = \
      tdp_enter_kernel(name, flags, __builtin_dwarf_cfa())

/* A parameter may lie in the caller's frame. */
void tdp_own_parameter(const volatile void *end);

/* Lets a report name the argument that led to an address. */
void tdp_note_argument(const char *name, const volatile void *pointer);

/* One run of a TLP. With `is_masked`, lanes past the extent are skipped. */
typedef struct {
  __UINT64_TYPE__ extent, most;
  const char *index_type, *file;
  int line, step, lanes, is_masked;
  __UINT64_TYPE__ index;
  int has_started, is_nested, outer_skipped;
} tdp_chunks;
int tdp_next_chunk(tdp_chunks *chunks);
#define TDP_EACH_CHUNK(extent, type, most, step, lanes, is_masked, ...) __extension__({ \
    const __typeof__((extent) + 0) tdp_extent = (extent); \
    tdp_chunks tdp_loop = {tdp_extent < 1 ? 0 : tdp_extent, most, type, __FILE__, __LINE__, step, lanes, is_masked, \
                           .index = 0}; \
    while (tdp_next_chunk(&tdp_loop)) __VA_ARGS__; \
  })

/* Stands first in a block around an ILP, each of whose lanes then announces itself. */
int tdp_begin_lanes(void);
void tdp_end_lanes(const int *unused);
void tdp_begin_lane(int lane);
#define TDP_LANES const int tdp_lanes __attribute__((__cleanup__(tdp_end_lanes))) = tdp_begin_lanes()

/* Sites that all store one constant, as to a flag, do each other no harm. */
void tdp_begin_constant_store(double value);
void tdp_end_constant_store(void);
#define TDP_STORE_CONSTANT(value, ...) (tdp_begin_constant_store(value), __VA_ARGS__, tdp_end_constant_store())

/* Makes a static variable known, before main. A table is `const`, and both sides may read it. A variable that a
 * directive declares gets a second copy, which kernels find by TDP_ON_THIS_SIDE. */
enum { TDP_SET_CONSTANT, TDP_UNSET_CONSTANT, TDP_TARGET_VARIABLE, TDP_TABLE, TDP_TWO_COPIES };
void tdp_check_variable(const char *name, const volatile void *address, __SIZE_TYPE__ size, int kind,
                        const char *file, int line);
void *tdp_on_this_side(const volatile void *address);
#define TDP_ON_THIS_SIDE(variable) (*(__typeof__(variable) *)tdp_on_this_side(&(variable)))

#endif
