/* Comes ahead of every file that is built for --target=check. The compiler instruments the file's own accesses,
 * and these names lead to the checker for those that the C library would make. */
#ifndef __ASSEMBLER__
#ifndef __clang__
/* They would be about our flags, not the user's code. */
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wtsan"
#pragma GCC diagnostic warning "-Wpragmas"
#endif

#pragma redefine_extname malloc tdp_checked_malloc
#pragma redefine_extname calloc tdp_checked_calloc
#pragma redefine_extname realloc tdp_checked_realloc
#pragma redefine_extname aligned_alloc tdp_checked_aligned_alloc
#pragma redefine_extname posix_memalign tdp_checked_posix_memalign
#pragma redefine_extname free tdp_checked_free
#pragma redefine_extname munmap tdp_checked_munmap
#pragma redefine_extname memcpy tdp_checked_memcpy
#pragma redefine_extname memmove tdp_checked_memmove
#pragma redefine_extname memset tdp_checked_memset
#pragma redefine_extname memcmp tdp_checked_memcmp
#pragma redefine_extname strlen tdp_checked_strlen
#pragma redefine_extname strcmp tdp_checked_strcmp
#pragma redefine_extname fread tdp_checked_fread
#pragma redefine_extname fwrite tdp_checked_fwrite

/* A file with nothing of targetDP in it needs the checker too. */
__asm__(".ident \"targetdp-cc:1 target=check source=" __TARGETDP_SOURCE__ "\"");
#endif
