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

/* To clang, a store to a bit-field is an update of the bytes around it, which need not have been set. */
void tdp_expect_bit_field_store(void);

/* Stands after a private variable whose address is passed on. It is the middle one of an array of three. */
typedef struct tdp_guard {
  const volatile void *start;
  __SIZE_TYPE__ bytes;
  const char *name, *file;
  int line;
  const struct tdp_guard *outer;
} tdp_guard;
void tdp_begin_guard(tdp_guard *guard);
void tdp_end_guard(const tdp_guard *guard);
#define TDP_GUARD(guard, name, variable) \
  tdp_guard guard __attribute__((__cleanup__(tdp_end_guard))) = { \
      &(variable), sizeof(variable), name, __FILE__, __LINE__, 0}; \
  tdp_begin_guard(&guard)

/* What was never set holds this in each word. As a float or a double it is next to zero, so a program that goes on
 * after a fault is not thrown far. */
#define TDP_POISON 0x819ed75bu

/* Stands after a private array or struct that has no value. */
void tdp_unset_private(const volatile void *variable, __SIZE_TYPE__ bytes);
/* gcc instruments no access to a variable whose address stays in its function, so a small one is set from a copy. */
#define TDP_SMALL_SIZE(variable) \
  __builtin_choose_expr(__builtin_constant_p(sizeof(variable)), sizeof(variable) <= 4096 ? sizeof(variable) : 1, 1)
#define TDP_UNSET_PRIVATE(variable) __extension__({ \
    struct __attribute__((__may_alias__)) tdp_bytes { char tdp_all[TDP_SMALL_SIZE(variable)]; }; \
    struct tdp_bytes tdp_unset __attribute__((__aligned__(4))); \
    __builtin_choose_expr(sizeof tdp_unset > 1, \
        (tdp_unset_private(&tdp_unset, sizeof tdp_unset), (void)(*(struct tdp_bytes *)&(variable) = tdp_unset)), \
        tdp_unset_private(&(variable), sizeof(variable))); \
  })

/* Reads a number of 4 or 8 bytes from a private array or struct. */
void tdp_report_unset_private(const char *name, __SIZE_TYPE__ bytes);
#define TDP_READ_PRIVATE(name, type, ...) __extension__({ \
    const union { type tdp_number; unsigned tdp_words[sizeof(type) / 4]; } tdp_read = {__VA_ARGS__}; \
    if (tdp_read.tdp_words[0] == TDP_POISON && tdp_read.tdp_words[sizeof(type) / 8] == TDP_POISON) \
      tdp_report_unset_private(name, sizeof(type)); \
    (type)tdp_read.tdp_number; \
  })

/* Names the temporary memory that stands for a region's variable. Only the translator can race on its own flag. */
void tdp_name_temporary(const volatile void *memory, const char *name, int is_translators_flag);

/* Stands ahead of a directive's code, and gives its queue: a number of OpenACC's, or one of the first three here. */
enum { TDP_NO_QUEUE = -2, TDP_ANY_QUEUE = -1001, TDP_TASK_QUEUE = -1002 };
enum { TDP_QUEUED_COMPUTE, TDP_QUEUED_DATA, TDP_QUEUED_ALONE };
typedef struct tdp_queue_scope {
  int kind, queue;
  struct tdp_queue_scope *outer;
} tdp_queue_scope;
void tdp_enter_queue(tdp_queue_scope *scope);
void tdp_leave_queue(const tdp_queue_scope *scope);
#define TDP_IN_QUEUE(kind, ...) \
  tdp_queue_scope tdp_scope __attribute__((__cleanup__(tdp_leave_queue))) = {kind, __VA_ARGS__, 0}; \
  tdp_enter_queue(&tdp_scope)

/* A wait is for all queues unless some were named before it. It is the host's, or else that of another queue. */
void tdp_next_wait_is_for(int queue);
void tdp_wait_in_queue(int queue);
void tdp_await_tasks(void);

/* A scalar that an asynchronous construct has given back to the host. */
void tdp_note_result(const void *construct, const char *name, const volatile void *scalar, __SIZE_TYPE__ size);

/* An item that is a section of an array of this size. */
void tdp_check_section(const void *construct, int position, __SIZE_TYPE__ array_bytes);

/* Makes a static variable known, before main. A table is `const`, and both sides may read it. A variable that a
 * directive declares gets a second copy, which kernels find by TDP_ON_THIS_SIDE. */
enum { TDP_SET_CONSTANT, TDP_UNSET_CONSTANT, TDP_TARGET_VARIABLE, TDP_TABLE, TDP_TWO_COPIES };
void tdp_check_variable(const char *name, const volatile void *address, __SIZE_TYPE__ size, int kind,
                        const char *file, int line);
void *tdp_on_this_side(const volatile void *address);
#define TDP_ON_THIS_SIDE(variable) (*(__typeof__(variable) *)tdp_on_this_side(&(variable)))

#endif
