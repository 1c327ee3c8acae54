#include <stddef.h>
#include <stdint.h>

/* Tallies each variant of a PLINK .bed matrix, which packs four samples into a byte. */
void genotype_counts(const unsigned char *bed, size_t n_variants, size_t n_samples,
                     uint32_t *counts)
{
  size_t row_bytes = (n_samples + 3) / 4;

  for (size_t v = 0; v < n_variants; v++) {
    const unsigned char *row = bed + v * row_bytes;
    uint32_t hom_a1 = 0, missing = 0, het = 0, hom_a2 = 0;

    for (size_t s = 0; s < n_samples; s++) {
      unsigned g = (row[s / 4] >> (2 * (s % 4))) & 3;
      if (g == 0) hom_a1++;
      else if (g == 1) missing++;
      else if (g == 2) het++;
      else hom_a2++;
    }
    counts[4 * v] = hom_a1;
    counts[4 * v + 1] = het;
    counts[4 * v + 2] = hom_a2;
    counts[4 * v + 3] = missing;
  }
}
