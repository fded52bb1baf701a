#include <stdio.h>

// A tagged value holds a bool only when its tag says so.
static struct { int tag; union { _Bool truth; long number; } as; } accumulator = {0, {.number = 1234}};
static long toggle(char *out) {
  /*+promote*/for (int i = 0; i < 4; i++) { if (accumulator.tag == 1) accumulator.as.truth ^= 1; out[i] = 1; }
  return accumulator.as.number;
}

// A call converts its result, and orders its stores.
static struct { unsigned state : 3; } machine;
static unsigned state(void) { return machine.state; }
static int stack[8] = {1, 2, 3, 4, 5, 6}, depth = 6;
static int pop(void) { return stack[--depth]; }
static long accessors(void) {
  long sum = 0;
  /*-expand-accessors no accessor*/for (int i = 0; i < 4; i++) { sum += (state() - 1) / 2; machine.state++; }
  /*-expand-accessors no accessor*/for (int i = 0; i < 2; i++) sum += pop() * pop();
  /*+expand-accessors*/for (int i = 0; i < 2; i++) sum += pop();
  return sum;
}

// The text around a result's type and value.
typedef struct { int cells[9]; } Row;
static Row rows[2] = {{{1}}, {{2}}};
static Row first(void), second(void);
static Row /*-const-ref-result shared*/first(void) { return rows[0]; }
static Row second(void) { return rows[1]; }
static Row /*+const-ref-result*/pointed(Row *p) { return*p; }

int main(void) {
  char out[4];
  printf("%ld\n", toggle(out));
  printf("%ld\n", accessors());
  printf("%d\n", first().cells[0] + second().cells[0] + pointed(rows).cells[0]);
  return 0;
}
