#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>
struct Item { std::string name; int rank; };
static bool before(Item a, Item b) { return a.rank < b.rank; } // want whyopt/AggregateCopy
int main() {
  std::vector<Item> items(2000, {std::string(80, 'x'), 0});
  for (int r = 0; r < 100; r++) {
    for (int i = 0; i < 2000; i++) items[i].rank = (i * 7919 + r) % 2003;
    std::sort(items.begin(), items.end(), before); // heat 70 beneath new|basic_string|_M_construct in _Iter_comp_iter
  }
  std::printf("%d\n", items[9].rank);
}
