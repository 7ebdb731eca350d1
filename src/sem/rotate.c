#include "sem/rotate.h"

#include "mesh/frames.h"
#include "mesh/parts.h"
#include "mesh/rigid.h"

static const int fields_of[WH_RANKS] = {1, 3, 9};

void wh_rotate(const wh_space *space, whorl_stream *stream, whorl_type type, int variant, int32_t count,
               wh_rotate_args args) {
  if (count == 0) return;
  args.on = wh_sweep_over(space, count);
  args.on.variant = variant;
  args.matrix = space->ghosts.matrix[variant];
  if (args.rows == 0) args.rows = fields_of[variant];
  wh_launch_rotate(stream, type, &args);
  if (stream == space->stream) WH_MARK(space, type, rotate, args, count);
}

/* The gaps are no part of the values, so those may be constant. */
static void fill(const wh_space *space, whorl_type type, wh_operand operand) {
  const wh_ghosts *ghosts = &space->ghosts;
  wh_rotate(space, space->stream, type, operand.fields == 3, ghosts->count,
            (wh_rotate_args){.from = ghosts->node,
                             .frame = ghosts->frame,
                             .x = operand.values,
                             .y = (char *)operand.values + space->count * wh_type_size(type),
                             .x_stride = space->stride,
                             .y_stride = space->stride});
}

void wh_fill_ghosts(const wh_space *space, const wh_real *vector) {
  fill(space, space->type, (wh_operand){vector, 3});
}

/* Scalars come first, since a vector may stand in for one that counts for nothing. */
const wh_part *wh_parts_for(const wh_space *space, whorl_type type,
                            const wh_operand operand[WH_MOST_OPERANDS]) {
  bool has_vector = false;
  for (int n = 0; n < WH_MOST_OPERANDS; n++) has_vector |= operand[n].values && operand[n].fields == 3;
  if (space->ghosts.count == 0 || !has_vector) return space->on_elements[WHORL_FLOAT32].read;
  for (int fields = 1; fields <= 3; fields += 2)
    for (int n = 0; n < WH_MOST_OPERANDS; n++) {
      const bool repeats =
          n > 0 && operand[n].values == operand[n - 1].values && operand[n - 1].fields == fields;
      if (operand[n].values && operand[n].fields == fields && !repeats) fill(space, type, operand[n]);
    }
  return space->ghosts.read;
}

void wh_bring_copies_home(const wh_space *space, whorl_stream *stream, whorl_type type, bool at_halo) {
  const wh_ghosts *ghosts = &space->ghosts;
  if (ghosts->count == 0) return;
  const int32_t first = at_halo ? 0 : ghosts->at_halo, end = at_halo ? ghosts->at_halo : ghosts->count;
  wh_rotate(space, stream, type, WH_OF_VECTOR, end - first,
            (wh_rotate_args){.from = ghosts->copy + first,
                             .to = ghosts->copy + first,
                             .frame = ghosts->frame + first,
                             .transposes = true,
                             .x = space->split,
                             .y = space->split,
                             .x_stride = space->on_nodes.split_stride,
                             .y_stride = space->on_nodes.split_stride});
}

void wh_bring_split_home(const wh_space *space, whorl_type type) {
  wh_bring_copies_home(space, space->stream, type, true);
  wh_bring_copies_home(space, space->stream, type, false);
}

int32_t wh_vector_node(const wh_space *space, int32_t element, int n) {
  wh_numbering numbering = space->numbering;
  if (space->ghosts.count > 0) numbering.read = space->ghosts.host_parts;
  return wh_node_of(&numbering, element, n);
}

const double *wh_frame_on_device(const wh_space *space, int32_t element, int n) {
  const wh_seam_frame *frame = wh_frame_at(space->mesh, element, space->reference.nq, n);
  return wh_is_away(frame) ? space->ghosts.matrix[WH_OF_VECTOR] + 9 * (frame - space->mesh->frame + 1) : NULL;
}

/* Of one of the 27 parts of an element, which lie in one run from *first. In a plane the middle nine have
 * all.
 */
static int32_t ghosts_of(const wh_space *space, size_t use, int32_t *first) {
  const wh_mesh *mesh = space->mesh;
  const int nq = space->reference.nq, part = (int)(use % 27), frame = mesh->element[use / 27].frame[part];
  if (!frame || (mesh->is_plane && part / 9 != 1)) return 0;
  if (!wh_is_away(&mesh->frame[frame - 1]) && !mesh->frame[frame - 1].fold) return 0;
  const wh_part *own = &space->numbering.read[use];
  const int step[3] = {own->si, own->sj, own->sk};
  int32_t count = 1;
  *first = own->base;
  for (int axis = 0; axis < 3 - mesh->is_plane; axis++) {
    if (wh_part_place(part, axis) != 1) continue;
    count *= nq - 2;
    *first += step[axis] * (step[axis] > 0 ? 1 : nq - 2);
  }
  return count;
}

