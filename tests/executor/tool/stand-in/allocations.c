/* The arena of device addresses, and the trap for a host that touches it. */
#include "stand_in.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#define GRANULE ((u64)1 << GRANULE_BITS)
#define GARBAGE_FILE_SIZE ((u64)16 << 20)
#define LARGEST_GAP ((u64)64 << 20)

struct allocation **granule_owners;
static struct allocation *in_arena, *registered;
static u64 next_shared = ARENA_START, next_other = ALLOCATIONS_START;
static struct sigaction earlier_action;

static u64 whole_granules(u64 size) {
    return (size + GRANULE - 1) & -GRANULE;
}

static void *map(u64 address, u64 size, int protection, int flags, int file) {
    flags |= MAP_PRIVATE | MAP_NORESERVE | (file < 0 ? MAP_ANONYMOUS : 0);
    void *pages = mmap((void *)address, size, protection, flags, file, 0);
    if (pages == MAP_FAILED || (address && (u64)pages != address))
        give_up("cannot map %" PRIu64 " bytes of address space: %m", size);
    return pages;
}

void *reserve_pages(u64 size) {
    return map(0, size, PROT_READ | PROT_WRITE, 0, -1);
}

static void on_segmentation_fault(int number, siginfo_t *details, void *context) {
    u64 address = (u64)details->si_addr;
    if (address - ARENA_START < ARENA_SIZE) {
        dprintf(STDERR_FILENO, "executor: the host touched device memory at %s\n", describe_address(address));
        signal(number, SIG_DFL);
    } else if (earlier_action.sa_flags & SA_SIGINFO) {
        earlier_action.sa_sigaction(number, details, context);
    } else {
        sigaction(number, &earlier_action, NULL);
        raise(number);
    }
}

