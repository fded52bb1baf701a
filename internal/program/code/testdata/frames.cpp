#include <algorithm>
#include <cstdio>
#include <stdexcept>
#include <vector>

namespace lib {
inline namespace v2 {
template <class T> struct Lexer {
  std::vector<T> input;
  std::size_t at = 0;
  T peek() const { return input.at(at); }
  __attribute__((noinline)) T get() {
    T value = peek();
    at++;
    return value;
  }
};
} // namespace v2
} // namespace lib

int discarded(std::vector<int> &values) {
  std::stable_sort(values.begin(), values.end());
  return values[0];
}

int main(int argc, char **) {
  lib::Lexer<char> narrow;
  lib::Lexer<long> wide;
  narrow.input.resize(argc);
  wide.input.resize(argc * 3);
  std::sort(wide.input.begin(), wide.input.end(), [](long a, long b) { return a > b; });
  long sum = 0;
  for (int i = 0; i < argc; i++) {
    try {
      sum += narrow.get() + wide.get();
    } catch (const std::out_of_range &) {
      std::puts("past the end");
    }
  }
  return sum;
}
