#include "report/verdict.h"

#include "report/html.h"
#include <math.h>

typedef enum { UNJUDGED, GOOD, MARGINAL, POOR } grade;

typedef struct {
  double good, marginal; /* up to these */
} limits;

/* Each for a flow that is meant to be resolved, and for an LES. */
static const limits rms_error[2] = {{0.003, 0.01}, {0.02, 0.04}};
static const limits y_plus[2] = {{1, 2}, {1.5, 3}}, x_plus[2] = {{20, 35}, {50, 100}},
                    z_plus[2] = {{10, 17}, {20, 40}};
static const limits kolmogorov = {5.5, 8}, imbalance = {0.02, 0.1};

static grade grade_of(double value, limits l) {
  return value <= l.good ? GOOD : value <= l.marginal ? MARGINAL : POOR;
}

static grade worse(grade a, grade b) { return a > b ? a : b; }

/* A few bad elements, as at a corner, do not condemn the whole. At order 2 the modes tell too little. */
static grade grade_field(const wh_resolution *r, const wh_field_errors *f, bool les) {
  if (r->order < 3) return UNJUDGED;
  return worse(grade_of(f->rms, rms_error[les]), f->large > 0 && !les ? MARGINAL : GOOD);
}

static grade grade_wall(const wh_resolution *r, const wh_wall_units *w, bool les) {
  if (r->is_averaged) return grade_of(w->y_plus, (limits){1, WH_MOST_RANS_Y_PLUS});
  if (!r->seems_turbulent) return UNJUDGED;
  return worse(grade_of(w->y_plus, y_plus[les]),
               worse(grade_of(w->x_plus, x_plus[les]), grade_of(w->z_plus, z_plus[les])));
}

static grade grade_kolmogorov(const wh_resolution *r, bool les) {
  return r->seems_turbulent && !les ? grade_of(r->kolmogorov, kolmogorov) : UNJUDGED;
}

/* Of the spectral error, the wall units and the Kolmogorov length. Returns the worst. */
static grade grade_mesh(const wh_resolution *r, bool les, grade of[3]) {
  of[0] = of[1] = UNJUDGED;
  for (int n = 0; n < r->field_count; n++) of[0] = worse(of[0], grade_field(r, r->field + n, les));
  for (int n = 0; n < r->wall_count; n++) of[1] = worse(of[1], grade_wall(r, r->wall + n, les));
  of[2] = grade_kolmogorov(r, les);
  return worse(of[0], worse(of[1], of[2]));
}

/* Turbulence that is resolved needs no allowance for its model. */
static bool is_les(const wh_resolution *r) {
  return r->is_modelled && r->seems_turbulent && grade_mesh(r, false, (grade[3]){0}) > GOOD;
}

static grade grade_energy(const wh_resolution *r) {
  return r->why_no_velocity || r->energy.obstacle ? UNJUDGED : grade_of(fabs(r->energy.imbalance), imbalance);
}

static const char *const classes[] = {"Unjudged", "Good", "Marginal", "Poor"};

static void write_headline(FILE *page, const wh_resolution *r) {
  static const char *const words[2][4] = {
      {"No verdict", "Resolved", "Marginally resolved", "Under-resolved"},
      {"No verdict", "Fine enough for an LES", "Marginal for an LES", "Too coarse for an LES"}};
  static const char *const names[4] = {"the spectral error", "the wall units", "the Kolmogorov length",
                                       "the energy balance"};
  const wh_energy_balance *e = &r->energy;
  grade of[4] = {[3] = grade_energy(r)}, all = worse(grade_mesh(r, is_les(r), of), of[3]);
  if (all == GOOD && of[0] == UNJUDGED) all = UNJUDGED;
  fprintf(page, "<p class=\"state %s\"><b>%s</b> at time %.8g", classes[all], words[is_les(r)][all], r->time);
  int left = 0;
  for (int n = 0; n < 4; n++) left += all != UNJUDGED && of[n] == all;
  for (int n = 0, listed = 0; left > 0; n++)
    if (of[n] == all)
      fprintf(page, "%s%s", !listed++ ? ", by " : left > 1 ? ", " : " and ", names[n]), left--;
  fputs(".", page);
  if (is_les(r) && r->has_other_losses)
    fputs(" The smallest scales are not resolved, and are left to a filter or a penalty.", page);
  else if (is_les(r))
    fprintf(page,
            " The smallest scales are not resolved: the model or filter makes %.0f%% of the dissipation.",
            100 * (e->eddy + e->filter) / (e->viscous + e->eddy + e->filter));
  if (r->order < 3) fputs(" The spectral error needs order 3 or more.", page);
  if (r->why_no_velocity) fprintf(page, " The velocity is not judged, since %s.", r->why_no_velocity);
  if (of[0] > GOOD)
    fputs(
        " Raise the order, or refine the mesh round the worst elements. At a sharp corner, or a jump in boundary values, only refining helps.",
        page);
  else if (of[3] > GOOD)
    fputs(" Try a shorter step or tighter tolerances, and finer elements at boundaries.", page);
  fputs("</p>\n", page);
}

