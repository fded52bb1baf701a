// build clang-22 -O2 -fPIC -shared -fsemantic-interposition
unsigned fold(unsigned x) { return x ^ x >> 7; }
unsigned total(const unsigned *v, int n) {
  unsigned sum = 0;
  for (int i = 0; i < n; i++)
    sum += fold(v[i]); // want whyopt/LinkageCall; heat 60 on call; says -fno-semantic-interposition
  return sum;
}
