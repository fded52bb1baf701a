__attribute__((noinline)) static void work(int *restrict out, const int *restrict in, int n) {
  for (int i = 0; in[i] != n; i++)
    out[in[i]] += out[i];
}
void *two = work;