/* The dissipation was then at least as large as the loss of energy, unless a force took that. */
static void write_caution(FILE *page, const wh_resolution *r, const wh_curve_data *energy) {
  const wh_energy_balance *e = &r->energy;
  double fastest = 1.5 * fmax(e->viscous + e->eddy + e->filter, e->obstacle ? 0 : -e->change), when = NAN;
  for (int n = 1 + energy->count / 20; n < energy->count; n++) {
    const wh_stretch *before = &energy->stretch[n - 1], *after = &energy->stretch[n];
    const double loss = before->value[0] - after->value[0], rate = loss / (after->at[0] - before->at[0]);
    if (rate > fastest && loss > 1e-5 * after->value[0]) fastest = rate, when = after->at[0];
  }
  fputs("<p class=\"note\">This is of one instant. ", page);
  if (!isnan(when) && !r->why_no_velocity)
    fprintf(
        page,
        "<b>Near time %.4g the flow lost energy faster than it dissipates now, and may have been resolved less well.</b> ",
        when);
  fputs("The component <code>resolution</code> follows these figures through a run.</p>\n", page);
}

static void write_grade(FILE *page, grade g) {
  static const char *const words[] = {"not judged", "good", "marginal", "poor"};
  fprintf(page, "<span class=\"grade %s\">%s</span>", classes[g], words[g]);
}

static void begin_part(FILE *page, const char *title, grade g) {
  fprintf(page, "<h3>%s ", title);
  write_grade(page, g);
  fputs("</h3>\n", page);
}

static void write_worst(FILE *page, const wh_resolution *r, const wh_field_errors *f) {
  for (const wh_worst_element *w = f->worst; w < f->worst + WH_WORST_ELEMENTS && w->number > 0; w++) {
    if (w > f->worst && w->error < WH_LARGE_ERROR / 100) break;
    fprintf(page, "%s%.2g%% in element %lld at (%.4g, %.4g", w > f->worst ? "<br>" : "", 100 * w->error,
            (long long)w->number, w->centre[0], w->centre[1]);
    fprintf(page, r->dimension == 3 ? ", %.4g)" : ")", w->centre[2]);
  }
}

static void write_errors(FILE *page, const wh_resolution *r) {
  const limits l = rms_error[is_les(r)];
  if (r->field_count == 0) return;
  fprintf(page,
          "<h3>Spectral error</h3>\n<table><tr><th>Field</th><th>Range</th><th>Rms over the elements</th>"
          "<th>Elements above %g%%</th><th>The worst</th></tr>\n",
          100 * WH_LARGE_ERROR);
  for (const wh_field_errors *f = r->field; f < r->field + r->field_count; f++) {
    fputs("<tr><td>", page);
    wh_html_text(page, f->name);
    fprintf(page, "</td><td>%.3g</td><td>%.2g%%</td><td>%lld of %lld</td><td>", f->range, 100 * f->rms,
            (long long)f->large, (long long)r->elements);
    write_worst(page, r, f);
    fputs("</td><td>", page);
    write_grade(page, grade_field(r, f, is_les(r)));
    fputs("</td></tr>\n", page);
  }
  fprintf(
      page,
      "</table>\n<p class=\"note\">What the Legendre modes beyond the order would hold, as a share of the range. "
      "Good is an rms up to %g%%%s; poor is above %g%%.</p>\n",
      100 * l.good, is_les(r) ? "" : " with no element above 2%", 100 * l.marginal);
}

