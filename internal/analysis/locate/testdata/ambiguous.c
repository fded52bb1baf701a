// Two copies of one loop are vectorized with different factors. LLVM's records give both the same
// location, and do not say which call each came through.
#define INLINE static inline __attribute__((always_inline))

INLINE void widen(long *restrict out, const char *restrict in, int n, int wide) {
  for (int i = 0; i < n; i++)
    if (wide)
      out[i] += 3;
    else
      ((char *)out)[i] = in[i] + 5;
}

__attribute__((noinline)) void twice(long *restrict a, long *restrict b, const char *restrict in, int n, int m) {
  widen(a, in, n, 1);
  widen(b, in, m, 0);
}

int main(void) {}
