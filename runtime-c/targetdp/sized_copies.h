/* For --target=check: copies that pass on what the compiler knows of the host's object, which may be on the stack. */
#pragma GCC system_header

/* For the next copy. `room` is the most bytes that there can be from `host` on. */
void tdp_note_host_room(const void *host, __SIZE_TYPE__ room);

#ifdef __clang__
#define TDP_WITH_ITS_SIZE const __attribute__((__pass_object_size__(0)))
#else
#define TDP_WITH_ITS_SIZE
#endif

#define TDP_SIZED_COPY(name, host) \
  void tdp_##name(void *, const void *, __SIZE_TYPE__, const char *, int); \
  static __inline__ __attribute__((__always_inline__, __artificial__, __unused__)) void tdp_sized_##name( \
      void *TDP_WITH_ITS_SIZE tdp_to, const void *TDP_WITH_ITS_SIZE tdp_from, __SIZE_TYPE__ tdp_bytes, \
      const char *tdp_file, int tdp_line) { \
    tdp_note_host_room(host, __builtin_object_size(host, 0)); \
    tdp_##name(tdp_to, tdp_from, tdp_bytes, tdp_file, tdp_line); \
  }

TDP_SIZED_COPY(copy_to_target, tdp_from)
TDP_SIZED_COPY(copy_from_target, tdp_to)
TDP_SIZED_COPY(copy_const_to_target, tdp_from)
TDP_SIZED_COPY(copy_const_from_target, tdp_to)

#undef copyToTarget
#undef copyFromTarget
#undef copyConstToTarget
#undef copyConstFromTarget
#define copyToTarget(...) tdp_sized_copy_to_target(__VA_ARGS__, __FILE__, __LINE__)
#define copyFromTarget(...) tdp_sized_copy_from_target(__VA_ARGS__, __FILE__, __LINE__)
#define copyConstToTarget(...) tdp_sized_copy_const_to_target(__VA_ARGS__, __FILE__, __LINE__)
#define copyConstFromTarget(...) tdp_sized_copy_const_from_target(__VA_ARGS__, __FILE__, __LINE__)
