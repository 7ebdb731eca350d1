/* For the files that translate a .par. Each takes the entries that it understands; those that none has taken
 * are accounted for at the end. A bad value leaves the pool's status. */
#ifndef WH_SIM_IMPORT_NEK_H
#define WH_SIM_IMPORT_NEK_H

#include "io/par.h"
#include "sim/import/import.h"

typedef enum { WH_NEK5000, WH_NEKRS_23, WH_NEKRS_25 } wh_dialect;

typedef struct {
  wh_import *im;
  wh_par_entry *entries;
  wh_dialect dialect;
  int order;         /* 0 if it is not known */
  bool is_staggered; /* Pn-Pn-2 */
  int deeds;         /* of user code */
  bool starts_in_code;
  bool is_gas, has_rans;
  bool uservp_rules; /* Nek5000 takes all properties from it */
  bool viscosity_varies;
  double density;     /* as the .par has it */
  bool scalars_rest;  /* they have no advection */
  json_object *start; /* the initial condition that every field has, or NULL */
} wh_nek;

typedef struct {
  const char *name, *sections;
  int field;       /* as Nek5000 counts: the velocity is 1, and the temperature 2 */
  bool is_closure; /* it is k or tau */
  json_object *json;
} wh_nek_scalar;

#define WH_VELOCITY "fluid velocity|velocity"

/* Sections and keys are lists with "|" between names, of any case. The first section that has a key counts.
 */
bool wh_is_among(const char *word, const char *list);
wh_par_entry *wh_nek_find(const wh_nek *n, const char *sections, const char *keys); /* or NULL */
const wh_par_entry *wh_nek_take(wh_nek *n, const char *sections, const char *keys);

/* As "a.par, line 3: dt = 0.1". */
const char *wh_nek_place(wh_nek *n, const wh_par_entry *entry);
void wh_nek_refuse(wh_nek *n, const wh_par_entry *entry, const char *expected);
#define wh_nek_gap(n, entry, why) wh_add_gap((n)->im, "%s: %s", wh_nek_place(n, entry), why)
#define wh_nek_note(n, entry, what) wh_add_note((n)->im, "%s: %s", wh_nek_place(n, entry), what)

/* A number, with any arithmetic. The first fails quietly; in the second, `text` is part of the entry. */
bool wh_nek_evaluate(wh_nek *n, const char *text, const wh_constant *constants, int count, double *value);
double wh_nek_number_in(wh_nek *n, const wh_par_entry *entry, const char *text);

/* The entry may be NULL. A choice is the place of the value in a list, and 0 if there is none. */
double wh_nek_number(wh_nek *n, const wh_par_entry *entry, double otherwise);
bool wh_nek_flag(wh_nek *n, const wh_par_entry *entry, bool otherwise);
int wh_nek_choice(wh_nek *n, const wh_par_entry *entry, const char *list);

/* A value that is cut at separators, such as the "+" between nekRS's options. Parts have no quotes. */
enum { WH_MAX_PARTS = 128 };
typedef struct {
  const wh_par_entry *entry; /* or NULL, which has no parts */
  int count;
  struct {
    const char *name, *value; /* before and after any "=" */
    bool is_taken;
  } part[WH_MAX_PARTS];
} wh_nek_parts;

void wh_nek_split(wh_nek *n, const wh_par_entry *entry, const char *separators, wh_nek_parts *parts);
const char *wh_nek_option(wh_nek_parts *parts, const char *names); /* takes it; its value, or NULL */
double wh_nek_option_number(wh_nek *n, wh_nek_parts *parts, const char *names, double otherwise);
void wh_nek_leave_options(wh_nek *n, const wh_nek_parts *parts); /* a gap for each that is not taken */

/* The parts of the translation, in their order. */
void wh_nek_read_numerics(wh_nek *n);
void wh_nek_read_time(wh_nek *n);
void wh_nek_read_fields(wh_nek *n); /* collective */
void wh_nek_read_output(wh_nek *n);

/* For the fluid or a scalar, which has the keys of these sections. */
void wh_nek_read_filter(wh_nek *n, const char *sections, json_object *owner);
void wh_nek_read_velocity_zones(wh_nek *n, json_object *fluid);
void wh_nek_read_fluid_properties(wh_nek *n, json_object *fluid);
void wh_nek_read_scalar_properties(wh_nek *n, const wh_nek_scalar *s);
void wh_nek_read_scalar_zones(wh_nek *n, const wh_nek_scalar *s); /* collective, after its properties */

#define WH_DIFFUSION "diffusionCoeff|conductivity|diffusivity"

/* The faces that a zone of a run shares with a code of the scalar's block of the mesh. */
typedef struct {
  const wh_zone *zone;
  const char *code; /* empty where the block has no record */
  int64_t faces;
  double low[3], high[3]; /* of their corners */
} wh_nek_patch;

typedef struct {
  wh_mesh *whole; /* the caller's to destroy, or NULL */
  wh_mesh *mesh;  /* that has the scalar's zones in a run, or NULL */
  int count;
  wh_nek_patch *patch;
} wh_nek_block;

/* Collective. Has no patch unless the mesh has letters for the scalar. */
wh_nek_block wh_nek_read_block(wh_nek *n, const wh_nek_scalar *s);

static inline const char *wh_letters_of(const wh_zone *zone) { return *zone->name ? zone->name : zone->code; }

#endif
