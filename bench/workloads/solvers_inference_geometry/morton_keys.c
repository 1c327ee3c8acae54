#include <math.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    float lo[3], hi[3];
} Aabb;

/* Puts two zeros between each of the low ten bits and the next. */
static uint32_t spread_bits(uint32_t v)
{
    v = (v | v << 16) & 0x030000FFu;
    v = (v | v << 8) & 0x0300F00Fu;
    v = (v | v << 4) & 0x030C30C3u;
    v = (v | v << 2) & 0x09249249u;
    return v;
}

/* 30-bit sort keys for a linear BVH, from the centres of the primitives' boxes. */
void morton_keys(size_t n, const Aabb *boxes, const Aabb *scene, uint32_t *keys)
{
    for (size_t i = 0; i < n; i++) {
        uint32_t key = 0;
        for (int axis = 0; axis < 3; axis++) {
            float centre = 0.5f * (boxes[i].lo[axis] + boxes[i].hi[axis]);
            float unit = (centre - scene->lo[axis]) / (scene->hi[axis] - scene->lo[axis]);
            uint32_t cell = (uint32_t)fminf(fmaxf(unit * 1024.0f, 0.0f), 1023.0f);
            key |= spread_bits(cell) << (2 - axis);
        }
        keys[i] = key;
    }
}
