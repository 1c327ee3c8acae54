#include <math.h>
#include <stddef.h>

#define MAX_WEIGHT 64.0f

typedef struct { float tsdf, weight; } Voxel;
typedef struct { float fx, fy, cx, cy; } Intrinsics;

/* Fuses a depth frame into a truncated signed distance volume. T is 3x4, from volume to camera. */
void tsdf_integrate(Voxel *volume, int dim, float voxel_size, float trunc_dist, const float *T,
                    const Intrinsics *K, const float *depth, int cols, int rows) {
  for (int z = 0; z < dim; ++z) {
    for (int y = 0; y < dim; ++y) {
      for (int x = 0; x < dim; ++x) {
        float wx = x * voxel_size, wy = y * voxel_size, wz = z * voxel_size;
        float px = T[0] * wx + T[1] * wy + T[2] * wz + T[3];
        float py = T[4] * wx + T[5] * wy + T[6] * wz + T[7];
        float pz = T[8] * wx + T[9] * wy + T[10] * wz + T[11];
        if (pz <= 0) continue;

        float inv_z = 1.0f / pz;
        int u = (int)rintf(K->fx * px * inv_z + K->cx);
        int v = (int)rintf(K->fy * py * inv_z + K->cy);
        if (u < 0 || v < 0 || u >= cols || v >= rows) continue;

        float d = depth[v * cols + u];
        float sdf = d - pz;
        if (d <= 0 || sdf < -trunc_dist) continue;

        Voxel *vox = &volume[((size_t)z * dim + y) * dim + x];
        float w = vox->weight;
        vox->tsdf = (vox->tsdf * w + fminf(1.0f, sdf / trunc_dist)) / (w + 1.0f);
        vox->weight = fminf(w + 1.0f, MAX_WEIGHT);
      }
    }
  }
}
