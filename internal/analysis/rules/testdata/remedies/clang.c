// build clang-22 -O2 -shared -fPIC
#include <assert.h>
#include <complex.h>
#include <math.h>
#define R restrict
float total(const float *a, int n) { float s = 0; for (int i = 0; i < n; i++) s += a[i]; return s; } // want whyopt/Reduction
float most(const float *a, int n) { float m = 0; for (int i = 0; i < n; i++) m = a[i] > m ? a[i] : m; return m; } // want whyopt/FloatExtreme
void roots(float *R a, const float *R b, int n) { for (int i = 0; i < n; i++) a[i] = sqrtf(b[i]); } // want whyopt/MathErrno
void waves(float *R a, const float *R b, int n) { for (int i = 0; i < n; i++) a[i] = sinf(b[i]); } // want whyopt/ScalarMath
void floors(float *R a, const float *R b, int n) { for (int i = 0; i < n; i++) a[i] = floorf(b[i]); } // want whyopt/MissingInstruction
void turn(float complex *R a, const float complex *R b, int n) { for (int i = 0; i < n; i++) a[i] *= b[i]; } // want whyopt/ComplexArithmetic
void check(int *R a, const int *R b, int n) { for (int i = 0; i < n; i++) { assert(b[i] > 0); a[i] = b[i] * 3; } } // want whyopt/EarlyExit
void pick(int *R a, const int *R b, const int *R on, int n) { for (int i = 0; i < n; i++) a[i] = on[i] ? b[i] : 7; } // want whyopt/ConditionalAccess
void split(int *R a, int *R b, const int *R c, int n) { for (int i = 1; i < n; i++) { a[i] = a[i - 1] * a[i] + 1; b[i] = c[i] * 5; } } // want whyopt/Dependence
void move(float *a, const int *x, int n) { for (int i = 0; i < n; i++) a[i] = a[x[i]] * 3; } // want whyopt/IndirectDependence
void plain(int *R a, int n) { _Pragma("clang loop vectorize(disable)") for (int i = 0; i < n; i++) a[i] *= 3; } // want whyopt/FromCode/Pragma
