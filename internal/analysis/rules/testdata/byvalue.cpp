#include <cstdio>
#include <string>
#include <vector>
struct Customer { std::string name; std::vector<int> orders; };
__attribute__((noinline)) int last(Customer c, int k) { return c.orders[k % c.orders.size()] + c.name.size(); }
int main() {
  std::vector<Customer> all(100, Customer{"a rather long name of a customer", std::vector<int>(200, 3)});
  long t = 0;
  for (int r = 0; r < 60000; r++)
    for (auto &c : all)
      t += last(c, r); // want whyopt/AggregateCopy; heat 70 beneath Customer::Customer
  std::printf("%ld\n", t);
}
