#include <math.h>

enum { DOF = 6 };

/* Solves M a = f for each rigid body. M is symmetric and positive definite. */
void cholesky_solve6(int nbodies, const float *mass, const float *force, float *accel)
{
	for (int b = 0; b < nbodies; b++) {
		const float *M = &mass[b * DOF * DOF];
		float L[DOF][DOF], y[DOF];

		for (int i = 0; i < DOF; i++) {
			for (int j = 0; j <= i; j++) {
				float s = M[i * DOF + j];
				for (int k = 0; k < j; k++)
					s -= L[i][k] * L[j][k];
				L[i][j] = i == j ? sqrtf(s) : s / L[j][j];
			}
		}
		for (int i = 0; i < DOF; i++) {
			float s = force[b * DOF + i];
			for (int k = 0; k < i; k++)
				s -= L[i][k] * y[k];
			y[i] = s / L[i][i];
		}
		for (int i = DOF - 1; i >= 0; i--) {
			for (int k = i + 1; k < DOF; k++)
				y[i] -= L[k][i] * y[k];
			y[i] /= L[i][i];
			accel[b * DOF + i] = y[i];
		}
	}
}
