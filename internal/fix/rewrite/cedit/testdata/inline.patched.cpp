#include <cstdarg>
#include <cstdio>

#define INLINE inline
#define NO_INLINE __attribute__((noinline))

// A macro may stand for the keyword, which GCC takes only once, or for an attribute.
__attribute__((always_inline)) static INLINE int one() { return 1; }
NO_INLINE static int two() { return 2; }

__attribute__((target("default"))) static int three() { return 3; }
template <class T> requires (sizeof(T) > 1) T same(T x) { return x; }

// A prototype's attributes are the function's.
static int kept() __attribute__((noinline));
static int plain();
static int kept() { return 7; }
__attribute__((always_inline)) static inline int plain() { return 9; }
NO_INLINE static int caller() { return plain(); }

// GCC fails where it cannot inline.
static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
static inline int odd(int), down(int);
__attribute__((always_inline)) static inline int even(int n) { return n ? odd(n - 1) : 1; }
static inline int odd(int n) { return n ? even(n - 1) : 0; }
static int up(int n) { return n ? down(n - 1) : 1; }
__attribute__((always_inline)) static inline int down(int n) { return n ? up(n - 1) : 0; }
static int first(int n, ...) {
    va_list rest;
    va_start(rest, n);
    n = va_arg(rest, int);
    va_end(rest);
    return n;
}
static int jump(int n) {
    static void *to[] = {&&even, &&odd};
    goto *to[n & 1];
even:
    return 0;
odd:
    return 1;
}
int exported() { return 4; }
template <class T> __attribute__((always_inline)) T twice(T x) { return x + x; }
namespace {
__attribute__((always_inline)) int unnamed() { return 5; }
}
struct Row {
    __attribute__((always_inline)) int size() const { return 6; }
};
struct Table {
    Row row;
    __attribute__((always_inline)) int size() const { return row.size(); }
};

int main() { std::printf("%d\n", one() + two() + kept() + caller() + odd(3) + up(3) + same(3) + fibonacci(5) + first(1, 2) + jump(1) + exported() + twice(1) + unnamed() + Table().size()); }
