#define IX(i, j) ((i) + (N + 2) * (j))

/* Semi-Lagrangian advection on a square grid with one layer of ghost cells. */
void advect_dye(int N, float *d, const float *d0, const float *u, const float *v, float dt)
{
	int i, j, i0, j0;
	float x, y, s, t, dt0 = dt * N;

	for (i = 1; i <= N; i++) {
		for (j = 1; j <= N; j++) {
			x = i - dt0 * u[IX(i, j)];
			y = j - dt0 * v[IX(i, j)];
			if (x < 0.5f) x = 0.5f;
			if (x > N + 0.5f) x = N + 0.5f;
			if (y < 0.5f) y = 0.5f;
			if (y > N + 0.5f) y = N + 0.5f;
			i0 = (int)x; s = x - i0;
			j0 = (int)y; t = y - j0;
			d[IX(i, j)] = (1 - s) * ((1 - t) * d0[IX(i0, j0)] + t * d0[IX(i0, j0 + 1)]) +
			              s * ((1 - t) * d0[IX(i0 + 1, j0)] + t * d0[IX(i0 + 1, j0 + 1)]);
		}
	}
}
