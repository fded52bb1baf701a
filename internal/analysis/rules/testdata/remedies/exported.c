// build gcc -O2 -shared -fPIC
unsigned fold(unsigned x) { return x ^ x >> 7; }
unsigned total(const unsigned *v, int n) { unsigned s = 0; for (int i = 0; i < n; i++) s += fold(v[i]); return s; } // want gcc/Interposable
