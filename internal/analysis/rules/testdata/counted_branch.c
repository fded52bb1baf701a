__attribute__((noinline)) int count(int *restrict out, const int *in, int n) {
  int kept = 0;
  for (int i = 0; i < n; i++) // heat 50 on .
    if (in[i] > 0) // misses branch 90 on ^j; want whyopt/Mispredicted/Choice; bound branch; evidence counted
      out[kept++] = in[i];
  return kept;
}
int main(int argc, char **argv) { return count((int *)argv, (int *)*argv, argc); }
