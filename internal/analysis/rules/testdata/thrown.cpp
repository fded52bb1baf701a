#include <cstdio>
__attribute__((noinline)) int digit(char c) {
  if (c < '0' || c > '9')
    throw c; // want whyopt/Idiom/Throw; heat 90 beneath __cxa_throw
  return c - '0';
}
int main(int, char **argv) { std::printf("%d\n", digit(argv[0][0])); }
