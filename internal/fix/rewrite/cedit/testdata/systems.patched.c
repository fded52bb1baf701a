#include <stdio.h>

// A tagged value holds a bool only when its tag says so.
static struct { int tag; union { _Bool truth; long number; } as; } accumulator = {0, {.number = 1234}};
static long toggle(char *out) {
  const int tag = accumulator.tag;
  for (int i = 0; i < 4; i++) { if (tag == 1) accumulator.as.truth ^= 1; out[i] = 1; }
  return accumulator.as.number;
}

// A call converts its result, and orders its stores.
static struct { unsigned state : 3; } machine;
static unsigned state(void) { return machine.state; }
static int stack[8] = {1, 2, 3, 4, 5, 6}, depth = 6;
static int pop(void) { return stack[--depth]; }
static long accessors(void) {
  long sum = 0;
  for (int i = 0; i < 4; i++) { sum += (state() - 1) / 2; machine.state++; }
  for (int i = 0; i < 2; i++) sum += pop() * pop();
  for (int i = 0; i < 2; i++) sum += stack[--depth];
  return sum;
}

// The text around a result's type and value.
typedef struct { int cells[9]; } Row;
static Row rows[2] = {{{1}}, {{2}}};
static Row first(void), second(void);
static Row first(void) { return rows[0]; }
static Row second(void) { return rows[1]; }
static const Row *pointed(Row *p) { return p; }

// A local array that is indexed lies in memory, and in one place for all iterations.
static int pick(int x) { int both[2] = {x * 3, x * x}; return both[x & 1]; }
int scratch(const int *in, int *out, int n) {
  int counts[64] = {0}, sums[2] = {0};
  for (int i = 0; i < n; i++) counts[in[i] & 63]++;
  for (int i = 2; i < n; i++) counts[i] = counts[i - 2] + in[i];
#pragma clang loop vectorize(assume_safety)
  for (int i = 0; i < n; i++) sums[0] += out[i] = in[i];
  for (int i = 0; i < n; i++) { int both[2] = {i, -i}; out[i] = both[in[i] & 1]; }
  for (int i = 0; i < n; i++) out[i] = pick(in[i]);
  for (int i = 0; i < n; i++) out[i] = pick(out[n - 1 - i]);
  return counts[1] + sums[0];
}

// An empty nest may have an inner loop that, on its own, runs through all its counter's values.
static int grid[8][8];
static int empty(size_t n, int m) {
  if (n > 0) {
    for (size_t j = 0; j < n - 1; j++) for (size_t i = 0; i < n; i++) grid[j][i]++;
  }
  if (m > 0) {
    for (int j = 1; j != m; j++) for (int i = 0; i < m; i++) grid[j][i]++;
  }
  if (m > 0) {
    for (size_t j = 0; j < m; j++) for (int i = 0; i < m; i++) grid[j][i]++;
  }
  for (int i = 0; i < 8; i++) if (n > 0) for (size_t j = 0; j <= n - 1; j++) grid[j][i]++;
  const size_t last = n - 1;
  if (n > 0) {
    for (size_t j = 0; j < last; j++) for (size_t i = 0; i < n; i++) grid[j][i]++;
  }
  return grid[1][1];
}

// The middle is half of all that stands beside the counter.
void mirror(int *a, int n) {
  {
    int i = 0;
#pragma clang loop vectorize(assume_safety)
    for (; i < n && i <= (n - 1) / 2; i++) a[i] = a[(n - i) - 1] + i;
#pragma clang loop vectorize(assume_safety)
    for (; i < n; i++) a[i] = a[(n - i) - 1] + i;
  }
}

// A narrow bit-field is promoted to int, but a variable of its type is not.
static struct { unsigned level : 3; } cells[33];
static int promoted(int *out, const int *next) {
  for (int i = 0; i < 32; i++) { cells[i].level = i; out[i] = (cells[i + 1].level - 5) / 2; }
  for (int i = 0; i < 32; i++) { if (32 - i > 16) __builtin_prefetch(&next[next[(((unsigned int)cells[i + 16].level) - 1) % 8]]); const unsigned level = cells[i].level; out[i] += next[next[(level - 1) % 8]]; }
  return out[0];
}

// A negative int is above an unsigned bound, and a negative long below it.
void compared(int *a, int from) {
  for (int i = from; i < 10u; i++) a[i] = 7;
  for (long i = 0; i < 10u; i++) a[i] = 7;
}

// Clang loads an element's parts together, and under the pragma even past a store to one of them.
typedef struct { int re, im; } Pair;
void regrouped(Pair *z, int *out, int k, int n) {
  for (int i = 0; i < n; i++) { z[i].im = z[i].re * 3; out[i] = i; z[i].re = z[i].im + 1; }
  for (int i = 0; i < n; i++) { z[i].im = z[i].re * 3; out[i] = out[n - 1 - i]; z[i].re = z[i].im + 1; }
  for (int i = 0; i < n; i++) { out[2 * i + k] = out[2 * i] * 3; z[i].re = out[2 * i + 1]; }
#pragma clang loop vectorize(assume_safety)
  for (int i = 0; i < n; i++) { z[i].im += z[i].re + out[i]; z[i].re += z[i].im * 2; }
}

int main(void) {
  char out[4];
  printf("%ld\n", toggle(out));
  printf("%ld\n", accessors());
  printf("%d\n", first().cells[0] + second().cells[0] + pointed(rows)->cells[0]);
  printf("%d\n", empty(0, -1) + empty(4, 4));
  int line[62] = {0};
  mirror(line, 62);
  printf("%d\n", line[31]);
  printf("%d\n", promoted(line, grid[7]));
  compared(line, -2);
  Pair pairs[30] = {{1, 2}};
  regrouped(pairs, line, 1, 30);
  printf("%d\n", pairs[0].re);
  return 0;
}
