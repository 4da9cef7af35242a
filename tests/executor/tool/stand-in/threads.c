/* Runs a grid, one thread at a time.

   A fibre runs thread after thread until one of them has to wait; only then does the block take
   another fibre. So a kernel without barriers is a plain loop, with no analysis to prove it. */
#include "stand_in.h"

#include <fenv.h>
#include <setjmp.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { STACK_BYTES = 8 << 20, STACK_MARGIN = 2 << 20, GUARD_BYTES = 64 << 10, BARRIER_COUNT = 16 };

struct fibre {
    struct thread_identity identity;
    struct local_memory local;
    u8 *stack;
    bool has_started;
    jmp_buf resumption, thread_exit;
    u32 awaited_lanes;
    u64 contribution;
    struct warp_values received;
    u32 votes;
    struct fibre *next; /* In the one list that it is on: idle, ready, or a barrier's. */
};

struct fibre_queue {
    struct fibre *first, *last;
};

struct barrier {
    u32 arrived, expected, votes;
    struct fibre_queue waiting;
};

struct grid executor_grid;
struct thread_identity *executor_thread;
struct local_memory *local_memory;
int running_device;
u64 blocks_begun;

static struct fibre *fibres[MOST_THREADS_IN_BLOCK], *running, *idle;
static u32 fibre_count;
static jmp_buf scheduler;

static struct {
    const struct symbol *kernel;
    u8 **arguments;
    cudaError_t fault;
    u32 thread_count;
    struct thread_identity order[MOST_THREADS_IN_BLOCK];
} launch;

static struct {
    u32 started, unfinished, barriers_in_use;
    struct fibre_queue ready;
    struct barrier barriers[BARRIER_COUNT];
    struct {
        u32 finished, waiting;
    } warps[MOST_THREADS_IN_BLOCK / 32];
} block;

static struct fibre *waiting_in_warp[MOST_THREADS_IN_BLOCK];

static void append(struct fibre_queue *queue, struct fibre *fibre) {
    fibre->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = fibre;
    queue->last = fibre;
}

static struct fibre *take_first(struct fibre_queue *queue) {
    struct fibre *fibre = queue->first;
    if (fibre)
        queue->first = fibre->next;
    return fibre;
}

static void suspend(void) {
    if (!_setjmp(running->resumption))
        _longjmp(scheduler, 1);
}

static void report_place(void) {
    struct triple index = executor_grid.block_index;
    fprintf(stderr, "executor: kernel %s, block (%u,%u,%u)", launch.kernel->name, index.x, index.y, index.z);
}

void fault(cudaError_t error, const char *format, ...) {
    report_place();
    struct triple index = executor_thread->index;
    fprintf(stderr, ", thread (%u,%u,%u): ", index.x, index.y, index.z);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    launch.fault = error;
    _longjmp(scheduler, 1);
}

void executor_trap(void) {
    fault(cudaErrorLaunchFailure, "trap");
}

void executor_exit(void) {
    _longjmp(running->thread_exit, 1);
}

void executor_poll(void) {
    static u32 random = 1;
    random = random * 1664525 + 1013904223;
    if (random >> 29 == 0) {
        append(&block.ready, running);
        suspend();
    }
}

static void open_barrier_if_full(u32 number) {
    struct barrier *barrier = &block.barriers[number];
    if (barrier->arrived < (barrier->expected ? barrier->expected : block.unfinished))
        return;
    for (struct fibre *fibre; (fibre = take_first(&barrier->waiting));) {
        fibre->votes = barrier->votes;
        append(&block.ready, fibre);
    }
    *barrier = (struct barrier){0};
    block.barriers_in_use &= ~(1u << number);
}

