typedef unsigned char pixel;

#define SORT(a, b) { if ((a) > (b)) { pixel t = (a); (a) = (b); (b) = t; } }

/* A 3x3 median. The border is left as it is. */
void despeckle(const pixel *in, pixel *out, int w, int h)
{
    int x, y, i, j;
    pixel p[9];

    for (y = 1; y < h - 1; y++) {
        for (x = 1; x < w - 1; x++) {
            for (j = 0; j < 3; j++)
                for (i = 0; i < 3; i++)
                    p[3 * j + i] = in[(y + j - 1) * w + x + i - 1];
            SORT(p[1], p[2]); SORT(p[4], p[5]); SORT(p[7], p[8]);
            SORT(p[0], p[1]); SORT(p[3], p[4]); SORT(p[6], p[7]);
            SORT(p[1], p[2]); SORT(p[4], p[5]); SORT(p[7], p[8]);
            SORT(p[0], p[3]); SORT(p[5], p[8]); SORT(p[4], p[7]);
            SORT(p[3], p[6]); SORT(p[1], p[4]); SORT(p[2], p[5]);
            SORT(p[4], p[7]); SORT(p[4], p[2]); SORT(p[6], p[4]);
            SORT(p[4], p[2]);
            out[y * w + x] = p[4];
        }
    }
}
