#define NDEBUG
#include <assert.h>
#include <stdio.h>

float x[100];

float dot(const float *a, const float *b, int n)
{
	float sum = 0;
	for (int i = 0; i < n; i++)
		/*+reassociate*/sum += a[i] * b[i];
	return sum;
}

// With assertions on, this one would see no partial sum.
float watched(const float *a, int n)
{
	float sum = 0;
	for (int i = 0; i < n; i++) {
		/*-reassociate*/sum += a[i];
		assert(sum >= a[i]);
	}
	return sum;
}

void move(float *a, int k, int n)
{
	/*+loop-pragma:vectorize(assume_safety)*//*-loop-pragma:interleave_count(4) no such pragma*/for (int i = 0; i < n; i++)
		a[i] = /*+select*/a[i + k] > 3 ? 1 : 2;
}

int main(void)
{
	for (int i = 0; i < 100; i++)
		x[i] = i % 7;
	move(x, 50, 20);
	printf("%g %g\n", dot(x, x, 99), watched(x, 99));
}
