#include <cstdio>
#include <list>
int main(int count, char **) {
  std::list<int> odd;
  for (int i = 0; i < 100000 * count; i++)
    if (i * 7919 % 2003 & 1)
      odd.push_front(i); // heat 90 beneath new|_Znwm; want whyopt/AllocationInLoop; says from a pool; never reserve
  std::printf("%d\n", odd.front());
}