u32 executor_meet_block(u32 number, u32 thread_count, bool vote, bool waits) {
    if (number >= BARRIER_COUNT || thread_count % 32)
        fault(cudaErrorIllegalInstruction, "there is no barrier %u for %u threads", number, thread_count);
    struct barrier *barrier = &block.barriers[number];
    block.barriers_in_use |= 1u << number;
    barrier->expected = thread_count;
    barrier->arrived++;
    barrier->votes += vote;
    if (waits)
        append(&barrier->waiting, running);
    open_barrier_if_full(number);
    if (waits)
        suspend();
    return running->votes;
}

static void release_lanes_if_all_wait(u32 warp, u32 members) {
    struct warp_values met = {.lanes = members & ~block.warps[warp].finished};
    if (met.lanes & ~block.warps[warp].waiting)
        return;
    struct fibre **lanes = &waiting_in_warp[32 * warp];
    fill_with_garbage(met.values, sizeof met.values);
    for (u32 rest = met.lanes; rest; rest &= rest - 1) {
        int lane = __builtin_ctz(rest);
        if (lanes[lane]->awaited_lanes != members)
            return;
        met.values[lane] = lanes[lane]->contribution;
    }
    block.warps[warp].waiting &= ~met.lanes;
    for (int lane = 31; lane >= 0; lane--) {
        if (met.lanes >> lane & 1) {
            lanes[lane]->received = met;
            append(&block.ready, lanes[lane]);
        }
    }
}

const struct warp_values *executor_meet_warp(u32 members, u64 value) {
    u32 rank = executor_thread->rank;
    if (!(members >> rank % 32 & 1))
        fault(cudaErrorIllegalInstruction, "the warp mask %#x leaves out the thread itself", members);
    running->awaited_lanes = members;
    running->contribution = value;
    waiting_in_warp[rank] = running;
    block.warps[rank / 32].waiting |= 1u << rank % 32;
    release_lanes_if_all_wait(rank / 32, members);
    suspend();
    return &running->received;
}

/* No one waits for a thread that has ended. */
static void finish_thread(void) {
    u32 warp = executor_thread->rank / 32;
    block.unfinished--;
    block.warps[warp].finished |= 1u << executor_thread->rank % 32;
    for (u32 rest = block.barriers_in_use; rest; rest &= rest - 1)
        open_barrier_if_full(__builtin_ctz(rest));
    for (u32 rest = block.warps[warp].waiting; rest; rest &= (rest - 1) & block.warps[warp].waiting)
        release_lanes_if_all_wait(warp, waiting_in_warp[32 * warp + __builtin_ctz(rest)]->awaited_lanes);
}

static void run_threads_for_ever(void) {
    if (_setjmp(running->thread_exit))
        finish_thread();
    for (;;) {
        while (block.started < launch.thread_count) {
            running->identity = launch.order[block.started++];
            running->local.used = 0;
            launch.kernel->code(NULL, launch.arguments);
            finish_thread();
        }
        running->next = idle;
        idle = running;
        suspend();
    }
}

static struct fibre *take_idle_fibre(void) {
    struct fibre *fibre = idle;
    if (fibre) {
        idle = fibre->next;
        return fibre;
    }
    fibre = fibres[fibre_count++] = allocate_zeroed(1, sizeof *fibre);
    fibre->stack = reserve_pages(STACK_BYTES + LOCAL_BYTES);
    fibre->local.bytes = fibre->stack + STACK_BYTES;
    madvise(fibre->stack, STACK_BYTES + LOCAL_BYTES, MADV_NOHUGEPAGE);
    mprotect(fibre->stack, GUARD_BYTES, PROT_NONE);
    return fibre;
}

/* Contexts only start a fibre: switching them would cost a system call each time. */
static void resume(struct fibre *fibre) {
    running = fibre;
    executor_thread = &fibre->identity;
    local_memory = &fibre->local;
    if (_setjmp(scheduler))
        return;
    if (running->has_started)
        _longjmp(running->resumption, 1);
    running->has_started = true;
    static ucontext_t start;
    getcontext(&start);
    start.uc_stack = (stack_t){.ss_sp = running->stack, .ss_size = STACK_BYTES};
    makecontext(&start, run_threads_for_ever, 0);
    setcontext(&start);
    give_up("cannot start a fibre: %m");
}

