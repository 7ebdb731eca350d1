/* Translates a .par: its dialect, mesh, user code and constants, and then whatever no part has taken. */
#include "sim/import/nek.h"

#include <math.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static bool lies_beside(wh_nek *n, const char *ending) {
  return access(wh_import_beside(n->im, wh_import_text(n->im, "%s%s", n->im->stem, ending)), F_OK) == 0;
}

static wh_dialect find_dialect(wh_nek *n) {
  if (wh_nek_find(n, "fluid velocity|fluid pressure", "") || wh_nek_find(n, "general", "scalars"))
    return WH_NEKRS_25;
  const wh_par_entry *stepper = wh_nek_find(n, "general", "timeStepper");
  if (wh_nek_find(n, "general", "regularization|subCyclingSteps|udf") || lies_beside(n, ".udf") ||
      (stepper && strncasecmp(stepper->value, "tombo", strlen("tombo")) == 0))
    return WH_NEKRS_23;
  const wh_par_entry *equation = wh_nek_find(n, "problemtype", "equation");
  const bool is_nek5000 = (equation && wh_is_among(equation->value, "incompNS|lowMachNS")) ||
                          !wh_nek_find(n, "general", "polynomialOrder") ||
                          wh_nek_find(n, "general", "filtering|extrapolation|targetCFL|userParam01");
  return is_nek5000 ? WH_NEK5000 : WH_NEKRS_23;
}

static const wh_par_entry *repetition_of(const wh_par_entry *entry) {
  for (const wh_par_entry *e = entry->next; e && *entry->key; e = e->next)
    if (strcasecmp(e->key, entry->key) == 0 && strcmp(e->section, entry->section) == 0) return e;
  return NULL;
}

/* Removes the entries whose values are not to be read. */
static void sift(wh_nek *n) {
  for (wh_par_entry **link = &n->entries, *entry; (entry = *link);) {
    const wh_par_entry *again = repetition_of(entry);
    if (again && n->dialect != WH_NEK5000)
      wh_nek_refuse(n, again, wh_import_text(n->im, "only the value in line %ld", entry->line));
    if (again)
      wh_nek_note(n, entry, "a later line replaces it");
    else if (strstr(entry->value, "env::"))
      wh_nek_gap(n, entry, "the value comes from the environment");
    else if (*entry->key && !*entry->value)
      wh_nek_note(n, entry, "it has no value");
    else {
      link = &entry->next;
      continue;
    }
    *link = entry->next;
  }
}

static const char *file_name(wh_nek *n, const char *section, const char *key, const char *ending) {
  wh_nek_parts given;
  wh_nek_split(n, wh_nek_take(n, section, key), "", &given);
  return given.count ? given.part[0].name : wh_import_text(n->im, "%s%s", n->im->stem, ending);
}

/* Several cuts in turn are one of their product. */
static void read_refinement(wh_nek *n) {
  wh_nek_parts cuts;
  wh_nek_split(n, wh_nek_take(n, "mesh", "hrefine"), ", ", &cuts);
  double parts = 1;
  for (int i = 0; i < cuts.count; i++)
    if (*cuts.part[i].name) parts *= fmax(1, wh_nek_number_in(n, cuts.entry, cuts.part[i].name));
  if (parts > 1) wh_put_number(n->im->root, "mesh.refine", parts);
}

static whorl_status read_mesh(wh_nek *n) {
  wh_import *im = n->im;
  const char *name = file_name(n, "mesh", "file", ".re2"), *fault = NULL;
  if (!lies_beside(n, ".re2") && lies_beside(n, ".rea") && !wh_nek_find(n, "mesh", "file"))
    name = wh_import_text(im, "%s.rea", im->stem);
  wh_put_text(im->root, "mesh_file", name);
  im->source.is_cyclic = wh_nek_flag(n, wh_nek_take(n, "problemtype", "cyclicBoundaries"), false);
  WH_CHECK(wh_import_mesh(im, name, &fault));
  if (fault)
    wh_add_gap(im, "import again with the mesh, or check that the zones below are its boundary ids (%s)",
               fault);
  if (wh_nek_flag(n, wh_nek_take(n, "problemtype", "axiSymmetry"), false))
    wh_put_flag(im->root, "mesh.axisymmetric", true);
  else if (im->mesh && im->mesh->dimension == 2)
    wh_put_number(im->root, "mesh.dimension", 2);
  read_refinement(n);
  return WHORL_OK;
}

