/* Checks each memory access that a kernel makes. */
#include "stand_in.h"

static u32 reachable_devices;
static struct allocation *watched;

void begin_kernel_accesses(int device) {
    reachable_devices = 1u << device | devices[device].peers;
}

void end_kernel_accesses(void) {
    for (; watched; watched = watched->next_watched) {
        free(watched->written_bits);
        watched->written_bits = NULL;
        watched->is_watched = false;
        watched->careful_access = ACCESS_NON_COHERENT;
    }
}

__attribute__((cold))
static _Noreturn void reject(cudaError_t error, u64 address, u32 size, u32 access, const char *reason) {
    fault(error, "%s of %u bytes at %s: %s", access & ACCESS_WRITE ? "write" : "read", size,
          describe_address(address), reason);
}

/* The non-coherent cache may hold stale data, so a kernel must not read through it what it wrote.
   Writes are noted from an allocation's first such read on, which costs other allocations nothing. */
static void watch_coherence(struct allocation *allocation, u64 address, u32 size, u32 access) {
    if (!allocation->is_watched) {
        allocation->is_watched = true;
        allocation->next_watched = watched;
        allocation->careful_access = ACCESS_WRITE;
        watched = allocation;
        return;
    }
    if (!allocation->written_bits) {
        allocation->written_bits = allocate_zeroed((allocation->end - allocation->start) / 8 + 1, 1);
        allocation->careful_access = ACCESS_WRITE | ACCESS_NON_COHERENT;
    }
    for (u64 byte = address - allocation->start, end = byte + size; byte < end; byte++) {
        if (access & ACCESS_WRITE)
            allocation->written_bits[byte / 8] |= 1 << byte % 8;
        else if (allocation->written_bits[byte / 8] >> byte % 8 & 1)
            reject(cudaErrorIllegalAddress, address, size, access, "a read-only load of what this kernel wrote");
    }
}

__attribute__((noinline)) static void *reach_carefully(u64 address, u32 size, u32 access) {
    if (address - LOCAL_START < LOCAL_BYTES && access & ACCESS_LOCAL) {
        if (access & ACCESS_ATOMIC)
            reject(cudaErrorInvalidAddressSpace, address, size, access, "local memory has no atomics");
        return executor_reach_local(address, size, access & ACCESS_WRITE);
    }
    struct allocation *allocation = allocation_near(address);
    const char *reason = NULL;
    if (!allocation || !allocation->space)
        reason = "this is not accessible memory";
    else if (address < allocation->start || address + size > allocation->end)
        reason = "out of bounds";
    else if (!(allocation->owner_mask & reachable_devices))
        reason = "it belongs to another device, and peer access is not enabled";
    else if (access & ACCESS_WRITE && allocation->space & (ACCESS_CONSTANT | ACCESS_PARAMETER))
        reason = "kernels cannot write this memory";
    /* A kernel's pointer parameters count as global, and may come from cudaGetSymbolAddress of a constant. */
    else if (!(access & allocation->space) && !(access & ACCESS_GLOBAL && allocation->space == ACCESS_CONSTANT))
        reason = "the instruction is for another address space";
    if (reason)
        reject(cudaErrorIllegalAddress, address, size, access, reason);
    if (address % size)
        reject(cudaErrorMisalignedAddress, address, size, access, "misaligned");

    if (allocation->space == ACCESS_SHARED && allocation->filled_in_block != blocks_begun) {
        allocation->filled_in_block = blocks_begun;
        fill_with_garbage((void *)(allocation->start + allocation->shift), allocation->end - allocation->start);
    } else if (allocation->space == ACCESS_GLOBAL && access & allocation->careful_access) {
        watch_coherence(allocation, address, size, access);
    }
    return (void *)(address + allocation->shift);
}

void *executor_reach(u64 address, u32 size, u32 access) {
    if (address - ARENA_START < ARENA_SIZE && !(address & (size - 1))) {
        const struct allocation *allocation = granule_owners[(address - ARENA_START) >> GRANULE_BITS];
        if (allocation && address >= allocation->start && address + size <= allocation->end &&
            access & allocation->space && !(access & allocation->careful_access) &&
            allocation->owner_mask & reachable_devices)
            return (void *)(address + allocation->shift);
    }
    return reach_carefully(address, size, access);
}

void *executor_reach_local(u64 address, u32 size, bool is_write) {
    u64 offset = address - LOCAL_START;
    if (offset > local_memory->used || offset + size > local_memory->used)
        reject(cudaErrorIllegalAddress, address, size, is_write ? ACCESS_WRITE : 0, "outside the thread's stack");
    if (address & (size - 1))
        reject(cudaErrorMisalignedAddress, address, size, is_write ? ACCESS_WRITE : 0, "misaligned");
    return local_memory->bytes + offset;
}

u32 executor_space_of(u64 address) {
    if (address - ARENA_START < SHARED_WINDOW_SIZE)
        return ACCESS_SHARED;
    if (address - LOCAL_START < LOCAL_BYTES)
        return ACCESS_LOCAL;
    const struct allocation *allocation = allocation_near(address);
    return allocation && allocation->space ? allocation->space : ACCESS_GLOBAL;
}
