// The data that the loops work on.
#define N 4000
#define M 200
extern float u[N], v[N], w[N], x[N], y[N];
extern int ia[N], ib[N], ic[N], pick[N];
extern float p2[M][M], q2[M][M], r2[M][M];
extern float flat[M * M];
