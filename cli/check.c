/* whorl check: validates a case or a mesh, and prints the library's report as it is or as text. */
#include "cli.h"

#include <json.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static json_object *member(json_object *object, const char *key) {
  return json_object_object_get(object, key);
}
static double number(json_object *object, const char *key) {
  return json_object_get_double(member(object, key));
}

static void print_point(json_object *point, const char *after) {
  for (size_t d = 0; d < 3; d++)
    printf("%s%g", d ? ", " : "(", json_object_get_double(json_object_array_get_idx(point, d)));
  printf(")%s", after);
}

static void print_sizes(json_object *report) {
  printf("Elements       %.0f in %.0fD: %.0f affine, %.0f trilinear, %.0f curved\n",
         number(report, "elements"), number(report, "dimension"), number(report, "affine_elements"),
         number(report, "trilinear_elements"), number(report, "curved_elements"));
  printf("Flow           %s", json_object_get_string(member(report, "flow")));
  if (member(report, "why_slab"))
    printf(", in a periodic slab, since %s", json_object_get_string(member(report, "why_slab")));
  printf("\nVertices       %.0f, after joining %.0f pairs of periodic faces\n", number(report, "vertices"),
         number(report, "periodic_pairs"));
  printf("Nodes          %.0f at order %.0f\n", number(report, "nodes"), number(report, "order"));
  printf("Extent         ");
  print_point(member(report, "from"), " to ");
  print_point(member(report, "to"), "\n");
  printf("Volume         %.10g\nShortest edge  %g\n", number(report, "volume"),
         number(report, "shortest_edge"));
  if (!member(report, "extruded_along")) return;
  printf("Extruded       along ");
  print_point(member(report, "extruded_along"), "\n");
}

/* Of a zone or a region. */
static const char *shown_name(json_object *entry) {
  const char *name = json_object_get_string(member(entry, "name"));
  if (strcmp(name, json_object_get_string(member(entry, "label"))) != 0) return name;
  if (member(entry, "code")) return json_object_get_string(member(entry, "code"));
  return number(entry, "label") == 0 ? "(no label)" : "";
}

static void print_regions(json_object *regions) {
  for (size_t r = 0; r < json_object_array_length(regions); r++) {
    json_object *region = json_object_array_get_idx(regions, r);
    if (r == 0) printf("\nRegion  %-14s %9s\n", "Name", "Elements");
    printf("%6.0f  %-14s %9.0f  %s\n", number(region, "label"), shown_name(region),
           number(region, "elements"),
           member(region, "conducts")                         ? "solid, conducts heat"
           : json_object_get_boolean(member(region, "solid")) ? "solid, left out"
                                                              : "fluid");
  }
}

static void print_zones(json_object *zones) {
  for (size_t z = 0; z < json_object_array_length(zones); z++) {
    json_object *zone = json_object_array_get_idx(zones, z), *condition = NULL;
    const bool of_case = json_object_object_get_ex(zone, "condition", &condition);
    const char *name = shown_name(zone);
    if (z == 0) printf("\nZone  %-16s %9s %16s%s\n", "Name", "Faces", "Area", of_case ? "  Condition" : "");
    printf("%4.0f  %-16s %9.0f %16.10g", number(zone, "label"), name, number(zone, "faces"),
           number(zone, "area"));
    if (of_case) printf("  %s", condition ? json_object_get_string(condition) : "NONE");
    putchar('\n');
  }
}

static void print_scalar_zones(json_object *zones) {
  for (size_t z = 0; zones && z < json_object_array_length(zones); z++) {
    json_object *zone = json_object_array_get_idx(zones, z), *code = member(zone, "code");
    if (z == 0)
      printf("\nZones of scalars with solids\nZone  %-16s %9s %16s  Code\n", "Name", "Faces", "Area");
    printf("%4.0f  %-16s %9.0f %16.10g%s%s\n", number(zone, "label"), shown_name(zone), number(zone, "faces"),
           number(zone, "area"), code ? "  " : "", code ? json_object_get_string(code) : "");
  }
}

static void print_worst(json_object *elements) {
  puts("\nWorst element  Scaled Jacobian  Aspect ratio  At");
  for (size_t i = 0; i < json_object_array_length(elements); i++) {
    json_object *element = json_object_array_get_idx(elements, i);
    printf("%13.0f  %15.3g  %12.3g  ", number(element, "element"), number(element, "scaled_jacobian"),
           number(element, "aspect_ratio"));
    print_point(member(element, "position"), "\n");
  }
}

static void print_bytes(const char *before, double bytes, const char *after) {
  const double mebibytes = bytes / (1 << 20);
  printf("%s%.1f %s%s", before, mebibytes < 1024 ? mebibytes : mebibytes / 1024,
         mebibytes < 1024 ? "MiB" : "GiB", after);
}

