#include "targetDP.h"

__targetEntry__ double variable;
//< E0201 marks functions, not variables
__targetHost__ int other_variable;
//< E0201 marks functions, not variables
__targetConst__ double function(void);
//< E0201 marks variables, not functions
typedef __target__ double real;
//      ^ E0201 typedef
struct record { __targetConst__ int member; };
//              ^ E0201 can only mark
void parameter(__targetConst__ int x);
//             ^ E0201 can only mark
__targetEntry__ __target__ void both(void);
//< E0201 cannot mark the same function

void host(void) {
  __targetConst__ double local = 1;
//^ E0201 declare it at file scope
  (void)local;
}

__targetTLP__(int i, 4);
//< E0201 must stand inside a function
