/* Meshes that other codes ship, against facts measured without Whorl. */
#include "mesh/inspect.h"

typedef struct {
  const char *name;
  int dimension, elements;
  int vertices; /* with periodic sides joined, or 0 if unknown */
  int curved;   /* elements, or -1 if unknown */
  const char *zones;
  double period[3];
  double gap; /* between nodes that neighbours share: more than rounding where the file has few digits */
} facts;

static void check(whorl_context *ctx, const facts *meshes, size_t count) {
  for (const facts *it = meshes; it < meshes + count; it++) {
    wh_mesh *mesh = load_file(ctx, test_data(it->name));
    REQUIRE(mesh->dimension == it->dimension && mesh->entities[3] == it->elements);
    REQUIRE(!it->vertices || mesh->entities[0] == it->vertices);
    REQUIRE(it->curved < 0 || count_class(mesh, WH_CURVED) == it->curved);
    REQUIRE_ZONES(mesh, it->zones);
    inspect(mesh, 4, it->period, it->gap);
    REQUIRE(ctx->warnings == 0);
    wh_mesh_destroy(mesh);
  }
}

static void neko_meshes_match_their_facts(void **state) {
  static const facts meshes[] = {
      {"neko/tgv/512.nmsh", 3, 512, 512, 0, "", {8, 8, 8}, 1e-13},
      {"neko/lid/lid.nmsh", 3, 108, 147, 0, "1:18, 2:18, 3:18, 4:18", {0, 0, 3}, 1e-13},
      {"neko/lid/lid2d.nmsh", 3, 36, 49, 0, "1:6, 2:6, 3:6, 4:6", {0, 0, 1}, 1e-13},
      {"neko/hemi/hemi.nmsh", 3, 2042, 2718, 0, "1:736, 2:428, 3:38, 4:30", {0}, 1e-13},
      {"neko/cylinder/cylinder.nmsh", 3, 1824, 2064, 96, "1:72, 2:72, 5:120, 6:120, 7:96", {0, 0, 6}, 1e-13},
      {"neko/2d_cylinder/2d_cylinder.nmsh", 2, 722, 755, 18, "2:18, 3:24, 4:26", {0, 30, 1}, 1e-13},
      {"neko/turb_channel/box.nmsh", 3, 5832, 6156, 0, "3:324, 4:324", {4, 0, 1.5}, 1e-13},
      {"neko/rayleigh_benard/box.nmsh", 3, 25, 50, 0, "5:25, 6:25", {4.5, 4.5, 0}, 1e-13},
      {"neko/advecting_cone/box.nmsh", 3, 225, 225, 0, "", {4, 4, 0.1}, 1e-13},
      {"neko/test_cylinder/meshes/small_test_cyl.nmsh",
       3,
       336,
       420,
       48,
       "1:24, 2:24, 5:36, 6:36, 7:48",
       {0, 0, 6},
       1e-13},
      {"neko/legacy/poisson_128.nmsh", 3, 128, 225, 0, "1 W:160", {0}, 1e-13},
      {"neko/legacy/ext_cyl.nmsh", 2, 1472, 1505, 48, "1 W:16, 2 v:26, 3 O:26", {0, 30, 1}, 1e-5},
      {"fld/zone_indices_box.nmsh", 3, 1000, 1210, 0, "1:100, 2:100, 3:100, 4:100", {0, 0, 0.15}, 1e-13},
  };
  check(*state, meshes, sizeof meshes / sizeof *meshes);
}

