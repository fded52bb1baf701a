// build gcc -O2 -shared -fPIC
void product(float *a, const float *b, const float *c, int n) { for (int i = 0; i < n; i++) a[i] = b[i] * c[i]; } // want whyopt/FromCode/Overlap
void twice(int *restrict a, const int *restrict b, int n) { for (int i = 0; i < n; i++) a[i] = 2 * b[i]; } // want gcc/NeedsRemainder
