__attribute__((noinline)) long mix(const long *in, long pitch, int n) {
  long mixed = 0;
  for (int i = 0; i < n; i++)
    mixed = mixed * 3 + in[i * pitch]; // heat 90 on add.*\(; misses last-level 20 on add.*\(; want whyopt/WaitsForMemory/Counted; evidence counted
  return mixed;
}
int main(int argc, char **argv) { return mix((long *)argv, argc + 9, argc); }
