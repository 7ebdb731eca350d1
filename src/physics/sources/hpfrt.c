/* The high-pass filter as a relaxation term. */
#include "config/tables.h"
#include "equation/source.h"

static const wh_key keys[] = {{"filter_modes", WH_INTEGER, .required = true, FROM(1)},
                              {"filter_weight", WH_NUMBER, .required = true, FROM(0)},
                              {0}};

static whorl_status read_filter(const wh_entry *entry, wh_filter *filter) {
  if (filter->modes) return WH_ENTRY_FAULT(entry, ": %s", "there can be only one hpfrt filter");
  filter->modes = wh_integer(entry->json, "filter_modes");
  filter->weight = wh_number(entry->json, "filter_weight");
  if (filter->modes < entry->order) return WHORL_OK;
  return WH_ENTRY_FAULT(entry, ".filter_modes: must be below the polynomial order, %d", entry->order);
}

const wh_source_type wh_hpfrt_source = {.key = {"hpfrt", .keys = keys}, .read_filter = read_filter};
