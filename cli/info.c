/* whorl info: what this build and this machine offer. */
#include "cli.h"

#include <json.h>
#include <omp.h>
#include <stdio.h>
#include <string.h>

/* JSON's null, for a part that is missing. */
static json_object *cuda_version(whorl_cuda_part part) {
  const int32_t version = whorl_cuda_version(part);
  char text[32];
  snprintf(text, sizeof text, "%d.%d", version / 1000, version % 1000 / 10);
  return version ? json_object_new_string(text) : NULL;
}

static json_object *describe_device(int32_t device) {
  whorl_device_info info = {.size = sizeof info};
  if (whorl_device_describe(device, &info) != WHORL_OK) return NULL;
  json_object *entry = json_object_new_object();
  json_object_object_add(entry, "backend",
                         json_object_new_string(device == WHORL_DEVICE_HOST ? "cpu" : "cuda"));
  json_object_object_add(entry, "name", json_object_new_string(info.name));
  json_object_object_add(entry, "processors", json_object_new_int(info.processors));
  json_object_object_add(entry, "memory_bytes", json_object_new_uint64(info.memory_bytes));
  return entry;
}

/* Each by name: "available", or why it is not. */
static json_object *describe_transports(void) {
  json_object *transports = json_object_new_object();
  whorl_context *ctx;
  if (whorl_context_create(MPI_COMM_SELF, NULL, &ctx) != WHORL_OK) return transports;
  for (whorl_transport kind = WHORL_TRANSPORT_MPI; whorl_transport_name(kind); kind++) {
    const char *state =
        whorl_transport_available(ctx, kind) == WHORL_OK ? "available" : whorl_last_error(ctx);
    json_object_object_add(transports, whorl_transport_name(kind), json_object_new_string(state));
  }
  whorl_context_destroy(ctx);
  return transports;
}

static json_object *gather_facts(void) {
  char mpi[MPI_MAX_LIBRARY_VERSION_STRING];
  int length, ranks;
  MPI_Get_library_version(mpi, &length);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  json_object *facts = json_object_new_object(), *devices = json_object_new_array();
  json_object_object_add(facts, "version", json_object_new_string(whorl_version()));
  json_object_object_add(facts, "mpi", json_object_new_string_len(mpi, (int)strcspn(mpi, ",\n")));
  json_object_object_add(facts, "ranks", json_object_new_int(ranks));
  json_object_object_add(facts, "threads", json_object_new_int(omp_get_max_threads()));
  json_object_object_add(facts, "cuda_runtime", cuda_version(WHORL_CUDA_RUNTIME));
  json_object_object_add(facts, "cuda_driver", cuda_version(WHORL_CUDA_DRIVER));
  for (int32_t device = WHORL_DEVICE_HOST; device < whorl_device_count(); device++) {
    json_object *entry = describe_device(device);
    if (entry) json_object_array_add(devices, entry);
  }
  json_object_object_add(facts, "devices", devices);
  json_object_object_add(facts, "transports", describe_transports());
  return facts;
}

static const char *text_of(json_object *object, const char *key) {
  const char *text = json_object_get_string(json_object_object_get(object, key));
  return text ? text : "none";
}

static void print_plain(json_object *facts) {
  json_object_object_foreach (facts, key, value) {
    if (!json_object_is_type(value, json_type_array) && !json_object_is_type(value, json_type_object))
      printf("%-13s %s\n", key, text_of(facts, key));
  }
  json_object *devices = json_object_object_get(facts, "devices");
  for (size_t i = 0; i < json_object_array_length(devices); i++) {
    json_object *device = json_object_array_get_idx(devices, i);
    printf("%-13s %s, %s processors, %.1f GiB\n", text_of(device, "backend"), text_of(device, "name"),
           text_of(device, "processors"),
           json_object_get_double(json_object_object_get(device, "memory_bytes")) / (1 << 30));
  }
  json_object_object_foreach (json_object_object_get(facts, "transports"), name, state)
    printf("%-13s %s\n", name, json_object_get_string(state));
}

static int info_main(int argc, char **argv) {
  bool as_json = false;
  for (int option; (option = cli_next_option(argc, argv, &cli_info)) != -1; as_json = true)
    if (option != 'j') return CLI_BAD_INPUT;
  if (optind < argc) return cli_fail(CLI_BAD_INPUT, "info takes no argument, but got \"%s\"", argv[optind]);
  if (!cli_is_root()) return CLI_DONE;
  json_object *facts = gather_facts();
  if (as_json)
    puts(json_object_to_json_string_ext(facts, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED));
  else
    print_plain(facts);
  json_object_put(facts);
  return CLI_DONE;
}

const cli_command cli_info = {.name = "info",
                              .summary = "Show the versions, devices and transports.",
                              .options = (const cli_option[]){CLI_JSON_OPTION, {0}},
                              .parallel = true,
                              .main = info_main};
