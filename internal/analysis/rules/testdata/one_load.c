#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
__attribute__((noinline)) long sum_of(long *const *rows, int n) {
  long sum = 0;
  for (int i = 0; i < n; i++) { // heat 10 on cmp
    const long *row = rows[i];
    sum = sum * 7 + row[3]; // heat 90 on add.*\(; want whyopt/WaitsForMemory/Load; bound memory; says --deep
  }
  return sum;
}
int main(int argc, char **argv) { return sum_of((long **)argv, argc - 1); }
