/* Finds the routines of a file of user code that do something. It errs towards naming too many. */
#include "sim/import/import.h"

#include "io/text_lines.h"
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#define NAME "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"

typedef struct {
  wh_import *im;
  const char *file;
  bool is_fixed_form;
  char routine[64]; /* the one under way; empty once it has been named */
  long line;        /* where it began */
  bool goes_on;     /* Fortran: the last line ended with & */
  bool was_zero;    /* its statement so far assigns nothing */
  bool in_comment;  /* C */
  int depth;        /* of its braces */
  char others[400]; /* the names of those with no advice */
  int deeds;
  unsigned signs_seen;
} scanner;

static const char *advice_for(const char *routine) {
  static const char *const advice[][2] = {
      {" userf userq usersource ",
       "give its forces or sources as source_terms, or as the source of a scalar's solids; fluid.rans has its own"},
      {" uservp userproperties ",
       "give mu, rho, lambda and cp as formulas, which may use the fields, and an LES model as nut_field; fluid.rans has its own"},
      {" usrdat usrdat0 usrdat2 usrdat3 ",
       "give a moved mesh as mesh.map, its zones as mesh.zones or mesh.periodic, and check for changed parameters"},
      {" userchk udf_executestep ",
       "give its monitors as simulation_components, and check that it does not change the flow"},
      {" udf_setup udf_setup0 ", "check for sources, models, a moved mesh and changed parameters"},
      {" userqtl qtl userdivergence ",
       "fluid.low_mach gives the divergence of an ideal gas, and Whorl has no other"},
      {" userbc udfdirichlet udfneumann udfrobin ",
       "give its values in boundary_conditions, with any pressure at an outflow"},
      {" pressuredirichletconditions codedfixedvaluepressure ",
       "make the outflow outflow+dong or expression_pressure"}};
  char padded[80];
  snprintf(padded, sizeof padded, " %s ", routine);
  for (char *c = padded; *c; c++) *c = (char)tolower((unsigned char)*c);
  for (size_t i = 0; i < sizeof advice / sizeof *advice; i++)
    if (strstr(advice[i][0], padded)) return advice[i][1];
  return NULL;
}

static void name_routine(scanner *s) {
  const char *advice = advice_for(s->routine);
  const size_t length = strlen(s->others);
  if (strcasecmp(s->routine, "userq") == 0) s->deeds |= WH_SETS_SOURCE;
  if (strcasecmp(s->routine, "useric") == 0)
    s->deeds |= WH_SETS_START;
  else if (advice)
    wh_add_gap(s->im, "%s, line %ld: %s has code; %s", s->file, s->line, s->routine, advice);
  else if (*s->routine)
    snprintf(s->others + length, sizeof s->others - length, "%s%s", length ? ", " : "", s->routine);
  *s->routine = '\0';
}

/* Words that show a plugin or a hook in use. */
typedef struct {
  const char *word;
  int deeds;
  const char *advice;
} sign;

static const sign c_signs[] = {{"nrs->userSource", WH_SETS_SOURCE, NULL},
                               {"udf.sEqnSource", WH_SETS_SOURCE, NULL},
                               {"nrs->userProperties", WH_SETS_PROPERTIES, NULL},
                               {"udf.properties", WH_SETS_PROPERTIES, NULL},
                               {"lowMach::setup", WH_USES_LOW_MACH, NULL},
                               {"RANSktau::setup", WH_USES_RANS, NULL},
                               {"\"ktau\"", WH_NAMES_K_TAU, NULL},
                               {"\"ktausst\"", WH_NAMES_SST, NULL},
                               {"\"ktausst+ddes\"", WH_NAMES_DDES, NULL},
                               {"\"ktausst+iddes\"", WH_NAMES_OTHER_MODEL, NULL},
                               {"planarCopy", 0, "if it feeds an inlet, make that the condition recycled"},
                               {"velRecycling", 0, "make the inlet the condition recycled"},
                               {"tavg", 0, "take the component statistics"},
                               {"lpm_t", 0, "take the component particles"},
                               {0}};

static const sign fortran_signs[] = {{"pa", WH_SETS_PRESSURE, NULL},
                                     {"rans_init", WH_USES_RANS | WH_NAMES_OTHER_MODEL, NULL},
                                     {"lpm_init", 0, "take the component particles"},
                                     {"avg_all", 0, "take the component statistics"},
                                     {0}};

static void look_for(scanner *s, const sign *signs, long number, const char *line, const char *at) {
  if (at > line && strchr(NAME, at[-1])) return;
  for (int i = 0; signs[i].word; i++) {
    const size_t length = strlen(signs[i].word);
    if (strncasecmp(at, signs[i].word, length) != 0 || strspn(at + length, NAME) > 0) continue;
    if (signs[i].advice && !(s->signs_seen >> i & 1))
      wh_add_gap(s->im, "%s, line %ld: uses %s; %s", s->file, number, signs[i].word, signs[i].advice);
    s->signs_seen |= 1U << i;
    s->deeds |= signs[i].deeds;
  }
}

static void begin_routine(scanner *s, long line, const char *name) {
  snprintf(s->routine, sizeof s->routine, "%.*s", (int)strspn(name, NAME), name);
  s->line = line;
}

static bool begins_with_any(const char *text, const char *words) {
  char word[32];
  snprintf(word, sizeof word, " %.*s ", (int)strspn(text, NAME), text);
  return strstr(words, word);
}

