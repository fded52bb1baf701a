// Values that a loop folds into one.
#include "arrays.h"
#include <math.h>

int integer_sum(void) {
  int s = 0;
  for (int i = 0; i < N; i++)
    s += ia[i];
  return s;
}

int integer_max(void) {
  int m = ia[0];
  for (int i = 0; i < N; i++)
    if (ia[i] > m)
      m = ia[i];
  return m;
}

float sum(void) {
  float s = 0;
  for (int i = 0; i < N; i++)
    s += u[i]; // want Reduction(Operation=sum; Update=s += u[i])
  return s;
}

float licensed_sum(void) {
#pragma clang fp reassociate(on)
  float s = 0;
  for (int i = 0; i < N; i++)
    s += u[i];
  return s;
}

double dot(const double *a, const double *b, long n) {
  double s = 0;
  for (long i = 0; i < n; i++)
    s = s + a[i] * b[i]; // want Reduction(Operation=sum)
  return s;
}

float product(void) {
  float p = 1;
  for (int i = 0; i < N; i++)
    p *= u[i]; // want Reduction(Operation=product)
  return p;
}

float power(int n) {
  float p = 1;
  for (int i = 0; i < n; i++)
    p *= 0.99f; // want Reduction(Operation=product)
  return p;
}

float difference(void) {
  float s = 100;
  for (int i = 0; i < N; i++)
    s -= u[i]; // want Reduction(Operation=sum)
  return s;
}

float positive_sum(void) {
  float s = 0;
  for (int i = 0; i < N; i++)
    if (u[i] > 0)
      s += u[i]; // want ConditionalReduction@19-22(Update=s += u[i]; Condition=u[i] > 0), Reduction@18
  return s;
}

float two_sums(void) {
  float s = 0, squares = 0;
  for (int i = 0; i < N; i++) {
    s += u[i];              // want Reduction
    squares += u[i] * u[i]; // want Reduction
  }
  return squares - s * s;
}

float added_twice(void) {
  float s = 0;
  for (int i = 0; i < N; i++) {
    u[i] = w[i] + x[i];
    s += u[i]; // want Reduction
    v[i] = w[i] + y[i];
    s += v[i];
  }
  return s;
}

double widened(const float *a, int n) {
  double s = 0;
  for (int i = 0; i < n; i++)
    s += fabs(a[i]); // want Reduction
  return s;
}

void matrix_vector(void) {
  for (int i = 0; i < M; i++)
    for (int j = 0; j < M; j++)
      u[i] += p2[i][j] * v[j]; // want Reduction(Update=u[i] += p2[i][j] * v[j])
}

void matrix_product(void) {
  for (int i = 0; i < M; i++)
    for (int j = 0; j < M; j++) {
      float s = 0;
      for (int k = 0; k < M; k++)
        s += p2[i][k] * q2[k][j]; // want Reduction, ColumnWalk(Access=q2[k][j]; Stride=800)
      r2[i][j] = s;
    }
}

float sparse_dot(void) {
  float s = 0;
  for (int i = 0; i < N; i++)
    s += u[i] * v[pick[i]]; // want Reduction
  return s;
}

float largest(void) {
  float m = u[0];
  for (int i = 0; i < N; i++)
    if (u[i] > m) // want FloatExtreme(Update=u[i] > m)
      m = u[i];
  return m;
}

float smallest(void) {
  float m = u[0];
  for (int i = 0; i < N; i++)
    m = u[i] < m ? u[i] : m; // want FloatExtreme
  return m;
}

float largest_magnitude(void) {
  float m = 0;
  for (int i = 0; i < N; i++)
    if (fabsf(u[i]) > m) // want FloatExtreme
      m = fabsf(u[i]);
  return m;
}

float by_fmax(void) {
  float m = 0;
  for (int i = 0; i < N; i++)
    m = fmaxf(m, u[i]); // want FloatExtreme@18-20
  return m;
}

int where_largest(void) {
  float m = u[0];
  int at = 0;
  for (int i = 0; i < N; i++)
    if (u[i] > m) { // want IndexOfExtreme
      m = u[i];
      at = i;
    }
  return at;
}

int where_smallest_integer(const int *a, int n) {
  int m = a[0], at = 0;
  for (int i = 1; i < n; i++)
    if (a[i] < m) { // want IndexOfExtreme
      m = a[i];
      at = i;
    }
  return at;
}

float where_largest_in_matrix(void) {
  float m = p2[0][0];
  int row = 0, column = 0;
  for (int i = 0; i < M; i++)
    for (int j = 0; j < M; j++)
      if (p2[i][j] > m) { // want IndexOfExtreme
        m = p2[i][j];
        row = i;
        column = j;
      }
  return m + row + column;
}

int last_negative(void) {
  int at = -1;
  for (int i = 0; i < N; i++)
    if (u[i] < 0) // want LastValue@18-19
      at = i;
  return at;
}

float last_positive_value(void) {
  float last = 0;
  for (int i = 0; i < N; i++)
    if (u[i] > 0) // want LastValue
      last = u[i];
  return last;
}

int any_negative(void) {
  int found = 0;
  for (int i = 0; i < N; i++)
    if (ia[i] < 0)
      found = 1;
  return found;
}

int count_positive(void) {
  int count = 0;
  for (int i = 0; i < N; i++)
    if (u[i] > 0)
      count++;
  return count;
}

void ramp(void) {
  float t = 0;
  for (int i = 0; i < N; i++) {
    t += 0.25f; // want FloatInduction(Update=t += 0.25f)
    u[i] = t * v[i];
  }
}

long double extended(const long double *a, int n) {
  long double s = 0;
  for (int i = 0; i < n; i++)
    s += a[i]; // want UnsupportedType(Type=long double)
  return s;
}

double four_parts(const double *p, int n) {
  double s0 = 0, s1 = 0, s2 = 0, s3 = 0;
  for (long i = 0; i < n; i++, p += 4) {
    s0 += *p; // want PartialSums(Update=s0 += *p; Count=4)
    s1 += p[1];
    s2 += p[2];
    s3 += p[3];
  }
  return s0 + s1 + s2 + s3;
}

double four_arrays(const double *p, const double *q, const double *r, const double *t, int n) {
  double s0 = 0, s1 = 0, s2 = 0, s3 = 0;
  for (long i = 0; i < n; i++) {
    s0 += p[i]; // want Reduction
    s1 += q[i]; // want Reduction
    s2 += r[i]; // want Reduction
    s3 += t[i]; // want Reduction
  }
  return s0 + s1 + s2 + s3;
}