/* nekRS can start a flow from any of its files, and Nek5000 only in useric. */
static void read_code(wh_nek *n) {
  static const char *const kinds[] = {"usr", "udf", "oudf"};
  const bool is_nekrs = n->dialect != WH_NEK5000;
  for (int k = 0; k < (is_nekrs ? 3 : 1); k++) {
    const char *name = file_name(n, "general", kinds[k], wh_import_text(n->im, ".%s", kinds[k]));
    if (wh_import_code(n->im, name, &n->deeds)) continue;
    if (k != is_nekrs && !wh_nek_find(n, "general", kinds[k])) continue; /* it need not exist */
    wh_add_gap(n->im,
               "%s is not beside the case; it may hold forces, sources, models or a change of the mesh",
               name);
    n->deeds |= WH_SETS_ALL;
  }
  n->starts_in_code = is_nekrs || n->deeds & WH_SETS_START;
}

static bool is_users(const wh_par_entry *entry, wh_nek_parts *sections) {
  for (int i = 0; i < sections->count; i++)
    if (strcasecmp(sections->part[i].name, entry->section) == 0) return true;
  return strcmp(entry->section, "casedata") == 0 || *entry->section == '_' || *entry->key == '_' ||
         strncasecmp(entry->key, "userParam", strlen("userParam")) == 0;
}

static bool is_free_name(const wh_nek *n, const char *name) {
  json_object *list = wh_member(n->im->root, "constants");
  for (int i = 0; i < wh_length(list); i++)
    if (wh_text_is(wh_item(list, i), "name", name)) return false;
  return wh_formula_is_name(name) && !wh_formula_is_built_in(name) && (name[1] || !strchr("uvwp", *name));
}

static void read_constants(wh_nek *n) {
  wh_nek_parts sections;
  wh_nek_split(n, wh_nek_take(n, "", "userSections"), ",", &sections);
  for (wh_par_entry *e = n->entries; e; e = e->next) {
    if (!is_users(e, &sections)) continue;
    e->is_taken = true;
    double value;
    if (is_free_name(n, e->key) && wh_nek_evaluate(n, e->value, NULL, 0, &value)) {
      json_object *constant = wh_append(n->im->root, "constants", json_object_new_object());
      wh_put_text(constant, "name", e->key);
      wh_put_number(constant, "value", wh_nek_number(n, e, value));
    } else if (*e->key) {
      wh_nek_note(n, e, "left out, since it is for user code and cannot be a constant");
    }
  }
}

/* Returns the entry that has a solver move the mesh, or NULL. */
static const wh_par_entry *read_motion(wh_nek *n) {
  const wh_par_entry *mover = wh_nek_take(n, "geom|mesh", "solver|motion");
  if (!mover) mover = wh_nek_find(n, "geom", "");
  if (!mover || wh_is_among(mover->value, "no|false|none")) return NULL;
  if (!wh_is_among(mover->value, "user")) return mover;
  wh_put(
      n->im->root, "mesh.motion.displacement",
      wh_new_gap(
          n->im,
          "three formulas for the displacement, which is the integral in time of the mesh's velocity, from user code"));
  return NULL;
}

static void check_moving_walls(wh_nek *n, const wh_par_entry *mover) {
  json_object *conditions = wh_member(wh_member(n->im->root, "fluid"), "boundary_conditions");
  const wh_par_entry *own = wh_nek_take(n, "geom|mesh", "boundaryTypeMap");
  bool has_one = false;
  for (int i = 0; i < wh_length(conditions); i++)
    has_one |= wh_text_is(wh_item(conditions, i), "type", "moving_wall");
  if (own || !has_one)
    wh_nek_gap(n, own ? own : mover,
               "the mesh follows the zones of type moving_wall alone; give that type to each that moves");
}

