/* Between them the seeds of a target use every part of its format. */
#include "targets.h"

#include "io/fld.h"
#include "io/fld_2d.h"
#include "support/mesh_maker.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NQ = 3, NODES = NQ * NQ * NQ };

/* Valid until the next call. */
static const char *seed_name(const fuzz_target *target, int number) {
  static char name[32];
  snprintf(name, sizeof name, "seed%d%s", number, target->ending);
  return name;
}

static test_mesh sample_mesh(int number, bool re2) {
  const int dimension = 2 + number % 2;
  if (number >= 6) return test_annulus(dimension, 1, 2, 1, 4, 1, number < 8 ? 'C' : 'm');
  test_mesh mesh = test_box(dimension, 2, 1 + (number == 2), 1, (int[]){0, 0, 3, 7, 0, 0}[number]);
  if (number == 4 && re2)
    for (int face = 0; face < 4; face++)
      snprintf(mesh.element[face % 2].face[face].code, 4, "%s", (const char *[]){"v", "O", "W", "SYM"}[face]);
  if (number == 5 && re2)
    mesh.element[0].curve[mesh.element[0].curves++] = (test_curve){'s', 0, 6, {1, 0.5, 0.5, sqrt(1.5)}};
  test_rotate_element(&mesh, 1, number % 4);
  return mesh;
}

static void write_meshes(const fuzz_target *target, bool re2) {
  for (int number = 0; number < 10; number++) {
    test_mesh mesh = sample_mesh(number, re2);
    const test_format format = {.re2_version = re2 ? 1 + (number + number / 4) % 4 : 0,
                                .swapped = number % 5 == 1,
                                .hollow = number == 2,
                                .id_step = number % 3,
                                .old_zones = number == 4};
    test_write_mesh(&mesh, format, seed_name(target, number));
    test_free_mesh(&mesh);
  }
}

/* Gmsh may be an MPI program, and must not take itself for one of these ranks. Built without ANN, it reports
 * errors for periodic meshes that are sound. */
static void run_gmsh(void) {
  static const char command[] =
      "cp '" SOURCE_FOLDER "/seeds.geo' run.geo; env -i HOME=. PATH=\"$PATH\" '" GMSH
      "' run.geo - >log 2>&1; rm run.geo log; test -s seed-split.msh";
  REQUIRE(!*GMSH || system(command) == 0); /* NOLINT(cert-env33-c) */
}

/* Some lie on the mesh that they are read onto, and the others on one around it. */
static void write_fields(whorl_context *ctx) {
  double values[2 * NODES], position[2][NODES];
  for (int n = 0; n < 2 * NODES; n++) values[n] = test_random(n);
  for (int n = 0; n < NODES; n++) position[0][n] = n % NQ, position[1][n] = n / NQ % NQ;
  const wh_further_field further[] = {{"temperature", values}, {"s", values}};
  wh_mesh *around;
  const wh_mesh_source source = {.box = {.to = {2, 1.5, 1}, .elements = {1, 2, 1}}};
  REQUIRE_OK(ctx, wh_mesh_load(ctx, &source, &around));
  for (int number = 0; number < 7; number++) {
    const wh_fld fields = {.nq = NQ - number % 2,
                           .is_double = number % 3 == 0,
                           .time = 0.25,
                           .has_coordinates = number != 1,
                           .has_velocity = true,
                           .has_pressure = number != 2,
                           .velocity = {values, values, values},
                           .pressure = values,
                           .further_count = number % 3,
                           .further = further};
    const wh_fld_2d flat = {&fields, 1, {position[0], position[1]}, false};
    char name[32];
    snprintf(name, sizeof name, "seed%d-", number);
    if (number < 6) REQUIRE_OK(ctx, wh_fld_write(number < 3 ? fuzz_mesh : around, &fields, ".", name, 0));
    if (number == 6 && ctx->rank == 0)
      REQUIRE_OK(ctx, wh_fld_2d_write(ctx, &flat, (wh_series_file){".", name, 0}));
  }
  wh_mesh_destroy(around);
}

static void put_real(FILE *file, bool is_double, double value) {
  const float single = (float)value;
  fwrite(is_double ? (const void *)&value : &single, is_double ? sizeof value : sizeof single, 1, file);
}

