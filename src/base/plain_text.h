/* Names come from files, and must do nothing to the terminal or the program that shows them. */
#ifndef WH_BASE_PLAIN_TEXT_H
#define WH_BASE_PLAIN_TEXT_H

#include <stdbool.h>

/* Whether it is UTF-8 with no control character. */
bool wh_is_plain_text(const char *text);

/* Puts ? for each byte that keeps it from being so. A line break stays if an indented line follows. */
void wh_make_plain_text(char *text);

#endif
