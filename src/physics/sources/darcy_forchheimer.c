/* The drag of a porous medium with the permeability K: -where (viscosity / K + c |u| / sqrt(K)) u */
#include "config/tables.h"
#include "equation/source.h"
#include "sem/scratch.h"
#include "sem/vector.h"
#include <math.h>

static const wh_key keys[] = {{"permeability", WH_POSITIVE, .required = true},
                              {"forchheimer", WH_NUMBER, .preset = "0", FROM(0)},
                              {"where", WH_FORMULA, .preset = "1"},
                              {0}};

typedef struct {
  double permeability, forchheimer;
} medium;

static whorl_status read_medium(const wh_entry *entry, wh_source *source) {
  *(medium *)source->own = (medium){.permeability = wh_number(entry->json, "permeability"),
                                    .forchheimer = wh_number(entry->json, "forchheimer")};
  source->rate = wh_reader_formula(entry->reader, wh_text(entry->json, "where"));
  source->rate_key = wh_reader_text(entry->reader, "%s.where", entry->key);
  WH_CHECK(entry->reader->pool->status);
  source->has_edge = wh_formula_may_jump(source->rate) && wh_formula_uses_position(source->rate);
  if (wh_formula_is_constant(source->rate) && wh_formula_value(source->rate, (double[3]){0}, 0) < 0)
    return WH_ENTRY_FAULT(entry, ".where: must not be negative, as %.80s is", wh_text(entry->json, "where"));
  return WHORL_OK;
}

/* Sets `drag` to the factor on -u, with the part that grows with the speed taken so many times. */
static void find_drag(const wh_active_source *self, const wh_real *u, double times, wh_real *drag) {
  const wh_space *space = self->system->space;
  const medium *m = self->own;
  const double share = self->rate.values ? 1 : self->rate.constant;
  wh_lengths(space, u, drag);
  wh_affine_set(space, (wh_affine_args){.constant = share * self->diffusivity / m->permeability,
                                        .c = {share * times * m->forchheimer / sqrt(m->permeability)},
                                        .x = {drag},
                                        .weight = self->rate.values,
                                        .y = drag});
}

static void add_force(const wh_active_source *self, size_t stride, wh_real *to) {
  const wh_space *space = self->system->space;
  const wh_real *u = wh_at_start(self->u);
  wh_real *drag = wh_borrow(space, 1);
  find_drag(self, u, 1, drag);
  wh_affine_set(space, (wh_affine_args){.c = {1}, .x = {drag}, .weight = space->mass, .y = drag});
  for (int c = 0; c < 3; c++)
    wh_affine_add(space, (wh_affine_args){.c = {-1},
                                          .x = {wh_field_of(space, u, c)},
                                          .weight = drag,
                                          .y = wh_from(space, to, c * stride)});
  wh_return(space, drag);
}

/* The derivative of the force along u. */
static void add_decay(const wh_active_source *self, wh_real *rate) {
  const wh_space *space = self->system->space;
  wh_real *drag = wh_borrow(space, 1);
  find_drag(self, wh_newest(self->u), 2, drag);
  wh_affine_add(space, (wh_affine_args){.c = {1}, .x = {drag}, .y = rate});
  wh_return(space, drag);
}

const wh_source_type wh_darcy_forchheimer_source = {.key = {"darcy_forchheimer", .keys = keys},
                                                    .size = sizeof(medium),
                                                    .read = read_medium,
                                                    .add_at_start = add_force,
                                                    .stiffness = WH_DECAY,
                                                    .follows_flow = true,
                                                    .needs_constant_fluid = true,
                                                    .title = "the porous medium",
                                                    .add_decay = add_decay};
