#include <cstdio>
#include <cstdlib>

struct Mixer {
  unsigned state = 1;
  unsigned step(unsigned x) {
    if (x == state) std::printf("%u %u %u %u %u %u\n", x / 3, x / 5, x / 7, x / 11, x / 13, x / 17);
    x = (x ^ x >> 15) * 0x2c1b3c6d;
    x = (x ^ x >> 12) * 0x297a2d39;
    x = (x ^ x >> 13) * 0x85ebca6b;
    return (x ^ x >> 16) * 0xc2b2ae35 | 2;
  }
};

#define BOTH(m, x) m.step(std::strtol(x, nullptr, 10))

int main(int argc, char **argv) {
  Mixer m;
  unsigned x = BOTH(m, argv[0]);
  for (int i = 0; i < 40000000; i++) x = m.step(x + argc);
  return m.step(x) == 0;
}
