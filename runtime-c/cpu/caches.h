#ifndef TDP_CACHES_H
#define TDP_CACHES_H

/* Data beyond this will not be found in cache again. Set before main. */
extern long tdp_cache_bytes;

/* The most sites in a tile: a power of two, from TDP_SHORTEST_TILE up. Set before main. */
extern unsigned tdp_tile_sites;
enum { TDP_SHORTEST_TILE = 512, TDP_LONGEST_TILE = 65536 };

#endif
