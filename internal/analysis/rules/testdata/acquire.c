#include <stdatomic.h>
__attribute__((noinline)) int scale(int *restrict out, atomic_int *gain, int n) {
  for (int i = 0; i < n; i++)
    out[i] *= atomic_load_explicit(gain, memory_order_acquire); // heat 50 on .; want whyopt/OrderedAccess; never outside the loop
  return out[0];
}
int main(int argc, char **argv) { return scale((int *)argv, (atomic_int *)*argv, argc); }
