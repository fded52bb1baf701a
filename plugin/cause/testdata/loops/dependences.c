// Accesses to one array that meet in different iterations.
#include "arrays.h"

void independent(void) {
  for (int i = 0; i < N; i++)
    u[i] = v[i] + 2;
}

void reads_ahead(void) {
  for (int i = 0; i < N - 1; i++)
    u[i] = u[i + 1] + v[i];
}

void downward_reads_behind(void) {
  for (int i = N - 1; i > 0; i--)
    u[i] = u[i - 1] + v[i];
}

void far_apart(void) {
  for (int i = 8; i < N; i++)
    u[i] = u[i - 8] + v[i];
}

void halves(void) {
  for (int i = 0; i < N / 2; i++)
    u[i + N / 2] = u[i] * v[i];
}

void first_order(void) {
  for (int i = 1; i < N; i++)
    u[i] = u[i - 1] * v[i] + w[i]; // want Dependence(Source=u[i]; Sink=u[i - 1]; Distance=1)
}

void second_order(void) {
  for (int i = 2; i < N; i++)
    u[i] += u[i - 1] * v[i] + u[i - 2] * w[i]; // want Dependence(Sink=u[i - 1]; Distance=1)
}

void downward(void) {
  for (int i = N - 2; i >= 0; i--)
    u[i] = u[i + 1] * 0.5f + v[i]; // want Dependence(Sink=u[i + 1]; Distance=1)
}

void three_back(void) {
  for (int i = 3; i < N; i++)
    u[i] = u[i - 3] + v[i]; // want StalledForwarding(Distance=3)
}

void through_pointers(int *a, const int *b, int n) {
  for (int i = 1; i < n; i++)
    a[i] = a[i - 1] ^ (b[i] + 1); // want Dependence(Source=a[i]; Sink=a[i - 1]; Distance=1)
}

void bytes(unsigned char *row, int n) {
  for (int i = 1; i < n; i++)
    row[i] += row[i - 1] >> 1; // want Dependence(Source=row[i]; Sink=row[i - 1])
}

void late_store(void) {
  for (int i = 1; i < N - 1; i++) {
    u[i] = v[i - 1] * w[i]; // want StatementOrder(Source=v[i]; Sink=v[i - 1]; Distance=1)
    v[i] = v[i + 1] - x[i] * y[i];
  }
}

void late_store_integers(int n) {
  for (int i = 0; i < n; i++) {
    ia[i] += ib[i] >> 2; // want StatementOrder(Source=ib[i + 1]; Sink=ib[i])
    ib[i + 1] = (ic[i] ^ ib[i + 1]) + 1;
  }
}

void late_store_restrict(int *restrict out, int *restrict state, const int *restrict in, int n) {
  for (int i = 0; i < n; i++) {
    out[i] = state[i] * 3; // want StatementOrder(Source=state[i + 1]; Sink=state[i])
    state[i + 1] = in[i] + 7;
  }
}

void late_load(void) {
  for (int i = 0; i < N - 1; i++) {
    u[i] *= w[i]; // want LateLoad(Source=u[i + 1]; Sink=u[i])
    v[i] += u[i + 1] * x[i];
  }
}

void both_ways(void) {
  for (int i = 1; i < N - 1; i++) {
    u[i] = v[i - 1] + w[i]; // want StatementOrder(Sink=v[i - 1]), LateLoad(Source=u[i + 1]; Sink=u[i])
    v[i] = u[i + 1] * x[i];
  }
}

void old_value_needed(void) {
  for (int i = 0; i < N - 1; i++) {
    u[i] = v[i] * w[i]; // want LateLoad(Source=u[i + 1]; Sink=u[i])
    v[i] = u[i] * u[i + 1] + x[i];
  }
}

void stored_twice(void) {
  for (int i = 0; i < N - 1; i++) {
    u[i] = v[i] + w[i]; // want StoreOrder(Source=u[i + 1]; Sink=u[i])
    x[i] = w[i] * 2;
    u[i + 1] = y[i] - v[i];
  }
}

void part_serial(void) {
  for (int i = 1; i < N; i++) {
    u[i] += w[i] * x[i];
    v[i] = v[i - 1] + u[i] + x[i]; // want Dependence(Sink=v[i - 1]; Separable=u[i])
  }
}

void two_statement_cycle(void) {
  for (int i = 1; i < N; i++) {
    u[i] = v[i - 1] + w[i]; // want Dependence(Source=v[i]; Sink=v[i - 1])
    v[i] = u[i] * x[i];
  }
}

void fixed_element(void) {
  for (int i = 0; i < N; i++)
    u[i] = u[N / 2] + v[i]; // want FixedElement(Fixed=u[N / 2]; Moving=u[i])
}

