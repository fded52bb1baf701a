#include <compare>
#include <cstdio>
#include <type_traits>
#include <vector>

// Code that the compiler evaluates.
constexpr int zeros[40] = {};
constexpr int folded(const int *a, const int *at, int n) {
    int sum = 0;
    for (int i = 0; i < n; i++) sum += a[at[i]];
    if (sum > 2) sum = 2;
    float most = 0;
    for (int i = 0; i < n; i++) if (most < float(a[i])) most = float(a[i]);
    return sum + int(most);
}
static_assert(folded(zeros, zeros, 40) == 0);

constexpr unsigned four() { return 4; }
/* 2^64 / |d|, rounded down. */
inline unsigned long long inverse_uint(unsigned int d) {
    return d ? ~0ULL / d : 0;
}

/* n / d, given inverse_uint(d). */
inline unsigned int quotient_uint(unsigned int n, unsigned int d, unsigned long long inverse) {
    const unsigned long long guess = (unsigned long long)(__extension__ (unsigned __int128)n * inverse >> 64);
    const unsigned long long rest = n - guess * d;
    return (unsigned int)(guess + (rest >= d));
}

template <int N> int constants(int d) {
    constexpr int wide = N > 2 ? 4 : 8;
    constexpr int made = [] { int r = 0; if (r < 3) r = 5; return r; }();
    auto early = [](int r) { if (r < 3) r = 5; return r; };
    auto late = [](int r) { if (__builtin_unpredictable(r < 3)) r = 5; return r; };
    static_assert(early(1) == 5);
    int sum = late(d);
    for (int i = 0; i < 9; i++) sum += i / N;
    const unsigned long long inverse_four = inverse_uint(four());
    for (int i = 0; i < 9; i++) { constexpr int part = 64 / four(); sum += quotient_uint(i, four(), inverse_four) + part; }
    return sum + wide + made;
}

/* 2^64 / |d|, rounded down. */
inline unsigned long long inverse_int(int d) {
    const unsigned long long d_size = d < 0 ? 0 - (unsigned long long)d : (unsigned long long)d;
    return d ? ~0ULL / d_size : 0;
}

/* n / d, given inverse_int(d). */
inline int quotient_int(int n, int d, unsigned long long inverse) {
    const unsigned long long d_size = d < 0 ? 0 - (unsigned long long)d : (unsigned long long)d;
    const unsigned long long n_size = n < 0 ? 0 - (unsigned long long)n : (unsigned long long)n;
    const unsigned long long guess = (unsigned long long)(__extension__ (unsigned __int128)n_size * inverse >> 64);
    const unsigned long long rest = n_size - guess * d_size;
    const unsigned long long size = guess + (rest >= d_size);
    return (int)((n < 0) != (d < 0) ? 0 - size : size);
}

// Braces in a function's head.
template <class T, class = std::enable_if_t<std::is_integral<T>{}>> requires requires(T t) { t + 1; }
int divided(T d) {
    int sum = 0;
    const unsigned long long inverse_d = inverse_int(d);
    for (int i = 0; i < 9; i++) sum += quotient_int(i, d, inverse_d);
    return sum;
}

// A counter that takes its type from its start, or from another.
static int deduced() {
    int a[8] = {}, b[8][8] = {};
    unsigned last = 7;
    for (auto i = 0u; i < 1 && i < 8; i++) { a[i] = zeros[last] + (i - 4 < 2); last = i; }
    for (auto i = static_cast<unsigned int>(1); i < 8; i++) { a[i] = zeros[i - 1] + (i - 4 < 2); last = i; }
    for (auto j = static_cast<unsigned int>(0); j < 8; j++)
        for (unsigned i = 0; i <= j && i < 8; i++) b[j][i] = j - 3 < 2;
    for (int i = 0; i < 8; i++)
        for (decltype(i) j = 0; j < 8; j++) b[j][i]++;
    return a[1] + b[1][0];
}

// Operators that are rewritten, and conversions.
struct Key {
    int k;
    bool operator==(const Key &other) const { return k == other.k; }
    auto operator<=>(const Key &other) const { return k <=> other.k; }
    explicit operator bool() const { return k > 0; }
    bool operator!() const { return k == 0; }
};
struct Half {
    float value;
    Half(float given = 1) : value(given) {}
    Half(const Half &) = delete;
    operator float() const { return value; }
};
template <class T> float converted(Key a, Key b, const T *all) {
    float sum = 0, last = 0, most = 0, out[4];
    if (__builtin_unpredictable(a != b)) sum += 1;
    if (__builtin_unpredictable(a < b)) sum += 2;
    if (__builtin_unpredictable(static_cast<bool>(a))) sum += 4;
    for (int i = 0; i < 4; i++) {
#pragma clang fp reassociate(on)
        if (i & 1) sum += all[i];
    }
    for (int i = 0; i < 4; i++) { out[i] = last; last = all[i]; }
    for (int i = 0; i < 4; i++) if (all[i] > most) most = all[i];
    return sum + out[1] + most;
}

// A lambda that needs more of a vector than its elements.
#define CHECK(condition) ((void)0)
static int captured(const std::vector<int> &v, std::vector<int> w) {
    auto checked = [&] { int sum = 0; for (int i = 0; i < 2; i++) { CHECK(i < v.size()); sum += v[i]; } return sum; };
    auto typed = [&] { decltype(w)::value_type sum = 0; for (int i = 0; i < 2; i++) sum += w[i]; return sum; };
    auto generic = [&](auto sum) {
        if constexpr (sizeof(sum) > 4) sum = v.size();
        for (int i = 0; i < 2; i++) sum += v[i];
        return sum;
    };
    auto plain = [&, v = v.data()] { int sum = 0; for (int i = 0; i < 2; i++) sum += v[i]; return sum; };
    return checked() + typed() + generic(0) + plain();
}

// Overloads that a reference would bring into play.
struct Big { int k, more[20]; };
static int tied(Big big, long) { return big.k; }
static int tied(Big &, double) { return 9; }
struct Base { int hidden(Big big) { return big.k; } };
struct Derived : Base {
    using Base::hidden;
    int hidden(Big) { return 5; }
};

// A default argument is an original too.
static Big shared;
static int defaulted(Big big = shared) { shared.k = 5; return big.k; }

// A constructor's initializers are part of the call.
struct Counter {
    int first;
    Counter(int *a, int *b) : first((*b)++) { for (int i = 0; i < 4; i++) a[i]++; }
};

int main() {
    Big big{1};
    Half halves[4];
    int counts[4] = {};
    std::printf("%d %d %d %g ", constants<4>(1), divided(3), deduced(), converted({-1}, {2}, halves));
    std::printf("%d %d %d\n", captured({1, 2}, {3, 4}), tied(big, 1L) + Derived().hidden(big) + defaulted(), Counter(counts, counts).first);
}
