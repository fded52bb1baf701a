// Each marked line holds a call that leaves one instruction, and says how many loops are around it.
#include <stdlib.h>
#include <string.h>

#define KEEP __attribute__((noinline))
volatile int input;

KEEP void mark(int n) { input += n; }
KEEP void other(int n) { input -= n; }

KEEP void nest(int n) {
  mark(0); // depth 0
  for (int i = 0; i < n; i++) {
    mark(1); // depth 1
    for (int j = 0; j < input; j++) {
      mark(2); // depth 2
      while (input & 1)
        other(3); // depth 3
      input = j;
    }
    for (int j = 0; j < input; j++)
      mark(4); // depth 2
    input = i;
  }
}

KEEP int first(int n) { return input + n; }
KEEP int second(int n) { return input - n; }
KEEP int third(int n) { return input * n; }
KEEP int fourth(int n) { return input ^ n; }
KEEP int fifth(int n) { return input | n; }
KEEP int sixth(int n) { return input & n; }

KEEP int interpret(const unsigned char *pc, int value) {
  for (;;) {
    switch (*pc++) {
    case 0: value = first(value); break;  // depth 1
    case 1: value = second(value); break; // depth 1
    case 2: value = third(value); break;  // depth 1
    case 3: value = fourth(value); break; // depth 1
    case 4: value = fifth(value); break;  // depth 1
    case 5: value = sixth(value); break;  // depth 1
    case 6: value += 7; break;
    case 7: value <<= 3; break;
    case 8: value ^= 99; break;
    case 9: value *= 11; break;
    case 10: value -= input; break;
    case 11: value /= input; break;
    case 12: mark(value); return 5;       // depth 0
    }
  }
}

KEEP int threaded(const unsigned char *pc, int value) {
  static void *const labels[] = {&&one, &&two, &&done};
  goto *labels[*pc++];
one:
  value = first(value); // depth 1+
  goto *labels[*pc++];
two:
  value = second(value); // depth 1+
  goto *labels[*pc++];
done:
  mark(value); // depth 0
  return 1;
}

KEEP void tangled(int n) {
  if (n & 1)
    goto odd;
even:
  first(n); // depth 1
  __asm__ volatile("nop; nop; nop; nop; nop; nop; nop; nop; nop; nop; nop; nop; nop; nop; nop; nop; nop; nop; nop; nop");
  if (input == 7)
    return;
odd:
  second(n); // depth 1
  __asm__ volatile("nop; nop; nop; nop; nop; nop; nop; nop; nop; nop; nop; nop; nop; nop; nop; nop; nop; nop; nop");
  if (input)
    goto even;
}

KEEP __attribute__((noreturn)) void fatal(int n) { exit(n + input); }

KEEP void guarded(int n) {
  for (int i = 0; i < n; i++) {
    if (input == 1)
      abort(); // depth 0
    if (input == 2)
      fatal(i); // depth 0
    mark(i);    // depth 1
  }
}

KEEP void *copy(void *to, const void *from, size_t n) { return memcpy(to, from, n); }

KEEP void packed(float *restrict a, const float *restrict b) {
  for (int i = 0; i < 1024; i++)
    a[i] /= b[i];
}
KEEP double scalar(double a, double b) { return a / b + a; }
KEEP int quotient(int a, int b) { return a / b; }
KEEP int local(int a) {
  volatile int slot = a;
  return slot;
}
KEEP int atomic(int *p) { return __atomic_fetch_add(p, 1, __ATOMIC_SEQ_CST); }

int main(int argc, char **argv) { return argc > 9 && argv[0]; }
