#include <stdint.h>

#define EMBED_DIM 64

typedef struct {
  uint8_t q[EMBED_DIM];
  float scale;
  float bias;
} QuantRow;

/* Sums the 8-bit embeddings of each bag's ids. */
void rowwise_bags(int64_t num_bags, const int64_t *offsets, const int64_t *ids,
                  const QuantRow *table, float *out) {
  for (int64_t bag = 0; bag < num_bags; ++bag) {
    float *dst = out + bag * EMBED_DIM;
    for (int j = 0; j < EMBED_DIM; ++j) {
      dst[j] = 0.f;
    }
    for (int64_t i = offsets[bag]; i < offsets[bag + 1]; ++i) {
      const QuantRow *row = &table[ids[i]];
      for (int j = 0; j < EMBED_DIM; ++j) {
        dst[j] += row->scale * row->q[j] + row->bias;
      }
    }
  }
}
