#include <cstdio>
#include <numeric>
#include <vector>
__attribute__((noinline)) double mean(const std::vector<double> &v) {
  return std::accumulate(v.begin(), v.end(), 0.0) / v.size();
}
int main() {
  std::vector<double> v(4096, 1);
  double t = 0;
  for (int r = 0; r < 100000; r++) { v[r % 4096] = r % 4; t += mean(v); }
  std::printf("%g\n", t);
}
