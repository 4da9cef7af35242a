/* Describes the elements of an array to a harness. */
#ifndef ELEMENT_H
#define ELEMENT_H

typedef struct {
  int size, is_real, is_signed;
} element_type;

#define TYPE(T) {sizeof(T), (T)0.5 != 0, (T)-1 < 1}

#endif