void first_element(void) {
  for (int i = 0; i < N; i++)
    u[i] = u[0] * v[i]; // want FixedElement(Fixed=u[0])
}

void mirrored(void) {
  for (int i = 0; i < N; i++)
    u[i] = u[N - 1 - i] + v[i]; // want CrossingAccesses(Store=u[i]; Other=u[N - 1 - i])
}

void doubled_index(void) {
  for (int i = 0; i < N / 2; i++)
    u[2 * i] = u[i] + v[i]; // want CrossingAccesses(Store=u[2 * i]; Other=u[i])
}

void offset_unknown(int k) {
  for (int i = 0; i < N - k; i++)
    u[i] = u[i + k] + v[i]; // want RuntimeChecks(Store=u[i]; Other=u[i + k])
}

void transposed(void) {
  for (int i = 0; i < M; i++)
    for (int j = 0; j < i; j++)
      p2[i][j] = p2[j][i] + q2[i][j]; // want CrossingAccesses(Other=p2[j][i])
}

void down_columns(void) {
  for (int i = 0; i < M; i++)
    for (int j = 1; j < M; j++)
      p2[j][i] = p2[j - 1][i] + q2[j][i]; // want Dependence(Source=p2[j][i]; Sink=p2[j - 1][i]), ColumnWalk
}

void along_rows(void) {
  for (int i = 0; i < M; i++)
    for (int j = 1; j < M; j++)
      p2[i][j] = p2[i][j - 1] * q2[i][j]; // want Dependence(Sink=p2[i][j - 1])
}

void row_from_row(void) {
  for (int i = 1; i < M; i++)
    for (int j = 0; j < M; j++)
      p2[i][j] = p2[i - 1][j] + q2[i][j];
}

void wavefront(void) {
  for (int i = 1; i < M; i++)
    for (int j = 1; j < M; j++)
      p2[i][j] = (p2[i][j - 1] + p2[i - 1][j]) * 0.5f; // want Dependence(Sink=p2[i][j - 1])
}

void back_substitution(void) {
  for (int j = 0; j < M; j++)
    for (int i = j + 1; i < M; i++)
      u[i] -= p2[j][i] * u[j]; // want FixedElement@18
}

void triangular_sum(void) {
  for (int i = 1; i < M; i++)
    for (int j = 0; j < i; j++)
      u[i] += q2[j][i] * u[i - j - 1]; // want Reduction, ColumnWalk
}

void unrolled_by_hand(void) {
  for (int i = 0; i < N - 3; i += 3) {
    u[i] = u[i + 1] * u[i]; // want LateLoad(Source=u[i + 3]; Sink=u[i])
    u[i + 1] = u[i + 2] * u[i + 1];
    u[i + 2] = u[i + 3] * u[i + 2];
  }
}

void under_a_condition(void) {
  for (int i = 0; i < N - 1; i++) {
    if (v[i] < 0) // want SplitCounter@18-19
      w[i + 1] = u[i] + x[i];
    else
      u[i] = w[i] + x[i] * y[i]; // want StatementOrder@20-22(Source=w[i + 1]; Sink=w[i])
  }
}

void histogram(const unsigned char *restrict s, int *restrict count, int n) {
  for (int i = 0; i < n; i++)
    count[s[i]]++; // want IndirectDependence(Store=count[s[i]])
}

void scatter_add(void) {
  for (int i = 0; i < N; i++)
    u[pick[i]] += v[i]; // want IndirectDependence(Store=u[pick[i]])
}

void permute_in_place(void) {
  for (int i = 0; i < N; i++)
    u[i] = u[pick[i]] + 1; // want IndirectDependence(Store=u[i]; Other=u[pick[i]])
}

void knapsack(int weight, int value) {
  for (int c = weight; c < N; c++)
    ia[c] = ia[c - weight] + value > ia[c] ? ia[c - weight] + value : ia[c]; // want RuntimeChecks(Store=ia[c]; Other=ia[c - weight])
}

void reverse_in_place(int *a, int n) {
  for (int i = 0, j = n - 1; i < j; i++, j--) { // want UnknownTripCount@18
    int t = a[i];
    a[i] = a[j];
    a[j] = t; // want CrossingAccesses@19-22(Store=a[j]; Other=a[i])
  }
}

struct fields { unsigned heat[2049], out[2048], feed[2048]; };
void neighbours_make_no_cycle(struct fields *f, int n) {
  for (int k = 1; k <= n; k++) {
    f->out[k - 1] += f->heat[k - 1] >> 1; // want StatementOrder(Source=f->heat[k]; Sink=f->heat[k - 1])
    f->heat[k] = (f->feed[k - 1] ^ f->heat[k]) + 3;
  }
}