static const char *why_unjudged(const wh_resolution *r) {
  if (r->is_averaged) return "RANS resolves no turbulence.";
  return r->dimension == 2
             ? "The usual limits are for 3D turbulence."
             : "The usual limits are for turbulence, and this flow is steady, stretches no vortices, or is smooth on this mesh.";
}

static void write_walls(FILE *page, const wh_resolution *r) {
  const int les = is_les(r);
  if (r->wall_count == 0) return;
  fprintf(
      page,
      "<h3>Wall units</h3>\n<table><tr><th>No-slip zone</th><th>Friction velocity</th><th>First node, y+</th>"
      "<th>Largest y+</th><th>Along the flow, &Delta;x+</th>%s</tr>\n",
      r->dimension == 3 ? "<th>Across it, &Delta;z+</th>" : "");
  for (const wh_wall_units *w = r->wall; w < r->wall + r->wall_count; w++) {
    fprintf(page, "<tr><td>%d ", w->label);
    wh_html_text(page, w->name);
    fprintf(page, "</td><td>%.3g</td><td>%.3g</td><td>%.3g</td><td>%.3g</td><td>", w->friction_velocity,
            w->y_plus, w->largest_y_plus, w->x_plus);
    if (r->dimension == 3) fprintf(page, "%.3g</td><td>", w->z_plus);
    write_grade(page, grade_wall(r, w, les));
    fputs("</td></tr>\n", page);
  }
  fputs("</table>\n<p class=\"note\">Means over each zone. ", page);
  if (r->seems_turbulent)
    fprintf(page, "Good is up to y+ %g, &Delta;x+ %g and &Delta;z+ %g.", y_plus[les].good, x_plus[les].good,
            z_plus[les].good);
  fprintf(page, "%s</p>\n",
          r->seems_turbulent ? ""
          : r->is_averaged   ? "Good is up to y+ 1, for RANS."
                             : why_unjudged(r));
}

static void write_kolmogorov(FILE *page, const wh_resolution *r) {
  const grade g = grade_kolmogorov(r, is_les(r));
  begin_part(page, "Spacing over the Kolmogorov length", g);
  if (r->dimension == 2) {
    fputs("<p>A 2D or axisymmetric flow has no such length.</p>\n", page);
    return;
  }
  fprintf(page, "<p>It is %.3g where the energy is dissipated, and %.3g at most. ", r->kolmogorov,
          r->largest_kolmogorov);
  if (g != UNJUDGED)
    fprintf(page, "Good is up to %g for the first.</p>\n", kolmogorov.good);
  else
    fprintf(page, "%s</p>\n", is_les(r) ? "An LES need not resolve that length." : why_unjudged(r));
}

static void write_term(FILE *page, const char *name, double value) {
  fprintf(page, "<tr><th>%s</th><td class=\"number\">%.5g</td></tr>\n", name, value + 0.0);
}

static void write_energy(FILE *page, const wh_resolution *r) {
  const wh_energy_balance *e = &r->energy;
  begin_part(page, "Energy balance", grade_energy(r));
  fputs("<table>\n", page);
  write_term(page, "Viscous dissipation", -e->viscous);
  if (e->eddy != 0) write_term(page, "Dissipation by the eddy viscosity", -e->eddy);
  if (e->filter != 0) write_term(page, "Dissipation by the filter", -e->filter);
  if (e->obstacle) {
    fprintf(page, "</table>\n<p>It cannot be closed, since %s.</p>\n", e->obstacle);
    return;
  }
  write_term(page, "Work of forces", e->sources);
  write_term(page, "Work and flux at boundaries", e->boundaries);
  write_term(page, "Their sum", e->sources + e->boundaries - e->viscous - e->eddy - e->filter);
  write_term(page, "dE/dt", e->change);
  fprintf(page,
          "</table>\n<p>The last two differ by %.2g%% of the largest term. Good is up to %g%%. "
          "All are means over the volume, for a unit of mass.</p>\n",
          100 * fabs(e->imbalance), 100 * imbalance.good);
}

void wh_write_verdict(FILE *page, const wh_resolution *r, const wh_curve_data *energy) {
  write_headline(page, r);
  write_caution(page, r, energy);
  write_errors(page, r);
  if (r->why_no_velocity) return;
  write_walls(page, r);
  write_kolmogorov(page, r);
  write_energy(page, r);
}
