// Loops that are legal to vectorize, at a price.
#include "arrays.h"

void shifts_by_data(unsigned long *restrict a, const unsigned long *restrict b, int n) {
  for (int i = 0; i < n; i++)
    a[i] = (long)a[i] / 7 * b[i]; // want CostlyOperation
}

void to_integers(long *restrict a, const double *restrict d, int n) {
  for (int i = 0; i < n; i++)
    a[i] = d[i]; // want CostlyOperation
}

void short_count(float *a, const float *b) {
#pragma clang loop unroll(disable)
  for (int i = 0; i < 7; i++) // want FewIterations
    a[i] += b[i];
}

#define STEP(k) p##k[i] += p0[i];
#define FOUR(k) STEP(k##0) STEP(k##1) STEP(k##2) STEP(k##3)
#define POINTERS(k) int *p##k##0, int *p##k##1, int *p##k##2, int *p##k##3

void many_arrays(int *p0, POINTERS(1), POINTERS(2), POINTERS(3), POINTERS(4), POINTERS(5), int n) {
  for (int i = 0; i < n; i++) {
    FOUR(1) FOUR(2) FOUR(3) FOUR(4) FOUR(5) // want TooManyChecks
  }
}

void stride_at_run_time(float *a, int n, int step) {
  for (int i = 0; i < n; i++, a += step)
    a[1] = a[0] * 2; // want UnknownStride(Store=a[1]; Other=a[0])
}

void counter_may_wrap(int *a, unsigned short n, int step) {
  for (unsigned char i = 0; i != n; i += step) // want UnknownTripCount
    a[i] += 1;
}

int digits(const char *s, const char *end) {
  int n = 0;
  for (int i = 0; i < N; i++)
    if (s < end)
      n += *s++; // want Recurrence
  return n;
}
