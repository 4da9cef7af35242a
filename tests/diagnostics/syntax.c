/* One run reports the slips of every function. */
#include "targetDP.h"

__targetEntry__ void lacks_a_semicolon(double *x, int n) {
  __targetTLP__(int i, n) {
    x[i] = 1
//         ^ E0101 expected `;`
  }
}

__targetEntry__ void lacks_one_between_lines(double *x, int n) {
  __targetTLP__(int i, n) {
    x[i] = 1
//         ^ E0101 expected `;`
    x[i] += 2;
  }
}

__targetEntry__ void lacks_one_before_a_declaration(double *x, int n) {
  __targetTLP__(int i, n) {
    double a = x[i]
//                ^ E0101 expected `;`
    double b = a;
    x[i] = b;
  }
}

__targetEntry__ void lacks_an_operand(double *x, int n) {
  __targetTLP__(int i, n) x[i] = 2 * ;
//                                 ^ E0101 expected an expression after
}

__targetEntry__ void lacks_a_comma(double *x, int n) {
  __targetTLP__(int i, n) x[i] = __builtin_pow(x[i] 2);
//                                                ^ E0101 expected an operator or `,`
}

__targetEntry__ void lacks_an_extent(double *x) {
  __targetTLP__(int i) x[i] = 0;
//^ E0101 `__targetTLP__(index, extent)`
}

__targetEntry__ void has_two_lanes(double *x, int n) {
  __targetTLP__(int i, n) __targetILP__(int v, n) x[i + v] = 0;
//                        ^ E0101 `__targetILP__(lane)`
}

__targetEntry__ void lacks_a_body(int n) {
  __targetTLP__(int i, n)
//                      ^ E0101 expected a statement
}

__targetEntry__ void has_a_lone_else(double *x, int n) {
  __targetTLP__(int i, n) {
    else x[i] = 0;
//  ^ E0101 has no `if`
  }
}

__targetEntry__ void has_bad_tokens(double *x, int n) {
  __targetTLP__(int i, n) x[i] = 1 @ 2;
//                                 ^ E0101 stray `@`
}

__targetEntry__ void has_a_bad_number(double *x, int n) {
  __targetTLP__(int i, n) x[i] = 1.5.2;
//                               ^ E0101 not a valid number
}

__targetEntry__ void misspells_types(double *x, int n) {
  __targetTLP__(int i, n) {
    duoble *y = x;
//  ^ E0101 `duoble` is not a type
    x[i] = (flaot)i;
//          ^ E0101 `flaot` is not a type
  }
}

__targetEntry__ void misspells_a_type(double *x, int n) {
  __targetTLP__(int i, n) {
    duoble y = x[i];
//  ^ E0101 `duoble` is not a type
  }
}
