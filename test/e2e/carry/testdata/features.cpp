// A little of all that makes a compiler clone, merge, split or outline code.
#include <coroutine>
#include <stdio.h>

#define KEEP __attribute__((noinline))

#ifdef __x86_64__
asm(".globl __x86_return_thunk\n__x86_return_thunk: ret");
#endif

struct Counter {
  struct promise_type {
    int value;
    Counter get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int next) { return value = next, std::suspend_always{}; }
    void return_void() {}
    void unhandled_exception() { throw; }
  };
  std::coroutine_handle<promise_type> handle;
  ~Counter() { handle.destroy(); }
};

struct Guard {
  const char *name;
  ~Guard() { puts(name); }
};

KEEP int checked(int n) {
  if (n % 1000 == 999)
    throw n;
  return n * 3;
}

KEEP Counter count(int end) {
  Guard guard{"counted"};
  for (int i = 0; i < end; i++)
    co_yield checked(i % 900);
}

struct Shape {
  virtual int area(int scale) const = 0;
};
struct Square : Shape {
  int area(int scale) const override { return checked(scale) * scale; }
};
struct Strip : Shape {
  int area(int scale) const override { return scale; }
};

KEEP static void add(int *out, const int *in, int n) {
  for (int i = 0; i < n; i++)
    out[i] += in[i];
}
KEEP static void accumulate(int *out, const int *in, int n) {
  for (int i = 0; i < n; i++)
    out[i] += in[i];
}

KEEP float norm(const float *values, int n) {
  float sum = 0;
  for (int i = 0; i < n; i++)
    sum += values[i] * values[i];
  return sum;
}

KEEP int dispatch(int operation, int n) {
  switch (operation) {
  case 0: return checked(n);
  case 1: return checked(n + 1) + 1;
  case 2: return checked(n * 5) + 1;
  case 3: return printf("three\n");
  case 4: return n / operation;
  }
  return 0;
}

int a[256], b[256] = {1, 2, 3};
float values[256] = {1, 2};

int main(int argc, char **) {
  int unused; // a warning to compare
  Square square;
  Strip strip;
  const Shape *volatile shapes[] = {&square, &strip};
  long total = 0;
  for (int i = 0; i < 2000; i++) {
    try {
      total += shapes[i % 7 == 0]->area(i) + dispatch(i % 3, argc);
    } catch (int thrown) {
      Guard guard{"caught"};
      total -= checked(thrown + 1);
    }
    add(a, b, 200 + argc);
    accumulate(a + 1, b, 100 + argc);
  }
  Counter counter = count(100 * argc);
  for (counter.handle.resume(); !counter.handle.done(); counter.handle.resume())
    total += counter.handle.promise().value;
  printf("%ld %d %g\n", total, a[2], norm(values, 255 + argc));
}
