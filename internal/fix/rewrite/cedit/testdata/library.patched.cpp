#include <algorithm>
#include <cstdio>
#include <memory>
#include <optional>
#include <vector>

struct T { int k, more[20]; };

// Calls that have no text of their own.
static int implicit(const std::unique_ptr<T> &p, const std::optional<int> &maybe, int *out, int n) {
    for (int i = 0; i < n; i++) out[i] = p->more[i];
    for (int i = 0; i < n; i++) if (maybe) out[i] = 1;
    if (__builtin_unpredictable(static_cast<bool>(maybe))) n++;
    return n;
}

// A value that a reference binds to is no object.
static void put(int *at, size_t &&value) { *at = value; }
struct Cell {
    int n = 0;
    std::vector<int> all;
    int get() { return n; }
    int swapped(const int *given) {
        int sum = 0;
        for (int i = 0; i < 4; i++) { const int &old = get(); n = given[i]; sum += old; }
        const auto all_size = all.size();
        const int n_local = n;
        for (int i = 0; i < 4; i++) put(&sum, all_size * n_local), put(&sum, all.size());
        return sum;
    }
};

// What needs an object that is not const.
static int named(std::vector<T> all) { int sum = 0; for (T &t : all) sum += t.k; return sum; }
static int deduced(const std::vector<T> &all) { int sum = 0; for (auto &t : all) sum += t.k; return sum; }
struct Item { int k; bool operator<(const Item &other) { return k < other.k; } };
static int largest(std::vector<Item> all) { return std::max_element(all.begin(), all.end())->k; }
static bool isBig(T &t) { return t.k > 9; }
static long big(std::vector<T> all) { return std::count_if(all.begin(), all.end(), isBig); }
static long sevens(const std::vector<int> &all) { return std::count(all.begin(), all.end(), 7); }
constexpr T fixed{};
static int forms(const std::vector<int> &all) {
    std::vector guessed = all;
    constexpr T known = fixed;
    return guessed[0] + known.k;
}

// Declarations that would not follow a new signature.
template <class X> int instantiated(std::vector<X> all) { return all.size(); }
template int instantiated<int>(std::vector<int>);
template <class X> struct Visitor { virtual int visit(X) = 0; };
struct OfRecords : Visitor<T> { int visit(T t) override { return t.k; } };
struct OfNumbers : Visitor<int> { int visit(int n) override { return n; } };
struct Base { virtual int weigh(T t) { return t.k; } };
template <class X> struct Unused : Base { int weigh(T) override { return 0; } };
struct Holder { T t; T held() const { return t; } };
template <class X> auto twice(const X &x) -> decltype(x.held()) { auto r = x.held(); r.k *= 2; return r; }
static int converted() {
    auto key = [](T t) { return t.k; };
    int (*pointer)(T) = key;
    return key(fixed) + pointer(fixed);
}
static int beside(T t, int) { return t.k; }

// The library's iterators and pointers lead into their containers.
static int iterators() {
    std::vector<int> numbers{8, 4};
    auto most = std::max_element(numbers.begin(), numbers.end());
    for (int &n : numbers) n /= *most;
    const int &least = *std::min_element(numbers.begin(), numbers.end());
    for (int &n : numbers) n += least;
    std::vector<T> all(2);
    auto last = all.rbegin();
    T t = *last;
    all[1].k = 5;
    return t.k + beside(all[0], all[0].k++);
}
static int shared() {
    auto p = std::make_shared<T>();
    auto q = p;
    T t = *p;
    q->k++;
    return t.k;
}
struct Index {
    std::vector<T> all = std::vector<T>(2);
    std::vector<T *> chosen;
    int change() {
        chosen.push_back(&all[0]);
        T t = *chosen[0];
        all[0].k = 5;
        return t.k;
    }
};

// An inner bound exists only where its loop is reached.
static size_t nested(const std::vector<std::vector<int>> &grid, const std::vector<int> *row) {
    std::vector<int> flat;
    if (grid.size() > 0) flat.reserve(grid.size() * (grid[0].size()-1));
    for (const auto &line : grid)
        for (size_t j = 0; j < grid[0].size()-1; j++) flat.push_back(line[j]);
    std::vector<int> some;
    for (int i = 0; i < 3; i++) {
        if (!row) continue;
        for (size_t j = 0; j < row->size(); j++) some.push_back(j);
    }
    return flat.size() + some.size();
}

// std::min and std::max keep no reference.
static float peak(const std::vector<float> &all, int *out, int limit) {
    float most = 0;
    {
        size_t i = 0;
        float most_lanes[16];
        for (int lane = 0; lane < 16; lane++) most_lanes[lane] = most;
        for (; i < all.size() && all.size() - i >= 16; i += 16) {
            for (int lane = 0; lane < 16; lane++) {
                const float value = all[i + lane];
                most_lanes[lane] = value > most_lanes[lane] ? value : most_lanes[lane];
            }
        }
        for (int lane = 0; lane < 16; lane++) most = most_lanes[lane] > most ? most_lanes[lane] : most;
        for (; i < all.size(); i++) most = std::max(most, all[i]);
    }
    for (ptrdiff_t i = 0; i < 4; i++) out[i] = std::min(std::max(static_cast<int>(i), 1), limit);
    for (int i = 0; i < 4; i++) { const int &kept = std::min(i, limit); out[i] = kept; }
    return most;
}

int main() {
    int out[4] = {1, 2, 3, 4};
    std::vector<float> wave(40, 1);
    wave[21] = 3;
    std::printf("%g ", peak(wave, out, 2));
    std::printf("%d ", Cell().swapped(out));
    std::printf("%d %d %ld\n", implicit(std::make_unique<T>(), 1, out, 4), deduced({fixed}), sevens({7, 1}));
    std::printf("%zu %zu %d\n", nested({}, nullptr), nested({{1, 2}}, nullptr), twice(Holder{}).k + Index().change());
}
