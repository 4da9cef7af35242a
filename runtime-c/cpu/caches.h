#ifndef TDP_CACHES_H
#define TDP_CACHES_H

/* Data beyond this will not be found in cache again. Set before main. */
extern long tdp_cache_bytes;

#endif
