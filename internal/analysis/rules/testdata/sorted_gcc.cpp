// build g++ -O2
#include <algorithm>
#include <cstdio>
#include <vector>
struct Point { float x, y; };
int main() {
  std::vector<Point> all(2000);
  for (int r = 0; r < 100; r++) {
    for (int i = 0; i < 2000; i++) all[i] = {float((i * 7919 + r) % 2003), float(i % 7)};
    auto before = [](Point a, Point b) { return a.x + a.y < b.x + b.y; };
    std::sort(all.begin(), all.end(), before); // caller introsort; heat 70 on ^j[ab]e? in __introsort_loop; want whyopt/Idiom/Ordering
  }
  std::printf("%g\n", all[9].x); // says `std::sort(all.begin(), all.end(), before)` orders; says key once; never a block of elements; never fixed amount of work
}
