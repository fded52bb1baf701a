// Each inlined copy works on a global of its own, by which the test knows it in objdump's listing.
#define KEEP __attribute__((noinline))
#define INLINE static inline __attribute__((always_inline))

struct span { unsigned char *data; int length; };
unsigned char packed[4096];
volatile int sink;

INLINE void mask(struct span *s, unsigned char key) {
  for (int i = 0; i < s->length; i++)
    s->data[i] = (s->data[i] ^ key) + 1;
}

KEEP void encode(struct span *body, int length, unsigned char key) {
  struct span head = {packed, length};
  mask(&head, key); // vectorized
  sink = 1;
  mask(body, key); // refused
}

KEEP void left(void) { sink = 2; }
KEEP void right(void) { sink = 3; }

INLINE void apply(void (*step)(void)) {
  step();
  sink = 4;
}

KEEP void both(void) {
  apply(left);
  apply(right);
}

int main(int argc, char **argv) {
  struct span body = {(unsigned char *)argv[0], argc};
  encode(&body, argc, argc);
  both();
}
