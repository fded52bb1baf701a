// Loops with several features at once, each inside a loop that repeats it, as a benchmark does.
#include "arrays.h"
#include <math.h>

void observe(const float *, float);
void tick(void);

void carried_index_down_columns(void) {
  for (int round = 0; round < 1000; round++) {
    int next = 0;
    for (int c = 0; c < M; c++) {
      for (int r = 1; r < M; r++)
        q2[r][c] = q2[r - 1][c] - flat[next++] * p2[r][c]; // want Dependence(Source=q2[r][c]; Sink=q2[r - 1][c]), ColumnWalk
      next++;
    }
    observe(u, 0);
  }
}

void packed_triangle(void) {
  for (int round = 0; round < 1000; round++) {
    for (int r = 0; r < M; r++) {
      int at = r * (r + 3) / 2;
      for (int c = r; c < M; c++) {
        flat[at] -= p2[c][r];
        at += c + 1; // want RunningValue(Update=at += c + 1)
      }
    }
    observe(u, 0);
  }
}

void squares_along_a_triangle(void) {
  for (int r = 1; r < M; r++)
    for (int c = 1; c <= r; c++)
      p2[r][c] = p2[r][c - 1] * p2[r][c - 1] - r2[r][c]; // want Dependence(Source=p2[r][c]; Sink=p2[r][c - 1])
}

void lower_triangle_by_columns(void) {
  for (int c = 0; c < M; c++)
    for (int r = c; r < M; r++)
      r2[r][c] = p2[r][c] - q2[r][c]; // want StridedAccess(Access=p2[r][c]), StridedAccess(Access=q2[r][c]), StridedAccess(Access=r2[r][c])
}

void flips_each_row(void) {
  for (int c = 0; c < M; c++)
    for (int r = 1; r < M; r++) {
      u[r] = 2 - u[r - 1]; // want Dependence(Source=u[r]; Sink=u[r - 1])
      p2[r][c] = u[r] * q2[r][c]; // want ColumnWalk
    }
}

void same_element_each_time(void) {
  for (int c = 1; c < M; c++)
    for (int r = 0; r < M; r++) {
      u[c] = p2[r][c] - u[c - 1]; // want ColumnWalk
      p2[r][c] = u[c] * q2[r][c];
    }
}

void guarded_columns(void) {
  for (int c = 0; c < M; c++)
    if (p2[0][c] < 1)
      for (int r = 1; r < M; r++)
        p2[r][c] = p2[r - 1][c] - q2[r][c] * r2[r][c]; // want Dependence(Source=p2[r][c]; Sink=p2[r - 1][c]), ColumnWalk
}

void reused_temporary(void) {
  for (int i = 1; i < N; i++) {
    float t = u[i] - v[i];
    u[i] = t * w[i - 1]; // want StatementOrder(Source=w[i]; Sink=w[i - 1])
    t = w[i] + x[i];
    w[i] = t;
  }
}

void sum_of_constants(float p, float q) {
  for (int i = 1; i < N; i++)
    u[i] = u[i - 1] + p + q + v[i] - w[i]; // want Dependence(Source=u[i]; Sink=u[i - 1])
}

void three_statements(void) {
  for (int i = 0; i < N - 1; i++) {
    u[i] = v[i] - w[i] * x[i]; // want LateLoad(Source=u[i + 1]; Sink=u[i]), StoreOrder(Source=u[i + 1]; Sink=u[i])
    v[i] = w[i] * v[i];
    u[i + 1] = v[i] - u[i + 1] * x[i];
  }
}

void next_old_value(void) {
  for (int i = 0; i < N - 1; i++) {
    u[i] = v[i] * v[i] - w[i]; // want LateLoad(Source=u[i + 1]; Sink=u[i])
    y[i] = u[i] - u[i + 1];
  }
}

void powers_between(void) {
  for (int i = 1; i < N; i++) {
    u[i] -= v[i] * w[i];
    y[i] = y[i - 1] * y[i - 1]; // want Dependence(Source=y[i]; Sink=y[i - 1])
    u[i] += v[i] * x[i];
  }
}

