#include <math.h>

#define NG 2
#define U(v, j, i) u[((long)(v) * (ny + 2 * NG) + (j)) * (nx + 2 * NG) + (i)]

enum { RHO, MX, MY, ENERGY };

double cfl_timestep(const double *u, int nx, int ny, double dx, double gamma, double cfl)
{
    double fastest = 0.0;
    for (int j = NG; j < ny + NG; j++)
        for (int i = NG; i < nx + NG; i++) {
            double inv = 1.0 / U(RHO, j, i);
            double vx = U(MX, j, i) * inv, vy = U(MY, j, i) * inv;
            double p = (gamma - 1.0) * (U(ENERGY, j, i) - 0.5 * U(RHO, j, i) * (vx * vx + vy * vy));
            double speed = fmax(fabs(vx), fabs(vy)) + sqrt(gamma * p * inv);
            if (speed > fastest) fastest = speed;
        }
    return cfl * dx / fastest;
}
