#include <math.h>

typedef float real;
typedef real rvec[3];

void kick_and_drift(int natoms, real dt, const real *box, const unsigned short *type,
                    const real *invmass, const rvec *f, rvec *v, rvec *x)
{
    int a, m;
    for (a = 0; a < natoms; a++)
    {
        real w = 0.5f * dt * invmass[type[a]];
        for (m = 0; m < 3; m++)
        {
            v[a][m] += w * f[a][m];
            x[a][m] += dt * v[a][m];
            x[a][m] -= box[m] * floorf(x[a][m] / box[m]);
        }
    }
}
