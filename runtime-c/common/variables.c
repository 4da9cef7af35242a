/* Target variables that live apart from their host shadows. Registration makes no device call. */
#include "blocks.h"
#include "targetdp/lowered.h"

void tdp_register_variable(const char *name, const volatile void *host, size_t size, const void *symbol) {
  tdp_block known;
  /* Every file that declares a variable may register it, and not all need know its full size. */
  if (tdp_find_block((const void *)host, &known) && known.kind == TDP_VARIABLE && known.bytes > size) return;
  tdp_add_block(&(tdp_block){
      .start = (uintptr_t)host, .bytes = size, .kind = TDP_VARIABLE, .origin = {name, NULL, 0}, .symbol = symbol});
}
