// Exits, conditions, switches and gotos.
#include "arrays.h"
#include <assert.h>
#include <stdlib.h>

int find(const int *a, int n, int key) {
  for (int i = 0; i < n; i++)
    if (a[i] == key) // want EarlyExit(Condition=a[i] == key)
      return i;
  return -1;
}

void stop_early(void) {
  for (int i = 0; i < N; i++) {
    u[i] += v[i] * w[i];
    if (w[i] > v[i]) // want EarlyExit(Condition=w[i] > v[i])
      break;
  }
}

void give_up(void) {
  for (int i = 0; i < N; i++) {
    if (x[i] < 0) // want EarlyExit(Handler=exit)
      exit(1);
    u[i] += v[i] * w[i];
  }
}

void checked(const int *a, int *b, int n) {
  for (int i = 0; i < n; i++) {
    assert(a[i] >= 0); // want EarlyExit(Handler=__assert_fail)
    b[i] = a[i] * 2;
  }
}

float first_above(const float *a, int n, float limit) {
  float found = -1;
  for (int i = 0; i < n; i++)
    if (a[i] > limit) { // want EarlyExit
      found = a[i];
      goto done;
    }
done:
  return found * 2;
}

int two_exits(const int *a, const int *b, int n) {
  int i;
  for (i = 0; i < n; i++) {
    if (a[i] < 0) // want EarlyExit
      return -1;
    if (b[i] == 0) // want EarlyExit
      break;
  }
  return i;
}

void upper_case(char *s) {
  for (; *s; s++) // want UnknownTripCount(Condition=*s)
    *s &= ~32;
}

int until_sentinel(const int *a) {
  int s = 0;
  for (int i = 0; a[i] >= 0; i++) // want UnknownTripCount(Condition=a[i] >= 0)
    s += a[i];
  return s;
}

void float_counter(float end) {
  int i = 0;
  for (float t = 0; t < end; t += 0.5f) // want UnknownTripCount(Condition=t < end), FloatInduction
    u[i++] = t;
}

void doubling(int n) {
  for (int i = 1; i < n; i *= 2) // want UnknownTripCount, Recurrence
    u[i] += 1;
}

void select_value(void) {
  for (int i = 0; i < N; i++)
    u[i] = v[i] > 0 ? v[i] : w[i];
}

void both_arms_store(void) {
  for (int i = 0; i < N; i++)
    if (v[i] > 0)
      u[i] = v[i] + x[i];
    else
      u[i] = w[i] * x[i];
}

void conditional_copy(void) {
  for (int i = 0; i < N; i++)
    if (v[i] > 0)
      u[i] = v[i];
}

void conditional_update(void) {
  for (int i = 0; i < N; i++)
    if (v[i] > 0)
      u[i] += v[i] * w[i];
}

void conditional_doubles(double *a, const double *b, int n) {
  for (int i = 0; i < n; i++)
    if (b[i] != 0)
      a[i] = b[i]; // want RuntimeChecks(Store=a[i]; Other=b[i])
}

void either_array(void) {
  for (int i = 0; i < N; i++)
    if (u[i] > v[i])
      w[i] += x[i];
    else
      y[i] += x[i] * x[i]; // want ConditionalAccess(Access=y[i]; Condition=u[i] > v[i])
}

void nested_conditions(void) {
  for (int i = 0; i < N; i++)
    if (u[i] < 0)
      if (v[i] > u[i])
        w[i] += x[i] * y[i];
}

void with_gotos(void) {
  for (int i = 0; i < N; i++) {
    if (u[i] > 0)
      goto other;
    v[i] = -v[i] + x[i] * y[i]; // want ConditionalAccess(Access=v[i]; Condition=u[i] > 0)
    goto join;
  other:
    w[i] = -w[i] + x[i] * y[i];
  join:
    u[i] = v[i] + w[i] * x[i];
  }
}

void guarded_by_previous(void) {
  for (int i = 0; i < N - 1; i++) {
    if (u[i] >= 0) // want SplitCounter@18-19
      continue;
    if (v[i] < 0) // want StatementOrder@22(Source=v[i + 1]; Sink=v[i]), Dependence@20-21
      u[i] += w[i] * x[i];
    v[i + 1] = w[i] + x[i] * y[i];
  }
}

void skip_with_continue(int *a, const int *b, int n) {
  for (int i = 0; i < n; i++) {
    if (b[i] < 0)
      continue;
    a[i] = b[i]; // want RuntimeChecks(Store=a[i]; Other=b[i])
  }
}

void invariant_condition(int flag) {
  for (int i = 0; i < N; i++)
    u[i] = flag ? v[i] + 1 : w[i] * 2;
}

void by_case(void) {
  for (int i = 0; i < N; i++)
    switch (pick[i]) { // want Switch
    case 1: u[i] += v[i] * v[i]; break;
    case 2: u[i] += w[i] + 1; break;
    case 3: u[i] -= x[i]; break;
    default: u[i] *= y[i];
    }
}

void chain_of_tests(void) {
  for (int i = 0; i < N; i++)
    if (pick[i] == 3) // want Switch
      ia[i] = ib[i] + 1;
    else if (pick[i] == 7)
      ia[i] = ic[i] * 5;
    else if (pick[i] == 12)
      ia[i] ^= 9;
}

int guarded_load(const int *flag, const int *a, int n) {
  int s = 0;
  for (int i = 0; i < n; i++)
    if (flag[i])
      s += a[i]; // want ConditionalAccess(Access=a[i]; Condition=flag[i])
  return s;
}

void guarded_division(void) {
  for (int i = 0; i < N; i++)
    ia[i] = ic[i] ? ib[i] / ic[i] : 0;
}

void bubble_pass(int *a, int n) {
  for (int i = 0; i < n - 1; i++)
    if (a[i] > a[i + 1]) { // want Dependence(Source=a[i + 1]; Sink=a[i])
      int t = a[i];
      a[i] = a[i + 1]; // want StoreOrder(Source=a[i + 1]; Sink=a[i])
      a[i + 1] = t;
    }
}

int binary_search(const int *a, int n, int key) {
  int low = 0, high = n;
  while (low < high) { // want UnknownTripCount
    int middle = (low + high) / 2; // want Recurrence
    if (a[middle] < key)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

void by_hand_switched_off(void) {
#pragma clang loop vectorize(disable)
  for (int i = 0; i < N; i++)
    u[i] = v[i] + 1;
}
