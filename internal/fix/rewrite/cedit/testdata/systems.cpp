#include <cstdio>
#include <cstdlib>
#include <vector>

// An object has a derived class's members only when its kind says so.
struct Shape { int kind; };
struct Ball : Shape { int centre[3], radius; };
static int downcast(const Shape &shape, const Shape *other, int *out) {
    /*+hoist-load*/for (int i = 0; i < 4; i++) out[i] = shape.kind == 1 ? static_cast<const Ball &>(shape).radius : 0;
    /*>hoist-load*/for (int i = 0; i < 4; i++) out[i] += other->kind == 1 ? static_cast<const Ball *>(other)->radius : 1;
    for (int i = 0; i < 4; i++) if (shape.kind == 1) out[i] = /*-invariant-divisor may not exist*/i / static_cast<const Ball &>(shape).radius;
    return out[3];
}

// A pointer into a temporary ends with its statement.
struct Point { int e[3]; const int *data() const { return e; } };
struct Ray { Point from; Point origin() const { return from; } };
static int axis(const int *e, int i) { return e[i % 3]; }
static int fleeting(const Ray &ray, int *out) {
    /*-hoist-load no access*/for (int i = 0; i < 4; i++) out[i] = axis(ray.origin().data(), i);
    return out[2];
}

// A count that the input claims may be far more than it has.
struct Reader {
    const char *at, *end;
    char next() { if (at == end) throw 1; return *at++; }
    char nextOrExit() { if (at == end) std::exit(1); return *at++; }
};
static size_t claimed(Reader &reader, size_t count, const std::vector<int> &wanted) {
    std::vector<char> known;
    for (size_t i = 0; i < wanted.size(); i++) /*+reserve*/known.push_back(reader.next());
    std::vector<char> thrown;
    for (size_t i = 0; i < count; i++) /*-reserve long before*/thrown.push_back(reader.next());
    std::vector<char> exited;
    for (size_t i = 0; i < count; i++) /*-reserve long before*/exited.push_back(reader.nextOrExit());
    std::vector<int> checked;
    for (size_t i = 0; i < count; i++) /*-reserve long before*/checked.push_back(wanted.at(i));
    return known.size() + thrown.size() + exited.size() + checked.size();
}

// A comma would part the hint's arguments.
static int comma(int x, int y) {
    int sum;
    /*+select*/if (sum = x + y, sum > 2) x = sum;
    return x;
}

int main() {
    int out[4];
    Shape plain{0};
    std::printf("%d\n", downcast(plain, &plain, out));
    std::printf("%d\n", fleeting({{{1, 2, 3}}}, out));
    const char *text = "ab";
    Reader reader{text, text + 2};
    try { claimed(reader, ~size_t(0), {1}); } catch (int) { std::puts("cut short"); }
    std::printf("%d\n", comma(1, 2));
    return 0;
}