static void nek5000_meshes_match_their_facts(void **state) {
  static const facts meshes[] = {
      {"re2/hemi.re2", 3, 2042, 2718, -1, "1 SYM:736, 2 W:428, 3 O:38, 4 v:30", {0}, 1e-6},
      {"re2/ethier.re2", 3, 32, 0, -1, "1:24", {0}, 1e-13},
      {"re2/lowMach_test.re2", 2, 64, 72, 0, "1 v:16", {0, 1, 1}, 1e-13},
      {"re2/conj_ht.re2", 2, 32, 45, 0, "1 W:16, 2 v:4, 3 O:4", {0, 0, 1}, 1e-13},
      {"re2/double_shear.re2", 2, 64, 64, 0, "", {1, 1, 1}, 1e-13},
      {"re2/io_test.re2", 3, 36, 80, 0, "1 W:66", {0}, 1e-13},
      {"re2/ext_cyl.re2", 2, 1472, 1505, 48, "1 v:26, 2 O:26, 3 W:16", {0, 30, 1}, 1e-13},
      {"re2/channel.re2", 3, 64, 0, 0, "0:128, 1 SYM:16", {1, 0, 0}, 1e-13},
      {"re2/inside.re2", 3, 288, 0, -1, "0 int:96", {0, 0, 0.15}, 1e-7},
      {"re2/turbChannel.re2", 3, 10368, 0, 0, "1 W:1296", {1, 0, 1}, 1e-13},
      {"re2/turbPipe.re2", 3, 1620, 0, -1, "1 W:360", {0, 0, 5}, 1e-13},
      {"re2/pipe_periodic.re2", 3, 7920, 0, -1, "1 W:1440", {0, 0, 6}, 1e-13},
      {"re2/tgv.re2", 3, 512, 512, 0, "", {8, 8, 8}, 1e-13},
      {"re2/cht.re2", 3, 600, 0, 0, "3:60, 4:120", {0, 0, 0.1}, 1e-13},
  };
  check(*state, meshes, sizeof meshes / sizeof *meshes);
}

static void gmsh_meshes_match_their_facts(void **state) {
  static const facts meshes[] = {
      {"gmsh/pipe_hex27.msh", 3, 960, 0, -1, "1 Inlet:48, 2 Outlet:48, 3 Wall:320", {0}, 1e-13},
      {"gmsh/fluid_quad9.msh",
       2,
       15,
       24,
       -1,
       "1 Inlet:5, 2 Outlet:5, 3 Symmetry:3, 4 Wall:3",
       {0, 0, 1},
       1e-13},
      {"gmsh/cubeHex.msh", 3, 216, 343, 0, "1 Inflow:216", {0}, 1e-13},
      {"gmsh/squareQuad.msh", 2, 100, 121, 0, "1 Inflow:40", {0, 0, 1}, 1e-13},
      {"gmsh/unstructured_hex.msh", 3, 400, 573, 0, "0:252", {0}, 1e-13},
  };
  check(*state, meshes, sizeof meshes / sizeof *meshes);
}

/* Against Neko and nekRS. The hemisphere's corners are on their sphere to 7 digits only. */
static void curved_meshes_have_the_volumes_that_other_codes_find(void **state) {
  static const struct {
    const char *name;
    int nq, nodes;
    double volume, tolerance;
  } meshes[] = {
      {"neko/test_cylinder/meshes/small_test_cyl.nmsh", 6, 44100, 7195.287843, 1e-6},
      {"re2/hemi.re2", 8, 731004, 378.25893734, 1e-7},
      {"re2/pipe_periodic.re2", 8, 2752260, 4.7123429559, 1e-10},
  };
  for (size_t i = 0; i < sizeof meshes / sizeof *meshes; i++) {
    wh_mesh *mesh = load_file(*state, test_data(meshes[i].name));
    REQUIRE(count_nodes(mesh, meshes[i].nq) == meshes[i].nodes);
    REQUIRE_NEAR(volume(mesh, meshes[i].nq), meshes[i].volume, meshes[i].tolerance);
    wh_mesh_destroy(mesh);
  }
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(neko_meshes_match_their_facts),
      cmocka_unit_test(nek5000_meshes_match_their_facts),
      cmocka_unit_test(gmsh_meshes_match_their_facts),
      cmocka_unit_test(curved_meshes_have_the_volumes_that_other_codes_find),
  };
  return TEST_RUN(argc, argv, tests);
}
