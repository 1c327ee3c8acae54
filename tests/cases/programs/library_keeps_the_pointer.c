// expect: correct
// The C library touches arrays that it was given earlier or through a struct: fmemopen, writev, getline and hsearch.
#define _GNU_SOURCE
#include <search.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "check.h"

enum { N = 2000 };

static void letters(char* text, int k) {
  for (int i = 0; i < N - 1; i++) text[i] = (char)(i % 50 == 49 ? '\n' : 'a' + (text[i] + i + k) % 26);
}

int main(void) {
  char *text = calloc(N, 1), *line = calloc(N, 1);
  size_t room = N;
  if (!text || !line || !hcreate(8)) return 1;
  FILE* view = fmemopen(text, N, "r+");
  if (!view || setvbuf(view, NULL, _IONBF, 0)) return 1;
  struct iovec pieces[2] = {{text + 100, 50}, {text + 1500, 50}};
  hsearch((ENTRY){"text", text}, ENTER);
  for (int step = 0; step < 20; step++) {
    fflush(stdout);
    if (fseek(view, step * 50, SEEK_SET)) return 1;
    letters(text, step);
    letters(line, step);
    switch (step % 5) {
      case 0: printf("%c\n", fgetc(view)); break;
      case 1: fputc('A', view); break;
      case 2: if (writev(STDOUT_FILENO, pieces, 2) != 100) return 1; break;
      case 3: if (getline(&line, &room, view) > 0) fputs(line, stdout); break;
      default: printf("%c\n", ((char*)hsearch((ENTRY){"text", NULL}, FIND)->data)[700]);
    }
  }
  fclose(view);
  puts(text);
  SHOW_INT(char, "line", line, N);
  return 0;
}
