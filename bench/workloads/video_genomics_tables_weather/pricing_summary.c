#include <stdint.h>

enum { RETURN_FLAGS = 3, LINE_STATUSES = 2 };

struct aggregate {
    double sum_qty, sum_base_price, sum_disc_price, sum_charge, count;
};

/* TPC-H query 1, grouped by two dictionary-coded columns. */
void pricing_summary(int64_t n, int cutoff, const int *restrict shipdate,
                     const uint8_t *restrict returnflag, const uint8_t *restrict linestatus,
                     const double *restrict quantity, const double *restrict price,
                     const double *restrict discount, const double *restrict tax,
                     struct aggregate *restrict groups)
{
    for (int g = 0; g < RETURN_FLAGS * LINE_STATUSES; g++)
        groups[g] = (struct aggregate){ 0 };

    for (int64_t i = 0; i < n; i++) {
        if (shipdate[i] > cutoff)
            continue;
        struct aggregate *a = &groups[returnflag[i] * LINE_STATUSES + linestatus[i]];
        double disc_price = price[i] * (1 - discount[i]);
        a->sum_qty += quantity[i];
        a->sum_base_price += price[i];
        a->sum_disc_price += disc_price;
        a->sum_charge += disc_price * (1 + tax[i]);
        a->count += 1;
    }
}
