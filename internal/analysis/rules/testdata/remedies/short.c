// build clang-22 -O2 -shared -fPIC
void sum(short *a, const short *b, int n) { for (int i = 0; i < n; i++) a[i] += b[i]; } // want whyopt/VectorBodyCold/Checks; heat 90 on ^(lea|cmp|set); heat 5 on padd