static void run_block(void) {
    memset(&block, 0, sizeof block);
    blocks_begun++;
    block.unfinished = launch.thread_count;
    for (u32 warp = launch.thread_count / 32; warp < MOST_THREADS_IN_BLOCK / 32; warp++)
        block.warps[warp].finished = 32 * warp < launch.thread_count ? ~0u << launch.thread_count % 32 : ~0u;
    while (block.unfinished && !launch.fault) {
        struct fibre *next = block.started < launch.thread_count ? take_idle_fibre() : take_first(&block.ready);
        if (next) {
            resume(next);
        } else {
            report_place();
            fprintf(stderr, ": deadlock: %u threads wait at barriers or warp operations that cannot complete\n",
                    block.unfinished);
            launch.fault = cudaErrorLaunchFailure;
        }
    }
}

static void abandon_fibres(void) {
    idle = NULL;
    for (u32 index = 0; index < fibre_count; index++) {
        fibres[index]->has_started = false;
        fibres[index]->next = idle;
        idle = fibres[index];
    }
}

/* Stepping by this, modulo count, visits every number once, and neighbours in either order. */
static u64 scattering_stride(u64 count) {
    for (u64 stride = count / 8 * 5 + count % 8 * 5 / 8;; stride++) {
        u64 a = count, b = stride;
        while (b) {
            u64 remainder = a % b;
            a = b;
            b = remainder;
        }
        if (a == 1)
            return stride;
    }
}

static struct triple coordinates(u64 rank, struct triple size) {
    return (struct triple){rank % size.x, rank / size.x % size.y, rank / size.x / size.y};
}

static u64 volume(struct triple size) {
    return (u64)size.x * size.y * size.z;
}

cudaError_t run_grid(const struct symbol *kernel, u8 **arguments, int device) {
    launch.kernel = kernel;
    launch.arguments = arguments;
    launch.fault = cudaSuccess;
    u32 thread_count = launch.thread_count = volume(executor_grid.block_size);
    u32 thread_stride = scattering_stride(thread_count);
    for (u32 turn = 0; turn < thread_count; turn++) {
        u32 rank = thread_count - 1 - turn * thread_stride % thread_count;
        launch.order[turn] = (struct thread_identity){coordinates(rank, executor_grid.block_size), rank};
    }

    /* The host's rounding mode and flush-to-zero setting must not reach the device. */
    fenv_t host_environment;
    fegetenv(&host_environment);
    fesetenv(FE_DFL_ENV);
    running_device = device;
    begin_kernel_accesses(device);
    u64 block_count = volume(executor_grid.size), stride = scattering_stride(block_count);
    for (u64 turn = 0, step = 0; turn < block_count && !launch.fault; turn++, step = (step + stride) % block_count) {
        executor_grid.block_index = coordinates(block_count - 1 - step, executor_grid.size);
        run_block();
    }
    end_kernel_accesses();
    fesetenv(&host_environment);
    if (launch.fault)
        abandon_fibres();
    return launch.fault;
}

u64 executor_stack_save(void) {
    return LOCAL_START + local_memory->used;
}

void executor_stack_restore(u64 saved) {
    local_memory->used = saved - LOCAL_START;
}

u64 executor_stack_allocate(u64 size, u32 alignment) {
    u64 start = (local_memory->used + alignment - 1) & -(u64)alignment;
    if (size > LOCAL_BYTES || start + size > LOCAL_BYTES ||
        (u8 *)__builtin_frame_address(0) < running->stack + STACK_MARGIN)
        fault(cudaErrorIllegalAddress, "stack overflow");
    local_memory->used = start + size;
    if (size)
        fill_with_garbage(local_memory->bytes + start, size);
    return LOCAL_START + start;
}