static void print_solver(json_object *solver) {
  if (!solver) return;
  printf("\nPressure solver: %s", json_object_get_string(member(solver, "name")));
  if (member(solver, "factor_bytes")) print_bytes(", with ", number(solver, "factor_bytes"), " of factors");
  putchar('\n');
  if (member(solver, "obstacle"))
    printf("  The fastest solver is for extruded meshes, but %s.\n",
           json_object_get_string(member(solver, "obstacle")));
  if (member(solver, "fallback_bytes"))
    print_bytes("  If a trial finds multigrid slow, a run takes a stronger solver, of about ",
                number(solver, "fallback_bytes"), " more.\n");
}

static void print_run(json_object *report) {
  if (member(report, "net_inflow"))
    printf("\nNet inflow     %.6g through the given velocities\n", number(report, "net_inflow"));
  if (member(report, "first_timestep"))
    printf("First step     %.3g, at a CFL number of %.2g\n", number(report, "first_timestep"),
           number(report, "first_cfl"));
  if (!member(report, "memory_bytes")) return;
  const double ranks = number(report, "ranks");
  print_bytes("Memory         ", number(report, "memory_bytes"), " ");
  ranks > 1 ? printf("on each of %.0f GPUs\n", ranks) : puts("on one GPU");
}

static void print_plain(const char *text) {
  json_object *report = json_tokener_parse(text);
  if (!report) return;
  print_sizes(report);
  print_zones(member(report, "zones"));
  print_scalar_zones(member(report, "scalar_zones"));
  print_regions(member(report, "regions"));
  print_worst(member(report, "worst_elements"));
  print_solver(member(report, "pressure_solver"));
  print_run(report);
  json_object_put(report);
}

typedef struct {
  bool as_json;
  whorl_check_options options;
} request;

static bool parse_order(const char *text, int32_t *order) {
  int64_t value;
  if (!cli_parse_count("--order", text, &value)) return false;
  *order = value <= 15 ? (int32_t)value : 0;
  if (*order == 0) cli_fail(CLI_BAD_INPUT, "--order is from 1 to 15, not %s", text);
  return *order != 0;
}

/* `settings` has room for every argument. */
static bool parse_arguments(int argc, char **argv, const char **settings, request *r) {
  *r = (request){.options = {.size = sizeof r->options, .settings = settings}};
  bool good = true;
  for (int option; good && (option = cli_next_option(argc, argv, &cli_check)) != -1;) {
    switch (option) {
    case 'n': good = parse_order(optarg, &r->options.order); break;
    case 's': settings[r->options.setting_count++] = optarg; break;
    case 'j': r->as_json = true; break;
    case 'w': r->options.strict = true; break;
    default: good = false;
    }
  }
  if (good && argc - optind != 1)
    cli_fail(CLI_BAD_INPUT, "check takes one case or mesh, not %d; see `whorl check --help`", argc - optind);
  return good && argc - optind == 1;
}

static int check_file(const char *path, const request *r) {
  whorl_context *ctx;
  int result = cli_open_context(WHORL_BACKEND_CPU, WHORL_TRANSPORT_AUTO, &ctx);
  if (result != CLI_DONE) return result;
  char *report;
  const whorl_status status = whorl_check(ctx, path, &r->options, &report);
  if (report && cli_is_root()) r->as_json ? (void)puts(report) : print_plain(report);
  fflush(stdout);
  free(report);
  result = cli_report(ctx, status);
  whorl_context_destroy(ctx);
  return result;
}

static int check_main(int argc, char **argv) {
  const char **settings = calloc(argc, sizeof *settings);
  if (!settings) return cli_fail(CLI_FAILED, "out of memory");
  request r;
  const int result = parse_arguments(argc, argv, settings, &r) ? check_file(argv[optind], &r) : CLI_BAD_INPUT;
  free(settings);
  return result;
}

static const cli_option check_options[] = {
    {'n', "order", "the polynomial order; by default the case's, or 7", {.name = "N"}},
    CLI_SET_OPTION,
    CLI_STRICT_OPTION,
    CLI_JSON_OPTION,
    {0}};

const cli_command cli_check = {
    .name = "check",
    .summary = "Validate a case or a mesh, and show its sizes, zones and memory.",
    .details = "It needs no GPU, and writes no file. The name of a mesh ends in .nmsh, .re2, .rea or .msh.",
    .argument = {"CASE|MESH", .endings = "json|case|nmsh|re2|rea|msh"},
    .options = check_options,
    .parallel = true,
    .main = check_main};
