// build clang-22 -Os -shared -fPIC
void sum(int *a, const int *b, int n) { for (int i = 0; i < n; i++) a[i] += b[i]; } // want llvm/CantVersionLoopWithOptForSize; want whyopt/BuiltForSize; never vectorize(enable)
