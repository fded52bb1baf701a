// build clang-22 -O1 -shared -fPIC
void twice(int *a, int n) { for (int i = 0; i < n; i++) a[i] *= 2; } // want llvm/MissedForceOnly
