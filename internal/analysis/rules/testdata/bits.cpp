#include <vector>
__attribute__((noinline)) void invert(std::vector<bool> &to, const std::vector<bool> &from, int n) {
  for (int i = 0; i < n; i++)
    to[i] = !from[i]; // want whyopt/Idiom/BitVector; heat 90 on mov; never alias
}
int main(int argc, char **) {
  std::vector<bool> a(argc * 100), b(argc * 100);
  invert(a, b, argc * 100);
}
