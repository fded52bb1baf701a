#define NDEBUG
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct { int a[8], n; } T;
typedef struct { int *d, len; } Buffer;

// Uses that the tree has no node for.
static int sized(T t) {
  unsigned char bytes[sizeof t];
  memcpy(bytes, &t, sizeof t);
  return bytes[4];
}
static int asserted(T t) {
  assert(t.n > 0);
  return t.a[t.n];
}
static int asserts_another(const T *t, int k) {
  assert(k > 0);
  return t->a[k];
}
static void stale(Buffer *b, int *other, int n) {
  for (int i = 0; i < n; i++) { other[i] = b->len++; assert(b->len > i); }
  if (n > 0) {
    int len = b->len;
    for (int i = 0; i < n; i++) { other[i] = len++; assert(i < n); }
    b->len = len;
  }
  for (int i = 1; i < n; i++) { other[i] = other[i - 1]; b->d[i] = i; assert(other[i] <= b->d[i]); }
}
static float watched(const float *x, int n) {
  float top = 0;
  for (int i = 0; i < n; i++) { if (x[i] > top) top = x[i]; assert(top >= x[i]); }
  {
    int i = 0;
    float top_lanes[16];
    for (int lane = 0; lane < 16; lane++) top_lanes[lane] = top;
    for (; i < n && n - i >= 16; i += 16) {
      for (int lane = 0; lane < 16; lane++) { const float value = x[i + lane];
      top_lanes[lane] = value > top_lanes[lane] ? value : top_lanes[lane]; }
    }
    for (int lane = 0; lane < 16; lane++) top = top_lanes[lane] > top ? top_lanes[lane] : top;
    for (; i < n; i++) { if (x[i] > top) top = x[i]; }
  }
  return top;
}
static int counted(int *a, int n) {
  Buffer b = {a, 0};
  for (int i = 0; i < n; i++) { b.len += a[i]; assert(b.len >= 0); }
  Buffer b_copy = b;
  for (int i = 0; i < n; i++) { b_copy.len += a[i]; assert(i < n); }
  b = b_copy;
  return b.len;
}
// The last statement gives a statement expression its value.
static void valued(int *a, int *b, int *c, int n) {
  for (int i = 1; i < n; i++) c[i] = ({ a[i] = b[i - 1] + 1; b[i] = i * 3; });
  for (int i = 1; i < n; i++) { b[i] = i * 3; a[i] = b[i - 1] + 1; }
}
static size_t bound(int m[4][4], int n) {
  int i, j = 0;
  for (i = 0; i < n; i++)
    for (j = 0; j < 3; j++) m[j][i] = 0;
  char text[j + 1];
  return sizeof text;
}

// Calls that only some values allow.
static int lowest(unsigned x) { int n = 0; while (!(x & 1)) x >>= 1, n++; return n; }
static int square(int x) { return x * x; }
static int guarded(const unsigned *in, int *out, int n, unsigned p) {
  int used = 0, more = 0;
  for (int i = 0; i < n; i++) {
    unsigned x = in[i];
    int y = x;
    if (__builtin_unpredictable(!!x)) out[used++] = lowest(x);
    if (__builtin_unpredictable(x && __builtin_ctz(x) > 1)) more++;
    if (__builtin_unpredictable(y < 1000 && square(y) > 50)) more++;
    if (p) out[i] = out[i] / lowest(p);
  }
  return __builtin_unpredictable(used > more) ? used : more;
}

// A node may be allocated without the members that its kind lacks.
struct Node { int kind; union { int small; struct { int pad[9], scale; } big; } u; };
static void variant(const struct Node *s, int *out, int n) {
  if (n > 0) {
    const int kind = s->kind;
    for (int i = 0; i < n; i++) { out[i] = i; if (kind == 2) out[i] *= s->u.big.scale; }
  }
}

// Text that is not what it seems.
typedef unsigned char byte;
struct Key { byte value; };
static void hidden_type(const struct Key *key, char *out, int byte) {
  const unsigned char value = key->value;
  for (int i = 0; i < 4; i++) out[i] = value ^ byte;
}
static int conditional(int x, int y, int *out, const Buffer *b) {
  if (x > 0
#ifdef STRICT
      && y > 0
#endif
      && x < 9) y = 1;
#ifdef STRICT
  if (x)
#endif
  for (int i = 0; i < b->len; i++) out[i] = 0;
  return y;
}
#ifdef _WIN32
__declspec(dllexport)
#endif
void exported(int *a, int n, int d) {
  for (int i = 0; i < n; i++) a[i] = a[i] / d;
}
static void bins(int *a, int n, double width) {
  for (int i = 0; i < n; i++) a[i] /= width;
  for (int i = 0; i < n; i++) a[i] = floor(a[i] / width);
}
#define LAST n - 1
static void mirror(int *a, int n) {
  {
    int i = 0;
#pragma clang loop vectorize(assume_safety)
    for (; i < n && i <= (LAST) / 2; i++) a[i] = a[LAST - i] + 1;
#pragma clang loop vectorize(assume_safety)
    for (; i < n; i++) a[i] = a[LAST - i] + 1;
  }
}
static int ahead(void **items, const int *order, int n) {
  int sum = 0;
  for (int i = 0; i < n; i++) {
    if (n - i > 16) __builtin_prefetch(&((T *)items[i + 16])->n);
    T *item = items[i];
    sum += item->n;
  }
  for (int i = 0; i < n; i++) {
    if (n - i > 16) __builtin_prefetch(&order[order[(i + 16) * 2] + 1]);
    int k = i;
    sum += order[order[k * 2] // the next
                 + 1];
  }
  return sum;
}

// A pointer is more than these allow.
__attribute__((const)) static int first(T t) { return t.a[0]; }
struct __attribute__((packed)) Wire { char tag; T t; };
static int second(T t) { return t.a[1]; }

int main(void) {
  T t = {{1, 2, 3}, 1};
  int a[8] = {0}, d[8] = {0}, m[4][4];
  Buffer b = {d, 0};
  stale(&b, a, 3);
  printf("%d %d %d %d %zu\n", sized(t), asserted(t), asserts_another(&t, 2), b.len, bound(m, 2));
  printf("%d\n", guarded((unsigned[]){0, 8, 1u << 20}, a, 3, 0));
  struct Node *small = calloc(1, 8);
  variant(small, a, 8);
  free(small);
  char text[4];
  hidden_type(&(struct Key){7}, text, 1);
  mirror(a, 8);
  printf("%d %d %d %d\n", text[3], a[0], a[7], ahead((void *[]){&t}, d, 1));
  int x[4] = {0}, y[4] = {0}, z[4] = {0};
  valued(x, y, z, 4);
  printf("%d %d %g\n", z[3], counted(x, 4), watched((float[]){1, 4, 2}, 3));
  struct Wire wire = {0, t};
  printf("%d %d\n", first(t), second(wire.t));
}
