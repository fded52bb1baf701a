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
  /*+hoist-load*/for (int i = 0; i < im->len; i++) {
    im->px[i] += (int)(level(im) / 2 * 10);
    im->sum += im->px[i];
  }
}

void invert(void) {
  for (int y = 0; y < height; y++)
    /*+hoist-load*/for (int x = 0; x < width; x++)
      rows[y][x] = ~rows[y][x]; // in place
}

void clear(int n) {
  /*+expand-accessors*//*>hoist-load*/for (int i = 0; i < n; i++) poke(i, i);
}

void count(const byte *in, unsigned *odd, int n) {
  /*+promote*/while (n--)
    *odd += *in++ & 1;
}

void upper(char *s) {
  /*+hoist-load*/for (size_t i = 0; i < strlen(s); i++)
    s[i] = toupper(s[i]);
}

void lower(char *s) {
  /*+hoist-load*/for (size_t i = 0; i < strlen(s); i++)
    if (s[i] >= 'A' && s[i] <= 'Z') s[i] -= 'A' - 'a';
}

int refusals(Image *im, Image *maybe, struct Job *job, char *s, void (*hook)(void), unsigned *total, int n) {
  /*-hoist-load volatile or atomic*/for (int i = 0; !job->stop && i < n; i++) job->px[i]++;
  /*-hoist-load volatile or atomic*/for (int i = 0; i < n; i++) job->px[i] = job->port;
  /*-hoist-load not in sight*/for (int i = 0; i < im->len; i++) hook();
  /*-hoist-load not in sight*/for (int i = 0; i < im->len; i++) fail(hook, n);
  /*-hoist-load may not exist*/for (int i = 0; i < n; i++) if (maybe) s[i] = maybe->level;
  /*-hoist-load in another way*/for (int i = 0; i < im->len && i < n; i++) grow(im);
  /*-promote a `return` may leave*/for (int i = 0; i < n; i++) { CHECK(s[i]); *total += s[i]; }
  /*-hoist-load no access*/for (int i = 0; i < n; i++) s[i] = job->few++;
  /*-hoist-load may change*/for (size_t i = 0; i < strlen(s); i++) s[i] ^= 32;
  /*-hoist-load inside a macro*/EACH(im) { im->px[i] = 0; }
  /*-hoist-load inline assembly*/for (int i = 0; i < im->len; i++) __asm__ volatile("" ::: "memory");
  /*-hoist-load conditional compilation*/for (int i = 0; i < im->len; i++) {
#ifdef SHRINK
    im->len--;
#endif
    s[i] = 0;
  }
  switch (n) {
    /*-hoist-load label leads into*/while (n-- > 0) { case 1: im->px[n] = 0; }
  }
  return 0;
}

void add(float *out, const float in[], int n) {
  /*+restrict*/for (int i = 0; i < n; i++) out[i] += in[i];
}

void shift(float *out, const float *in, int n) {
  /*-restrict another way*//*-loop-pragma:vectorize(assume_safety) another writes*/for (int i = 0; i < n; i++) out[i] += in[i];
}

void order(int n) {
  /*+move-statement*/for (int i = 0; i < n; i++) {
    // the old value
    b[i] += a[i];
    a[i + 1] = c[i] + 1; /* the next one */
  }
  /*+move-statement*/for (int i = 0; i < n; i++) {
    if (b[i] > 9)
      a[i] = c[i] + 2;
    else
      c[i + 1] = a[i] + 3;
  }
  /*+split-loop*/for (int i = 1; i < n; i++) {
    float half = c[i] / 2;
    a[i] = a[i - 1] / 2 + half;
    b[i] = c[i] * 2;
  }
  /*+load-early*/for (int i = 0; i < n; i++) {
    a[i] = b[i] + 1;
    c[i] = a[i] - a[i + 1];
  }
  float t;
  /*+move-statement*/for (int i = 1; i < n; i++) {
    t = a[i] + b[i];
    a[i] = t / 4 + c[i - 1];
    t = c[i] / 2;
    c[i] = t;
  }
  float last = 0;
  /*+compute-early*/for (int i = 0; i < n; i++) {
    b[i] += last;
    last = c[i] * 3;
  }
  /*-loop-pragma:vectorize(assume_safety) another writes*/for (int i = 0; i < n; i++) table[keys[i] % N]++;
  /*+loop-pragma:unroll_count(4)*/for (int i = 0; i < n; i++) keys[i] = i * 2654435761u;
}

