#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define N 64
#define CHECK(c) do { if (!(c)) return -1; } while (0)
#define EACH(im) for (int i = 0; i < im->len; i++)
typedef unsigned char byte;
typedef struct { byte *px; int len, level; unsigned sum; } Image;
struct Job { _Atomic(int) stop; volatile int port; byte *px; unsigned few : 3; };

float a[N + 2], b[N + 2], c[N + 2], m[N][N];
unsigned table[N], keys[N];
int width = N, height = 2;
byte *rows[2], *memory;

static double level(const Image *im) { return im->level; }
static void poke(int at, byte value) { memory[at] = value; }
static void fail(void (*hook)(void), int n) { hook(); if (n) __builtin_trap(); }
static void grow(Image *im) { im->len++; }

void brighten(Image *im) {
  if (im->len > 0) {
    const int len = im->len;
    byte *px = im->px;
    const double level_im = level(im);
    unsigned int sum = im->sum;
    for (int i = 0; i < len; i++) {
      px[i] += (int)(level_im / 2 * 10);
      sum += px[i];
    }
    im->sum = sum;
  }
}

void invert(void) {
  for (int y = 0; y < height; y++) {
    if (width > 0) {
      const int width_local = width;
      byte *rows_y = rows[y];
      for (int x = 0; x < width_local; x++)
        rows_y[x] = ~rows_y[x]; // in place
    }
  }
}

void clear(int n) {
  byte *memory_local = memory;
  for (int i = 0; i < n; i++) memory_local[i] = (byte)i;
}

void count(const byte *in, unsigned *odd, int n) {
  if (n != 0) {
    unsigned int odd_local = *odd;
    while (n--)
      odd_local += *in++ & 1;
    *odd = odd_local;
  }
}

void upper(char *s) {
  const unsigned long strlen_s = strlen(s);
  for (size_t i = 0; i < strlen_s; i++)
    s[i] = toupper(s[i]);
}

void lower(char *s) {
  const unsigned long strlen_s = strlen(s);
  for (size_t i = 0; i < strlen_s; i++)
    if (s[i] >= 'A' && s[i] <= 'Z') s[i] -= 'A' - 'a';
}

int refusals(Image *im, Image *maybe, struct Job *job, char *s, void (*hook)(void), unsigned *total, int n) {
  for (int i = 0; !job->stop && i < n; i++) job->px[i]++;
  for (int i = 0; i < n; i++) job->px[i] = job->port;
  for (int i = 0; i < im->len; i++) hook();
  for (int i = 0; i < im->len; i++) fail(hook, n);
  for (int i = 0; i < n; i++) if (maybe) s[i] = maybe->level;
  for (int i = 0; i < im->len && i < n; i++) grow(im);
  for (int i = 0; i < n; i++) { CHECK(s[i]); *total += s[i]; }
  for (int i = 0; i < n; i++) s[i] = job->few++;
  for (size_t i = 0; i < strlen(s); i++) s[i] ^= 32;
  EACH(im) { im->px[i] = 0; }
  for (int i = 0; i < im->len; i++) __asm__ volatile("" ::: "memory");
  for (int i = 0; i < im->len; i++) {
#ifdef SHRINK
    im->len--;
#endif
    s[i] = 0;
  }
  switch (n) {
    while (n-- > 0) { case 1: im->px[n] = 0; }
  }
  return 0;
}

void add(float *restrict out, const float in[restrict], int n) {
  for (int i = 0; i < n; i++) out[i] += in[i];
}

void shift(float *out, const float *in, int n) {
  for (int i = 0; i < n; i++) out[i] += in[i];
}