static const char *why_lacked(const wh_par_entry *entry) {
  if (strcmp(entry->section, "neknek") == 0) return "Whorl has no overset meshes";
  if (strncmp(entry->section, "elliptic ", strlen("elliptic ")) == 0)
    return "Whorl solves no further equations";
  return NULL;
}

static bool is_about_solvers(const wh_par_entry *entry) {
  if (wh_is_among(entry->key, "solver") && wh_is_among(entry->value, "user")) return false;
  return wh_is_among(entry->section, "occa|amgx|cvode|geom") || strstr(entry->section, "boomeramg") ||
         wh_is_among(
             entry->key,
             "solver|preconditioner|smootherType|coarseSolver|semfemSolver|coarseGridDiscretization|"
             "pMGSchedule|initialGuess|residualProj|absoluteTol|maxIterations|partitioner|connectivityTol|"
             "verbose|logLevel|optLevel|redirectOutputTo|minNumProcesses|maxNumProcesses|writeNFiles|"
             "checkpointEngine|checkpointing|writeToFieldFile|maxNumHistoryPoints|PnPnFormulation");
}

/* Keys that another one switches on, or that a section of their own overrides. */
static bool is_dormant(const wh_par_entry *entry) {
  return strcmp(entry->section, "scalar") == 0 ||
         wh_is_among(
             entry->key,
             "numSteps|endTime|elapsedTime|targetCFL|initialDt|filterWeight|filterModes|"
             "filterCutoffRatio|meanVelocity|meanVolumetricFlow|cubaturePolynomialOrder|"
             "solveBaseFlow|numberOfPerturbations|regularization|filtering|boundaryIDMap|"
             "numberOfBCFields|firstBCFieldIndex|dp0dt|transportCoeffSolid|rhoCpSolid|diffusionCoeffSolid|conductivitySolid");
}

static void account_for(wh_nek *n, const wh_par_entry *entry) {
  const char *why = why_lacked(entry);
  if (why && wh_is_among(entry->value, "no|false|none")) return;
  if (why && (*entry->key || !entry->next || !*entry->next->key))
    wh_nek_gap(n, entry, *entry->key ? wh_import_text(n->im, "in [%s]; %s", entry->section, why) : why);
  else if (!*entry->key)
    return;
  else if (is_about_solvers(entry))
    wh_nek_note(n, entry, "left out, since Whorl makes this choice itself");
  else if (is_dormant(entry))
    wh_nek_note(n, entry, "left out, since it has no effect in this case");
  else
    wh_nek_gap(n, entry, wh_import_text(n->im, "this key of [%s] is not translated", entry->section));
}

whorl_status wh_import_par(wh_import *im) {
  static const char *const dialects[] = {"Nek5000", "nekRS 23", "nekRS 25"};
  wh_nek n = {.im = im};
  im->root = json_object_new_object();
  whorl_status st = wh_par_read(&im->pool, im->path, &n.entries);
  if (st == WHORL_OK && !wh_nek_find(&n, "general", ""))
    st = wh_fail(im->ctx, WHORL_ERR_INPUT, "%s has no section [GENERAL], as a case of nekRS or Nek5000 has",
                 im->path);
  WH_CHECK(wh_agree(im->ctx, st));
  n.dialect = find_dialect(&n);
  wh_add_note(im, "translated from %s, as a case of %s", im->name, dialects[n.dialect]);
  sift(&n);
  read_constants(&n);
  WH_CHECK(read_mesh(&n));
  read_code(&n);
  wh_nek_read_numerics(&n);
  wh_nek_read_time(&n);
  const wh_par_entry *mover = read_motion(&n);
  wh_nek_read_fields(&n);
  if (mover) check_moving_walls(&n, mover);
  wh_nek_read_output(&n);
  for (const wh_par_entry *e = n.entries; e; e = e->next)
    if (!e->is_taken) account_for(&n, e);
  json_object_put(n.start);
  return im->pool.status;
}