void mirrored_with_temporary(void) {
  for (int i = 0; i < N; i++) {
    float t = u[N - 1 - i] - v[i] * w[i];
    u[i] = t + 2; // want CrossingAccesses(Store=u[i]; Other=u[N - 1 - i])
    v[i] = t;
  }
}

void copies_first_element(void) {
  for (int i = 0; i < N; i++)
    u[i] = u[0];
}

void two_trailing_indices(void) {
  int one = N - 1, two = N - 2;
  for (int i = 0; i < N; i++) {
    u[i] = (v[i] - v[one] - v[two]) * 0.25f; // want WrapAround(Access=v[one])
    two = one;
    one = i;
  }
}

void jumps_between_arms(void) {
  for (int i = 0; i < N - 1; i++) {
    if (w[i] > 1) // want ChosenAddress(Condition=w[i] > 1)
      goto second;
    u[i] = w[i] - x[i] * y[i];
    goto next;
  second:
    v[i] = u[i] - x[i] * x[i];
  next:;
  }
}

void three_way_test(void) {
  for (int i = 0; i < N; i++) {
    if (x[i] < 0)
      u[i] -= v[i] * w[i]; // want ConditionalAccess(Access=u[i]; Condition=x[i] < 0)
    else if (x[i] == 0)
      u[i] -= v[i] * v[i];
    else
      u[i] -= w[i] * w[i]; // want ConditionalAccess(Access=u[i]; Condition=x[i] == 0)
  }
}

void arms_with_inner_tests(int mode) {
  for (int i = 0; i < N; i++) {
    if (u[i] < v[i]) {
      u[i] -= v[i] * x[i];
      w[i] -= x[i] * x[i];
    } else {
      v[i] = u[i] - y[i] * y[i]; // want ConditionalAccess(Access=v[i]; Condition=u[i] < v[i])
      w[i] = mode > 2 ? u[i] - x[i] : w[i] - y[i];
    }
  }
}

void temporary_under_a_test(void) {
  for (int i = 0; i < N; i++)
    if (u[i] < v[i]) {
      float t = u[i] + v[i] * x[i];
      w[i] -= t; // want ConditionalAccess(Access=w[i]; Condition=u[i] < v[i])
      u[i] = t;
    }
}

void squares_by_case(void) {
  for (int i = 0; i < N; i++) {
    switch (pick[i]) { // want ChosenAddress(Condition=pick[i])
    case 5: goto first;
    case 6: goto second;
    case 7: goto third;
    }
  first:
    u[i] -= v[i] * v[i];
    continue;
  second:
    u[i] -= w[i] * w[i];
    continue;
  third:
    u[i] -= x[i] * x[i];
  }
}

float strided_extreme(int step) {
  int at = 0, where = 0;
  float most = 0;
  for (int i = 0; i < M; i++) {
    if (fabsf(u[at]) <= most) // want IndexOfExtreme
      goto skip;
    where = i;
    most = fabsf(u[at]);
  skip:
    at += step;
  }
  return most + where;
}

static float four(const float *a) {
  float s = 0;
  for (int i = 0; i < 4; i++)
    s += a[i]; // want RepeatedLoad(Load=a[i])
  return s;
}

void inner_loop_unrolled(void) {
  for (int round = 0; round < 1000; round++)
    observe(u, four(v) + four(v + 4)); // want BlockingCall(Callee=observe)
}

void inner_loop_is_a_copy(void) {
  for (int round = 0; round < 1000; round++) {
    for (int i = 0; i < N; i++)
      u[i] = v[i]; // want BlockingCall(Callee=memcpy)
    observe(u, 0); // want BlockingCall(Callee=observe)
  }
}

void coupled_statements(void) {
  for (int i = 1; i < N; i++) {
    u[i] = v[i - 1] - w[i] * x[i]; // want Dependence(Source=v[i]; Sink=v[i - 1])
    v[i] = u[i] - w[i] * y[i];
  }
}

