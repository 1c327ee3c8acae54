#include <math.h>
#include <stddef.h>

#define WGS84_A 6378137.0
#define WGS84_B 6356752.314245
#define RAD_TO_DEG 57.29577951308232

/* Bowring's formula, from Earth-centred coordinates to degrees and metres above the ellipsoid. */
void ecef_to_geodetic(size_t n, const double *x, const double *y, const double *z,
                      double *lat, double *lon, double *height)
{
    const double e2 = 1.0 - (WGS84_B * WGS84_B) / (WGS84_A * WGS84_A);
    const double ep2 = e2 / (1.0 - e2);

    for (size_t i = 0; i < n; i++) {
        double p = hypot(x[i], y[i]);
        double theta = atan2(z[i] * WGS84_A, p * WGS84_B);
        double st = sin(theta), ct = cos(theta);
        double phi = atan2(z[i] + ep2 * WGS84_B * st * st * st, p - e2 * WGS84_A * ct * ct * ct);
        double sp = sin(phi);
        double N = WGS84_A / sqrt(1.0 - e2 * sp * sp);

        lat[i] = phi * RAD_TO_DEG;
        lon[i] = atan2(y[i], x[i]) * RAD_TO_DEG;
        height[i] = p / cos(phi) - N;
    }
}
