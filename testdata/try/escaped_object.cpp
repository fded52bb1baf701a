// The tally's address escapes, so a byte store may change it.
#include <cstdio>
enum { N = 4096 };
struct Tally {
  int negative = 0, energy = 0, bits = 0;
  void add(int sample) {
    negative += sample < 0;
    energy += sample >> 4;
    bits ^= sample;
  }
};
static int samples[N];
Tally *volatile watched;

__attribute__((noinline)) void watch(Tally &tally) { watched = &tally; }

__attribute__((noinline)) int classify(const int *in, char **output, int n) {
  Tally tally;
  watch(tally);
  char *signs = *output;
  for (int i = 0; i < n; i++) {
    int sample = in[i];
    tally.add(sample);
    signs[i] = sample >> 15;
  }
  watched = nullptr;
  return tally.negative + tally.energy + tally.bits;
}

int main() {
  static char signs[N];
  char *output = signs;
  for (int i = 0; i < N; i++) samples[i] = short(i * 7919);
  unsigned h = 0;
  for (int r = 0; r < 30000; r++) h = h * 31 + classify(samples, &output, N - r % 2) + signs[r % N];
  std::printf("%u\n", h);
}
