// A program with one way of spending time for each argument.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t working;
static void finish(int signal) { working = signal != SIGPROF; }

// A timer ends each piece of work. To poll the CPU clock would invite the kernel to switch threads
// in that call, and on a busy machine a tracer would find the thread nowhere else.
static void begin(void) {
  working = 1;
  signal(SIGPROF, finish);
  setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_usec = 100000}, 0);
}

// Each piece of work takes the same CPU time, however busy the machine is.
#define WORK(name, times, statement)                                                               \
  __attribute__((noinline)) void *name(void *unused) {                                             \
    for (begin(); working;)                                                                        \
      for (volatile int i = 0; i < times; i++)                                                     \
        statement;                                                                                 \
    return unused;                                                                                 \
  }

char from[1 << 16], to[1 << 16];
volatile size_t size = sizeof to;
struct timespec now;

WORK(spin, 100000, )
WORK(in_thread, 100001, )
WORK(in_child, 100002, )
WORK(copy, 100, memcpy(to, from, size))
WORK(format, 1000, snprintf(to, size, "%f", i * 1.1))
WORK(tell_time, 10000, clock_gettime(CLOCK_MONOTONIC, &now))
WORK(call_kernel, 1000, getppid())

static void *sleeper(void *unused) {
  for (;;)
    pause();
  return unused;
}

static void load(const char *path) {
  void *library = dlopen(path, RTLD_NOW);
  ((void *(*)(void *))dlsym(library, "spin"))(0);
  dlclose(library);
}

static void jit(void) {
#ifdef __x86_64__
  static const unsigned char countdown[] = {0xff, 0xcf, 0x75, 0xfc, 0xc3};
#else
  static const unsigned countdown[] = {0x71000400, 0x54ffffe1, 0xd65f03c0};
#endif
  char *code = mmap(0, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(code, countdown, sizeof countdown);
  __builtin___clear_cache(code, code + sizeof countdown);
  for (begin(); working;)
    ((void (*)(int))code)(1000000);
}

static volatile sig_atomic_t handled;
static void count(int signal) { handled += signal == SIGUSR1; }

// Prints what a program could notice of being traced.
static void notice(void) {
  int failed_waits = 0, short_writes = 0, poller = epoll_create1(0), ends[2];
  struct epoll_event event;
  signal(SIGUSR1, count);
  for (int i = 0; i < 200; i++)
    raise(SIGUSR1);
  if (!fork()) // its SIGCHLD is ignored, and must not end a wait
    _exit(usleep(5000));
  for (int i = 0; i < 2000; i++)
    failed_waits += epoll_pwait2(poller, &event, 1, &(struct timespec){0, 10000}, 0) < 0 && errno == EINTR;
  pipe(ends);
  if (!fork()) {
    long total = 0;
    close(ends[1]);
    for (long n; (n = read(ends[0], to, 4096)) > 0;)
      total += n;
    _exit(total != 100L << 20);
  }
  char *block = calloc(1, 1 << 20);
  for (int i = 0; i < 100; i++)
    short_writes += write(ends[1], block, 1 << 20) != 1 << 20;
  close(ends[1]);
  int status, failed_children = 0, stopped = fork();
  if (!stopped)
    _exit(raise(SIGSTOP));
  waitpid(stopped, &status, WUNTRACED);
  int stops = WIFSTOPPED(status);
  kill(stopped, SIGCONT);
  while (wait(&status) > 0)
    failed_children += status != 0;
  printf("signals %d, failed waits %d, short writes %d, stops %d, failed children %d\n", handled,
         failed_waits, short_writes, stops, failed_children);
}

// Waits for 300 ms in two ways while a child's SIGCHLD, which it ignores, keeps coming. The child only
// ends once the waits have, so a wait that starts afresh each time never does.
static void timeouts(void) {
  int poller = epoll_create1(0), child = fork();
  struct epoll_event event;
  struct timespec start, end;
  for (; !child; usleep(20000))
    if (getppid() == 1 || kill(getppid(), SIGCHLD))
      _exit(0);
  clock_gettime(CLOCK_MONOTONIC, &start);
  int first = epoll_wait(poller, &event, 1, 150);
  int second = epoll_pwait2(poller, &event, 1, &(struct timespec){0, 150000000}, 0);
  clock_gettime(CLOCK_MONOTONIC, &end);
  kill(child, SIGKILL);
  printf("%d %d, early %d\n", first, second, end.tv_sec - start.tv_sec + (end.tv_nsec - start.tv_nsec) / 1e9 < 0.3);
}

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) {
    const char *step = argv[i];
    pthread_t thread;
    if (!strcmp(step, "spin"))
      spin(0);
    else if (!strcmp(step, "thread")) {
      pthread_create(&thread, 0, sleeper, 0);
      pthread_create(&thread, 0, in_thread, 0);
      pthread_join(thread, 0);
    } else if (!strcmp(step, "child")) {
      if (!fork())
        _exit(in_child(0) != 0);
      wait(0);
    } else if (!strcmp(step, "libraries"))
      copy(0), format(0), tell_time(0), call_kernel(0);
    else if (!strcmp(step, "jit"))
      jit();
    else if (!strcmp(step, "sleep"))
      usleep(300000);
    else if (!strcmp(step, "notice"))
      notice();
    else if (!strcmp(step, "timeouts"))
      timeouts();
    else if (!strcmp(step, "hang")) {
      puts("ready");
      fflush(stdout);
      sleeper(0);
    } else if (!strcmp(step, "crash"))
      raise(SIGSEGV);
    else if (!strcmp(step, "fail"))
      return 3;
    else
      load(step);
  }
}
