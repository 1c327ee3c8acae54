#include <math.h>

typedef struct {
    float x, y, z, intensity;
} LidarPoint;

/* Renders a cloud, given in the camera's frame, as a depth image: the nearest point wins. */
void splat_depth(long npoints, const LidarPoint *cloud, float focal, float z_near, float z_far,
                 int width, int height, float *depth)
{
    for (int i = 0; i < width * height; i++)
        depth[i] = z_far;

    for (long i = 0; i < npoints; i++) {
        LidarPoint p = cloud[i];
        if (p.z < z_near)
            continue;
        int u = (int)floorf(focal * p.x / p.z + 0.5f * width);
        int v = (int)floorf(focal * p.y / p.z + 0.5f * height);
        if (u < 0 || u >= width || v < 0 || v >= height)
            continue;
        if (p.z < depth[v * width + u])
            depth[v * width + u] = p.z;
    }
}
