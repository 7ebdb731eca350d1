/* Numbers in files have a decimal point, whatever locale the host program has chosen. */
#ifndef WH_BASE_C_LOCALE_H
#define WH_BASE_C_LOCALE_H

#include <locale.h>

/* Puts this thread in the C locale, and returns what wh_leave_c_locale needs to undo that. */
static inline locale_t wh_enter_c_locale(void) { return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0)); }
static inline void wh_leave_c_locale(locale_t previous) { freelocale(uselocale(previous)); }

#endif
