/* The target array was never allocated. */
#include "targetDP.h"

int main(void) {
  double host[16] = {0};
  copyFromTarget(host, NULL, sizeof host); // stops: NULL
  return 0;
}
