#include <math.h>
#include <stdint.h>

typedef struct {
    float position[3];
    float normal[3];
    uint8_t joints[4];
    float weights[4];
} SkinnedVertex;

typedef struct {
    float position[3];
    float normal[3];
} Vertex;

typedef struct {
    float m[3][4];
} Bone;

/* Linear blend skinning with four influences a vertex. */
void skin_vertices(int count, const SkinnedVertex *in, const Bone *bones, Vertex *out)
{
    for (int i = 0; i < count; i++) {
        const SkinnedVertex *v = &in[i];
        float m[3][4] = {{0}};
        for (int k = 0; k < 4; k++) {
            const Bone *bone = &bones[v->joints[k]];
            for (int r = 0; r < 3; r++)
                for (int c = 0; c < 4; c++)
                    m[r][c] += v->weights[k] * bone->m[r][c];
        }

        float n[3];
        for (int r = 0; r < 3; r++) {
            out[i].position[r] = m[r][0] * v->position[0] + m[r][1] * v->position[1]
                               + m[r][2] * v->position[2] + m[r][3];
            n[r] = m[r][0] * v->normal[0] + m[r][1] * v->normal[1] + m[r][2] * v->normal[2];
        }
        float inv = 1.0f / sqrtf(n[0] * n[0] + n[1] * n[1] + n[2] * n[2]);
        for (int r = 0; r < 3; r++)
            out[i].normal[r] = n[r] * inv;
    }
}
