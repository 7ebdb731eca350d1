#include "archive/planes.h"

#include "base/polynomial.h"
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FAULT(file, format, ...) wh_fail((file)->ctx, WHORL_ERR_INPUT, "%s" format, (file)->path, __VA_ARGS__)

int64_t wh_planes_positions_at(const wh_planes_head *head) {
  return (int64_t)sizeof *head + (int64_t)head->fields * WH_PLANES_NAME;
}

int64_t wh_planes_record_at(const wh_planes_head *head, int64_t record) {
  const int64_t points = head->faces * wh_points_of_face(head), real = sizeof(double);
  return wh_planes_positions_at(head) + 3 * points * real +
         record * (real + head->fields * points * head->value_bytes);
}

static whorl_status read_at(const wh_planes *file, void *data, size_t bytes, int64_t offset) {
  for (size_t done = 0; done < bytes;) {
    const ssize_t got = pread(file->descriptor, (char *)data + done, bytes - done, offset + (int64_t)done);
    if (got < 0 && errno == EINTR) continue;
    if (got <= 0) return FAULT(file, " cannot be read: %s", got < 0 ? strerror(errno) : "it is cut short");
    done += got;
  }
  return WHORL_OK;
}

static bool is_sound(const wh_planes_head *h) {
  const double length = hypot(hypot(h->normal[0], h->normal[1]), h->dimension == 3 ? h->normal[2] : 0);
  return (h->dimension == 2 || h->dimension == 3) && h->nq >= 2 && h->nq <= WH_MAX_NQ && h->faces > 0 &&
         h->faces <= INT32_MAX / h->nq / h->nq && h->fields > 0 && h->fields <= WH_MOST_PLANE_FIELDS &&
         (h->value_bytes == sizeof(float) || h->value_bytes == sizeof(double)) && fabs(length - 1) < 1e-6 &&
         (h->dimension == 3 || h->normal[2] == 0);
}

whorl_status wh_planes_open(whorl_context *ctx, const char *path, wh_planes *file) {
  *file = (wh_planes){ctx, path, .descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
  file->is_open = file->descriptor >= 0;
  struct stat facts;
  if (!file->is_open || fstat(file->descriptor, &facts) != 0)
    return FAULT(file, " cannot be read: %s", strerror(errno));
  wh_planes_head *head = &file->head;
  if (S_ISREG(facts.st_mode) && facts.st_size >= (off_t)sizeof *head)
    WH_CHECK(read_at(file, head, sizeof *head, 0));
  if (memcmp(head->mark, WH_PLANES_MARK, sizeof head->mark) != 0)
    return FAULT(file, " is not a file of planes, as %s writes", "the component inflow_planes");
  if (!is_sound(head)) return FAULT(file, " is damaged: %s", "its head makes no sense");
  const int64_t first = wh_planes_record_at(head, 0);
  if (facts.st_size < first) return FAULT(file, " is damaged: %s", "it ends before its first plane");
  file->records = (facts.st_size - first) / (wh_planes_record_at(head, 1) - first);
  if (file->records >= 2) return WHORL_OK;
  return FAULT(file, " holds %s, and an inlet needs two or more", file->records ? "one plane" : "no plane");
}

void wh_planes_close(wh_planes *file) {
  if (file->is_open) close(file->descriptor);
  file->is_open = false;
}

whorl_status wh_planes_find_field(const wh_planes *file, const char *name, int32_t *field) {
  for (*field = 0; *field < file->head.fields; ++*field) {
    char own[WH_PLANES_NAME];
    WH_CHECK(read_at(file, own, sizeof own, (int64_t)sizeof file->head + (int64_t)*field * WH_PLANES_NAME));
    if (strncmp(own, name, sizeof own) == 0) return WHORL_OK;
  }
  return FAULT(file, " holds no field named \"%.80s\"", name);
}

whorl_status wh_planes_read_times(const wh_planes *file, double *time) {
  for (int64_t n = 0; n < file->records; n++) {
    WH_CHECK(read_at(file, time + n, sizeof *time, wh_planes_record_at(&file->head, n)));
    if (!isfinite(time[n]) || (n > 0 && time[n] <= time[n - 1]))
      return FAULT(file, " is damaged: its times must rise, but plane %lld has %g", (long long)n + 1,
                   time[n]);
  }
  return WHORL_OK;
}

static bool are_finite(const double *values, size_t count) {
  for (size_t n = 0; n < count; n++)
    if (!isfinite(values[n])) return false;
  return true;
}

whorl_status wh_planes_read_positions(const wh_planes *file, int32_t first_face, int32_t faces,
                                      double *position) {
  const int64_t each = 3 * wh_points_of_face(&file->head), bytes = each * (int64_t)sizeof *position;
  WH_CHECK(read_at(file, position, faces * bytes, wh_planes_positions_at(&file->head) + first_face * bytes));
  return are_finite(position, faces * each) ? WHORL_OK
                                            : FAULT(file, " is damaged: %s", "a position is not finite");
}

whorl_status wh_planes_read_values(const wh_planes *file, int64_t record, int32_t field, int32_t first_face,
                                   int32_t faces, double *values) {
  const wh_planes_head *head = &file->head;
  const int64_t each = wh_points_of_face(head), first = ((int64_t)field * head->faces + first_face) * each;
  const size_t count = faces * each;
  WH_CHECK(read_at(file, values, count * head->value_bytes,
                   wh_planes_record_at(head, record) + (int64_t)sizeof(double) + first * head->value_bytes));
  for (size_t n = count; head->value_bytes == sizeof(float) && n-- > 0;) {
    float narrow;
    memcpy(&narrow, (const char *)values + n * sizeof narrow, sizeof narrow);
    values[n] = narrow;
  }
  if (are_finite(values, count)) return WHORL_OK;
  return FAULT(file, " is damaged: plane %lld has a value that is not finite", (long long)record + 1);
}
