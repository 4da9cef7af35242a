#include "targetDP.h"

extern __target__ int tally[];

__target__ int other_rule(int value);
__target__ void count_site(int site);
