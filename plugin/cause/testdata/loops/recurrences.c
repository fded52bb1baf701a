// Variables that carry a value from one iteration to the next.
#include "arrays.h"

unsigned hash(const unsigned char *s, int n) {
  unsigned h = 0;
  for (int i = 0; i < n; i++)
    h = h * 31 + s[i]; // want Recurrence(Update=h = h * 31 + s[i])
  return h;
}

unsigned crc(const unsigned char *s, const unsigned *table, int n) {
  unsigned c = ~0u;
  for (int i = 0; i < n; i++)
    c = table[(c ^ s[i]) & 255] ^ (c >> 8); // want Recurrence
  return c;
}

void random_fill(unsigned seed) {
  for (int i = 0; i < N; i++) {
    seed = seed * 1664525 + 1013904223; // want Recurrence
    ia[i] = seed >> 8;
  }
}

float horner(float t) {
  float r = 0;
  for (int i = 0; i < N; i++)
    r = r * t + u[i]; // want Recurrence
  return r;
}

void smooth(float alpha) {
  float level = 0;
  for (int i = 0; i < N; i++) {
    level += alpha * (u[i] - level); // want Recurrence
    v[i] = level;
  }
}

unsigned long fibonacci(int n) {
  unsigned long a = 0, b = 1;
  for (int i = 0; i < n; i++) {
    unsigned long next = a + b; // want Recurrence
    a = b;
    b = next;
  }
  return a;
}

float compensated_sum(void) {
  float s = 0, error = 0;
  for (int i = 0; i < N; i++) {
    float term = u[i] - error; // want Recurrence
    float next = s + term;
    error = (next - s) - term;
    s = next;
  }
  return s;
}

void prefix_sum(void) {
  int s = 0;
  for (int i = 0; i < N; i++) {
    s += ia[i]; // want RunningValue(Update=s += ia[i]; Use=ib[i] = s)
    ib[i] = s;
  }
}

void float_prefix_sum(void) {
  float s = 0;
  for (int i = 0; i < N; i++) {
    v[i] = s;
    s += u[i]; // want RunningValue
  }
}

void running_max(void) {
  int m = 0;
  for (int i = 0; i < N; i++) {
    m = ia[i] > m ? ia[i] : m; // want RunningValue
    ib[i] = m;
  }
}

unsigned two_level_checksum(const unsigned char *s, int n) {
  unsigned a = 1, b = 0;
  for (int i = 0; i < n; i++) {
    a += s[i]; // want RunningValue(Use=b += a)
    b += a;
  }
  return b << 16 | a;
}

void previous_element(void) {
  float before = 0;
  for (int i = 0; i < N; i++) {
    u[i] = (v[i] + before) * 0.5f;
    before = v[i];
  }
}

void two_previous_elements(void) {
  float one = 0, two = 0;
  for (int i = 0; i < N; i++) {
    u[i] = (v[i] + one + two) / 3;
    two = one;
    one = v[i];
  }
}

void previous_result_used_early(void) {
  float t = 0;
  for (int i = 0; i < N; i++) {
    u[i] = t * x[i];
    t = v[i] + w[i]; // want LateDefinition(Use=u[i] = t * x[i])
    v[i] = u[i] + x[i];
  }
}

void wrapped_index(void) {
  int before = N - 1;
  for (int i = 0; i < N; i++) {
    u[i] = v[i] + v[before]; // want WrapAround(Access=v[before])
    before = i;
  }
}

void held_value(void) {
  float held = 0;
  for (int i = 0; i < N; i++) {
    if (u[i] > 0) // want LastValue
      held = x[i] * x[i];
    v[i] = held * w[i];
  }
}

void pack(void) {
  int j = 0;
  for (int i = 0; i < N; i++)
    if (v[i] > 0)
      u[j++] = v[i]; // want ConditionalIndex(Access=u[j++])
}

void unpack(void) {
  int j = -1;
  for (int i = 0; i < N; i++)
    if (u[i] > 0) {
      j++; // want ConditionalIndex(Access=v[j])
      u[i] = v[j];
    }
}

int *filter(const int *in, int *out, int n) {
  for (int i = 0; i < n; i++)
    if (in[i] & 1)
      *out++ = in[i]; // want ConditionalIndex(Access=*out++)
  return out;
}

int branchless_filter(void) {
  int j = 0;
  for (int i = 0; i < N; i++) {
    ib[j] = ia[i];
    j += ia[i] > 0; // want ConditionalIndex(Access=ib[j])
  }
  return j;
}

void sometimes_two(void) {
  int j = -1;
  for (int i = 0; i < N / 2; i++) {
    j++; // want ConditionalIndex
    u[j] = v[i] + x[i];
    if (w[i] > 0) {
      j++;
      u[j] = w[i] + x[i];
    }
  }
}

void growing_step(int row) {
  int k = row;
  for (int j = row; j < M; j++) {
    flat[k] += q2[row][j];
    k += j + 1; // want RunningValue
  }
}

void ring(int start) {
  int at = start;
  for (int i = 0; i < N; i++) {
    u[i] = v[at];
    at = (at + 1) % 37; // want Recurrence
  }
}

struct node { struct node *next; int value; };

int list_sum(const struct node *p) {
  int s = 0;
  for (; p; p = p->next) // want PointerChase(Load=p->next)
    s += p->value;
  return s;
}

int follow(int at) {
  for (int i = 0; i < N; i++)
    at = pick[at]; // want PointerChase(Load=pick[at])
  return at;
}

int collatz(unsigned n) {
  int steps = 0;
  while (n != 1) { // want UnknownTripCount(Condition=n != 1)
    n = n & 1 ? 3 * n + 1 : n / 2; // want Recurrence
    steps++;
  }
  return steps;
}

int saturating_sum(void) {
  int s = 0;
  for (int i = 0; i < N; i++) {
    s += ia[i]; // want Recurrence
    if (s > 1000)
      s = 1000;
  }
  return s;
}
