#include <stdbool.h>
#include <stdint.h>

static bool contains(const char *text, int len, const char *needle, int needle_len)
{
  for (int i = 0; i + needle_len <= len; ++i) {
    int j = 0;
    while (j < needle_len && text[i + j] == needle[j]) ++j;
    if (j == needle_len) return true;
  }
  return false;
}

/* column LIKE '%needle%', on strings in Arrow's layout. */
void like_contains(int64_t length, const int32_t *offsets, const char *data, const char *needle,
                   int needle_len, bool *result)
{
  for (int64_t i = 0; i < length; ++i)
    result[i] = contains(data + offsets[i], offsets[i + 1] - offsets[i], needle, needle_len);
}
