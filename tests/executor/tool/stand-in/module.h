/* What a translated PTX module and the stand-in runtime know of each other. */
#pragma once

#include <stdint.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef unsigned __int128 u128;
typedef int8_t s8;
typedef int16_t s16;
typedef int32_t s32;
typedef int64_t s64;
typedef __int128 s128;
typedef float f32;
typedef double f64;

/* Device addresses lie in an arena that the host cannot touch. The bytes are BACKING_SHIFT further on. */
#define ARENA_START 0x200000000000u
#define ARENA_SIZE 0x80000000000u
#define BACKING_SHIFT ARENA_SIZE
/* The arena begins with shared memory, so that an offset into it fits in 32 bits. */
#define SHARED_WINDOW_SIZE 0x100000000u

typedef void device_code(u8 *result, u8 **arguments);

enum symbol_kind {
    SYMBOL_KERNEL,
    SYMBOL_FUNCTION,
    SYMBOL_GLOBAL,
    SYMBOL_MANAGED,
    SYMBOL_CONSTANT,
    SYMBOL_SHARED,
    SYMBOL_DYNAMIC_SHARED
};

enum linkage { LINKAGE_LOCAL, LINKAGE_VISIBLE, LINKAGE_WEAK, LINKAGE_EXTERN };

struct parameter {
    u32 offset, size;
};

/* Bytes of another symbol's address, within a variable's initial value. */
struct relocation {
    u64 offset;
    u32 symbol;
    u64 addend;
    u32 first_byte, byte_count;
};

struct symbol {
    const char *name;
    enum symbol_kind kind;
    enum linkage linkage;
    u64 size; /* Of a variable, or of all of a kernel's parameters. */
    device_code *code;
    u32 parameter_count;
    const struct parameter *parameters;
    u32 most_threads;
    u64 shared_size;
    const char *initial_bytes;
    u64 initial_size;
    u32 relocation_count;
    const struct relocation *relocations;
};

/* Each module exports one of these as ptx_module. */
struct module {
    int architecture;
    u32 symbol_count;
    const struct symbol *symbols;
    u64 *addresses; /* The stand-in fills in each symbol's address on the running device. */
};

struct triple {
    u32 x, y, z;
};

struct grid {
    struct triple size, block_size, block_index;
    u32 dynamic_shared_size;
};

struct thread_identity {
    struct triple index;
    u32 rank; /* Within the block. */
};

extern struct grid executor_grid;
extern struct thread_identity *executor_thread;

enum access {
    ACCESS_GLOBAL = 1,
    ACCESS_CONSTANT = 2,
    ACCESS_SHARED = 4,
    ACCESS_LOCAL = 8,
    ACCESS_PARAMETER = 16,
    ACCESS_ANY_SPACE = 31,
    ACCESS_WRITE = 32,
    ACCESS_ATOMIC = 64,
    ACCESS_NON_COHERENT = 128
};

/* These return where the bytes really are, or end the kernel with a fault. */
void *executor_reach(u64 address, u32 size, u32 access);
void *executor_reach_local(u64 address, u32 size, _Bool is_write);
device_code *executor_code_at(u64 address, u32 argument_count);
u32 executor_space_of(u64 address);
extern u8 executor_unused_result[];

u64 executor_stack_save(void);
u64 executor_stack_allocate(u64 size, u32 alignment);
void executor_stack_restore(u64 saved);

struct warp_values {
    u32 lanes;
    u64 values[32]; /* Garbage for a lane that took no part. */
};

const struct warp_values *executor_meet_warp(u32 members, u64 value);
/* Returns how many threads voted true. A thread count of zero means the whole block. */
u32 executor_meet_block(u32 barrier, u32 thread_count, _Bool vote, _Bool waits);
/* Sometimes lets other threads run, since this one may be waiting for them in a loop. */
void executor_poll(void);
_Noreturn void executor_exit(void);
_Noreturn void executor_trap(void);
u64 executor_clock(void);

enum rounding { ROUND_TO_ZERO, ROUND_DOWN, ROUND_UP };

/* The operation is one of + - * /, s for a square root, or f for a fused multiply-add. */
f32 executor_round_f32(enum rounding mode, char operation, f32 a, f32 b, f32 c);
f64 executor_round_f64(enum rounding mode, char operation, f64 a, f64 b, f64 c);
/* A long double holds every 64-bit integer and every double exactly. */
f32 executor_convert_to_f32(enum rounding mode, long double value);
f64 executor_convert_to_f64(enum rounding mode, long double value);