void jumps(int n) {
  /*+structure-jumps*/for (int i = 0; i < n; i++) {
    if (b[i] < 9) goto other;
    a[i] = c[i] + 1;
    goto next;
  other:
    c[i + 1] = a[i] + 2;
  next:;
  }
}

void ranges(int n, int k) {
  int before = n - 1;
  /*+peel*/for (int i = 0; i < n; i++) {
    c[i] = b[i] + b[before];
    before = i;
  }
  /*+split-range*/for (int i = 0; i < n; i++)
    a[i] = a[k] + b[i];
  /*+split-range*/for (int i = 0; i < n; i++) {
    a[i] = a[n - i - 1] + 1;
  }
}

void nests(int n) {
  for (int j = 0; j < n; j++)
    /*+interchange*/for (int i = 1; i < N; i++)
      m[i][j] = m[i - 1][j] + j;
  for (int j = 0; j < n; j++) {
    float total = 0;
    /*+interchange*/for (int i = 0; i < n; i++)
      total += m[i][j];
    c[j] = total / 2;
  }
  for (int j = 0; j < N; j++)
    if (m[0][j] > 0)
      /*+interchange*/for (int i = 1; i < N; i++)
        m[i][j] += m[i - 1][j];
  for (int j = 0; j < n; j++)
    /*+interchange*/for (int i = j; i < N; i++)
      m[i][j]++;
  for (int j = 0; j < n - 1; j++)
    /*-interchange may depend*/for (int i = 1; i < N; i++) m[i][j] = m[i - 1][j + 1];
  int j;
  for (j = 0; j < n; j++)
    /*-interchange read after*/for (int i = 0; i < height; i++) m[i][j]++;
  a[0] = j;
}

static float plus(float x, float y) { return /*+reassociate*/x + y; }

float reductions(int n) {
  float positive = 0, mixed = 0, least = INFINITY, most = 0, exact = 0, lost = 0;
  int where = -1;
  for (int i = 0; i < n; i++)
    if (keys[i] & 1) /*+reassociate*/positive += (float)(keys[i] & 7);
  for (int i = 0; i < n; i++) {
    /*+reassociate*/mixed += 0.5 * (keys[i] & 7);
  }
  /*+extreme*/for (int i = 0; i < n; i++)
    if (a[i] < least) least = a[i];
  /*+extreme*/for (int i = 0; i < n; i++) {
    if (b[i] > most) {
      most = b[i];
      where = i;
    }
  }
  for (int i = 0; i < n; i++) {
    float term = a[i] - lost, next = /*-reassociate rounding error*/exact + term;
    lost = (next - exact) - term;
    exact = next;
  }
  return plus(positive, mixed) + least + most + where + exact;
}

/* Keeps the odd keys. */
unsigned scalars(unsigned *out, unsigned n, unsigned buckets, float scale) {
  unsigned used = 0, h = 0;
  for (unsigned i = 0; i < n; i++)
    /*+select*/if (keys[i] & 1) out[used++] = keys[i];
  for (unsigned i = 0; i < n; i++)
    h = /*+select*/keys[i] < h ? h / 2 : h + keys[i];
  for (unsigned i = 0; i < n; i++)
    h += /*+invariant-divisor*/keys[i] % buckets;
  for (unsigned i = 0; i < n; i++)
    c[i] = /*+invariant-divisor*/b[i] / scale;
  /*+widen-index*/for (unsigned i = 0; i < n; i++)
    table[i] = i + 1;
  for (unsigned i = 0; i < n; i++) {
    unsigned slot = keys[i] % N;
    h += /*+prefetch*/table[slot];
  }
  for (unsigned i = 0; i < n; i++) h += /*-prefetch moves evenly*/table[i];
  return h + used;
}

/*+always-inline*/static int one(void) { return 1; }
/*+remove-noinline*/__attribute__((noinline)) int two(void) { return 2; }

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
