#include <stddef.h>
#include <stdint.h>

/* TPC-H query 6. Decimals are held as hundredths. */
int64_t forecast_revenue(size_t rows, const int32_t *l_shipdate, const int64_t *l_discount,
                         const int64_t *l_quantity, const int64_t *l_extendedprice,
                         int32_t date_from, int32_t date_to, int64_t discount, int64_t quantity)
{
    int64_t revenue = 0;

    for (size_t i = 0; i < rows; i++) {
        if (l_shipdate[i] >= date_from && l_shipdate[i] < date_to &&
            l_discount[i] >= discount - 1 && l_discount[i] <= discount + 1 &&
            l_quantity[i] < quantity)
            revenue += l_extendedprice[i] * l_discount[i];
    }
    return revenue;
}
