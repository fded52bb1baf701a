// build clang-22 -O2 -shared -fPIC -fsanitize=signed-integer-overflow
void twice(int *a, int n) { for (int i = 0; i < n; i++) a[i] *= 3; } // want whyopt/BuiltWithSanitizer
