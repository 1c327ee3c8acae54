#include <math.h>

typedef struct { float x, y, z; } vec3;
typedef struct { vec3 origin, dir; } Ray;
typedef struct { vec3 v0, v1, v2; } Triangle;

static inline vec3 sub(vec3 a, vec3 b) { return (vec3){a.x - b.x, a.y - b.y, a.z - b.z}; }
static inline float dot(vec3 a, vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline vec3 cross(vec3 a, vec3 b)
{
    return (vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* Moeller-Trumbore of every ray against every triangle. A miss leaves t_max and the id -1. */
void closest_hits(int nrays, const Ray *rays, int ntris, const Triangle *tris, float t_max,
                  float *hit_t, int *hit_id)
{
    for (int r = 0; r < nrays; r++) {
        Ray ray = rays[r];
        float nearest = t_max;
        int id = -1;
        for (int i = 0; i < ntris; i++) {
            vec3 e1 = sub(tris[i].v1, tris[i].v0), e2 = sub(tris[i].v2, tris[i].v0);
            vec3 p = cross(ray.dir, e2);
            float det = dot(e1, p);
            if (fabsf(det) < 1e-8f) continue;
            float inv_det = 1.0f / det;
            vec3 s = sub(ray.origin, tris[i].v0);
            float u = dot(s, p) * inv_det;
            if (u < 0.0f || u > 1.0f) continue;
            vec3 q = cross(s, e1);
            float v = dot(ray.dir, q) * inv_det;
            if (v < 0.0f || u + v > 1.0f) continue;
            float t = dot(e2, q) * inv_det;
            if (t > 0.0f && t < nearest) {
                nearest = t;
                id = i;
            }
        }
        hit_t[r] = nearest;
        hit_id[r] = id;
    }
}
