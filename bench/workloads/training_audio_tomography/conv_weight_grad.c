#define KS 3

/* Gradient of the filters of a 3x3 convolution with "same" padding, in NCHW. */
void conv_weight_grad(int N, int Cin, int Cout, int H, int W, const float *restrict x,
                      const float *restrict dy, float *restrict dw)
{
    for (int co = 0; co < Cout; co++)
        for (int ci = 0; ci < Cin; ci++)
            for (int kh = 0; kh < KS; kh++)
                for (int kw = 0; kw < KS; kw++) {
                    float acc = 0;
                    for (int n = 0; n < N; n++)
                        for (int h = 0; h < H; h++)
                            for (int w = 0; w < W; w++) {
                                int ih = h + kh - KS / 2, iw = w + kw - KS / 2;
                                if (ih < 0 || ih >= H || iw < 0 || iw >= W) continue;
                                acc += dy[((n * Cout + co) * H + h) * W + w]
                                     * x[((n * Cin + ci) * H + ih) * W + iw];
                            }
                    dw[((co * Cin + ci) * KS + kh) * KS + kw] = acc;
                }
}