int32_t wh_count_ghosts(const wh_space *space) {
  int32_t count = 0, first;
  for (size_t use = 0; use < 27 * (size_t)space->mesh->count; use++) count += ghosts_of(space, use, &first);
  return count;
}

/* Frame 0 is no rotation. On the axis it is the mean over the turns that leave the node in its place; for
 * these ranks, three stand for any more. */
static const double *upload_matrices(wh_space *space, int variant) {
  const wh_mesh *mesh = space->mesh;
  const int fields = fields_of[variant];
  const size_t size = (size_t)fields * fields, length = (mesh->frames + 1) * size;
  double *host = wh_pool_host(&space->pool, length, sizeof *host, "rotations");
  for (int f = 0; host && f <= mesh->frames; f++) {
    const wh_seam_frame frame = f ? mesh->frame[f - 1] : (wh_seam_frame){0};
    const int turns = frame.fold && variant != WH_OF_SCALAR ? frame.fold : 1;
    for (int turn = 0; turn < turns; turn++) {
      const wh_rigid by = wh_rotation(mesh->axis, frame.angle + 2 * M_PI * turn / turns);
      for (size_t n = 0; n < size; n++) {
        double entry = 1.0 / turns;
        for (size_t index = 0, row = n / fields, column = n % fields; index < (size_t)variant;
             index++, row /= 3, column /= 3)
          entry *= by.matrix[row % 3][column % 3];
        host[f * size + n] += entry;
      }
    }
  }
  for (size_t n = 0; host && n < length; n++)
    if (fabs(host[n] - round(host[n])) < 4 * DBL_EPSILON) host[n] = round(host[n]);
  const double *device = wh_pool_upload(&space->pool, host, length, sizeof *host, "rotations");
  wh_pool_drop(&space->pool, host);
  return device;
}

static void list_ghosts(wh_space *space, int32_t *node, int32_t *copy, uint8_t *frame) {
  const wh_numbering *numbering = &space->numbering;
  wh_ghosts *ghosts = &space->ghosts;
  wh_part *parts = ghosts->host_parts;
  const size_t uses = 27 * (size_t)space->mesh->count;
  int32_t next = 0, first = 0;
  for (size_t use = 0; use < uses; use++) {
    const int32_t count = ghosts_of(space, use, &first);
    parts[use] = numbering->read[use];
    if (count > 0) parts[use].base += space->count + next - first;
    for (int32_t n = 0; n < count; n++, next++) {
      node[next] = first + n;
      copy[next] = node[next] + numbering->write[use].base - numbering->read[use].base;
      frame[next] = space->mesh->element[use / 27].frame[use % 27];
    }
    if (use / 27 < (size_t)space->halo_elements) ghosts->at_halo = next;
  }
  for (size_t use = 0; use < uses && space->mesh->is_plane; use++)
    parts[use] = parts[use / 27 * 27 + 9 + use % 9];
}

void wh_make_ghosts(wh_space *space) {
  wh_pool *pool = &space->pool;
  wh_ghosts *ghosts = &space->ghosts;
  const size_t count = ghosts->count, uses = 27 * (size_t)space->mesh->count;
  for (int variant = 0; variant < WH_RANKS; variant++)
    ghosts->matrix[variant] = upload_matrices(space, variant);
  int32_t *places = wh_pool_host(pool, 2 * count, sizeof *places, "ghosts");
  uint8_t *frame = wh_pool_host(pool, count, sizeof *frame, "ghosts");
  ghosts->host_parts = wh_pool_host(pool, uses, sizeof(wh_part), "parts to read");
  if (pool->status != WHORL_OK) return;
  list_ghosts(space, places, places + count, frame);
  ghosts->node = wh_pool_upload(pool, places, count, sizeof *places, "ghosts");
  ghosts->copy = wh_pool_upload(pool, places + count, count, sizeof *places, "ghosts");
  ghosts->frame = wh_pool_upload(pool, frame, count, sizeof *frame, "ghosts");
  wh_upload_parts(space, ghosts->host_parts, &ghosts->read, &ghosts->parts);
  wh_pool_drop(pool, places);
  wh_pool_drop(pool, frame);
}
