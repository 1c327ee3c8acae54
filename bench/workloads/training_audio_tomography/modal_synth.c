#include <math.h>

#define TWO_PI 6.28318530718f

typedef struct {
  float freq, amp, phase, damping;
} Mode;

/* Renders each struck note as a sum of decaying sinusoids. */
void modal_synth(int num_notes, int num_modes, int num_samples, float sample_rate,
                 const Mode *modes, float *out) {
  for (int note = 0; note < num_notes; note++) {
    for (int i = 0; i < num_samples; i++) {
      float t = i / sample_rate, sample = 0;
      for (int k = 0; k < num_modes; k++) {
        Mode m = modes[note * num_modes + k];
        sample += m.amp * expf(-m.damping * t) * sinf(TWO_PI * m.freq * t + m.phase);
      }
      out[note * num_samples + i] = sample;
    }
  }
}
