// Calls, and operations that may not be widened.
#include "arrays.h"
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

float elsewhere(float);
static float square(float t) { return t * t; }
__attribute__((noinline)) float kept_apart(float t) { return t * t + 1; }

void inlined(void) {
  for (int i = 0; i < N; i++)
    u[i] = square(v[i]);
}

void external(void) {
  for (int i = 0; i < N; i++)
    u[i] = elsewhere(v[i]); // want BlockingCall(Callee=elsewhere; Reason=its body is in another file)
}

void not_inlined(void) {
  for (int i = 0; i < N; i++)
    u[i] = kept_apart(v[i]); // want BlockingCall(Callee=kept_apart; Reason=it is marked noinline)
}

void through_pointer(float (*f)(float)) {
  for (int i = 0; i < N; i++)
    u[i] = f(v[i]); // want IndirectCall(Call=f(v[i]))
}

void prints(void) {
  for (int i = 0; i < N; i++) {
    if (v[i] < 0)
      printf("%d\n", i); // want BlockingCall(Callee=printf; Reason=it is a library function)
    u[i] = v[i] * 2;
  }
}

void random_numbers(void) {
  for (int i = 0; i < N; i++)
    ia[i] = rand(); // want BlockingCall(Callee=rand)
}

void roots(void) {
  for (int i = 0; i < N; i++)
    u[i] = sqrtf(v[i]); // want MathErrno(Callee=sqrtf)
}

void distances(double *d, const double *a, const double *b, int n) {
  for (int i = 0; i < n; i++)
    d[i] = sqrt(a[i] * a[i] - b[i]); // want MathErrno(Callee=sqrt)
}

void waves(void) {
  for (int i = 0; i < N; i++)
    u[i] = sinf(v[i]) + cosf(w[i]); // want ScalarMath(Callee=sinf), ScalarMath(Callee=cosf)
}

void decay(double *a, int n) {
  for (int i = 0; i < n; i++)
    a[i] = exp(-a[i]); // want ScalarMath(Callee=exp)
}

void magnitudes(void) {
  for (int i = 0; i < N; i++)
    u[i] = fabsf(v[i]);
}

void rounded_down(void) {
  for (int i = 0; i < N; i++)
    u[i] = floorf(v[i]); // want MissingInstruction(Callee=floorf)
}

void length_each_time(char *s) {
  for (size_t i = 0; i < strlen(s); i++) // want RepeatedCall(Call=strlen(s); Writer=s[i])
    s[i] |= 32;
}

void copies(char *to, char *const *from, const int *size) {
  for (int i = 0; i < M; i++)
    memcpy(to + 64 * i, from[i], size[i]); // want BlockingCall(Callee=memcpy)
}

void device(volatile int *port) {
  for (int i = 0; i < N; i++)
    *port = ia[i]; // want OrderedAccess(Access=*port; Order=volatile)
}

int volatile_elements(const volatile int *a) {
  int s = 0;
  for (int i = 0; i < N; i++)
    s += a[i]; // want OrderedAccess(Access=a[i])
  return s;
}

void counted(atomic_int *total) {
  for (int i = 0; i < N; i++)
    *total += ia[i]; // want OrderedAccess(Order=atomic)
}

void barrier(void) {
  for (int i = 0; i < N; i++) {
    u[i] = v[i] + 1;
    __asm__ volatile("" ::: "memory"); // want InlineAssembly
  }
}

void quotients(void) {
  for (int i = 0; i < N; i++)
    ia[i] = ib[i] / ic[i]; // want Division(Operation=ib[i] / ic[i])
}

void remainders(unsigned *a, unsigned m, int n) {
  for (int i = 0; i < n; i++)
    a[i] %= m; // want Division
}

void by_a_constant(void) {
  for (int i = 0; i < N; i++)
    ia[i] = ib[i] / 10;
}

void wide_products(long *restrict a, const long *restrict b, int n) {
  for (int i = 0; i < n; i++)
    a[i] *= b[i];
}

void high_halves(unsigned long *restrict a, const unsigned long *restrict b, int n) {
  for (int i = 0; i < n; i++)
    a[i] = (unsigned __int128)a[i] * b[i] >> 64;
}

void to_doubles(double *restrict d, const long *restrict a, int n) {
  for (int i = 0; i < n; i++)
    d[i] = a[i];
}

void wide_minimum(long *restrict a, const long *restrict b, int n) {
  for (int i = 0; i < n; i++)
    a[i] = a[i] < b[i] ? a[i] : b[i];
}

void complex_products(_Complex float *restrict a, const _Complex float *restrict b, int n) {
  for (int i = 0; i < n; i++)
    a[i] *= b[i]; // want ComplexArithmetic
}

typedef float four __attribute__((vector_size(16)));

void by_hand(four *a, const four *b, int n) {
  for (int i = 0; i < n; i++)
    a[i] += b[i];
}
