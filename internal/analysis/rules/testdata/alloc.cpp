#include <cstdio>
#include <vector>
__attribute__((noinline)) long window(const int *v, int n, int w) {
  long total = 0;
  for (int i = 0; i + w < n; i++) {
    std::vector<int> scratch(v + i, v + i + w); // want whyopt/AllocationInLoop; heat 60 beneath new
    scratch[i % w] += 1;
    total += scratch[total % w]; // heat 10 on div
  }
  return total;
}
int main(int argc, char **) {
  static int v[10000];
  for (int i = 0; i < 10000; i++) v[i] = i % 13;
  long t = 0;
  for (int r = 0; r < 1500; r++) t += window(v, 10000, 4 + argc);
  std::printf("%ld\n", t);
}
