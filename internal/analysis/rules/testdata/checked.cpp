#include <cstdio>
#include <vector>
__attribute__((noinline)) int gather(const std::vector<int> &table, const std::vector<int> &indices) {
  int sum = 0;
  for (int index : indices)
    sum += table.at(index); // want whyopt/EarlyExit; heat 80 on cmp
  return sum;
}
int main() {
  std::vector<int> table(256, 1), indices(4096, 7);
  long total = 0;
  for (int round = 0; round < 60000; round++) {
    indices[round % 4096] = round % 256;
    total += gather(table, indices);
  }
  std::printf("%ld\n", total);
}
