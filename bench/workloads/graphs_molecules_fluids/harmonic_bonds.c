#include <math.h>

typedef struct { float x, y, z; } vec3;
typedef struct { int i, j, type; } bond;

float harmonic_bonds(int nbonds, const bond *bonds, const float *k, const float *r0,
                     const vec3 *pos, vec3 *force)
{
    float energy = 0;
    for (int b = 0; b < nbonds; b++) {
        int i = bonds[b].i, j = bonds[b].j, t = bonds[b].type;
        vec3 d = {pos[i].x - pos[j].x, pos[i].y - pos[j].y, pos[i].z - pos[j].z};
        float r = sqrtf(d.x * d.x + d.y * d.y + d.z * d.z);
        float stretch = r - r0[t], s = -2 * k[t] * stretch / r;
        energy += k[t] * stretch * stretch;
        force[i].x += s * d.x; force[i].y += s * d.y; force[i].z += s * d.z;
        force[j].x -= s * d.x; force[j].y -= s * d.y; force[j].z -= s * d.z;
    }
    return energy;
}
