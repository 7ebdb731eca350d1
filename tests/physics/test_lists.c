/* Every type in a list is whole, and one that is in no list is an error. */
#include "physics/lists.h"
#include "support/harness.h"

static void a_type_that_is_not_listed_is_refused(void **state) {
  wh_pool pool = {.ctx = *state};
  wh_reader reader = {.ctx = pool.ctx, .pool = &pool};
  const char *const entries[] = {"{\"type\": \"robin\"}", "{\"type\": \"overset_interface\"}",
                                 "{\"type\": \"field\"}", "{}"};
  for (size_t n = 0; n < sizeof entries / sizeof *entries; n++) {
    const wh_entry entry = {.reader = &reader, .json = json_tokener_parse(entries[n]), .key = "here"};
    wh_condition condition = {0};
    wh_source source;
    REQUIRE_ERROR(pool.ctx, wh_read_condition(wh_velocity_conditions, &entry, &condition), WHORL_ERR_INPUT,
                  "here.type: unknown type");
    REQUIRE_ERROR(pool.ctx, wh_read_source(wh_velocity_sources, &entry, &source, &(wh_filter){0}),
                  WHORL_ERR_INPUT, "here.type: unknown type");
    json_object_put(entry.json);
  }
  wh_pool_free(&pool);
}

static void each_name_finds_its_own_type(void **state) {
  (void)state;
  const wh_key *const *const lists[] = {wh_velocity_conditions, wh_scalar_conditions, wh_velocity_sources,
                                        wh_scalar_sources, wh_models};
  for (size_t n = 0; n < sizeof lists / sizeof *lists; n++)
    for (const wh_key *const *kind = lists[n]; *kind; kind++)
      REQUIRE(wh_find_kind(lists[n], (*kind)->name) == *kind);
}

/* A force that depends on the flow is explicit, and the step must know of it. */
static void each_force_acts_and_says_how_fast(void **state) {
  (void)state;
  for (const wh_key *const *kind = wh_velocity_sources; *kind; kind++) {
    if ((*kind)->role >= WH_IGNORED) continue;
    const wh_source_type *type = (const wh_source_type *)*kind;
    REQUIRE(type->add_at_start || type->add_at_end || type->add_to_advection || type->read_filter ||
            type->is_drag);
    if (type->add_at_start)
      REQUIRE(type->title && (type->stiffness == WH_DECAY ? !!type->add_decay : !!type->frequency));
  }
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_type_that_is_not_listed_is_refused),
                                     cmocka_unit_test(each_name_finds_its_own_type),
                                     cmocka_unit_test(each_force_acts_and_says_how_fast)};
  return TEST_RUN(argc, argv, tests);
}
