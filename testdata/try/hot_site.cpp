// Of two inlined copies, only the cold one can see that the buffer is not its own description.
#include <cstdio>
struct Buffer { char *begin; unsigned used; char fill; };
static char small[256], large[8192];

template <class B> inline void blend(B &buffer) {
  for (unsigned i = 0; i != buffer.used; ++i) buffer.begin[i] = (buffer.begin[i] | 1) + buffer.fill;
}

__attribute__((noinline)) void render(Buffer &frame, int passes) {
  Buffer title{small, sizeof small, 3};
  blend(title);
  while (passes--) {
    blend(frame);
    frame.fill += passes;
  }
}

int main() {
  Buffer frame{large, sizeof large, 1};
  render(frame, 40001);
  std::printf("%d %d\n", small[9], large[4000]);
}
