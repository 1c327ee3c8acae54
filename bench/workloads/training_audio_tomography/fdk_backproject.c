#include <math.h>
#include <stddef.h>

/* Cone-beam backprojection of filtered views. Each has a 3x4 matrix that takes a voxel's position
   from the volume's centre to homogeneous detector pixels. */
void fdk_backproject(int nviews, int nu, int nv, const float *proj, const float *matrices,
                     int nx, int ny, int nz, float *vol)
{
    for (int p = 0; p < nviews; p++) {
        const float *A = matrices + 12 * p;
        const float *img = proj + (size_t)p * nu * nv;
        for (int k = 0; k < nz; k++) {
            float z = k - 0.5f * (nz - 1);
            for (int j = 0; j < ny; j++) {
                float y = j - 0.5f * (ny - 1);
                for (int i = 0; i < nx; i++) {
                    float x = i - 0.5f * (nx - 1);
                    float w = 1.0f / (A[8] * x + A[9] * y + A[10] * z + A[11]);
                    float u = (A[0] * x + A[1] * y + A[2] * z + A[3]) * w;
                    float v = (A[4] * x + A[5] * y + A[6] * z + A[7]) * w;
                    int iu = (int)floorf(u), iv = (int)floorf(v);
                    if (iu < 0 || iu >= nu - 1 || iv < 0 || iv >= nv - 1)
                        continue;
                    float a = u - iu, b = v - iv;
                    const float *q = img + iv * nu + iu;
                    float value = (1 - b) * ((1 - a) * q[0] + a * q[1])
                                + b * ((1 - a) * q[nu] + a * q[nu + 1]);
                    vol[((size_t)k * ny + j) * nx + i] += w * w * value;
                }
            }
        }
    }
}
