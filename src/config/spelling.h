/* Finds the known word that a mistyped one was meant to be. */
#ifndef WH_CONFIG_SPELLING_H
#define WH_CONFIG_SPELLING_H

/* Start from `wh_spelling spelling = {.word = typed}`, and offer each known word. */
typedef struct {
  const char *word, *nearest;
  int distance;
} wh_spelling;

void wh_spelling_offer(wh_spelling *spelling, const char *known);

#endif
