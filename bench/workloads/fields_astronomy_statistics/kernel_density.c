#include <math.h>

struct point { float x, y; };

static inline float gaussian(float u, float v)
{
	return expf(-0.5f * (u * u + v * v));
}

/* A weighted Gaussian density estimate in the plane. The weights sum to one. */
void kernel_density(const struct point *sample, const float *weight, int n,
		    const struct point *query, int m, float hx, float hy, float *density)
{
	const float sx = 1.0f / hx, sy = 1.0f / hy;
	const float norm = sx * sy / (2.0f * (float)M_PI);

	for (int q = 0; q < m; q++) {
		float sum = 0.0f;
		for (int i = 0; i < n; i++)
			sum += weight[i] * gaussian((query[q].x - sample[i].x) * sx,
						    (query[q].y - sample[i].y) * sy);
		density[q] = norm * sum;
	}
}
