#include <cstdarg>
#include <cstdio>

#define INLINE inline
#define NO_INLINE __attribute__((noinline))

// A macro may stand for the keyword, which GCC takes only once, or for an attribute.
static INLINE int /*+always-inline*/one() { return 1; }
NO_INLINE static int /*-always-inline already*/two() { return 2; }

__attribute__((target("default"))) static int /*-always-inline target*/three() { return 3; }
template <class T> requires (sizeof(T) > 1) T /*-always-inline requires*/same(T x) { return x; }

// A prototype's attributes are the function's.
static int kept() __attribute__((noinline));
static int plain();
static int /*-always-inline already*/kept() { return 7; }
static int /*+always-inline*/plain() { return 9; }
NO_INLINE static int caller() { return plain(); }

// GCC fails where it cannot inline.
static int /*-always-inline calls itself*/fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
static inline int odd(int), down(int);
__attribute__((always_inline)) static inline int even(int n) { return n ? odd(n - 1) : 1; }
static inline int /*-always-inline calls itself*/odd(int n) { return n ? even(n - 1) : 0; }
static int up(int n) { return n ? down(n - 1) : 1; }
static inline int /*+always-inline*/down(int n) { return n ? up(n - 1) : 0; }
static int /*-always-inline va_start*/first(int n, ...) {
    va_list rest;
    va_start(rest, n);
    n = va_arg(rest, int);
    va_end(rest);
    return n;
}
static int /*-always-inline computed*/jump(int n) {
    static void *to[] = {&&even, &&odd};
    goto *to[n & 1];
even:
    return 0;
odd:
    return 1;
}
int /*-always-inline exports*/exported() { return 4; }
template <class T> T /*+always-inline*/twice(T x) { return x + x; }
namespace {
int /*+always-inline*/unnamed() { return 5; }
}
struct Row {
    int /*+always-inline*/size() const { return 6; }
};
struct Table {
    Row row;
    int /*+always-inline*/size() const { return row.size(); }
};

int main() { std::printf("%d\n", one() + two() + kept() + caller() + odd(3) + up(3) + same(3) + fibonacci(5) + first(1, 2) + jump(1) + exported() + twice(1) + unnamed() + Table().size()); }