/* See io/neko_checkpoint.c. Steps of 0.25 have led up to the time 1. */
static void write_checkpoint(const char *path, int32_t flags, bool is_double) {
  static const int fields_of_flag[5] = {6, 1, 0, 6, 4};
  FILE *file = fopen(path, "wb");
  REQUIRE(file);
  fwrite((int32_t[]){2, 3, 2, flags}, sizeof flags, 4, file);
  put_real(file, true, 1);
  for (int n = 0; n < 4 * 16; n++) put_real(file, is_double, test_random(n));
  for (int bit = 0; bit < 5; bit++) {
    if (!(flags >> bit & 1)) continue;
    for (int n = 0; n < fields_of_flag[bit] * 16; n++) put_real(file, is_double, test_random(n));
    for (int n = 0; n < 20 && bit == 2; n++) put_real(file, is_double, n < 10 ? 0.75 - 0.25 * n : 0.25);
  }
  REQUIRE(fclose(file) == 0);
}

static const char *const formulas[] = {"16*y*(1-y)*z*(1 - z)",
                                       "-x^2**+t / .5e-1 + 1.D2*pi - Re*u_0 + u*v*w + U(r)",
                                       "if(x <= 1, (y > 2)*(z >= 3), (t == 0) + (x != 1) + (y < 0))",
                                       "sin(cos(tan(x))) + asin(acos(atan(y))) + sinh(cosh(tanh(1)))",
                                       "asinh(acosh(atanh(z))) * exp(log(log10(sqrt(abs(t)))))",
                                       "sign(floor(ceil(x)))\t+ erf(erfc(noise(3)))\r\n",
                                       "pow(min(x, 1), max(y, 2)) / mod(atan2(z, 1), hypot(3, 4))",
                                       NULL};

static const char *const point_lists[] = {
    "0.5, 1e-1, -2\n\n# a comment\n1 2 3",
    "\xEF\xBB\xBFProbes\r\n\"name\";\"z\";\"y\";\"x\"\r\nfirst;0,5;1,5D0;2\r\n",
    "x [m]\ty [m]\tz [m]\n1.\t+2\t.3\n", NULL};

static const char *const tables[] = {"0, 1\n# a comment\n.5, 1D0\n2, -3",
                                     "Inlet;;\r\nid;\"U [m/s]\";y\r\na;0,5;2\r\nb;1,5;1\r\n",
                                     "% u v y\n1\t2\t3\n4\t5\t6\n", NULL};

static const char *const indexes[] = {"filetemplate: seed%01d-0.f%05d\nfirsttimestep: 0\nnumtimesteps: 1\n",
                                      NULL};

static const char *const names[] = {
    "[{\"first\": 0, \"velocity\": [\"u\", \"v\", \"w\"], \"pressure\": \"p\", \"scalars\": [\"a\", \"b\"]},\n"
    " {\"first\": 2, \"scalars\": [\"uu\"], \"averaged\": true, \"axes\": \"yz\", \"solids\": [[1, 2], [5, 5]]}]\n",
    NULL};

static const char *const pars[] = {
    "userSections = A\n[GENERAL]\npolynomialOrder = 7\ndt = targetCFL=2 + max=1e+1\nnumSteps = 5\nscalars = T\n"
    "startFrom = \"a.fld\"+time=0+int\nregularization = hpfrt + nModes=1 + scalingCoeff=5\n"
    "constFlowRate = meanVelocity=1 + direction=X\n[MESH]\nfile = \"seed0.re2\"\nboundaryIDMap = 3, 1, 2\n"
    "[FLUID VELOCITY]\nmu = 1/sqrt(7) # Re\nresidualTol = 1e-6+relative\nboundaryTypeMap = v, w, o\n"
    "[SCALAR T]\ndiffusionCoeff = -3\nboundaryTypeMap = udfRobin, f, t\n[A]\nU = 1\n",
    "[GENERAL]\nstopAt = endTime ; or numSteps\nendTime = 1\ndt = \\\n .1\nvariableDt = yes\nfiltering = hpfrt\n"
    "filterCutoffRatio = 0.9\nwriteControl = runTime\nwriteInterval = 1\nuserParam01 = 2\n[PROBLEMTYPE]\n"
    "equation = stokes\naxiSymmetry = yes\n[MESH]\nhrefine = 2,2\n[VELOCITY]\n[TEMPERATURE]\nrhoCp = 2\n"
    "[SCALAR01]\nsolver = none\n",
    NULL};

