/* What the preprocessor makes of the targetDP keywords. Only the translator gives them meaning. */
#ifndef TDP_KEYWORDS_H
#define TDP_KEYWORDS_H
#pragma GCC system_header

#if defined __TARGETDP_TRANSLATING__

/* The keywords reach the translator unchanged, and a program's #ifndef fallbacks are skipped. */
#define __targetEntry__ __targetEntry__
#define __target__ __target__
#define __targetHost__ __targetHost__
#define __targetConst__ __targetConst__
#define __targetLaunch__ __targetLaunch__
#define __targetLaunchNoStride__ __targetLaunchNoStride__
#define __targetLaunchAll__ __targetLaunchAll__
#define __targetTLP__ __targetTLP__
#define __targetTLPNoStride__ __targetTLPNoStride__
#define __targetILP__ __targetILP__

#elif !defined __TARGETDP_RUNTIME__

#define __targetEntry__
#define __targetHost__
#define __targetConst__

/* __target__ is also a GNU attribute, which intrinsics headers use, so it may vanish only outside
 * __attribute__((...)). A macro does not expand inside its own expansion: once __attribute__ is a
 * macro for its synonym __attribute, trying to expand it tells which side we are on. The ## keeps
 * the list from expanding before that. */
#if defined __attribute__ || defined __CUDACC__
#define __target__
#else
#define __attribute__(...) __attribute(TDP_AFTER_COMMA(0, ##__VA_ARGS__))
#define TDP_AFTER_COMMA(ignored, ...) __VA_ARGS__
#define __target__ TDP_TARGET_BY(__attribute__(()))
#define TDP_TARGET_BY(probe) TDP_TARGET_PASTE(probe)
#define TDP_TARGET_PASTE(probe) TDP_TARGET_IF##probe
#define TDP_TARGET_IF__attribute__(list) __target__
#define TDP_TARGET_IF__attribute(list)
#endif

/* Stand-ins that let a compiler or an editor check a kernel. They cannot link, so they never run.
 * An index of any type takes a truth value without a warning, and an ILP visibly runs at least once.
 * Otherwise these keywords stay undefined, and a kernel that missed the translator is an error. */
#if defined __TARGETDP_CHECKING__ || defined __CLANGD__
#ifdef __cplusplus
extern bool tdp_checked_index, tdp_checked_running;
#else
extern _Bool tdp_checked_index, tdp_checked_running;
#endif
int tdp_checked_more(void);
#define __targetLaunch__(...)
#define __targetLaunchNoStride__(...)
/* The entry is not called, since segmented arrays are not yet pointers here. */
extern void *tdp_checked_entry;
#ifdef __clang__
#define TDP_IS_CHECKED_ENTRY _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wpedantic\"") \
  == tdp_checked_entry _Pragma("clang diagnostic pop")
#else
#define TDP_IS_CHECKED_ENTRY == tdp_checked_entry
#endif
int tdp_checked_group(targetGroup_t), tdp_checked_arguments(int, ...);
#define __targetLaunchAll__(...) TDP_IS_CHECKED_ENTRY ? (void)tdp_checked_group(__VA_ARGS__) : TDP_CHECKED_ARGUMENTS
#define TDP_CHECKED_ARGUMENTS(...) (void)tdp_checked_arguments(0, ##__VA_ARGS__)
#define __targetTLP__(index, ...) for (index = tdp_checked_index; (void)(__VA_ARGS__), tdp_checked_more();)
#define __targetTLPNoStride__(index, ...) __targetTLP__(index, __VA_ARGS__)
#define __targetILP__(lane) \
  for (lane = (tdp_checked_running = 1, tdp_checked_index); tdp_checked_running; tdp_checked_running = tdp_checked_more())
#endif

#endif

#endif
