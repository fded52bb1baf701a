__attribute__((noinline)) static void work(int *restrict out, const int *restrict in, int n) {
  for (int i = 0; i < n; i++)
    out[i] += in[i];
}
void *one = work;
int main(void) {}
