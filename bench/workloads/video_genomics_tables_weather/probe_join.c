#include <stddef.h>
#include <stdint.h>

#define EMPTY_KEY (-1)

typedef struct {
    int32_t key;
    int32_t row;
} Slot;

static inline uint32_t hash_key(int32_t key, int bits)
{
    return ((uint32_t)key * 2654435761u) >> (32 - bits);
}

/* A left join on a unique key, by linear probing. Rows without a partner get -1. */
void probe_join(const Slot *table, int bits, const int32_t *keys, size_t n, int32_t *partner)
{
    const uint32_t mask = (1u << bits) - 1;

    for (size_t i = 0; i < n; i++) {
        uint32_t h = hash_key(keys[i], bits);
        int32_t found = -1;

        while (table[h].key != EMPTY_KEY) {
            if (table[h].key == keys[i]) {
                found = table[h].row;
                break;
            }
            h = (h + 1) & mask;
        }
        partner[i] = found;
    }
}
