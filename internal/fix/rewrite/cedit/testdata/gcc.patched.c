#define NDEBUG
#include <assert.h>
#include <stdio.h>

float x[100];

float dot(const float *a, const float *b, int n)
{
	float sum = 0;
	{
		int i = 0;
		float sum_lanes[16];
		for (int lane = 0; lane < 16; lane++) sum_lanes[lane] = 0;
		for (; i < n && n - i >= 16; i += 16) {
			for (int lane = 0; lane < 16; lane++)
				sum_lanes[lane] += a[i + lane] * b[i + lane];
		}
		for (int lane = 0; lane < 16; lane++) sum += sum_lanes[lane];
		for (; i < n; i++)
			sum += a[i] * b[i];
	}
	return sum;
}

// With assertions on, this one would see no partial sum.
float watched(const float *a, int n)
{
	float sum = 0;
	for (int i = 0; i < n; i++) {
		sum += a[i];
		assert(sum >= a[i]);
	}
	return sum;
}

void move(float *a, int k, int n)
{
#pragma GCC ivdep
	for (int i = 0; i < n; i++)
		a[i] = __builtin_expect_with_probability(a[i + k] > 3, 1, 0.5) ? 1 : 2;
}

int main(void)
{
	for (int i = 0; i < 100; i++)
		x[i] = i % 7;
	move(x, 50, 20);
	printf("%g %g\n", dot(x, x, 99), watched(x, 99));
}
