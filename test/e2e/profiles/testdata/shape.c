// Of the time, parse has 50% and render 40%. Both call spin: parse through the C library's qsort, and
// render through a deep recursion. With an argument, it serves until its input ends.
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noinline))
static volatile unsigned long sink;

APART static void spin(int parts) {
  unsigned long x = sink;
  for (long i = 0; i < parts * 70001L; i++)
    x = x * x + 1;
  sink = x;
}

static int compare(const void *a, const void *b) { return spin(5), sink == 7; }

APART static void parse(void) {
  int pair[2] = {0};
  qsort(pair, 2, sizeof *pair, compare);
  sink += pair[0];
}

APART static void descend(int depth) {
  depth ? descend(depth - 1) : spin(4);
  sink++;
}

APART static void render(void) { descend(200), sink++; }

static volatile int serving = 1;

static void *serve(void *unused) {
  while (serving)
    parse(), render();
  return unused;
}

int main(int argc, char **argv) {
  if (argc > 1) {
    pthread_t worker;
    pthread_create(&worker, 0, serve, 0);
    puts("ready"), fflush(stdout);
    int waited = poll(&(struct pollfd){0, POLLIN}, 1, -1);
    serving = 0;
    pthread_join(worker, 0);
    return printf("done %d\n", waited) < 0;
  }
  for (int i = 0; i < 300; i++)
    parse(), render(), spin(1);
  return sink == 7;
}