void reserve_arena(void) {
    map(ARENA_START, ARENA_SIZE, PROT_NONE, 0, -1);
    map(ARENA_START + BACKING_SHIFT, ARENA_SIZE, PROT_READ | PROT_WRITE, 0, -1);
    u64 table_size = (ARENA_SIZE >> GRANULE_BITS) * sizeof *granule_owners;
    granule_owners = reserve_pages(table_size);
    /* A core dump would walk through terabytes, and huge pages would multiply the cost of sparse use. */
    madvise((void *)ARENA_START, 2 * ARENA_SIZE, MADV_DONTDUMP);
    madvise((void *)ARENA_START, 2 * ARENA_SIZE, MADV_NOHUGEPAGE);
    madvise(granule_owners, table_size, MADV_DONTDUMP);
    struct sigaction action = {.sa_sigaction = on_segmentation_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaction(SIGSEGV, &action, &earlier_action);
}

void fill_with_garbage(void *bytes, u64 size) {
    u32 word = GARBAGE_WORD;
    for (u64 done = 0; done + sizeof word <= size; done += sizeof word)
        memcpy((u8 *)bytes + done, &word, sizeof word);
    memcpy((u8 *)bytes + size - size % sizeof word, &word, size % sizeof word);
}

/* Large allocations are private copies of one file of garbage, so they cost only the pages written. */
static void fill_lazily(u64 bytes, u64 size) {
    static int file = -1;
    if (size >= GARBAGE_FILE_SIZE && file < 0) {
        void *garbage = reserve_pages(GARBAGE_FILE_SIZE);
        fill_with_garbage(garbage, GARBAGE_FILE_SIZE);
        file = memfd_create("garbage", MFD_CLOEXEC);
        if (file < 0 || write(file, garbage, GARBAGE_FILE_SIZE) != (ssize_t)GARBAGE_FILE_SIZE)
            give_up("cannot make a file in memory: %m");
        munmap(garbage, GARBAGE_FILE_SIZE);
    }
    for (; size >= GARBAGE_FILE_SIZE; bytes += GARBAGE_FILE_SIZE, size -= GARBAGE_FILE_SIZE)
        map(bytes, GARBAGE_FILE_SIZE, PROT_READ | PROT_WRITE, MAP_FIXED, file);
    fill_with_garbage((void *)bytes, size);
}

static struct allocation *new_record(struct allocation **list, enum memory_kind kind, u64 start, u64 size) {
    struct allocation *allocation = allocate_zeroed(1, sizeof *allocation);
    *allocation = (struct allocation){.start = start, .end = start + size, .kind = kind, .next = *list};
    allocation->space = ACCESS_GLOBAL;
    allocation->careful_access = ACCESS_NON_COHERENT;
    allocation->owner_mask = ~0u;
    return *list = allocation;
}

struct allocation *allocate(enum memory_kind kind, int device, u64 size, const char *name) {
    u64 *next = kind == MEMORY_SHARED ? &next_shared : &next_other;
    u64 limit = kind == MEMORY_SHARED ? LOCAL_START : ARENA_START + ARENA_SIZE;
    /* The gaps grow with the size, so that an index which is off by a whole field still lands in one. */
    u64 gap = whole_granules(size < LARGEST_GAP ? size + 1 : LARGEST_GAP);
    u64 span = whole_granules(size) + 2 * gap;
    if (size > ARENA_SIZE || span > limit - *next)
        return NULL;
    struct allocation *allocation = new_record(&in_arena, kind, *next + gap, size);
    for (u64 offset = 0; offset < span; offset += GRANULE)
        granule_owners[(*next - ARENA_START + offset) >> GRANULE_BITS] = allocation;
    *next += span;

    allocation->name = name;
    allocation->device = device;
    if (kind == MEMORY_SHARED) {
        allocation->space = ACCESS_SHARED;
        allocation->careful_access = ~0u;
    } else if (kind == MEMORY_CONSTANT || kind == MEMORY_PARAMETERS) {
        allocation->space = kind == MEMORY_CONSTANT ? ACCESS_CONSTANT : ACCESS_PARAMETER;
        allocation->careful_access = ACCESS_WRITE;
    }
    if (is_open_to_host(allocation)) {
        map(allocation->start, whole_granules(size), PROT_READ | PROT_WRITE, MAP_FIXED, -1);
    } else {
        allocation->shift = BACKING_SHIFT;
        if (kind != MEMORY_SHARED && kind != MEMORY_PARAMETERS)
            allocation->owner_mask = 1u << device;
    }
    fill_lazily(allocation->start + allocation->shift, size);
    return allocation;
}

struct allocation *register_host_memory(u64 start, u64 size) {
    for (struct allocation *other = registered; other; other = other->next)
        if (other->space && start < other->end && other->start < start + size)
            return NULL;
    struct allocation *allocation = new_record(&registered, MEMORY_REGISTERED, start, size);
    allocation->device = current_device;
    return allocation;
}

void release(struct allocation *allocation) {
    u64 size = allocation->end - allocation->start;
    allocation->space = 0;
    if (allocation->kind == MEMORY_DEVICE)
        devices[allocation->device].bytes_allocated -= size;
    if (allocation->kind == MEMORY_REGISTERED || size == 0)
        return;
    if (is_open_to_host(allocation))
        map(allocation->start, whole_granules(size), PROT_NONE, MAP_FIXED, -1);
    else
        madvise((void *)(allocation->start + allocation->shift), whole_granules(size), MADV_DONTNEED);
    if (size >= GARBAGE_FILE_SIZE && !is_open_to_host(allocation))
        map(allocation->start + allocation->shift, whole_granules(size), PROT_READ | PROT_WRITE, MAP_FIXED, -1);
}

void release_all_of_device(int device) {
    for (int list = 0; list < 2; list++)
        for (struct allocation *allocation = list ? in_arena : registered; allocation; allocation = allocation->next)
            if (allocation->space && allocation->device == device)
                release(allocation);
}

struct allocation *allocation_near(u64 address) {
    if (address - ARENA_START < ARENA_SIZE)
        return granule_owners[(address - ARENA_START) >> GRANULE_BITS];
    for (struct allocation *allocation = registered; allocation; allocation = allocation->next)
        if (allocation->space && address >= allocation->start && address < allocation->end)
            return allocation;
    return NULL;
}

const char *describe_address(u64 address) {
    static const char *const kinds[] = {
        [MEMORY_DEVICE] = "device allocation",   [MEMORY_HEAP] = "device heap allocation",
        [MEMORY_VARIABLE] = "device variable",   [MEMORY_CONSTANT] = "constant variable",
        [MEMORY_SHARED] = "shared variable",     [MEMORY_PARAMETERS] = "kernel parameters",
        [MEMORY_MANAGED] = "managed allocation", [MEMORY_PINNED] = "pinned allocation",
        [MEMORY_REGISTERED] = "registered host memory",
    };
    static char text[512];
    const struct allocation *near = allocation_near(address);
    if (near) {
        snprintf(text, sizeof text, "%#" PRIx64 " (offset %" PRId64 " of the %s%s%s%.300s of %" PRIu64 " bytes)",
                 address, (s64)(address - near->start), near->space ? "" : "freed ", kinds[near->kind],
                 near->name ? " " : "", near->name ? near->name : "", near->end - near->start);
        return text;
    }
    const char *region = address < GRANULE                          ? "a null pointer"
                         : address - ARENA_START >= ARENA_SIZE      ? "host memory"
                         : address - LOCAL_START < LOCAL_BYTES      ? "a thread's local memory"
                         : address - CODE_START < SHARED_WINDOW_SIZE ? "device code"
                                                                    : "unallocated device memory";
    snprintf(text, sizeof text, "%#" PRIx64 " (%s)", address, region);
    return text;
}