/* As the templates have it: "ffx = 0.0", or the element's number. */
static bool assigns_nothing(const char *text) {
  if (!begins_with_any(text, " ffx ffy ffz qvol avol source ux uy uz temp udiff utrans e ")) return false;
  const char *value = text + strspn(text, NAME " \t");
  if (*value++ != '=') return false;
  char *end;
  if (*text == 'e') return strstr(value, "gllel") != NULL;
  return strtod(value, &end) == 0 && end > value && !end[strspn(end, " \t")];
}

/* The solvers' own files have no ending, or are headers that lie elsewhere. The case's .oudf is read. */
static void check_include(const scanner *s, long number, const char *line) {
  line += strspn(line, " \t#");
  if (strncasecmp(line, "include", strlen("include")) != 0) return;
  const char *name = line + strcspn(line, "'\"");
  if (!*name++) return;
  const char *file = wh_import_text(s->im, "%.*s", (int)strcspn(name, "'\""), name),
             *ending = strrchr(file, '.');
  if (!ending || strcmp(file, wh_import_text(s->im, "%s.oudf", s->im->stem)) == 0) return;
  if (ending[1] == 'h' && access(wh_import_beside(s->im, file), F_OK) != 0) return;
  wh_add_gap(s->im, "%s, line %ld: includes %s, which is not read; carry over what matters", s->file, number,
             file);
}

static whorl_status take_fortran(void *user, long number, char *line) {
  scanner *s = user;
  line[strcspn(line, "!")] = '\0';
  check_include(s, number, line);
  for (char *c = line; *c; c++) *c = (char)tolower((unsigned char)*c);
  const char *text = line + strspn(line, " \t");
  if (!*text || *text == '#' || (s->is_fixed_form && strchr("c*", *line))) return WHORL_OK;
  for (const char *at = text; *at; at++) look_for(s, fortran_signs, number, line, at);
  const bool continues = s->is_fixed_form ? (strspn(line, " ") == 5 && *text != '0') ||
                                                (*line == '\t' && isdigit((unsigned char)line[1]))
                                          : s->goes_on;
  s->goes_on = strchr(text, '&');
  if (continues && s->was_zero) name_routine(s);
  s->was_zero = !continues && assigns_nothing(text);
  if (begins_with_any(text, " end ") || (continues && !s->is_fixed_form)) return WHORL_OK;
  const char *head = strstr(text, "subroutine ") ? strstr(text, "subroutine ") : strstr(text, "function ");
  if (head && !strpbrk(text, "'\"")) {
    head += strcspn(head, " ");
    begin_routine(s, number, head + strspn(head, " "));
  } else if (!continues && !s->was_zero &&
             !begins_with_any(text,
                              " include implicit integer real logical character common save data parameter "
                              "dimension external return continue use type class ")) {
    name_routine(s);
  }
  return WHORL_OK;
}

/* A routine is the last name before a bracket that precedes its braces. */
static void take_symbol(scanner *s, long number, const char *line, const char *at) {
  if (*at == '(' && s->depth == 0) {
    while (at > line && at[-1] == ' ') at--;
    while (at > line && strchr(NAME, at[-1])) at--;
    begin_routine(s, number, at);
  }
  if (*at == ';' && s->depth > 0) name_routine(s);
  if (*at == ';') *s->routine = '\0';
  s->depth += (*at == '{' && (s->depth > 0 || *s->routine)) - (*at == '}' && s->depth > 0);
  if (*at == '}' && s->depth == 0) *s->routine = '\0';
}

static whorl_status take_c(void *user, long number, char *line) {
  scanner *s = user;
  if (line[strspn(line, " \t")] == '#' && !s->in_comment) {
    check_include(s, number, line);
    return WHORL_OK;
  }
  bool quoted = false;
  for (const char *at = line; *at; at++) {
    if (!quoted && strncmp(at, s->in_comment ? "*/" : "/*", 2) == 0) {
      s->in_comment = !s->in_comment;
      at++;
    } else if (!s->in_comment) {
      if (!quoted && strncmp(at, "//", 2) == 0) break;
      if (!quoted) look_for(s, c_signs, number, line, at);
      if (*at == '\\' && at[1])
        at++;
      else if (*at == '"')
        quoted = !quoted;
      else if (!quoted)
        take_symbol(s, number, line, at);
    }
  }
  return WHORL_OK;
}

bool wh_import_code(wh_import *im, const char *name, int *deeds) {
  const char *path = wh_import_beside(im, name), *ending = strrchr(name, '.');
  struct stat facts;
  if (stat(path, &facts) != 0) return false;
  if (facts.st_size == 0) return true;
  scanner s = {.im = im, .file = name, .is_fixed_form = ending && strcmp(ending, ".usr") == 0};
  const bool is_fortran = s.is_fixed_form || (ending && strcmp(ending, ".f90") == 0);
  if (wh_read_lines(im->ctx, path, is_fortran ? take_fortran : take_c, &s) != WHORL_OK) {
    wh_add_gap(im, "carry over the user code, which could not be read: %s", whorl_last_error(im->ctx));
    s.deeds |= WH_SETS_ALL;
  }
  if (*s.others) wh_add_gap(im, "%s has code in %s; carry over what matters", name, s.others);
  *deeds |= s.deeds;
  return true;
}
