#include <cstdio>
#include <numeric>
#include <vector>
__attribute__((noinline)) double total(const std::vector<double> &v) { return std::reduce(v.begin(), v.end()); }
int main() {
  std::vector<double> v(2048);
  for (int r = 0; r < 300000; r++) v[r % 2048] = total(v) > r;
  std::printf("%g\n", v[9]);
}
