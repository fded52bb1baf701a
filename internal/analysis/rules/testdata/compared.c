#include <string.h>
__attribute__((noinline)) int find(char **names, int n, const char *key) {
  for (int i = 0; i < n; i++)
    if (!strcmp(names[i], key)) // want whyopt/Idiom/Compare; heat 90 beneath strcmp; says hash table
      return i;
  return -1;
}
int main(int argc, char **argv) { return find(argv, argc, "x"); }