static const char *const old_cases[] = {
    "{\"case\": {\"mesh_file\": \"seed0.nmsh\", \"end_time\": 1, \"timestep\": 0.1, \"statistics\": {\"enabled\": true},"
    "\"fluid\": {\"boundary_types\": [\"v\", \"o+dong\", \"\", \"d_pres\"], \"blasius\": {\"delta\": 0.5},"
    "\"inflow_condition\": {\"type\": \"blasius\"}, \"velocity_solver\": {\"preconditioner\": \"jacobi\"},"
    "\"source_term\": {\"type\": \"user\"}, \"source_terms\": [{\"type\": \"boussinesq\", \"g\": [0, 0, 1.5]}]},"
    "\"scalar\": {\"boundary_types\": [\"d=1.5\", \"n=0\", \"d_s\"]},"
    "\"simulation_components\": [{\"type\": \"vorticity\", \"precision\": \"double\"}]}}",
    NULL};

static void write_texts(const fuzz_target *target, const char *const *texts) {
  for (int n = 0; texts[n]; n++) {
    FILE *file = fopen(seed_name(target, n), "w");
    REQUIRE(file && fputs(texts[n], file) != EOF && fclose(file) == 0);
  }
}

static void copy_rea_files(const fuzz_target *target) {
  char *plane = strdup(fuzz_text_of(SOURCE_FOLDER "/plane.rea"));
  write_texts(target, (const char *[]){plane, fuzz_text_of(SOURCE_FOLDER "/cube.rea"), NULL});
  free(plane);
}

/* An octahedron as text, and as binary with a hole and a smaller one inside. Half their triangles face in. */
static void write_surfaces(const fuzz_target *target) {
  FILE *text = fopen(seed_name(target, 0), "w"), *binary = fopen(seed_name(target, 1), "wb");
  REQUIRE(text && binary);
  fputs("solid a seed\n", text);
  fwrite((uint32_t[21]){[20] = 15}, sizeof(uint32_t), 21, binary);
  for (int t = 0; t < 15; t++) {
    float record[13] = {0};
    for (int d = 0; d < 3; d++) record[3 + 4 * d] = (t >> d & 1 ? 1.0F : -1.0F) * (t < 8 ? 0.25F : 1);
    for (int d = 0; d < 3 && t >= 8; d++) record[3 + 3 * d] += 1; /* so that the two overlap */
    fwrite(record, 50, 1, binary);
    if (t >= 8) continue;
    fputs("facet normal 0 0 0\nouter loop\n", text);
    for (const float *x = record + 3; x < record + 12; x += 3)
      fprintf(text, "vertex %g %e %g\n", x[0], x[1], x[2]);
    fputs("endloop\nendfacet\n", text);
  }
  REQUIRE(fputs("endsolid\n", text) != EOF && fclose(text) == 0 && fclose(binary) == 0);
}

void fuzz_write_seeds(whorl_context *ctx, const fuzz_target *target) {
  if (strcmp(target->name, "field") == 0 || strcmp(target->name, "index") == 0) write_fields(ctx);
  if (ctx->rank == 0) {
    if (strcmp(target->name, "nmsh") == 0) write_meshes(target, false);
    if (strcmp(target->name, "re2") == 0) write_meshes(target, true);
    if (strcmp(target->name, "rea") == 0) copy_rea_files(target);
    if (strcmp(target->name, "msh") == 0) run_gmsh();
    if (strcmp(target->name, "formula") == 0) write_texts(target, formulas);
    if (strcmp(target->name, "points") == 0) write_texts(target, point_lists);
    if (strcmp(target->name, "table") == 0) write_texts(target, tables);
    if (strcmp(target->name, "index") == 0) write_texts(target, indexes);
    if (strcmp(target->name, "names") == 0) write_texts(target, names);
    if (strcmp(target->name, "stl") == 0) write_surfaces(target);
    if (strcmp(target->name, "par") == 0) write_texts(target, pars);
    if (strcmp(target->name, "neko") == 0) write_texts(target, old_cases);
    if (strcmp(target->name, "case") == 0)
      write_texts(target, (const char *[]){fuzz_text_of(SOURCE_FOLDER "/seed.json"), NULL});
    for (int n = 0; n < 4 && strcmp(target->name, "chkp") == 0; n++)
      write_checkpoint(seed_name(target, n), (int32_t[]){0, 5, 31, 31}[n], n % 2);
  }
  MPI_Barrier(ctx->comm);
}
