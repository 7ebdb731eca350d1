/* The particles of a case in a checkpoint. They lie beside the components, with a list of their files and
 * kinds, so that they outlast a new name for a file, and none are dropped unseen. */
#include "sim/components/particles.h"

#include "archive/file.h"
#include "particles/roll.h"
#include "sim/start.h"
#include <string.h>

#define GROUP "particles"

extern const wh_component_type wh_particles_component;

#define EACH_SWARM(self, c)                                                                                  \
  for (wh_component * (self) = (c)->component; (self) - (c)->component < (c)->component_count; (self)++)     \
    if ((self)->type == &wh_particles_component && ((wh_particles *)(self)->state)->swarm.ended)

/* Round an axis, y and z mean something else. */
static int64_t kind_of(const wh_component *self) {
  const uint64_t hash = wh_hash_keys(WH_FIRST_HASH, self->entry, wh_particle_identity);
  return (int64_t)(wh_hash_item(hash, wh_is_axisymmetric(self->mesh)) >> 1);
}

static void describe(wh_component *self, wh_archive *archive) {
  wh_particles *p = self->state;
  wh_swarm_archive(&p->swarm, archive);
  wh_obstacles_archive(&p->obstacles, archive);
  if (p->settings.reacts) wh_reaction_archive(&p->reaction, archive);
}

static void save(wh_case *c, wh_archive *archive) {
  json_object *list = json_object_new_object();
  EACH_SWARM(self, c) {
    if (list) json_object_object_add(list, self->file, json_object_new_int64(kind_of(self)));
    wh_archive_enter(archive, "of %s", self->file);
    describe(self, archive);
    wh_archive_leave(archive);
  }
  if (!list || json_object_object_length(list) > 0) wh_archive_json(archive, "kinds", &list);
  json_object_put(list);
}

/* The component of this kind with that file; or else the first whose own particles the list lacks. */
static wh_component *heir_of(wh_case *c, json_object *list, const char *file, int64_t kind) {
  wh_component *heir = NULL;
  EACH_SWARM(self, c) {
    if (kind_of(self) != kind || ((wh_particles *)self->state)->is_loaded) continue;
    if (strcmp(self->file, file) == 0) return self;
    if (!heir && json_object_get_int64(wh_member(list, self->file)) != kind) heir = self;
  }
  return heir;
}

static void carry(wh_component *self, wh_archive *archive, const char *path) {
  wh_particles *p = self->state;
  wh_carried carried;
  wh_archive_note(archive, wh_flow_show_mesh(self->flow));
  wh_swarm_carry(&p->swarm, archive, &carried);
  if (wh_archive_status(archive) != WHORL_OK) return;
  wh_info(self->ctx, "%s: %.0f particles go on from %s", self->file, carried.found, path);
  if (carried.outside > 0)
    wh_warn(self->ctx, "%s: %.0f particles of %s lie outside the mesh, and are dropped", self->file,
            carried.outside, path);
  if (!carried.has_counts)
    wh_warn(self->ctx, "%s: the zones or bodies of %s are others, so their counts start from 0", self->file,
            path);
}

/* `path` is that of a restart file, and NULL if the run resumes. */
static void load(wh_case *c, wh_archive *archive, const char *path) {
  json_object *list = NULL;
  if (wh_archive_json(archive, "kinds", &list) && json_object_is_type(list, json_type_object)) {
    json_object_object_foreach (list, file, kind) {
      wh_component *heir = heir_of(c, list, file, json_object_get_int64(kind));
      int64_t count = 0;
      wh_archive_enter(archive, "of %s", file);
      if (heir) ((wh_particles *)heir->state)->is_loaded = true;
      if (heir && path)
        carry(heir, archive, path);
      else if (heir)
        describe(heir, archive);
      else if (wh_archive_int64(archive, "count", &count) && count > 0)
        wh_warn(
            c->ctx,
            "the %lld particles of \"%.200s\" in %s are dropped: the case has none of their kind and release",
            (long long)count, file, path ? path : "the checkpoint");
      wh_archive_leave(archive);
    }
  }
  json_object_put(list);
}

void wh_particles_archive(wh_case *c, wh_archive *archive) {
  wh_archive_enter(archive, GROUP);
  if (wh_archive_loads(archive))
    load(c, archive, NULL);
  else
    save(c, archive);
  wh_archive_leave(archive);
}

whorl_status wh_particles_restart(wh_case *c, const wh_mesh *mesh) {
  wh_listed_snapshot file;
  if (wh_text_is(c->checked.root, "restart_file", "")) return WHORL_OK;
  WH_CHECK(wh_find_start(c, wh_text(c->checked.root, "restart_file"), &file));
  if (!wh_archive_holds(c->ctx, file.path, GROUP)) return WHORL_OK;
  wh_archive *archive;
  const whorl_status st = wh_archive_open(mesh, file.path, &archive);
  if (st == WHORL_OK) {
    wh_archive_enter(archive, GROUP);
    load(c, archive, file.path);
  }
  WH_CHECK(wh_archive_close(archive));
  return st;
}
