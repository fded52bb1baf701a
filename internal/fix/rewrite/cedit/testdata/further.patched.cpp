#include <cstdio>
#include <cstdlib>
#include <vector>

// An object has a derived class's members only when its kind says so.
struct Shape { int kind; };
struct Ball : Shape { int centre[3], radius; };
static int downcast(const Shape &shape, const Shape *other, int *out) {
    const int kind = shape.kind;
    for (int i = 0; i < 4; i++) out[i] = kind == 1 ? static_cast<const Ball &>(shape).radius : 0;
    const int other_kind = other->kind;
    for (int i = 0; i < 4; i++) out[i] += other_kind == 1 ? static_cast<const Ball *>(other)->radius : 1;
    for (int i = 0; i < 4; i++) if (shape.kind == 1) out[i] = i / static_cast<const Ball &>(shape).radius;
    return out[3];
}

// A pointer into a temporary ends with its statement.
struct Point { int e[3]; const int *data() const { return e; } };
struct Ray { Point from; Point origin() const { return from; } };
static int axis(const int *e, int i) { return e[i % 3]; }
static int fleeting(const Ray &ray, int *out) {
    for (int i = 0; i < 4; i++) out[i] = axis(ray.origin().data(), i);
    return out[2];
}

int main() {
    int out[4];
    Shape plain{0};
    std::printf("%d\n", downcast(plain, &plain, out));
    std::printf("%d\n", fleeting({{{1, 2, 3}}}, out));
    return 0;
}
