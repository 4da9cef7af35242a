/* The cores that this process may use, and how its devices share them. */
#ifndef TDP_CORES_H
#define TDP_CORES_H

/* The memory nodes that those cores belong to. */
int tdp_count_nodes(void);

/* Keeps the calling thread to the cores of one device. With fewer cores than devices, it may use them all. */
void tdp_move_to_cores_of(int device, int devices);

/* If other ranks of a parallel job run on this node, the threads that are this one's share. Otherwise 0. */
int tdp_threads_of_rank(void);

#endif
