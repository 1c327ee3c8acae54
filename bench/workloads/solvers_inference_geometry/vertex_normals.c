#include <math.h>
#include <stddef.h>
#include <string.h>

/* Smooth normals of a triangle mesh, with each face weighted by its area. */
void vertex_normals(size_t nverts, size_t nfaces, const float *verts, const unsigned *faces,
                    float *normals)
{
  memset(normals, 0, 3 * nverts * sizeof(float));

  for (size_t f = 0; f < nfaces; f++) {
    const float *a = verts + 3 * faces[3 * f];
    const float *b = verts + 3 * faces[3 * f + 1];
    const float *c = verts + 3 * faces[3 * f + 2];
    float ux = b[0] - a[0], uy = b[1] - a[1], uz = b[2] - a[2];
    float vx = c[0] - a[0], vy = c[1] - a[1], vz = c[2] - a[2];
    float nx = uy * vz - uz * vy, ny = uz * vx - ux * vz, nz = ux * vy - uy * vx;
    for (int corner = 0; corner < 3; corner++) {
      float *n = normals + 3 * faces[3 * f + corner];
      n[0] += nx;
      n[1] += ny;
      n[2] += nz;
    }
  }

  for (size_t v = 0; v < nverts; v++) {
    float *n = normals + 3 * v;
    float len = sqrtf(n[0] * n[0] + n[1] * n[1] + n[2] * n[2]);
    if (len > 0) {
      n[0] /= len;
      n[1] /= len;
      n[2] /= len;
    }
  }
}
