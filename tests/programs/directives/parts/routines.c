#include "routines.h"

int weights[4], bias = 5;

int weighted(int value) { return value * weights[value % 4]; }

int biased(int value) { return value + bias; }
