#include <stdio.h>

float x[100];

float dot(const float *a, const float *b, int n)
{
	float sum = 0;
	for (int i = 0; i < n; i++)
		/*+reassociate*/sum += a[i] * b[i];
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
	printf("%g\n", dot(x, x, 99));
}