void order(int n) {
  for (int i = 0; i < n; i++) {
    a[i + 1] = c[i] + 1; /* the next one */
    // the old value
    b[i] += a[i];
  }
  for (int i = 0; i < n; i++) {
    if (!(b[i] > 9)) {
      c[i + 1] = a[i] + 3;
    }
    if (b[i] > 9) {
      a[i] = c[i] + 2;
    }
  }
  for (int i = 1; i < n; i++) {
    float half = c[i] / 2;
    a[i] = a[i - 1] / 2 + half;
  }
  for (int i = 1; i < n; i++) {
    b[i] = c[i] * 2;
  }
  for (int i = 0; i < n; i++) {
    const float a_ahead = a[i + 1];
    a[i] = b[i] + 1;
    c[i] = a[i] - a_ahead;
  }
  float t;
  for (int i = 1; i < n; i++) {
    t = c[i] / 2;
    c[i] = t;
    t = a[i] + b[i];
    a[i] = t / 4 + c[i - 1];
  }
  float last = 0;
  for (int i = 0; i < n; i++) {
    const float last_next = c[i] * 3;
    b[i] += last;
    last = last_next;
  }
  for (int i = 0; i < n; i++) table[keys[i] % N]++;
#pragma clang loop unroll_count(4)
  for (int i = 0; i < n; i++) keys[i] = i * 2654435761u;
}

void jumps(int n) {
  for (int i = 0; i < n; i++) {
    if (b[i] < 9) {
      c[i + 1] = a[i] + 2;
    } else {
      a[i] = c[i] + 1;
    }
  }
}

void ranges(int n, int k) {
  int before = n - 1;
  for (int i = 0; i < 1 && i < n; i++) {
    c[i] = b[i] + b[before];
    before = i;
  }
  for (int i = 1; i < n; i++) {
    c[i] = b[i] + b[i - 1];
    before = i;
  }
  {
    int i = 0;
    if (i < n) {
      const float a_k = a[k];
      for (; i < n && i <= k; i++)
        a[i] = a_k + b[i];
    }
    if (i < n) {
      const float a_k = a[k];
      for (; i < n; i++)
        a[i] = a_k + b[i];
    }
  }
  {
    int i = 0;
#pragma clang loop vectorize(assume_safety)
    for (; i < n && i <= (n - 1) / 2; i++) {
      a[i] = a[n - i - 1] + 1;
    }
#pragma clang loop vectorize(assume_safety)
    for (; i < n; i++) {
      a[i] = a[n - i - 1] + 1;
    }
  }
}

void nests(int n) {
  for (int i = 1; i < N; i++)
    for (int j = 0; j < n; j++)
      m[i][j] = m[i - 1][j] + j;
  for (int j = 0; j < n; j++) {
    c[j] = 0;
  }
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      c[j] += m[i][j];
  }
  for (int j = 0; j < n; j++) {
    c[j] = c[j] / 2;
  }
  for (int i = 1; i < N; i++)
    for (int j = 0; j < N; j++)
      if (m[0][j] > 0)
        m[i][j] += m[i - 1][j];
  for (int i = 0; i < N; i++)
    for (int j = 0; j <= i && j < n; j++)
      m[i][j]++;
  for (int j = 0; j < n - 1; j++)
    for (int i = 1; i < N; i++) m[i][j] = m[i - 1][j + 1];
  int j;
  for (j = 0; j < n; j++)
    for (int i = 0; i < height; i++) m[i][j]++;
  a[0] = j;
}

static float plus(float x, float y) {
#pragma clang fp reassociate(on)
  return x + y; }

