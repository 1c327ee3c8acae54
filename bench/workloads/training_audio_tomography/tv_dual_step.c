#include <math.h>

/* The dual step of Chambolle-Pock reconstruction with total variation: ascends along the volume's
   gradient, and projects onto the ball of radius lambda. */
void tv_dual_step(const float *u, float *px, float *py, float *pz, long dimX, long dimY,
                  long dimZ, float sigma, float lambda)
{
    long i, j, k, index;
    float qx, qy, qz, norm;

    for (k = 0; k < dimZ; k++) {
        for (j = 0; j < dimY; j++) {
            for (i = 0; i < dimX; i++) {
                index = dimX * dimY * k + dimX * j + i;
                qx = px[index];
                qy = py[index];
                qz = pz[index];
                if (i < dimX - 1) qx += sigma * (u[index + 1] - u[index]);
                if (j < dimY - 1) qy += sigma * (u[index + dimX] - u[index]);
                if (k < dimZ - 1) qz += sigma * (u[index + dimX * dimY] - u[index]);

                norm = sqrtf(qx * qx + qy * qy + qz * qz);
                if (norm > lambda) {
                    float shrink = lambda / norm;
                    qx *= shrink;
                    qy *= shrink;
                    qz *= shrink;
                }
                px[index] = qx;
                py[index] = qy;
                pz[index] = qz;
            }
        }
    }
}
