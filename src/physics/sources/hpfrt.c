/* Filters of the highest modes: as a relaxation term, or applied after each step. */
#include "config/tables.h"
#include "equation/source.h"

static const wh_key relaxing_keys[] = {{"filter_modes", WH_INTEGER, .required = true, FROM(1)},
                                       {"filter_weight", WH_NUMBER, .required = true, FROM(0)},
                                       {0}};

static const wh_key explicit_keys[] = {{"filter_modes", WH_INTEGER, .required = true, FROM(1)},
                                       {"filter_weight", WH_NUMBER, .required = true, RANGE(0, 1)},
                                       {0}};

static whorl_status read_filter(const wh_entry *entry, wh_filter *filter) {
  const bool is_explicit = wh_text_is(entry->json, "type", "explicit_filter");
  if (filter->modes)
    return WH_ENTRY_FAULT(entry, ": there can be only one %s",
                          is_explicit || filter->is_explicit ? "filter, explicit or hpfrt" : "hpfrt filter");
  filter->is_explicit = is_explicit;
  filter->modes = wh_integer(entry->json, "filter_modes");
  *(is_explicit ? &filter->share : &filter->weight) = wh_number(entry->json, "filter_weight");
  if (filter->modes < entry->order) return WHORL_OK;
  return WH_ENTRY_FAULT(entry, ".filter_modes: must be below the polynomial order, %d", entry->order);
}

const wh_source_type wh_hpfrt_source = {.key = {"hpfrt", .keys = relaxing_keys}, .read_filter = read_filter};

const wh_source_type wh_explicit_filter_source = {.key = {"explicit_filter", .keys = explicit_keys},
                                                  .read_filter = read_filter};
