#include <stdbool.h>
#include <stdint.h>

static inline bool is_valid(const uint8_t *bitmap, uint32_t row)
{
    return bitmap[row >> 3] >> (row & 7) & 1;
}

/* The selection vector of a BETWEEN on a nullable column. Returns its length. */
uint32_t select_between(const float *values, const uint8_t *validity, uint32_t count, float lo,
                        float hi, uint32_t *sel)
{
    uint32_t found = 0;

    for (uint32_t row = 0; row < count; row++)
        if (is_valid(validity, row) && values[row] >= lo && values[row] <= hi)
            sel[found++] = row;
    return found;
}
