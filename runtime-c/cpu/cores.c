#define _GNU_SOURCE
#include "cores.h"

#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/devices/target.h"

/* The cores, node by node, and where each node's end. */
static int cores[CPU_SETSIZE], core_count, node_ends[TDP_MOST_DEVICES], node_count;

/* OpenMP may already have bound the first thread to one of its places. */
static cpu_set_t own_cores(void) {
  cpu_set_t set;
  CPU_ZERO(&set);
  sched_getaffinity(getpid(), sizeof set, &set);
  for (int place = 0; place < omp_get_num_places(); place++) {
    int numbers[CPU_SETSIZE];
    const int count = omp_get_place_num_procs(place);
    if (count > CPU_SETSIZE) continue;
    omp_get_place_proc_ids(place, numbers);
    for (int i = 0; i < count; i++) CPU_SET(numbers[i], &set);
  }
  return set;
}

/* Reads a list such as "0-3,8". It is empty if the file is missing. */
static cpu_set_t read_list(const char *path) {
  FILE *file = fopen(path, "re");
  cpu_set_t set;
  CPU_ZERO(&set);
  for (int first, last; file && fscanf(file, "%d", &first) == 1;) {
    if (fscanf(file, "-%d", &last) != 1) last = first;
    for (; first <= last && first < CPU_SETSIZE; first++) CPU_SET(first, &set);
    if (getc(file) != ',') break;
  }
  if (file) fclose(file);
  return set;
}

static void add_node(const cpu_set_t *members, cpu_set_t *left) {
  const int before = core_count;
  for (int core = 0; core < CPU_SETSIZE; core++) {
    if (!CPU_ISSET(core, members) || !CPU_ISSET(core, left)) continue;
    CPU_CLR(core, left);
    cores[core_count++] = core;
  }
  if (core_count == before) return;
  if (node_count < TDP_MOST_DEVICES) node_count++;
  node_ends[node_count - 1] = core_count;
}

static void find_cores(void) {
  const cpu_set_t nodes = read_list("/sys/devices/system/node/online");
  cpu_set_t left = own_cores();
  for (int node = 0; node < CPU_SETSIZE; node++) {
    char path[64];
    if (!CPU_ISSET(node, &nodes)) continue;
    snprintf(path, sizeof path, "/sys/devices/system/node/node%d/cpulist", node);
    const cpu_set_t members = read_list(path);
    add_node(&members, &left);
  }
  add_node(&left, &left);
}

int tdp_count_nodes(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, find_cores);
  return node_count > 0 ? node_count : 1;
}

static int first_core_of(int device, int devices) {
  if (devices == node_count) return device > 0 ? node_ends[device - 1] : 0;
  return core_count * device / devices;
}

void tdp_move_to_cores_of(int device, int devices) {
  tdp_count_nodes();
  const bool shares_all = core_count < devices;
  const int end = shares_all ? core_count : first_core_of(device + 1, devices);
  cpu_set_t set;
  CPU_ZERO(&set);
  for (int i = shares_all ? 0 : first_core_of(device, devices); i < end; i++) CPU_SET(cores[i], &set);
  /* Only speed depends on it. */
  sched_setaffinity(0, sizeof set, &set);
}

static FILE *open_of_process(pid_t process, const char *name) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/%s", (int)process, name);
  return fopen(path, "re");
}

/* The rest of the first entry that starts so, in an array to free. Null if there is none. */
static char *find_entry(FILE *file, int separator, const char *start) {
  char *entry = NULL;
  size_t capacity = 0;
  bool is_found = false;
  while (file && !is_found && getdelim(&entry, &capacity, separator, file) > 0)
    is_found = strncmp(entry, start, strlen(start)) == 0;
  if (file) fclose(file);
  if (is_found) return memmove(entry, entry + strlen(start), strlen(entry) - strlen(start) + 1);
  free(entry);
  return NULL;
}

/* The cores of the launcher, which are those that all ranks share. Scripts between it and us have the rank's variable. */
static int cores_of_launcher(const char *rank_variable) {
  pid_t process = getppid();
  for (char *rank; process > 1 && (rank = find_entry(open_of_process(process, "environ"), 0, rank_variable));) {
    char *parent = find_entry(open_of_process(process, "status"), '\n', "PPid:");
    process = parent ? atoi(parent) : 0;
    free(parent);
    free(rank);
  }
  cpu_set_t set;
  if (process > 0 && sched_getaffinity(process, sizeof set, &set) == 0) return CPU_COUNT(&set);
  return (int)sysconf(_SC_NPROCESSORS_ONLN);
}

static int number_in(const char *variable) {
  const char *text = getenv(variable);
  return text ? atoi(text) : 0;
}

int tdp_threads_of_rank(void) {
  const tdp_node_share share = tdp_share_of_node();
  if (share.ranks == 1) return 0;
  const bool is_slurm = strcmp(share.rank_variable, "SLURM_LOCALID") == 0;
  if (is_slurm && number_in("SLURM_CPUS_PER_TASK") > 0) return number_in("SLURM_CPUS_PER_TASK");
  int all = is_slurm ? number_in("SLURM_CPUS_ON_NODE") : 0;
  if (all <= 0) all = cores_of_launcher(share.rank_variable);
  /* The launcher may itself be bound to fewer than it gives out. */
  if (all < omp_get_num_procs()) all = omp_get_num_procs();
  return all > share.ranks ? all / share.ranks : 1;
}
