// The word in brackets after each assertion is the status that it must get.
typedef struct { unsigned char *data; int len; } Span;
const char *text = "// whyopt: expect nothing";
// whyopt: this line is prose, and is passed over

static inline void mask(Span *s, unsigned char key) {
  // whyopt: expect vectorize -- [failed], since one copy is not
  for (int i = 0; i < s->len; i++)
    s->data[i] = (s->data[i] ^ key) + 1;
}

void header(unsigned char *data, int len) {
  Span local = {data, len};
  mask(&local, 1); // whyopt: expect vectorize, inline -- [passed]
}

void body(Span *s) {
  // whyopt: expect vectorize -- [failed]
  // whyopt: forbid vectorize -- [passed]
  // whyopt: forbid inline -- [failed]
  mask(s, 2);
}

void add(int *a, int n) {
  /* whyopt: expect vectorize -- [passed] */
  // whyopt: forbid vectorize -- [failed]
  // whyopt: forbid spill division -- [passed]
  for (int i = 0; i < n; i++)
    a[i] += 3; // whyopt: expect vectorize -- [passed]
}

__attribute__((noinline)) int apart(int x) { return x * x; }

int divide(int *a, int n, int by) {
  // whyopt: forbid division -- [failed]
  // whyopt: forbid NeverInline -- [failed]
  for (int i = 0; i < n; i++)
    by += apart(a[i] / by); // whyopt: expect inline -- [failed]
  return apart(by) + 1; // whyopt: forbid inline -- [passed]
}

void *malloc(unsigned long), *memcpy(void *, const void *, unsigned long);

void clone_all(char **rows, int n) {
  // whyopt: forbid allocation copy -- [failed]
  // whyopt: expect unroll -- [failed], though LLVM files its advice against that as passed
  for (int i = 0; i < n; i++)
    rows[i] = memcpy(malloc(n), rows[i], n);
}

static inline void unused(int *a, int n) {
  for (int i = 0; i < n; i++) a[i]++; // whyopt: forbid spill -- [failed], since it has no code
}

// whyopt: expect vectorize -- [failed]

int main(void) { return 0; } // whyopt: expect vectorize -- [failed]
