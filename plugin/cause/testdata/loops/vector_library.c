// With a vector library and rounding instructions, no scalar call is left.
// flags: -fno-math-errno -fveclib=libmvec -msse4.1
#include "arrays.h"
#include <math.h>

void waves(void) {
  for (int i = 0; i < N; i++)
    u[i] = sinf(v[i]) * w[i] + x[i] / y[i];
}

void rounded_down(void) {
  for (int i = 0; i < N; i++)
    u[i] = floorf(v[i]);
}