void packs_a_matrix(void) {
  int at = -1;
  for (int c = 0; c < M; c++)
    for (int r = 0; r < M; r++)
      if (q2[r][c] < 0) {
        at++; // want ConditionalIndex(Access=flat[at]; Update=at++)
        flat[at] = p2[r][c];
      }
}

float unrolled_dot(void) {
  float s = 0;
  for (int i = 0; i < N; i += 4)
    s = s + u[i] * v[i] + u[i + 1] * v[i + 1] + u[i + 2] * v[i + 2] + u[i + 3] * v[i + 3]; // want Reduction
  return s;
}

void unrolled_gather(float k) {
  for (int i = 0; i < N; i += 3) {
    u[i] -= k * v[pick[i]]; // want IndirectAccess(Access=v[pick[i]]), StridedAccess(Access=pick[i]), StridedAccess(Access=u[i])
    u[i + 1] -= k * v[pick[i + 1]]; // want IndirectAccess(Access=v[pick[i + 1]]), StridedAccess(Access=pick[i + 1]), StridedAccess(Access=u[i + 1])
    u[i + 2] -= k * v[pick[i + 2]]; // want IndirectAccess(Access=v[pick[i + 2]])
  }
}

void call_between_statements(void) {
  for (int i = 0; i < N; i++) {
    y[i] = v[i] - x[i] * x[i];
    tick(); // want BlockingCall(Callee=tick)
    v[i] = w[i] - x[i] * u[i];
  }
}

void index_from_the_end(const int *at) {
  for (int i = 0; i < N; i++)
    u[i] = v[i] - w[N - 2 - at[i]] * x[i]; // want IndirectAccess(Access=w[N - 2 - at[i]])
}

void step_from_the_end(int start, int step) {
  int back = 0;
  for (int i = start; i < N; i += step) { // want UnknownTripCount@18
    back += 1;
    u[i] -= v[N - back];
  }
}

void neighbour_at_a_step(int step) {
  for (int i = 0; i < N - step; i += step)
    u[i] = u[i + step] - v[i];
}

extern float *window, *other_window;

void through_global_pointers(void) {
  for (int i = 0; i < N - 1; i++)
    window[i] = other_window[i + 1] - u[i]; // want RuntimeChecks(Store=window[i]; Other=other_window[i + 1]), RuntimeChecks(Store=window[i]; Other=u[i])
}

float sum_of_doubles_in_a_float(void) {
  float s = 0;
  for (int i = 0; i < N; i++)
    s += u[i] * 0.1; // want MixedReduction
  return s;
}

void double_step(void) {
  float t = 0;
  for (int i = 0; i < N; i++) {
    t += 0.1; // want RunningValue(Update=t += 0.1)
    u[i] = t * v[i];
  }
}

float largest_double_magnitude(void) {
  float most = 0;
  for (int i = 0; i < N; i++)
    if (fabs(u[i]) > most) // want FloatExtreme
      most = fabs(u[i]);
  return most;
}

void late_scalar_and_array(void) {
  float t = 0;
  for (int i = 0; i < N; i++) {
    u[i] = t - y[i];
    t = v[i] * w[i]; // want LateDefinition(Use=u[i] = t - y[i]; Update=t = v[i] * w[i])
    v[i] = u[i] * x[i];
  }
}

void next_element_then_this(void) {
  for (int i = 0; i < N - 1; i++) {
    u[i + 1] = v[i] - w[i];
    v[i] = w[i] + y[i];
    x[i] = u[i] + y[i];
  }
}

void held_under_a_test_in_a_matrix(void) {
  float held = 0;
  for (int i = 0; i < M; i++) {
    if (u[i] < 0) // want LastValue
      held = x[i] - 1;
    v[i] = held * w[i] - x[i];
    y[i] = (held - 1) * p2[0][i];
  }
}

void sum_with_outer_element(void) {
  for (int i = 1; i < M; i++)
    for (int j = 0; j < i; j++)
      u[i] -= p2[j][i] * u[i - 1 - j]; // want Reduction, ColumnWalk
}
