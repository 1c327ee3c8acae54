/* Cuts a signal into overlapping, windowed frames, padded with zeros for the FFT. */
void window_frames(const float *signal, long n_frames, int hop, const float *window, int win_len,
                   int n_fft, float *frames)
{
    for (long t = 0; t < n_frames; t++) {
        int i;
        for (i = 0; i < win_len; i++)
            frames[t * n_fft + i] = signal[t * hop + i] * window[i];
        for (; i < n_fft; i++)
            frames[t * n_fft + i] = 0.0f;
    }
}
