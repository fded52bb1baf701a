#include <cstdio>
#include <memory>
#include <thread>
struct Node { int weight = 2; };
__attribute__((noinline)) int weigh(std::shared_ptr<Node> node, int k) { return node->weight * k; }
int main() {
  std::thread([] {}).join();
  auto node = std::make_shared<Node>();
  long t = 0;
  for (int r = 0; r < 30000000; r++)
    t += weigh(node, r & 3); // want whyopt/AggregateCopy; heat 90 on lock
  std::printf("%ld\n", t);
}
