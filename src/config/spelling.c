#include "config/spelling.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST = 64 };

static int smaller(int a, int b) { return a < b ? a : b; }

/* Letters to insert and delete, blind to case. With no cheap substitution, a word is near its extensions. */
static int distance(const char *a, const char *b) {
  const int columns = (int)strnlen(b, LONGEST);
  int row[LONGEST + 1];
  for (int j = 0; j <= columns; j++) row[j] = j;
  for (int i = 0; i < LONGEST && a[i]; i++) {
    int diagonal = row[0]++;
    for (int j = 1; j <= columns; j++) {
      const int same = tolower((unsigned char)a[i]) == tolower((unsigned char)b[j - 1]);
      const int best = same ? diagonal : 1 + smaller(row[j], row[j - 1]);
      diagonal = row[j];
      row[j] = best;
    }
  }
  return 1000 * row[columns] / (1 + (int)strnlen(a, LONGEST) + columns);
}

void wh_spelling_offer(wh_spelling *spelling, const char *known) {
  const int found = distance(spelling->word, known);
  if (spelling->nearest && found >= spelling->distance) return;
  spelling->nearest = known;
  spelling->distance = found;
}
