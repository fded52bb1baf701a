// Each call copies a string, and so allocates.
#include <cstdio>
#include <string>
#include <vector>

struct Index {
  std::vector<std::string> names;
  size_t weight(std::string name, size_t salt) const;
};

__attribute__((noinline)) size_t Index::weight(std::string name, size_t salt) const {
  return name.size() + name[salt % 32] + names.size();
}

int main() {
  Index index;
  for (char c = 'a'; c < 'q'; c++) index.names.emplace_back(200, c);
  size_t total = 0;
  for (size_t r = 0; r < 10000000; r++) total += index.weight(index.names[r % 16], r);
  std::printf("%zu\n", total);
}
