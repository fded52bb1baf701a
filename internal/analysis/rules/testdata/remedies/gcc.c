// build gcc -O2 -shared -fPIC; build gcc -O3 -shared -fPIC
#include <math.h>
#define R restrict
float total(const float *a, int n) { float s = 0; for (int i = 0; i < n; i++) s += a[i]; return s; } // want gcc/InOrderReduction
void roots(float *R a, const float *R b, int n) { for (int i = 0; i < n; i++) a[i] = sqrtf(b[i]); } // want whyopt/FromCode/MathErrno
void scale(float *R a, const float *R b, const int *R on, int n) { for (int i = 0; i < n; i++) { float v = b[i] * 3; a[i] = on[i] ? v : 0; } } // want whyopt/FromCode/TrappingMath; never ?:
void keep(int *R a, const int *R b, int n) { for (int i = 0; i < n; i++) if (b[i] > 9) a[i] = b[i]; } // want whyopt/FromCode/ConditionalStore
void pick(int *R a, const int *R b, const int *R on, int n) { for (int i = 0; i < n; i++) a[i] = on[i] ? b[i] : 7; } // want whyopt/FromCode/ConditionalLoad; never ?:
void green(unsigned char *R a, const unsigned char *R p, int n) { for (int i = 0; i < n; i++) a[i] = p[3 * i] + p[3 * i + 1] + p[3 * i + 2]; } // want gcc/UnsupportedShuffle
void shift(unsigned *R a, const unsigned *R b, int n) { for (int i = 0; i < n; i++) a[i] <<= b[i]; } // want gcc/MissingOperation
void count(int *R bins, const unsigned char *R x, int n) { for (int i = 0; i < n; i++) bins[x[i]]++; } // want whyopt/FromCode/Scatter; never restrict
void look(float *a, const float *b, const int *x, int n) { for (int i = 0; i < n; i++) a[i] = b[x[i]]; } // want whyopt/FromCode/Gather
void ratio(int *R a, const int *R b, int n) { for (int i = 0; i < n; i++) a[i] /= b[i]; } // want whyopt/FromCode/Division
int first(const int *a, int n) { for (int i = 0; i < n; i++) if (a[i] < 0) return i; return n; } // want whyopt/FromCode/EarlyExit
struct row { char *cells; int n; };
void bump(struct row *r) { for (int i = 0; i < r->n; i++) r->cells[i]++; } // want whyopt/FromCode/ReloadedBound
