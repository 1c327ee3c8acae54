typedef struct { double amount; int day; int curve; } Cashflow;

/* Discount factors are tabulated every 30 days, and interpolated between. */
void discount_cashflows(int n_trades, const int *first, const Cashflow *flows, const double *df,
                        int n_pillars, double *npv) {
  for (int t = 0; t < n_trades; t++) {
    npv[t] = 0.0;
    for (int k = first[t]; k < first[t + 1]; k++) {
      const Cashflow *cf = &flows[k];
      const double *pillar = df + cf->curve * n_pillars + cf->day / 30;
      double w = (cf->day % 30) / 30.0;
      npv[t] += cf->amount * ((1 - w) * pillar[0] + w * pillar[1]);
    }
  }
}