float reductions(int n) {
  float positive = 0, mixed = 0, least = INFINITY, most = 0, exact = 0, lost = 0;
  int where = -1;
  for (int i = 0; i < n; i++) {
#pragma clang fp reassociate(on)
    positive += keys[i] & 1 ? (float)(keys[i] & 7) : 0;
  }
  double mixed_wide = mixed;
  for (int i = 0; i < n; i++) {
#pragma clang fp reassociate(on)
    mixed_wide += 0.5 * (keys[i] & 7);
  }
  mixed = (float)mixed_wide;
  {
    int i = 0;
    float least_lanes[16];
    for (int lane = 0; lane < 16; lane++) least_lanes[lane] = least;
    for (; i < n && n - i >= 16; i += 16) {
      for (int lane = 0; lane < 16; lane++) {
        const float value = a[i + lane];
        least_lanes[lane] = value < least_lanes[lane] ? value : least_lanes[lane];
      }
    }
    for (int lane = 0; lane < 16; lane++) least = least_lanes[lane] < least ? least_lanes[lane] : least;
    for (; i < n; i++)
      if (a[i] < least) least = a[i];
  }
  {
    int i = 0;
    const float most_before = most;
    float most_lanes[16];
    for (int lane = 0; lane < 16; lane++) most_lanes[lane] = most;
    for (; i < n && n - i >= 16; i += 16) {
      for (int lane = 0; lane < 16; lane++) {
        const float value = b[i + lane];
        most_lanes[lane] = value > most_lanes[lane] ? value : most_lanes[lane];
      }
    }
    for (int lane = 0; lane < 16; lane++) most = most_lanes[lane] > most ? most_lanes[lane] : most;
    for (; i < n; i++) {
      if (b[i] > most) {
        most = b[i];
        where = i;
      }
    }
    for (i = 0; most != most_before && i < n; i++) {
      if (b[i] == most) {
        most = b[i];
        where = i;
        break;
      }
    }
  }
  for (int i = 0; i < n; i++) {
    float term = a[i] - lost, next = exact + term;
    lost = (next - exact) - term;
    exact = next;
  }
  return plus(positive, mixed) + least + most + where + exact;
}

/* 2^64 / |d|, rounded down. */
static inline unsigned long long inverse_uint(unsigned int d) {
  return d ? ~0ULL / d : 0;
}

/* n % d, given inverse_uint(d). */
static inline unsigned int remainder_uint(unsigned int n, unsigned int d, unsigned long long inverse) {
  const unsigned long long guess = (unsigned long long)(__extension__ (unsigned __int128)n * inverse >> 64);
  const unsigned long long rest = n - guess * d;
  return (unsigned int)(rest >= d ? rest - d : rest);
}

/* Keeps the odd keys. */
unsigned scalars(unsigned *out, unsigned n, unsigned buckets, float scale) {
  unsigned used = 0, h = 0;
  for (unsigned i = 0; i < n; i++) {
    const int keep = !!(keys[i] & 1);
    unsigned int spare;
    unsigned int *const places[2] = {&spare, &out[used]};
    *places[keep] = keys[i];
    used += keep;
  }
  for (unsigned i = 0; i < n; i++)
    h = __builtin_unpredictable(keys[i] < h) ? h / 2 : h + keys[i];
  const unsigned long long inverse_buckets = inverse_uint(buckets);
  for (unsigned i = 0; i < n; i++)
    h += remainder_uint(keys[i], buckets, inverse_buckets);
  const float inverse_scale = 1.0f / scale;
  for (unsigned i = 0; i < n; i++)
    c[i] = b[i] * inverse_scale;
  for (size_t i = 0; i < n; i++)
    table[i] = (unsigned int)i + 1;
  for (unsigned i = 0; i < n; i++) {
    if (n - i > 16) __builtin_prefetch(&table[keys[i + 16] % N]);
    unsigned slot = keys[i] % N;
    h += table[slot];
  }
  for (unsigned i = 0; i < n; i++) h += table[i];
  return h + used;
}

__attribute__((always_inline)) static inline int one(void) { return 1; }
int two(void) { return 2; }

int main(void) {
  static byte pixels[3][N];
  char word[] = "Word";
  unsigned odd = 0, out[N];
  Image im = {pixels[2], N, 3, 0};
  rows[0] = pixels[0], rows[1] = memory = pixels[1];
  for (int i = 0; i < N; i++) a[i] = i % 5, b[i] = i % 17, c[i] = i % 3;
  brighten(&im), invert(), clear(N), count(pixels[1], &odd, N), count(0, 0, 0), lower(word), upper(word), add(a, b, N), shift(a + 1, a, 9);
  order(N), jumps(N), ranges(N, 20), nests(N - one());
  printf("%u %u %s %g", im.sum, odd, word, reductions(N));
  printf(" %u", scalars(out, N, 7, two()));
  for (int i = 0; i < N; i++) printf(" %g %g %g %g", a[i], b[i], c[i], m[N - 1][i]);
}
