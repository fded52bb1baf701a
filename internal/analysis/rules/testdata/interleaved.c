__attribute__((noinline)) void pick(float *restrict out, const float *in, const int *index, int n) {
#pragma clang loop vectorize_width(1) interleave_count(2)
  for (int i = 0; i < n; i++) // want llvm/Interleaved; says interleaved x2
    out[i] = in[index[i]]; // heat 50 on mov
}
int main(int argc, char **argv) { pick((float *)argv, (float *)*argv, (int *)argv[1], argc); }
