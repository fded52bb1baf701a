// build gcc -O2 -fno-tree-loop-vectorize -shared -fPIC
void product(float *a, const float *b, const float *c, int n) { for (int i = 0; i < n; i++) a[i] = b[i] * c[i]; } // want whyopt/FromCode/VectorizerOff
