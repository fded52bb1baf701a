// A program whose behaviour is known, and that prints what it could notice of being stepped.
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#define APART __attribute__((noinline))

volatile int divisor = 7, done;
volatile double scale = 2.5;
volatile long table[1 << 12], neighbours[8] __attribute__((aligned(64)));
char from[1 << 14], to[1 << 14];
volatile size_t size = sizeof to;

APART long strided(void) {
  long sum = 0;
  for (int i = 0; i < 1 << 12; i += 8)
    sum += table[i] / divisor;
  return sum;
}

APART double scaled(double x) {
  for (int i = 0; i < 200; i++)
    x = x / scale + 1;
  return x;
}

// Its branch depends on the clock, so only the processor itself can tell where it goes.
APART long unforeseeable(void) {
  long odd = 0;
  for (int i = 0; i < 20; i++) {
#ifdef __x86_64__
    unsigned long now = __builtin_ia32_rdtsc();
#else
    unsigned long now;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(now));
#endif
    if (now & 64)
      table[1] = odd++;
  }
  return odd;
}

APART void rare(void) {
  for (volatile int i = 0; i < 30000; i++)
    ;
}

APART void *bump(void *slot) {
  for (int i = 0; i < 12000000; i++)
    __atomic_fetch_add((long *)slot, 1, __ATOMIC_RELAXED);
  return 0;
}

// About 0.2 ms on any processor, which none can shorten by forwarding stores: each step waits for a product.
APART void *request(void *seed) {
  unsigned long x = (unsigned long)seed;
  for (int i = 0; i < 150000; i++)
    x = x * x + 1;
  return (void *)x;
}

static volatile sig_atomic_t alarms, faults;
static char *guarded;
static void on_alarm(int signal) { alarms++; }
static void on_fault(int signal) { faults++, mprotect(guarded, 4096, PROT_READ | PROT_WRITE); }

static void signals(void) {
  sigset_t own, after;
  sigemptyset(&own), sigemptyset(&after), sigaddset(&own, SIGTRAP);
  sigprocmask(SIG_SETMASK, &own, 0);
  signal(SIGTRAP, on_alarm), signal(SIGALRM, on_alarm), signal(SIGSEGV, on_fault);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 700}, {0, 700}}, 0);
  guarded = mmap(0, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (int i = 0; i < 4000; i++) {
    mprotect(guarded, 4096, PROT_NONE);
    for (int j = 0; j < 300; j++) // a burst starts only in user space
      unforeseeable();
    ++*(volatile char *)guarded;
    unforeseeable();
  }
  sigprocmask(SIG_SETMASK, 0, &after);
  printf("faults %d, alarms %d, mask %d, handler %d\n", faults, alarms > 0, !memcmp(&own, &after, 8),
         signal(SIGTRAP, SIG_DFL) == on_alarm);
}

int main(int argc, char **argv) {
  pthread_t threads[2];
  if (!strcmp(argv[1], "mixed")) {
    double x = 0;
    for (int round = 0; round < 150; round++) {
      for (int i = 0; i < 300; i++)
        x = scaled(x + strided()), memcpy(to, from, size), memcpy(from, to, size), unforeseeable();
      rare();
    }
    printf("%g\n", x);
    return 3;
  } else if (!strcmp(argv[1], "threads")) {
    for (int i = 0; i < 2; i++)
      pthread_create(&threads[i], 0, bump, (void *)&neighbours[i]);
    pthread_join(threads[0], 0), pthread_join(threads[1], 0);
    printf("%ld\n", neighbours[0] + neighbours[1]);
  } else if (!strcmp(argv[1], "brief")) {
    for (int i = 0; i < 800; i++)
      pthread_create(threads, 0, request, 0), pthread_join(threads[0], 0);
  } else if (!strcmp(argv[1], "signals")) {
    signals();
  } else if (!strcmp(argv[1], "faults")) {
    for (int i = 0; i < 60; i++) {
      char *fresh = mmap(0, 1 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      for (int at = 0; at < 1 << 20; at += 4096)
        fresh[at] = 1;
      munmap(fresh, 1 << 20), rare();
    }
  }
}
