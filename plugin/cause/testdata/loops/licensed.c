// With the licences that the remedies name, the findings go, or give way to the next cost.
// flags: -fassociative-math -fno-signed-zeros -fno-honor-nans -fno-math-errno
#include "arrays.h"
#include <math.h>

float sum(void) {
  float s = 0;
  for (int i = 0; i < N; i++)
    s += u[i];
  return s;
}

float selected_terms(void) {
  float s = 0;
  for (int i = 0; i < N; i++)
    s += u[i] > 0 ? u[i] : 0;
  return s;
}

float largest(void) {
  float m = u[0];
  for (int i = 0; i < N; i++)
    if (u[i] > m)
      m = u[i];
  return m;
}

void roots(void) {
  for (int i = 0; i < N; i++)
    u[i] = sqrtf(v[i]);
}

void waves(void) {
  for (int i = 0; i < N; i++)
    u[i] = sinf(v[i]) * w[i] + x[i] / y[i]; // want ScalarCall(Callee=sinf)
}
